"""What is read from the log of a failed task."""

from dataclasses import dataclass, field

from classifiers.base.secrets import hide_secrets
from classifiers.base.text import one_line
from classifiers.judgments.judge import NOT_IN_JSON, Label, Ruling

SUMMARY_WIDTH = 200


class Category(Label):
    STUCK_LOOP = "stuck_loop"
    PARTIAL = "partial"
    ALREADY_DONE = "already_done"
    MISUNDERSTOOD = "misunderstood"
    ENVIRONMENT = "environment"
    TIMEOUT = "timeout"
    UNKNOWN = "unknown"


class Suggestion(Label):
    RETRY = "retry"
    RESUME = "resume"
    SPLIT = "split"
    ESCALATE = "escalate"


@dataclass(frozen=True)
class FailureAnalysis(Ruling):
    """What stopped a task, and what to do next.

    `wait_seconds` is None unless the fault passes by itself, as a rate limit does. Then it is the
    wait that the log states, or 0.0 if it states none.
    """

    category: Category
    summary: str
    suggestion: Suggestion
    wait_seconds: float | None = field(default=None, metadata=NOT_IN_JSON)


def summary_of(text: str) -> str:
    """Make `text` fit for a summary, which is printed, logged and kept as a pause's reason."""
    return one_line(hide_secrets(text), SUMMARY_WIDTH)
