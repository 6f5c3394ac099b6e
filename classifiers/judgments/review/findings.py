"""List a review's findings, each with its rank: its own tag, else its section's title."""

import re
from collections.abc import Iterator, Mapping

from classifiers.judgments.patterns import any_of
from classifiers.judgments.review import marks
from classifiers.judgments.review.marks import Rank
from classifiers.judgments.review.outline import Block, Kind
from classifiers.judgments.review.source import OMITTED
from classifiers.judgments.review.voice import Voice

_MAX_TITLE_WORDS = 5

_PATH = re.compile(r"\W{0,3}[\w/.-]{1,120}\.[a-z]{1,4}\W{0,3}")
_BLOCKER = any_of(r"\W{0,6}blocker")
_LOCATED = re.compile(r".{0,30}\w\.[a-z]{1,4}:\d")
_NUMBERED = any_of(
    r"\W{0,3}(?:[a-z]{0,2}-?\d{1,3}[.:) ]|(?!blockers|issues)[a-z]{3,9} #?\d{1,3}\b)"
)
_FIELD = any_of(
    r"(?:severity|priority|level|status|state|type|kind|category|id|blocking|resolved|fixed): "
)
_MESSAGE = any_of(r"^(?:message|description|title|text|issue|body|comment|summary|details?): ")
_CONCLUSION = any_of(
    r"\W{0,6}(?:\w+ )?(?:verdict|decision|recommendation|status|result|overall)(?:\W{0,3}:|$)",
    r"\W{0,6}(?:approved|changes.requested|needs.discussion|lgtm)\W{0,6}$",
)


def findings(
    section: Block, voices: Mapping[Block, Voice], rank: Rank | None = None
) -> Iterator[tuple[Block, Rank]]:
    """Yield the findings in `section`, whose title gave them `rank`."""
    blocks = [
        block
        for block in section.children
        if voices[block] is not Voice.QUOTED and block.kind is not Kind.FIELD
    ]
    entries = _entries(blocks, rank)
    for block in blocks:
        earlier = voices[block] is Voice.EARLIER
        if titled := _rank_as_title(block, rank):
            yield from findings(block, voices, titled)
        elif own := _rank_as_finding(block, rank if block in entries else None, earlier=earlier):
            yield block, own
            if own is Rank.ASIDE:  # An outright "Blocker:" is no detail of a nit.
                yield from (f for f in findings(block, voices) if _BLOCKER.match(f[0].text))
        elif not earlier and (block.kind is Kind.ITEM or _NUMBERED.match(block.text)):
            inner = dict(findings(block, voices))
            yield from (
                inner.items() if Rank.BLOCKING in inner.values() else [(block, Rank.UNRANKED)]
            )
        else:
            yield from findings(block, voices, Rank.SETTLED if earlier else None)


def describe(block: Block) -> list[str]:
    """Put a finding and its details in one line. "Blockers: a; b" gives a line for each."""
    label, colon, value = block.text.partition(": ")
    if colon and marks.is_bare_title(label) and not block.children:
        enumerated = re.search(r'\b2\) |", ?"', value)
        separator = r'\(?\b\d\) |", ?"' if enumerated else r"; (?:and )?|, and "
        parts = re.split(separator, value) if re.search(r"s\b", label) else [value]
        return [text for part in parts if (text := part.strip(' ,;[]"'))]
    details = [each.text for each in block.family() if each.kind is not Kind.FIELD]
    details = [text for text in details if text != OMITTED and not _CONCLUSION.match(text)]
    details = [text for text in details if not _FIELD.match(text)] or [block.text]
    details.sort(key=lambda text: not _MESSAGE.match(text))
    return [" — ".join(_MESSAGE.sub("", text) for text in details)]


def is_aside(block: Block) -> bool:
    """Tell whether `block` is tagged as minor, or sits under a title that is."""
    titles = (other.text for other in block.ancestors() if other.depth > 1)
    return bool(marks.MINOR_TAG.search(block.text)) or any(map(marks.is_minor_title, titles))


def _entries(blocks: list[Block], rank: Rank | None) -> set[Block]:
    """Pick the blocks of a ranked section that are its entries, and not the prose around them."""
    if rank is None or not blocks or (_says_nothing(blocks[0]) and not blocks[0].struck):
        return set()
    listed = {
        block
        for block in blocks
        if block.kind is not Kind.PARAGRAPH or block.children or _NUMBERED.match(block.text)
    }
    if not listed and rank is Rank.BLOCKING:
        listed = {blocks[0], *(block for block in blocks if _LOCATED.match(block.text))}
    return {block for block in listed if not _CONCLUSION.match(block.text)}


def _says_nothing(block: Block) -> bool:
    if block.text.isdigit():  # A count, alone under its title.
        return not block.text.strip("0")
    label, colon, value = block.text.partition(":")
    text = value.strip() if colon and marks.is_bare_title(label) else block.text
    return bool(marks.NOTHING.match(text)) and (not block.children or text.startswith("None"))


def _rank_as_title(block: Block, inherited: Rank | None) -> Rank | None:
    """Return the rank that `block` gives to what it holds, if it is a title and not a finding."""
    if not block.children or (block.kind is Kind.ITEM and _FIELD.match(block.text)):
        return None
    if _PATH.fullmatch(block.text):
        return inherited
    text = re.sub(r"^\d\. ", "", block.text)
    if _NUMBERED.match(text) and not text[0].isdigit():
        return None
    if marks.is_bare_title(text) or (block.kind is Kind.PARAGRAPH and text.endswith(":")):
        rank = marks.rank_of_title(text)
        return inherited or Rank.UNRANKED if rank in (None, Rank.UNRANKED) else rank
    brief = block.depth > 1 and len(text.split()) <= _MAX_TITLE_WORDS
    tagged = marks.BLOCKING_TAG.search(text.lstrip("🔴🛑⛔🚨🚫"))
    if block.kind is Kind.HEADING and brief and not tagged and inherited is not Rank.BLOCKING:
        return marks.rank_of_title(text)
    return None


def _rank_as_finding(block: Block, inherited: Rank | None, *, earlier: bool) -> Rank | None:
    fields = [c.text for c in block.children if c.kind is Kind.FIELD or _FIELD.match(c.text)]
    if block.kind is Kind.ITEM:
        fields += [_MESSAGE.sub("", c.text) for c in block.children if _MESSAGE.match(c.text)]
    if block.kind is Kind.HEADING and block.depth == 1:
        return None
    own = _MESSAGE.sub("", block.text) if block.kind is Kind.ITEM else block.text
    labels = [text.replace("_", " ") for text in (own, *fields)]
    if _says_nothing(block) or _counts_nothing(block) or _is_settled(block, labels, inherited):
        return Rank.SETTLED
    tag = _tag(labels)
    if inherited is Rank.BLOCKING and not any(map(marks.NIT_TAG.search, labels)):
        tag = tag and Rank.BLOCKING  # A blocker of medium severity still blocks.
    if tag is Rank.ASIDE:
        return tag if inherited or fields or block.kind is not Kind.HEADING else None
    if earlier or inherited is Rank.SETTLED:
        is_open = (inherited or tag) and (
            block.ticked is False or any(map(marks.OPEN_TAG.search, labels))
        )
        return Rank.BLOCKING if is_open else None
    return inherited if marks.is_bare_title(block.text) and not block.children else tag or inherited


def _counts_nothing(block: Block) -> bool:
    """Recognise a tally, such as the row "Critical | 0" of a table."""
    return (
        bool(re.search(r"[:|] (?:0|none)(?: \||$)", block.text, re.I))
        and block.kind is Kind.ITEM
        and marks.is_bare_title(re.split("[:|]", block.text)[0])
    )


def _is_settled(block: Block, labels: list[str], inherited: Rank | None) -> bool:
    if any(map(marks.OPEN_TAG.search, labels)):
        return False
    if block.kind is Kind.HEADING and not inherited and len(labels) == 1:
        return block.struck
    replies = (child.text for child in block.children)
    marked = any(map(marks.SETTLED_TAG.search, labels)) or any(
        map(marks.SETTLED_TAG.match, replies)
    )
    return bool(block.struck or block.ticked or marked)


def _tag(labels: list[str]) -> Rank | None:
    """Read a finding's own tag. "Non-blocking" beats any other, then one that opens the finding."""
    if any(map(marks.NOT_BLOCKING_TAG.search, labels)) and not _BLOCKER.match(labels[0]):
        return Rank.ASIDE
    title, colon, _ = labels[0].partition(": ")
    titled = marks.rank_of_title(title) if colon and marks.is_bare_title(title) else None
    if titled in (Rank.BLOCKING, Rank.ASIDE):
        return titled
    if marks.BLOCKING_TAG.match(labels[0]):
        return Rank.BLOCKING
    if marks.MINOR_TAG.match(labels[0]):
        return Rank.ASIDE
    if any(map(marks.BLOCKING_TAG.search, labels)):
        return Rank.BLOCKING
    return Rank.ASIDE if any(map(marks.MINOR_TAG.search, labels)) else None
