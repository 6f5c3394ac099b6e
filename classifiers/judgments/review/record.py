"""What is read from a review."""

from dataclasses import dataclass

from classifiers.judgments.judge import Label, Ruling

ISSUE_WIDTH = 500
SUMMARY_WIDTH = 200


class Verdict(Label):
    APPROVED = "APPROVED"
    CHANGES_REQUESTED = "CHANGES_REQUESTED"
    NEEDS_DISCUSSION = "NEEDS_DISCUSSION"


@dataclass(frozen=True)
class Review(Ruling):
    """A reviewer's conclusion. `issues` are the open blockers, one line each."""

    verdict: Verdict
    issues: tuple[str, ...]
    summary: str
