"""Which of a unit's marks its implementer has earned, given what it says that it left undone.

Where that cannot be told, the unit gets none: a missing tick costs less than a false one.
"""

import re
from collections.abc import Sequence

from statemachine.plans.document import Box, Document
from statemachine.plans.labels import NUMBER, label_of, normal, title_of
from statemachine.plans.model import Account, Mark, Part
from statemachine.plans.parts import required

_REFERENCE = re.compile(rf"\b([a-z]*?)s?[ #-]?({NUMBER})")
_WORD = re.compile(r"[^\W\d_]{4,}")
_CHECKING = re.compile(r"\b(?:re-?)?(?:run|verif)")
_NOT_TRIED = re.compile(r"(?:(?<!does )\bnot|(?<!does)n['’]t|unable to) (?:been )?(?:run|verif)")
_A_CHECK = re.compile(r"test|suite|check|lint|build|benchmark|verif")
_A_CHANGE = re.compile(r"\b(?:writ|add|implement|updat|fix|finish)")
# What an implementer is told to leave alone, and a line that only opens a list.
_NOT_ITS_WORK = re.compile(
    r"^\W*(?:(?:an?|the|some) )?(?:unrelated|pre-?existing|(?:other|later|next|remaining) phase)"
    r"|^\W*(?:i )?(?:did not |didn't |not |no )?commit(?:ted|ting)?(?: or push\w*)?(?:$| ?[^\w ])"
    r"|:[*_]*$"
)
_COMMIT = re.compile(r"(?i)(?:git )?commit(?: (?:the |all )?(?:changes|work))?(?:$| ?[^\w ])")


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
        if not named and not _is_beside_the_unit(entry, part, elsewhere):
            return []
        # No agent may commit, so that step would stay open for ever.
        left.update(box for box in named if not _COMMIT.match(_title(box.text)))
    if not (spans := [box.lines for box in required(boxes) if box in left]):
        return part.marks
    # A box above or under one that is left stays open with it, as does the unit's own status.
    done = {
        box.lines.start
        for box in boxes
        if not any(box.lines.start in span or span.start in box.lines for span in spans)
    }
    return [(line, mark) for line, mark in part.marks if line in done]


def _is_beside_the_unit(entry: str, part: Part, elsewhere: list[str]) -> bool:
    """Tell whether an entry that names none of a unit's boxes leaves the unit's work whole."""
    if _has_number_of(entry, part.name):
        return False
    if _is_only_unchecked(entry):
        return True
    is_others = bool(_NOT_ITS_WORK.search(entry)) or _names_any(entry, elsewhere)
    return is_others and not _has_words_of(entry, part.name)


def _is_only_unchecked(entry: str) -> bool:
    return bool(_NOT_TRIED.search(entry) and _A_CHECK.search(entry)) and not _A_CHANGE.search(entry)


def _boxes_named(entry: str, boxes: list[Box]) -> list[Box]:
    """An entry that gives a box's number may repeat its parent's words without meaning that."""
    numbered = [box for box in boxes if _has_number_of(entry, box.text)]
    others = [b for b in boxes if not any(each.lines.start in b.lines for each in numbered)]
    if _is_only_unchecked(entry):  # Tests that were not run have still been written.
        others = [box for box in others if _CHECKING.search(box.text.lower())]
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
    words = set(_WORD.findall(_title(item).lower()))
    return 2 * len(words.intersection(_WORD.findall(entry))) > len(words)


def _title(item: str) -> str:
    return label.title if (label := label_of(item)) else title_of(item)
