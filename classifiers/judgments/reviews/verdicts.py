"""Find every place where a review gives a verdict, and how formally it does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby

from classifiers.judgments.patterns import any_of, either, phrases
from classifiers.judgments.reviews.blockers import is_aside, says_none
from classifiers.judgments.reviews.outline import Block, Kind
from classifiers.judgments.reviews.record import Verdict
from classifiers.judgments.reviews.source import introduces_quotation
from classifiers.judgments.reviews.stance import (
    is_praise,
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
    r"verdict|decision|recommendation|judge?ment|vote|disposition|review[ _](?:result|status|outcome)",
    r"(?:is[ _])?approved?|approval(?:[ _]status)?|lgtm|mergeable|sign[- ]?off|code-review",
    r"(?:ready|ok|safe|good)[ _](?:to|for)[ _](?:merge|ship)|can (?:this|it) be merged|merge",
)
_GENERAL = r"status|result|outcome|conclusion|assessment|review|overall|state|event|action|summary|tl;dr|bottom line|consensus|final"
_LABEL = rf"[^\w\"']{{0,6}}(?:\d\. )?(?P<label>{_QUALIFIER}(?:(?P<decisive>{_DECISIVE})|{_GENERAL}))(?: ?\([^()]{{0,40}}\)| (?:for )?this round)?"
_LABELLED = any_of(
    rf"{_LABEL}(?: ?[:=?—–→|]{{1,2}}| ?->| -| is:?| (?=(?-i:[A-Z_]{{8}})|[+-]\d)) ?(?P<value>.+)"
)
_TITLE = any_of(rf"{_LABEL}(?: is)?\W{{0,4}}")
_NAMED = re.compile(r"(?P<name>[^:`\"]{1,50}?)(?::| [—–-]) (?P<value>.+)")
_FORMAL = re.compile(
    r"[^\w\"']{0,6}(?:APPROVED?|CHANGES[_ ]REQUESTED|REQUEST[_ ]CHANGES|NEEDS[_ ]DISCUSSION|REJECTED|NOT APPROVED)(?:[_ ]WITH[A-Z_ -]{1,30})?(?=$| ?[^\w\s]| (?:with|once|if|pending)\b)"
)
_FINAL = phrases(r"final|overall|updated|revised|combined|consolidated|consensus")
_SHORT = 60


class Weight(IntEnum):
    PRAISE = 1  # "Looks good."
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


def statements(blocks: list[Block]) -> list[Statement]:
    """Return the verdicts in `blocks`, in order, less those that are only a list of choices."""
    found: list[Statement] = []
    said = [
        list(_statements_in(block, before))
        for before, block in zip([None, *blocks], blocks, strict=False)
    ]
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
    if block.ticked is False or (block.children and says_none(block.children[0].text)):
        return
    if block.kind is Kind.ITEM and block.parent and _lists_examples(block.parent):
        return
    title = _title_over(block, before)
    for number, sentence in enumerate(sentences(block.text)):
        # "Ready to merge? Yes" is one statement in two sentences.
        text = block.text if number == 0 and sentence.endswith("?") else sentence
        if found := _labelled(text, block) or (number == 0 and _standing_alone(block, title)):
            yield Statement(*found, text, block)
        elif block.kind is not Kind.FIELD and (found := _in_prose(sentence, block)):
            yield Statement(*found, sentence, block)


def _lists_examples(block: Block) -> bool:
    return block.text.endswith(":") and introduces_quotation(block.text)


def _title_over(block: Block, before: Block | None) -> re.Match[str] | None:
    """Find the "Verdict" above a block: its section's heading, or the line before it."""
    titles = (_TITLE.fullmatch(other.text) for other in (before, block.parent) if other)
    return next(filter(None, titles), None)


def _labelled(text: str, block: Block) -> tuple[Verdict, Weight] | None:
    if not (found := _LABELLED.fullmatch(text)):
        return None
    verdict = verdict_named(found["value"], answers=bool(found["decisive"]))
    if verdict is None:
        return None
    if block.kind is Kind.FIELD and block.parent and block.parent.kind is Kind.ITEM:
        return verdict, Weight.PART
    return verdict, _weight(found)


def _standing_alone(block: Block, title: re.Match[str] | None) -> tuple[Verdict, Weight] | None:
    """Read a verdict that has no label on its own line."""
    decisive = bool(title and title["decisive"])
    brief = len(sentences(block.text)[0]) < _SHORT or decisive
    if (title and brief) or block.ticked or _FORMAL.match(block.text):
        verdict = verdict_named(block.text, answers=decisive and block.kind is not Kind.ITEM)
        if verdict is not None and (block.kind is not Kind.FIELD):
            return verdict, _weight(title) if title else Weight.STATED
    named = _NAMED.fullmatch(block.text)
    if named and _FORMAL.match(named["value"]) and not introduces_quotation(named["name"]):
        verdict = verdict_named(named["value"])
        heads_review = block.kind is Kind.HEADING and "review" in named["name"].lower()
        return verdict and (verdict, Weight.STATED if heads_review else Weight.PART)
    return None


def _weight(label: re.Match[str]) -> Weight:
    return Weight.FINAL if _FINAL.search(label["label"].replace("_", " ")) else Weight.STATED


def _in_prose(sentence: str, block: Block) -> tuple[Verdict, Weight] | None:
    words = words_of(sentence)
    verdict = stance_of(words)
    if verdict is None and not is_praise(words):
        return None
    if verdict in (None, Verdict.APPROVED):
        if not _speaks_for_the_whole(sentence, block):
            return None
        return Verdict.APPROVED, Weight.PROSE if verdict else Weight.PRAISE
    if verdict is Verdict.NEEDS_DISCUSSION and is_aside(block):
        return None
    return verdict, Weight.PROSE


def _speaks_for_the_whole(sentence: str, block: Block) -> bool:
    """Rule out "- approved", "`a.py`: LGTM" and "The author says: ship it"."""
    if block.kind is Kind.ITEM and not (block.parent and _TITLE.fullmatch(block.parent.text)):
        return False
    if (
        block.parent
        and block.parent.depth > 1
        and re.search(r"\w\.[a-z]{1,4}\b", block.parent.text)
    ):
        return False
    lead_in, colon, _ = sentence.partition(": ")
    return not (colon and (introduces_quotation(lead_in) or re.search(r"\w\.\w|`", lead_in)))
