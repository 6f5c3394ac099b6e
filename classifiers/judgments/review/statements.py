"""Find every place where a review gives a verdict, and how formally it does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby

from classifiers.judgments.patterns import any_of, either, phrases
from classifiers.judgments.review.findings import is_aside
from classifiers.judgments.review.marks import NOTHING
from classifiers.judgments.review.outline import Block, Kind
from classifiers.judgments.review.record import Verdict
from classifiers.judgments.review.source import introduces_quotation, is_own_lead_in
from classifiers.judgments.review.stance import (
    is_praise,
    is_request,
    sentences,
    stance_of,
    verdict_named,
    words_of,
)

_QUALIFIER = (
    r"(?:(?:my|our|the|final|overall|code|pr|merge|review|reviewer(?:'s)?|updated|revised|new"
    r"|current|combined|consolidated|lead|round \d{1,2})[ _]){0,3}"
)
_DECISIVE = either(
    r"verdict|decision|recommendation|judge?ment|vote|disposition|(?<= )call",
    r"review[ _](?:result|status|outcome)|(?-i:RESULT)",
    r"(?:is[ _])?approved?|approval(?:[ _]status)?|lgtm|mergeable|sign[- ]?off|code-review",
    r"(?:ready|ok|safe|good)[ _](?:to|for)[ _](?:merge|ship)|can (?:this|it) be merged|merge",
)
_GENERAL = (
    r"status|result|outcome|conclusion|assessment|review|overall|state|event|action|summary|tl;dr"
    r"|bottom line|consensus|final"
)
_LABEL = (
    rf"[^\w\"'/+]{{0,6}}(?:\d\. )?(?P<label>{_QUALIFIER}(?:(?P<decisive>{_DECISIVE})|{_GENERAL}))"
    r"(?: ?\([^()]{0,40}\)| (?:for )?this round)?"
)
_LABELLED = any_of(
    rf"{_LABEL}(?: ?[:=?—–→|]{{1,2}}| ?->| -| is:?| (?=(?-i:[A-Z_]{{8}})|[+-]\d)) ?(?P<value>.+)"
)
_TITLE = any_of(rf"{_LABEL}(?: is)?\W{{0,4}}")
_NAMED = re.compile(r"(?P<name>[^:`\"]{1,50}?)(?::| [—–-]) (?P<value>.+)")
_FORMAL = re.compile(
    r"[^\w\"']{0,6}(?:APPROVED?|CHANGES.REQUESTED|REQUEST.CHANGES|NEEDS.DISCUSSION"
    r"|REJECTED|NOT.APPROVED)(?:.WITH[A-Z_ -]{1,30})?(?=$| ?[^\w\s]"
    r"| (?:with|once|if|pending)\b)"
)
_FINAL = phrases(r"final|overall|updated|revised|combined|consolidated|consensus")
_MENTIONED = re.compile(
    r"(?<=[a-z,] )(?<!\b[ai]s )(?<!\b[st]o )(?:CHANGES_REQUESTED|NEEDS_DISCUSSION)"
)
_ABOUT_MERGING = re.compile(r"merg|approv|block|^note\b.{0,200}\bmust\b")
_STATE = re.compile(r"(?!NONE|LGTM|VERDICT|DECISION|RESULT)[A-Z]{3,20}")
_FILE = re.compile(r"\w\.[a-z]{1,4}\b|`")


class Weight(IntEnum):
    HINT = 1  # "Looks good." or "Please add a test."
    PROSE = 2  # "Ship it."
    PART = 3  # "Security: APPROVED", or one row of a table.
    STATED = 4  # "Verdict: APPROVED"
    FINAL = 5  # "Final verdict: APPROVED"


@dataclass(frozen=True)
class Statement:
    verdict: Verdict
    weight: Weight
    text: str
    block: Block

    @property
    def objects(self) -> bool:
        return self.verdict is Verdict.CHANGES_REQUESTED


_Found = tuple[Verdict, Weight]


def statements(blocks: list[Block]) -> list[Statement]:
    """Return the verdicts in `blocks`, in order, less those that are only a list of choices."""
    found: list[Statement] = []
    said = (
        list(_statements_in(block, before))
        for before, block in zip([None, *blocks], blocks, strict=False)
    )
    for formal, group in groupby(said, key=lambda some: bool(some) and _is_plain_verdict(some[0])):
        run = [statement for some in group for statement in some]
        found += _without_menu(run) if formal else run
    return found


def _is_plain_verdict(statement: Statement) -> bool:
    return statement.weight is Weight.STATED and statement.block.ticked is None


def _without_menu(run: list[Statement]) -> list[Statement]:
    """Drop the start of a run of verdicts, if it offers each choice in turn."""
    listed = [statement for statement in run if statement.block.kind is Kind.ITEM]
    menu = listed or run[: len(Verdict)]
    choices = len({statement.verdict for statement in menu})
    is_menu = choices == len(menu) and choices >= (2 if listed else len(Verdict))
    return [statement for statement in run if statement not in menu] if is_menu else run


def _statements_in(block: Block, before: Block | None) -> Iterator[Statement]:
    if block.ticked is False or _is_empty_section(block) or _is_listed_example(block):
        return
    for number, sentence in enumerate(sentences(block.text)):
        # "Ready to merge? Yes" is one statement in two sentences.
        text = block.text if number == 0 and _TITLE.fullmatch(sentence) else sentence
        found = _labelled(text, block)
        if found is None and block.kind is not Kind.FIELD:
            opening = (_unlabelled(block, before) or _named(block)) if number == 0 else None
            found = opening or _in_prose(sentence, block, before)
        if found:
            yield Statement(*found, text, block)


def _is_empty_section(block: Block) -> bool:
    """Recognise a heading such as "Changes requested" with "None." below it."""
    is_title = not _FORMAL.match(block.text) and not _LABELLED.fullmatch(block.text)
    return is_title and any(NOTHING.match(child.text) for child in block.children[:1])


def _is_listed_example(block: Block) -> bool:
    lead_in = block.parent.text if block.parent and block.ticked is None else ""
    if block.kind is not Kind.ITEM or not lead_in.endswith(":") or _TITLE.fullmatch(lead_in):
        return False
    return introduces_quotation(lead_in) or bool(_FORMAL.fullmatch(block.text))


def _labelled(text: str, block: Block) -> _Found | None:
    """Read "Verdict: APPROVED"."""
    label = _LABELLED.fullmatch(text)
    if not (label and (verdict := verdict_named(label["value"], asked=bool(label["decisive"])))):
        return None
    in_row = block.kind is Kind.FIELD and block.parent and block.parent.kind is Kind.ITEM
    return verdict, Weight.PART if in_row else _weight(label, verdict)


def _unlabelled(block: Block, before: Block | None) -> _Found | None:
    """Read a verdict that is under the title "Verdict", or ticked, or alone in capitals."""
    titles = (_TITLE.fullmatch(other.text) for other in (before, block.parent) if other)
    if title := next(filter(None, titles), None):
        asked = bool(title["decisive"]) and block.kind is not Kind.ITEM
        verdict = verdict_named(block.text, asked=asked)
        return (verdict, _weight(title, verdict)) if verdict else None
    if block.ticked or (_FORMAL.match(block.text) and not _is_shown(block, before)):
        verdict = verdict_named(block.text)
        return (verdict, Weight.STATED) if verdict else None
    return None


def _is_shown(block: Block, before: Block | None) -> bool:
    """Tell whether a block may be data: one of a list, or what a lead-in displays."""
    led_in = before and before.text.endswith(":") and not is_own_lead_in(before.text)
    # A column of words in capitals is a list of states: PENDING, APPROVED, SHIPPED.
    in_column = before and _STATE.fullmatch(before.text) and _STATE.fullmatch(block.text)
    return bool(led_in or in_column) or block.kind is Kind.ITEM


def _named(block: Block) -> _Found | None:
    """Read the verdict of one reviewer or one aspect: "Security: APPROVED"."""
    named = _NAMED.fullmatch(block.text)
    if not named or introduces_quotation(named["name"]):
        return None
    of_review = "review" in named["name"].lower()
    verdict = verdict_named(named["value"]) if of_review or _FORMAL.match(named["value"]) else None
    if of_review and verdict_named(named["value"], asked=True) is Verdict.NEEDS_DISCUSSION:
        verdict = Verdict.NEEDS_DISCUSSION  # "Security review: pending"
    heads_review = of_review and block.kind is Kind.HEADING
    return (verdict, Weight.STATED if heads_review else Weight.PART) if verdict else None


def _weight(label: re.Match[str], verdict: Verdict) -> Weight:
    if verdict is Verdict.APPROVED and label["label"].lower() == "overall":
        return Weight.STATED  # "Overall: LGTM" is too casual to overrule a verdict line.
    return Weight.FINAL if _FINAL.search(label["label"].replace("_", " ")) else Weight.STATED


def _in_prose(sentence: str, block: Block, before: Block | None) -> _Found | None:
    words = words_of(_MENTIONED.sub("that", sentence))
    verdict = stance_of(words)
    if verdict is Verdict.APPROVED or (verdict is None and is_praise(words)):
        whole = _speaks_for_the_whole(sentence, block, before)
        return (Verdict.APPROVED, Weight.PROSE if verdict else Weight.HINT) if whole else None
    if verdict is None:
        asks = is_request(words, follows=not block.text.startswith(sentence)) and not is_aside(
            block
        )
        return (Verdict.CHANGES_REQUESTED, Weight.HINT) if asks else None
    return None if is_aside(block) and not _ABOUT_MERGING.search(words) else (verdict, Weight.PROSE)


def _speaks_for_the_whole(sentence: str, block: Block, before: Block | None) -> bool:
    """Rule out "- approved", "`a.py`: LGTM" and "The author says: ship it"."""
    section = block.parent.text if block.parent and block.parent.depth > 1 else ""
    if _FILE.search(section) or (_is_shown(block, before) and not _TITLE.fullmatch(section)):
        return False
    lead_in, colon, _ = sentence.partition(": ")
    return not (colon and (introduces_quotation(lead_in) or _FILE.search(lead_in)))
