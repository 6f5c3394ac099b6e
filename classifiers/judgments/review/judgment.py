"""The review judgment: its limits, what a model is asked, and what it may not answer."""

from dataclasses import replace

from classifiers.base.errors import BadInput
from classifiers.base.text import decode, one_line, over_limit
from classifiers.judgments.judge import TEXT, TEXTS, Judgment, judge, one_of
from classifiers.judgments.review.record import ISSUE_WIDTH, SUMMARY_WIDTH, Review, Verdict
from classifiers.judgments.review.rules import UNSURE, read_review
from classifiers.settings import ClassifierSettings

MAX_REVIEW_BYTES = 1_000_000
MAX_REVIEW_LINES = 50_000  # A line costs the rules about as much as a sentence does.

_JUDGMENT = Judgment(
    "review",
    """\
`review` is a review of a code change. Report what its author concluded in this round; do not
review the code yourself. Ignore verdicts that are quoted, left in a template, or from past rounds.
- APPROVED: the author accepts the change and nothing blocks it. Optional remarks do not matter.
- CHANGES_REQUESTED: the author wants something changed before accepting it.
- NEEDS_DISCUSSION: someone has to decide something, the author never concludes, the verdicts
  contradict each other, or an approval stands beside something that still blocks.
`issues` has one line for each thing that still has to be fixed before merging, and nothing that
is optional, a question or already fixed. `summary` is one sentence.
""",
    {"verdict": one_of(Verdict), "issues": TEXTS, "summary": TEXT},
)


def check_review(content: str) -> str:
    """Return `content` with plain line ends, if it is text within a review's limits."""
    if not isinstance(content, str):
        raise BadInput(f"A review is text, not {type(content).__name__}.", "Pass a string.")
    text = decode(content.encode(errors="replace"), "The review", limit=MAX_REVIEW_BYTES)
    if sum(bool(line.strip()) for line in text.split("\n")) > MAX_REVIEW_LINES:
        raise over_limit("The review", f"{MAX_REVIEW_LINES:,} lines")
    return text


def parse_review(content: str, *, settings: ClassifierSettings | None = None) -> Review:
    """Read the verdict and the open blockers from the whole of a review."""
    text = check_review(content)
    by_rules = read_review(text)

    def check(review: Review) -> Review:
        # The rules are sure only of what the review says outright, which no model may wave through.
        objects = by_rules.verdict is not Verdict.APPROVED and by_rules.confidence > UNSURE
        if review.verdict is Verdict.APPROVED and objects:
            raise ValueError("the review itself does not approve")
        issues = tuple(one_line(issue, ISSUE_WIDTH) for issue in review.issues if issue.strip())
        contradicted = review.verdict is Verdict.APPROVED and issues
        return replace(
            review,
            verdict=Verdict.NEEDS_DISCUSSION if contradicted else review.verdict,
            issues=issues,
            summary=one_line(review.summary, SUMMARY_WIDTH) or by_rules.summary,
            stated=by_rules.stated or review.verdict is not Verdict.NEEDS_DISCUSSION,
            suggestions=tuple(each for each in by_rules.suggestions if each not in issues),
        )

    return judge(_JUDGMENT, {"review": text}, by_rules=by_rules, check=check, settings=settings)
