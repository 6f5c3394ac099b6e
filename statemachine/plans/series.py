"""Choosing which numbered headings are a plan's units.

A plan may number several things, such as tasks, the steps in each, and the phases of a rollout.
Each word makes a series, and the series that holds most of the work gives the units.
"""

import re
from collections import defaultdict
from dataclasses import dataclass

from statemachine.plans.document import Box, Document, Section
from statemachine.plans.headings import TEXT_LEVEL
from statemachine.plans.labels import GROUPS, Label, label_of
from statemachine.plans.topics import ASIDES, CHECKS, Topic

_STEPS = re.compile(r"\b(?:steps|tasks|phases|milestones|plan|implementation)\W*$", re.IGNORECASE)
_TASK_LIST = re.compile(
    r"\b(?:to-? ?dos?|tasks?|progress|implementation checklist)\b", re.IGNORECASE
)


@dataclass
class Series:
    word: str  # Empty for bare numbers.
    members: dict[Section, Label]
    mirrors: dict[str, list[Box]]  # By number, the boxes elsewhere that stand for a whole member.


def main_series(document: Document) -> Series | None:
    by_word: dict[str, dict[Section, Label]] = defaultdict(dict)
    for section in document.sections:
        if section.label:
            by_word[section.label.word][section] = section.label
    mirrors = _mirrors(document)
    found = [
        Series(word, _members(document, word, labels), mirrors[word])
        for word, labels in by_word.items()
    ]
    found = [series for series in found if series.members and _is_work(document, series)]
    found = [series for series in found if not any(_gathers(series, other) for other in found)]
    return max(found, key=lambda series: _weight(document, series), default=None)


def work_boxes(document: Document, section: Section) -> list[Box]:
    return [] if section.topic in CHECKS else document.boxes_in(section.lines)


def _members(document: Document, word: str, labels: dict[Section, Label]) -> dict[Section, Label]:
    """Leave out subsections such as "Phase 2.1", and headings that only mention a number."""
    if any(section.level < TEXT_LEVEL for section in labels):
        labels = {each: label for each, label in labels.items() if each.level < TEXT_LEVEL}
    homes = {section.parent for section, label in labels.items() if label.is_set_off}
    numbers = {label.number for label in labels.values() if label.is_set_off}
    members: dict[Section, Label] = {}
    for section, label in labels.items():
        if any(each in members and _is_under(label, members[each]) for each in section.lineage()):
            continue
        is_in_place = section.topic not in ASIDES and (section.parent in homes or not homes)
        is_likely = is_in_place or (word == "phase" and not homes)
        is_new = label.number not in numbers and (is_likely or document.boxes_in(section.lines))
        if label.is_set_off or is_new:
            members[section] = label
            if word:
                numbers.add(label.number)
    return members if word else _in_lists_of_work(document, members)


def _in_lists_of_work(document: Document, members: dict[Section, Label]) -> dict[Section, Label]:
    """Bare numbers are work only beside a sign of progress, or under a heading such as "Steps"."""
    homes = {each.parent for each in members if each.status or work_boxes(document, each)}
    return {
        section: label
        for section, label in members.items()
        if section.parent in homes or (section.parent and _STEPS.search(section.parent.title))
    }


def _is_under(label: Label, outer: Label) -> bool:
    """A phase under another's heading is a unit too, unless it extends that one's number."""
    return label.word != "phase" or bool(
        re.match(rf"{re.escape(outer.number)}(?!\d)", label.number)
    )


def _mirrors(document: Document) -> dict[str, dict[str, list[Box]]]:
    mirrors: dict[str, dict[str, list[Box]]] = defaultdict(lambda: defaultdict(list))
    for box in document.boxes:
        if box.parent or not (label := label_of(box.text)) or not label.word:
            continue
        if not any(s.label and s.label.word == label.word for s in box.section.lineage()):
            mirrors[label.word][label.number] += document.boxes_in(box.lines)
    return mirrors


def _is_work(document: Document, series: Series) -> bool:
    """Tell units from the chapters of a design, and from prose that a list of boxes sums up."""
    members, word = series.members, series.word
    first = next(iter(members))
    if not word:
        boxed = [section for section in members if document.boxes_in(section.lines)]
        if any(work_boxes(document, section) for section in boxed):
            chapters = [s for s in document.sections if s.label and s.parent is first.parent]
            return 2 * len(boxed) >= max(len(members), len(chapters))
    is_plain = word in ("phase", "task") and first.level < TEXT_LEVEL
    if len(members) == 1 and not is_plain:
        return False
    if series.mirrors or any(work_boxes(document, each) or each.status for each in members):
        return True
    lists = {box.section for box in document.boxes}
    if is_plain:
        return not any(section.title == "To-dos" for section in lists)  # Cursor's own list.
    has_list = any(_TASK_LIST.search(section.title) for section in lists)
    return not has_list and first.topic not in CHECKS and not first.is_put_off


def _gathers(series: Series, other: Series) -> bool:
    """Whether sections such as "Chunk 1" or "3. Design" only hold the units of `other`."""
    if other is series or other.word in ("", *GROUPS) or series.word in ("phase", "task"):
        return False
    inner = [section for section in other.members if section.level < TEXT_LEVEL]
    holders = {each for section in inner for each in section.lineage() if each in series.members}
    if other.word == "phase" or (other.word == "task" and series.word in GROUPS):
        return bool(holders)
    return len(holders) == 1 and not series.word


def _weight(document: Document, series: Series) -> tuple[int, int]:
    work = [each for each in series.members if each.topic not in (*CHECKS, Topic.LATER)]
    return sum(len(work_boxes(document, each)) for each in work), sum(len(s.lines) for s in work)
