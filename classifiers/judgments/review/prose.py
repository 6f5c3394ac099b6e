"""Pick sentences from a review: its complaints, where it lists none, and its summary."""

from classifiers.base.text import one_line
from classifiers.judgments.patterns import any_of, phrases
from classifiers.judgments.review.findings import is_aside
from classifiers.judgments.review.outline import Block, Kind
from classifiers.judgments.review.record import Verdict
from classifiers.judgments.review.stance import sentences
from classifiers.judgments.review.statements import Statement, Weight

_MAX_VERDICT_WORDS = 4
_MIN_WORDS = 4

_FIRST = any_of(r"first(?:ly)?[,:]|\(?1\)|one is\b")
_NEXT = any_of(
    r"(?:and )?(?:second|third|fourth|also|final|last)(?:ly\b|[,:])", r"\(?[2-9]\)|the other is\b"
)
_MINOR = any_of(r"(?:nit|minor|optional|non-blocking|not blocking|as an aside|smaller)")
_DEFECT = phrases(
    r"never|not|no|\w+n't|missing|without|fails?|breaks?|crash\w{0,3}|leaks?|wrong|bug|drops?",
    r"lose?s?|must|needs?|should|please|twice|still|instead|injection|race|unsafe|ignores?|skips?",
    r"fail(?:ed|ing)|hangs?|overflows?|off by|incorrect\w{0,2}|broken|corrupts?|separately|another",
)
_SUMMARY = any_of(r"\W{0,4}(?:summary|overview|tl;dr)(?:\W{0,3}$|: (.+))")


def complaints(blocks: list[Block], said: list[Statement]) -> list[str]:
    """Return a review's "First, ... Second, ...", else its paragraphs that name a defect."""
    stances = {each.text for each in said}
    bare = {
        e.text for e in said if e.weight > Weight.HINT and len(e.text.split()) <= _MAX_VERDICT_WORDS
    }
    paragraphs = [
        [text for text in sentences(block.text) if text not in bare and not _MINOR.match(text)]
        for block in blocks
        if block.kind is Kind.PARAGRAPH and not is_aside(block)
    ]
    everything = [text for paragraph in paragraphs for text in paragraph]
    if any(map(_FIRST.match, everything)):
        return [text for text in everything if _FIRST.match(text) or _NEXT.match(text)]
    texts = [text for text in map(" ".join, paragraphs) if len(text.split()) >= _MIN_WORDS]
    reasons = [text for text in texts if text not in stances]
    return [text for text in reasons if _DEFECT.search(text) and not text.endswith(":")] or (
        reasons or texts
    )[:1]


def summary(blocks: list[Block], verdict: Verdict, issues: list[str]) -> str:
    """Give the verdict with the first blocker, or else with the review's own summary."""
    outcome = verdict.replace("_", " ").capitalize()
    gist = issues[0] if issues else _gist(blocks)
    more = f" (and {len(issues) - 1} more)" if len(issues) > 1 else ""
    return f"{outcome}: {one_line(sentences(gist)[0], 150)}{more}" if gist else f"{outcome}."


def _gist(blocks: list[Block]) -> str:
    for block in blocks:
        if found := _SUMMARY.match(block.text):
            return found[1] or next((child.text for child in block.children), "")
    paragraphs = (block.text for block in blocks if block.kind is Kind.PARAGRAPH)
    return next((text for text in paragraphs if len(text.split()) > _MIN_WORDS), "")
