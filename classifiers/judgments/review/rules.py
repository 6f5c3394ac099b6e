"""Weigh what a review says into one verdict.

1. The form that wfsm dictates is read as it stands.
2. Otherwise only the reviewer's own words in the latest round count.
3. Verdicts on the whole change decide; failing those, its gates; failing those, its sentences.
4. An approval stands only if no open blocker and no refusal contradicts it.
5. An approval in passing stands only if nothing after it takes it back.
"""

import re
from itertools import takewhile
from typing import NamedTuple

from classifiers.base.text import one_line
from classifiers.judgments.failure.service import is_service_error
from classifiers.judgments.review import wording
from classifiers.judgments.review.findings import Findings, findings
from classifiers.judgments.review.form import read_form
from classifiers.judgments.review.outline import Block, Kind, outline
from classifiers.judgments.review.ranks import Rank
from classifiers.judgments.review.record import ISSUE_WIDTH, SUMMARY_WIDTH, Review, Verdict
from classifiers.judgments.review.stance import objects
from classifiers.judgments.review.statements import (
    Reach,
    Statement,
    asks_for_verdict,
    concludes,
    deciding_reach,
    is_outermost,
    latest_round,
)

# How sure the rules are. A model may approve only what they approve or are UNSURE of.
STATED, IMPLIED, UNSURE = 0.95, 0.65, 0.3

_MIN_WORDS = 5  # Of a line that says more than a verdict or a title does.
_OUTRIGHT = re.compile(r"(?:approved?|lgtm)\W{0,3}$", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"<\w+ [^<>=]{1,200}>|todo|tbd", re.IGNORECASE)


class _Decision(NamedTuple):
    verdict: Verdict
    confidence: float
    reason: str = ""  # Given where the verdict is not simply the reviewer's word.


_NO_VERDICT = _Decision(Verdict.NEEDS_DISCUSSION, UNSURE, "The review gives no verdict.")
_BLOCKED = _Decision(Verdict.NEEDS_DISCUSSION, STATED, "It approves, yet lists open blockers.")
_CONFLICT = _Decision(Verdict.NEEDS_DISCUSSION, STATED, "The verdicts conflict.")
_TEMPLATE = _Decision(Verdict.NEEDS_DISCUSSION, IMPLIED, "It is a template, with no verdict yet.")


def read_review(text: str) -> Review:
    """Read a review by rules alone."""
    root = outline(text)
    if form := read_form(root):
        (verdict, found), blocks = form, list(root.walk())
        blocked = verdict is Verdict.APPROVED and found.of(Rank.BLOCKING)
        decision = _BLOCKED if blocked else _Decision(verdict, STATED)
    else:
        blocks, said = latest_round(root)
        found = findings(root, current=set(blocks))
        said = [s for s in said if s.reach > Reach.REMARK or s.block not in found.harmless]
        decision = _decide(said, found, blocks)
    if sum(bool(_PLACEHOLDER.fullmatch(block.text)) for block in blocks) > 1:
        decision = _TEMPLATE
    elif decision is _NO_VERDICT and _cannot_be_an_approval(text, blocks):
        decision = decision._replace(confidence=IMPLIED)
    return _review(decision, found, blocks)


def _decide(said: list[Statement], found: Findings, blocks: list[Block]) -> _Decision:
    final = next((place for place, each in enumerate(said) if each.reach is Reach.FINAL), 0)
    said = [each for each in said[:final] if each.reach is Reach.REMARK] + said[final:]
    reach = deciding_reach(said)
    deciding = [each for each in said if each.reach >= reach and _has_a_say(each, reach)]
    approvals = [each for each in deciding if each.stance.approves]
    others = [each.stance for each in deciding if not each.stance.approves]
    confidence = STATED if reach is Reach.WHOLE else IMPLIED
    if others:
        outright = reach is Reach.WHOLE and any(_OUTRIGHT.search(each.text) for each in approvals)
        if outright and not any(stance.conditional for stance in others):
            return _CONFLICT
        return _Decision(max(reversed(others), key=lambda each: each.firm).verdict, confidence)
    if approvals and (reach is Reach.WHOLE or _is_sign_off(approvals, said, found, blocks)):
        return _contradiction(said, found, blocks) or _Decision(Verdict.APPROVED, confidence)
    concluding = filter(concludes, blocks)
    if found.of(Rank.BLOCKING, Rank.SERIOUS) or any(objects(block.text) for block in concluding):
        return _Decision(Verdict.CHANGES_REQUESTED, IMPLIED)
    return _NO_VERDICT


def _has_a_say(statement: Statement, reach: Reach) -> bool:
    """Beside firm verdicts on parts, a line that fails another counts however it is worded."""
    fails = not statement.stance.approves and statement.block.kind is Kind.TEXT
    return statement.stance.firm or reach is Reach.REMARK or (fails and reach is Reach.PART)


def _is_sign_off(
    approvals: list[Statement], said: list[Statement], found: Findings, blocks: list[Block]
) -> bool:
    """Tell whether approvals of parts, or in passing, amount to one of the whole change."""
    last = approvals[-1]
    rest = blocks[blocks.index(last.block) :]
    # A verdict that is announced and cannot be read may well be a refusal.
    answered = {block for each in said for block in (each.block, *each.block.ancestors())}
    unread = [block for block in blocks if block not in answered and block.kind is not Kind.CELL]
    if any(asks_for_verdict(b) and b.kind is not Kind.ITEM and is_outermost(b) for b in unread):
        return False
    if "spec" in last.text.lower() and any("quality" in b.label for b in set(unread) & set(rest)):
        return False
    if any(each.stance.firm and each.is_labelled for each in approvals):
        return True
    # Past the next heading, only a finding or a refusal takes back an approval that is firm.
    near = takewhile(lambda b: b is last.block or not (last.stance.firm and b.is_heading), rest)
    if not _is_last_word(last, [block for block in near if block not in found.harmless], blocks):
        return False
    holders = list(last.block.ancestors())
    general = is_outermost(last.block) or any("findings" in each.label for each in holders)
    if last.stance.firm:  # A bare "LGTM" in one section of several is about that section.
        is_followed = holders and any(0 < block.level <= holders[0].level for block in rest[1:])
        return general or last.reach is Reach.REMARK or not is_followed
    has_findings = found.of(Rank.BLOCKING, Rank.SERIOUS, Rank.MEDIUM, Rank.UNRANKED)
    return (general or last.is_labelled) and not has_findings


def _is_last_word(approval: Statement, rest: list[Block], blocks: list[Block]) -> bool:
    """Tell whether nothing takes an approval in passing back, as a later "however" does."""
    if wording.OTHERWISE.search(approval.text) and not any(
        wording.SLIGHT.search(block.text) for block in blocks
    ):
        return False
    texts = (b.text[b.text.find(approval.text) if b is approval.block else 0 :] for b in rest)
    after = (each for text in texts for each in wording.sentences(text))
    doubts = filter(wording.RESERVATION.search, after)
    return all(map(wording.SLIGHT.search, doubts)) and not is_service_error(blocks[-1].text)


def _contradiction(said: list[Statement], found: Findings, blocks: list[Block]) -> _Decision | None:
    """Return what an approval comes to if the rest of the review speaks against it."""
    firm = (each for each in said if each.stance.firm and each.block.kind is not Kind.ROW)
    objections = [each for each in firm if not each.stance.approves]
    on_terms = found.of(Rank.BLOCKING) and any(b.label.startswith("condition") for b in blocks)
    # An objection in the approval's own paragraph is its condition.
    approving = {each.block for each in said if each.stance.approves}
    refusals = (each for each in objections if each.stance.verdict is Verdict.CHANGES_REQUESTED)
    if on_terms or any(each.stance.conditional or each.block in approving for each in refusals):
        return _Decision(Verdict.CHANGES_REQUESTED, IMPLIED)
    if found.of(Rank.BLOCKING):
        return _BLOCKED
    if any(each.reach > Reach.REMARK for each in objections):
        return _CONFLICT
    reasons = (f"It approves, yet says: {each.text}" for each in objections)
    return next((_Decision(Verdict.NEEDS_DISCUSSION, IMPLIED, each) for each in reasons), None)


def _cannot_be_an_approval(text: str, blocks: list[Block]) -> bool:
    """Tell whether a review is empty, is cut off by an error, or only quotes the approval line."""
    return not blocks or is_service_error(blocks[-1].text) or "verdict: approved" in text.lower()


def _review(decision: _Decision, found: Findings, blocks: list[Block]) -> Review:
    verdict, confidence, reason = decision
    prose = [b for b in blocks if b.kind is Kind.TEXT and len(b.text.split()) >= _MIN_WORDS]
    issues = found.of(Rank.BLOCKING)
    remarks = found.of(Rank.SERIOUS, Rank.MEDIUM, Rank.UNRANKED, Rank.MINOR)
    if verdict is Verdict.CHANGES_REQUESTED:
        issues = found.of(Rank.BLOCKING, Rank.SERIOUS) or found.of(Rank.MEDIUM, Rank.UNRANKED)
        issues = issues or _complaints([b for b in blocks if b not in found.harmless])
    outcome = verdict.replace("_", " ").capitalize()
    gist = wording.sentences(next(iter(issues or (block.text for block in prose)), ""))[0]
    more = f" (and {len(issues) - 1} more)" if len(issues) > 1 else ""
    summary = f"{outcome}: {one_line(gist, 150)}{more}" if gist else f"{outcome}."
    listed = set(issues)
    return Review(
        verdict,
        tuple(issues),
        one_line(reason or summary, SUMMARY_WIDTH),
        confidence=confidence,
        stated=reason not in (_NO_VERDICT.reason, _TEMPLATE.reason),
        suggestions=tuple(remark for remark in remarks if remark not in listed),
    )


def _complaints(blocks: list[Block]) -> list[str]:
    """Say what is wrong where no finding is marked: the crosses, the plain list, or the prose."""
    lines = [b for b in blocks if len(b.text.split()) >= (_MIN_WORDS if b.kind is Kind.TEXT else 3)]
    crossed = [block.text for block in lines if block.text.startswith("❌")]
    items = [block for block in lines if block.kind is Kind.ITEM and is_outermost(block)]
    listed = [block.text for block in items if not block.text.startswith(("[", "✅"))]
    prose = " ".join(block.text for block in lines if block.kind is Kind.TEXT)
    counted = list(filter(wording.ORDINAL.match, wording.sentences(prose)))
    return [one_line(text, ISSUE_WIDTH) for text in crossed or listed or counted or [prose] if text]
