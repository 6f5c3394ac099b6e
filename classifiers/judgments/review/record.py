"""What is read from a review."""

from dataclasses import dataclass, field

from classifiers.judgments.judge import NOT_IN_JSON, Label, Ruling

ISSUE_WIDTH = 500
SUMMARY_WIDTH = 200


class Verdict(Label):
    APPROVED = "APPROVED"
    CHANGES_REQUESTED = "CHANGES_REQUESTED"
    NEEDS_DISCUSSION = "NEEDS_DISCUSSION"


@dataclass(frozen=True)
class Review(Ruling):
    """A reviewer's conclusion.

    `issues` are the open blockers and `suggestions` the optional remarks, one line each.
    `stated` is false when the text gives no verdict at all; `verdict` is then NEEDS_DISCUSSION.
    """

    verdict: Verdict
    issues: tuple[str, ...]
    summary: str
    stated: bool = field(default=True, kw_only=True, metadata=NOT_IN_JSON)
    suggestions: tuple[str, ...] = field(default=(), kw_only=True, metadata=NOT_IN_JSON)
