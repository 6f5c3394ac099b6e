"""Weigh what a review says into one verdict.

The most formal statements decide. They must agree, and an approval stands only if no open blocker
and no objection anywhere in the reviewer's own words contradicts it.
"""

from typing import NamedTuple

from classifiers.base.text import one_line
from classifiers.judgments.failure.service import is_service_error
from classifiers.judgments.patterns import any_of, phrases
from classifiers.judgments.review.findings import describe, findings, is_aside
from classifiers.judgments.review.marks import BLOCKING_TAG, PLACEHOLDER, Rank
from classifiers.judgments.review.outline import Block, Kind, outline
from classifiers.judgments.review.prose import complaints, summary
from classifiers.judgments.review.record import ISSUE_WIDTH, SUMMARY_WIDTH, Review, Verdict
from classifiers.judgments.review.source import own_lines
from classifiers.judgments.review.stance import words_of
from classifiers.judgments.review.statements import Statement, Weight, statements
from classifiers.judgments.review.voice import Voice, voices

# How sure the rules are. A model may approve only what they approve or are UNSURE of.
STATED, IMPLIED, UNSURE = 0.95, 0.65, 0.3

_AFTERTHOUGHT = any_of(
    r"\W{0,6}(?:update|edit|re-?review|correction|addendum|follow-up review|second look)"
    r"(?: ?[^a-z ]|$| after)",
    r"\W{0,6}(?:actually|wait|hold on|on (?:second|reflection|closer)|scratch that)\b",
    r"\W{0,6}after (?:the|your) (?:fix(?:es)?|update|latest)\b",
    r".{0,200}\b(?:objection (?:is )?withdrawn|i withdraw my (?:objection|request))",
)
_ALL_FIXED = phrases(r"(?<!not )(?:fixed|resolved|addressed|withdrawn?|was wrong|my mistake)")
_UNFINISHED = phrases(
    r"so far|at (?:a|first) glance|(?:review|still) in progress|to be continued",
    r"still needs? (?:a )?review",
    r"(?:haven't|have not|not yet) (?:\w+ )?(?:finished|reviewed|read|looked)",
    r"(?:i'll|i will|let me|still (?:need|have) to) (?:now |next )?"
    r"(?:continue|finish|check|look|read|review|run|start)",
    r"(?:couldn't|could not|unable to) (?:review|access|open|see|read)",
)
_RESERVATION = phrases(r"but|however|although|though|except|unfortunately|bug|broken|fails?|wrong")
_GRAVE_RESERVATION = phrases(
    r"(?:but|however|except|unfortunately)\b[^.]{0,160}"
    r"(?:crash\w{0,3}|breaks?|broken|fail(?:s|ing)|leaks?|injection|vulnerab\w+|data loss"
    r"|corrupts?|bug)"
)
_TURN = any_of(
    r"(?:but|however|just|only|except|that said|one thing|otherwise"
    r"|(?:other than|apart from) that)\b",
)


class _Decision(NamedTuple):
    verdict: Verdict
    confidence: float
    reason: str = ""  # Given where the verdict is not simply the reviewer's word.


def read_review(text: str) -> Review:
    """Read a review by rules alone."""
    root = outline(own_lines(text))
    heard = voices(root)
    own = [block for block, voice in heard.items() if voice is Voice.OWN]
    said, lapsed = _after_second_thoughts(own, statements(own))
    ranks = dict(findings(root, heard | dict.fromkeys(lapsed, Voice.EARLIER)))
    said = [each for each in said if _stands(each, ranks)]
    blockers = [block for block, rank in ranks.items() if rank is Rank.BLOCKING]
    verdict, confidence, reason = _decide(said, blockers, own)
    if verdict is Verdict.NEEDS_DISCUSSION and _hides_no_approval(text, own):
        confidence = max(confidence, IMPLIED)
    issues = _describe(blockers)
    disputed = reason and any(each.objects for each in said)
    if not issues and (verdict is Verdict.CHANGES_REQUESTED or disputed):
        unranked = [block for block, rank in ranks.items() if rank is Rank.UNRANKED]
        issues = _describe(unranked) or complaints(own, said)
    return Review(
        verdict,
        tuple(one_line(issue, ISSUE_WIDTH) for issue in issues),
        one_line(reason or summary(own, verdict, issues), SUMMARY_WIDTH),
        confidence=confidence,
        stated=reason != "The review gives no verdict.",
        suggestions=tuple(
            one_line(remark, ISSUE_WIDTH)
            for remark in _describe([b for b, rank in ranks.items() if rank is Rank.ASIDE])
        ),
    )


def _hides_no_approval(text: str, own: list[Block]) -> bool:
    """Tell whether a review is empty, is cut off by an error, or only quotes the approval line."""
    if not own or is_service_error(own[-1].text):
        return True
    return Verdict.APPROVED in text and not any("approved" in words_of(b.text) for b in own)


def _describe(blocks: list[Block]) -> list[str]:
    return list(dict.fromkeys(text for block in blocks for text in describe(block)))


def _after_second_thoughts(
    own: list[Block], said: list[Statement]
) -> tuple[list[Statement], list[Block]]:
    """Let a verdict after "Update:" replace those before it. Also return the blocks it settles."""
    starts = [number for number, block in enumerate(own) if _AFTERTHOUGHT.match(block.text)]
    later = set(own[starts[-1] :]) if starts else set()
    revised = [each for each in said if each.block in later and each.weight > Weight.HINT]
    if not revised or len(revised) == len(said):
        return said, []
    settles = not revised[-1].objects and any(_ALL_FIXED.search(block.text) for block in later)
    return revised, own[: starts[-1]] if settles else []


def _stands(statement: Statement, ranks: dict[Block, Rank]) -> bool:
    """Drop a demand that belongs to a listed finding which has since been met."""
    if statement.weight > Weight.PROSE or not statement.objects:
        return True
    holders = (statement.block, *statement.block.ancestors())
    return not any(ranks.get(b) is Rank.SETTLED and b.kind is not Kind.PARAGRAPH for b in holders)


def _decide(said: list[Statement], blockers: list[Block], own: list[Block]) -> _Decision:
    deciding = _deciding(said)
    verdicts = {each.verdict for each in deciding}
    weight = deciding[-1].weight if deciding else Weight.HINT
    if weight is Weight.HINT:
        return _decide_by_hints(deciding, blockers, own)
    confidence = IMPLIED if weight is Weight.PROSE else STATED
    if Verdict.APPROVED not in verdicts and (len(verdicts) == 1 or weight is Weight.PROSE):
        return _Decision(deciding[-1].verdict, confidence)
    if len(verdicts) > 1:
        return _Decision(Verdict.NEEDS_DISCUSSION, confidence, "The verdicts conflict.")
    if blockers:
        return _Decision(Verdict.NEEDS_DISCUSSION, STATED, "It approves, yet lists open blockers.")
    if objection := _objection(said, deciding[-1]):
        return _Decision(Verdict.NEEDS_DISCUSSION, IMPLIED, f"It approves, yet says: {objection}")
    if sum(bool(PLACEHOLDER.match(block.text)) for block in own) > 1:
        return _Decision(Verdict.NEEDS_DISCUSSION, IMPLIED, "It is a template, not filled in.")
    if not _is_sign_off(deciding, own):
        return _Decision(Verdict.NEEDS_DISCUSSION, UNSURE, "The review gives no verdict.")
    return _Decision(Verdict.APPROVED, confidence)


def _decide_by_hints(hints: list[Statement], blockers: list[Block], own: list[Block]) -> _Decision:
    """Decide a review that gives no verdict, but may praise the change or ask for another."""
    asks = any(each.objects for each in hints) or any(BLOCKING_TAG.search(b.text) for b in blockers)
    if asks and not is_service_error(own[-1].text):
        return _Decision(Verdict.CHANGES_REQUESTED, IMPLIED if blockers else UNSURE)
    if hints and not (asks or blockers) and _is_sign_off(hints, own):
        return _Decision(Verdict.APPROVED, IMPLIED)
    confidence = IMPLIED if blockers else UNSURE
    return _Decision(Verdict.NEEDS_DISCUSSION, confidence, "The review gives no verdict.")


def _deciding(said: list[Statement]) -> list[Statement]:
    """Return the statements of the greatest weight."""
    weight = max((each.weight for each in said), default=Weight.HINT)
    top = [each for each in said if each.weight is weight]
    if weight is Weight.FINAL:  # It reconciles what came before it, but not what follows.
        return [each for each in said[said.index(top[0]) :] if each.weight >= Weight.STATED]
    if weight is Weight.PART and not any(each.objects for each in top):
        return [each for each in said if each.objects and each.weight is Weight.PROSE] or top
    # In "LGTM. But fix the leak first", the second sentence is a condition and not a conflict.
    if weight is Weight.PROSE and any(_TURN.match(words_of(each.text)) for each in top):
        return [each for each in top if each.verdict is not Verdict.APPROVED] or top
    return top


def _is_sign_off(approvals: list[Statement], own: list[Block]) -> bool:
    """Tell whether approvals are of the whole change, and the end of a finished review."""
    last = approvals[-1]
    if last.weight >= Weight.STATED:
        return True
    if last.weight is Weight.PART:
        return len(approvals) > 1 or last.block.kind is Kind.FIELD or "review" in last.text.lower()
    rest = [block.text for block in own[own.index(last.block) :] if not is_aside(block)]
    if is_service_error(own[-1].text) or any(map(_UNFINISHED.search, rest)):
        return False
    doubt = _GRAVE_RESERVATION if last.weight is Weight.PROSE else _RESERVATION
    return not any(map(doubt.search, rest))


def _objection(said: list[Statement], approval: Statement) -> str | None:
    """Find words that contradict an approval. A doubt counts only if it comes afterwards."""
    place = said.index(approval)
    reconciled = Weight.PART if approval.weight is Weight.FINAL else Weight.FINAL
    before = [each for each in said[:place] if each.objects and each.weight < reconciled]
    after = [each for each in said[place:] if each.verdict is not Verdict.APPROVED]
    return next((each.text for each in before + after if each.weight > Weight.HINT), None)
