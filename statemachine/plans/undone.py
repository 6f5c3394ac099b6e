"""Which of a unit's marks its implementer has earned, given what it says that it left undone.

Where that cannot be told, the unit gets none: a missing tick costs less than a false one.
"""

import re
from collections.abc import Sequence

from statemachine.plans.document import Box, Document
from statemachine.plans.labels import NUMBER, label_of, normal
from statemachine.plans.model import Account, Mark, Part
from statemachine.plans.parts import required

_REFERENCE = re.compile(rf"\b([a-z]*?)s?[ #-]?({NUMBER})")
_WORD = re.compile(r"[^\W\d_]{4,}")


def earned_marks(
    document: Document, part: Part, parts: Sequence[Part], account: Account
) -> list[tuple[int, Mark]]:
    boxes = document.boxes_in(part.lines)
    if account.changed_nothing and boxes and all(box.is_optional for box in boxes):
        return []
    elsewhere = [box.text for box in document.boxes if box.lines.start not in part.lines]
    elsewhere += [other.name for other in parts if other is not part]
    left: set[Box] = set()
    for entry in map(str.lower, account.left_undone):
        named = _boxes_named(entry, boxes)
        if not named and (_names_any(entry, [part.name]) or not _names_any(entry, elsewhere)):
            return []
        left.update(named)
    if not (spans := [box.lines for box in required(boxes) if box in left]):
        return part.marks
    # A box above or under one that is left stays open with it, as does the unit's own status.
    done = {
        box.lines.start
        for box in boxes
        if not any(box.lines.start in span or span.start in box.lines for span in spans)
    }
    return [(line, mark) for line, mark in part.marks if line in done]


def _boxes_named(entry: str, boxes: list[Box]) -> list[Box]:
    """An entry that gives a box's number may repeat its parent's words without meaning that."""
    numbered = [box for box in boxes if _has_number_of(entry, box.text)]
    others = [b for b in boxes if not any(each.lines.start in b.lines for each in numbered)]
    named = numbered + [box for box in others if _has_words_of(entry, box.text)]
    return named or [box for box in boxes if box.is_optional and "optional" in entry]


def _names_any(entry: str, items: list[str]) -> bool:
    return any(_has_number_of(entry, item) or _has_words_of(entry, item) for item in items)


def _has_number_of(entry: str, item: str) -> bool:
    """A whole number names an item only after its word, as in "phase 2", "task 2" or "T002"."""
    label = label_of(item)
    return label is not None and any(
        normal(number) == label.number and ("." in number or word == (label.word or "task"))
        for word, number in _REFERENCE.findall(entry)
    )


def _has_words_of(entry: str, item: str) -> bool:
    label = label_of(item)
    words = set(_WORD.findall((label.title if label else item).lower()))
    return 2 * len(words.intersection(_WORD.findall(entry))) > len(words)
