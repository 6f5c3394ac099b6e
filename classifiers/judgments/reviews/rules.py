"""Weigh what a review says into one verdict.

The most formal statements decide. They must agree, and an approval stands only if no open blocker
and no objection anywhere in the reviewer's own words contradicts it.
"""

import re

from classifiers.base.text import one_line
from classifiers.judgments.logs.service import is_service_error
from classifiers.judgments.patterns import any_of, phrases
from classifiers.judgments.reviews.blockers import Rank, blockers, is_aside
from classifiers.judgments.reviews.outline import Block, Kind, outline
from classifiers.judgments.reviews.record import ISSUE_WIDTH, SUMMARY_WIDTH, Review, Verdict
from classifiers.judgments.reviews.source import own_lines
from classifiers.judgments.reviews.stance import sentences, words_of
from classifiers.judgments.reviews.verdicts import Statement, Weight, statements
from classifiers.judgments.reviews.voice import Voice, voices

# How sure the rules are. A model may approve only a review that they are UNSURE of.
STATED, IMPLIED, UNSURE = 0.95, 0.65, 0.3

_AFTERTHOUGHT = any_of(
    r"\W{0,6}(?:update|edit|re-?review|correction|addendum|follow-up review|second look)(?: ?\d|\W|$)",
    r"\W{0,6}(?:actually|wait|hold on|on (?:second|reflection|closer)|scratch that|after (?:the|your) (?:fix|update|latest))\b",
)
_ALL_FIXED = phrases(r"(?<!not )(?:fixed|resolved|addressed|withdrawn?|was wrong|my mistake)")
_UNFINISHED = phrases(
    r"so far|at (?:a|first) glance|(?:haven't|have not|not yet) (?:\w+ )?(?:finished|reviewed|read|looked)",
    r"(?:i'll|i will|let me|still (?:need|have) to) (?:now |next )?(?:continue|finish|check|look|read|review|run|start)",
    r"(?:review|still) in progress|to be continued|(?:couldn't|could not|unable to) (?:review|access|open|see|read)",
)
_RESERVATION = phrases(r"but|however|although|though|except|unfortunately|bug|broken|fails?|wrong")
_TURN = any_of(r"(?:but|however|just|only|except|that said|one thing)\b")
_ENUMERATED = any_of(r"(?:first|second|third|fourth)(?:ly)?[,:]|(?:also|finally|lastly),")
_DEFECT = phrases(
    r"never|not|no|\w+n't|missing|without|fails?|breaks?|crash\w{0,3}|leaks?|wrong|bug|drops?|lose?s?",
    r"must|needs?|should|please|twice|still|instead|injection|race|unsafe|ignores?",
)
_SUMMARY = any_of(r"\W{0,4}(?:summary|overview|tl;dr)(?:\W{0,3}$|: (.+))")


def read_review(text: str) -> Review:
    """Read a review by rules alone."""
    root = outline(own_lines(text))
    heard = voices(root)
    own = [block for block, voice in heard.items() if voice is Voice.OWN]
    said, lapsed = _after_second_thoughts(own, statements(own))
    heard |= dict.fromkeys(lapsed, Voice.EARLIER)
    issues = blockers(root, heard)
    verdict, confidence, reason = _decide(said, bool(issues), own)
    if not issues and any(each.verdict is Verdict.CHANGES_REQUESTED for each in said):
        issues = blockers(root, heard, Rank.UNRANKED) or _complaints(own, said)
    return Review(
        verdict,
        () if verdict is Verdict.APPROVED else tuple(one_line(i, ISSUE_WIDTH) for i in issues),
        one_line(reason or _summary(own, verdict, issues), SUMMARY_WIDTH),
        confidence=confidence,
    )


def _after_second_thoughts(
    own: list[Block], said: list[Statement]
) -> tuple[list[Statement], list[Block]]:
    """Let a verdict after "Update:" replace those before it. Also return the blocks it settles."""
    starts = [number for number, block in enumerate(own) if _AFTERTHOUGHT.match(block.text)]
    later = set(own[starts[-1] :]) if starts else set()
    revised = [each for each in said if each.block in later and each.weight > Weight.PRAISE]
    if not revised or len(revised) == len(said):
        return said, []
    settles = revised[-1].verdict is Verdict.APPROVED and any(
        _ALL_FIXED.search(block.text) for block in later
    )
    return revised, own[: starts[-1]] if settles else []


def _decide(said: list[Statement], blocked: bool, own: list[Block]) -> tuple[Verdict, float, str]:
    """Return the verdict, the confidence, and the reason if the reviewer's word is not taken."""
    deciding = _deciding(said)
    verdicts = {each.verdict for each in deciding}
    formal = any(each.weight >= Weight.PART for each in deciding)
    confidence = STATED if formal else IMPLIED
    if not formal and verdicts == {Verdict.CHANGES_REQUESTED, Verdict.NEEDS_DISCUSSION}:
        return deciding[-1].verdict, confidence, ""
    if len(verdicts) > 1:
        return Verdict.NEEDS_DISCUSSION, confidence, "The review gives conflicting verdicts."
    if verdicts and verdicts != {Verdict.APPROVED}:
        return verdicts.pop(), confidence, ""
    if not verdicts or not _is_sign_off(deciding[-1], own, blocked):
        return (
            Verdict.NEEDS_DISCUSSION,
            IMPLIED if blocked else UNSURE,
            "The review gives no verdict.",
        )
    if blocked:
        return Verdict.NEEDS_DISCUSSION, STATED, "The review approves, yet lists open blockers."
    if objection := _objection(said, deciding[-1]):
        return Verdict.NEEDS_DISCUSSION, IMPLIED, f"The review approves, yet says: {objection.text}"
    return Verdict.APPROVED, confidence, ""


def _deciding(said: list[Statement]) -> list[Statement]:
    """Return the statements of the greatest weight."""
    weight = max((each.weight for each in said), default=Weight.PRAISE)
    top = [each for each in said if each.weight is weight]
    if weight is Weight.FINAL:  # It reconciles what came before it, but not what follows.
        return [each for each in said[said.index(top[0]) :] if each.weight >= Weight.STATED]
    # In "LGTM. But fix the leak first", the second sentence is a condition and not a conflict.
    if weight is Weight.PROSE and any(_TURN.match(words_of(each.text)) for each in top):
        return [each for each in top if each.verdict is not Verdict.APPROVED] or top
    return top


def _is_sign_off(approval: Statement, own: list[Block], blocked: bool) -> bool:
    """Tell whether an approval is of the whole change, and the end of a finished review."""
    if approval.weight >= Weight.STATED:
        return True
    if approval.weight is Weight.PART:
        return approval.block.kind is Kind.FIELD or "review" in approval.text.lower()
    rest = [block for block in own[own.index(approval.block) :] if not is_aside(block)]
    if is_service_error(own[-1].text) or any(_UNFINISHED.search(block.text) for block in rest):
        return False
    reserved = blocked or any(_RESERVATION.search(block.text) for block in rest)
    return approval.weight is Weight.PROSE or not reserved


def _objection(said: list[Statement], approval: Statement) -> Statement | None:
    start = said.index(approval) if approval.weight is Weight.FINAL else 0
    for number, each in enumerate(said):
        reconciled = number < start and each.weight >= Weight.PART
        if each.verdict is Verdict.CHANGES_REQUESTED and not reconciled:
            return each
        if each.verdict is Verdict.NEEDS_DISCUSSION and number > said.index(approval):
            return each
    return None


def _complaints(own: list[Block], said: list[Statement]) -> list[str]:
    """Find the blockers of a review that lists none: its numbered points, else its paragraphs."""
    verdict_lines = {e.text for e in said if e.weight >= Weight.PART and len(e.text) < 40}
    paragraphs = [
        [
            each
            for each in sentences(block.text)
            if each not in verdict_lines and not re.match(r"(?i)nit|minor|optional", each)
        ]
        for block in own
        if block.kind is Kind.PARAGRAPH and not is_aside(block)
    ]
    points = [each for some in paragraphs for each in some if _ENUMERATED.match(each)]
    if points and points[0].lower().startswith("first"):
        return points
    texts = [" ".join(some) for some in paragraphs if some]
    substantial = [text for text in texts if len(text.split()) > 3]
    faults = [
        text
        for text in substantial
        if _DEFECT.search(text) and (len(text) > 60 or not any(e.text in text for e in said))
    ]
    return faults or substantial[:1]


def _summary(own: list[Block], verdict: Verdict, issues: list[str]) -> str:
    outcome = verdict.replace("_", " ").capitalize()
    if issues and verdict is not Verdict.APPROVED:
        more = f" (and {len(issues) - 1} more)" if len(issues) > 1 else ""
        return f"{outcome}: {one_line(sentences(issues[0])[0], 150)}{more}"
    for block in own:
        if found := _SUMMARY.match(block.text):
            gist = found[1] or next((child.text for child in block.children), "")
            return f"{outcome}: {sentences(gist)[0]}" if gist else f"{outcome}."
    prose = (b.text for b in own if b.kind is Kind.PARAGRAPH and len(b.text.split()) > 4)
    return next((f"{outcome}: {sentences(text)[0]}" for text in prose), f"{outcome}.")
