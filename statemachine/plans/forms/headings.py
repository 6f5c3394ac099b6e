"""Numbered headings: wfsm's and spec-kit's phases, superpowers' and ralphex's tasks, OpenSpec's
numbered sections.

A plan may number several things, such as tasks, the steps in each, and the phases of a rollout.
Each word makes a series, and the series that holds most of the work gives the units.
"""

import re
from collections import defaultdict

from statemachine.plans.document import BOLD_LEVEL, Box, Document, Section
from statemachine.plans.labels import GROUPS, Label, label_of
from statemachine.plans.model import BadPlan, Part
from statemachine.plans.order import stated_needs
from statemachine.plans.parts import box_marks, section_part
from statemachine.plans.status import heading_status, mark_heading
from statemachine.plans.topics import Topic

Series = dict[Section, Label]

_ASIDES = (Topic.CHECKS, Topic.NOTES)
_STEPS = re.compile(r"\b(?:steps|tasks|phases|implementation|work|plan|milestones)\b", re.I)


def find(document: Document) -> list[Part]:
    by_word: dict[str, Series] = defaultdict(dict)
    for section in document.sections:
        if label := label_of(section.title):
            by_word[label.word][section] = label
    candidates = [_members(document, series) for series in by_word.values()]
    candidates = [series for series in candidates if series and _is_work(document, series)]
    if not candidates:
        return []
    candidates = [each for each in candidates if not _only_groups(each, candidates)]
    return _parts(document, max(candidates, key=lambda series: _weight(document, series)))


def _word(series: Series) -> str:
    return next(iter(series.values())).word


def _members(document: Document, series: Series) -> Series:
    """Leave out subsections such as "Phase 2.1", and headings that only mention a number."""
    if any(section.level < BOLD_LEVEL for section in series):
        series = {each: label for each, label in series.items() if each.level < BOLD_LEVEL}
    if not _word(series):
        series = {
            section: label
            for section, label in series.items()
            if section.topic not in _ASIDES or document.boxes_in(section.lines)
        }
    homes = {section.parent for section, label in series.items() if label.is_set_off}
    numbers = {label.number for label in series.values() if label.is_set_off}
    members: Series = {}
    for section, label in series.items():
        is_inside = any(
            each in members and (label.word != "phase" or _continues(label, members[each]))
            for each in section.lineage()
        )
        is_new = label.number not in numbers and (
            section.parent in homes or not homes or document.boxes_in(section.lines)
        )
        if not is_inside and (label.is_set_off or is_new):
            members[section] = label
            if label.word:
                numbers.add(label.number)
    return members


def _continues(label: Label, outer: Label) -> bool:
    return outer.number in (label.number, re.sub(r"\D.*", "", label.number))


def _is_work(document: Document, series: Series) -> bool:
    """Tell units of work from the chapters of a design, and from a list that boxes repeat."""
    word, first = _word(series), next(iter(series))
    boxed = [section for section in series if _work_boxes(document, section)]
    if word == "phase" and first.level < BOLD_LEVEL:
        return True
    if len(series) == 1 and not (boxed and word):
        return word == "task" and first.level < BOLD_LEVEL
    if not word and boxed:
        return 2 * len(boxed) >= len(series)
    if boxed or _mirrors(document, word) or any(heading_status(each.title) for each in series):
        return True
    if first.topic in _ASIDES or any(box.section.topic is Topic.TRACKER for box in document.boxes):
        return False
    return bool(word or (first.parent and _STEPS.search(first.parent.title)))


def _only_groups(series: Series, candidates: list[Series]) -> bool:
    """Whether each of these sections, such as "Chunk 1" or "3. Design", only holds other units."""
    word = _word(series)
    if word and word not in GROUPS:
        return False
    inner = [each for each in candidates if _word(each) not in ("", *GROUPS)]
    holders = {
        outer
        for each in inner
        for section in each
        if section.level < BOLD_LEVEL
        for outer in section.lineage()
    }
    if word:
        return holders.issuperset(series)
    return len(holders.intersection(series)) == 1 or any(_word(each) == "phase" for each in inner)


def _weight(document: Document, series: Series) -> tuple[int, int]:
    work = [each for each in series if each.topic not in (*_ASIDES, Topic.LATER)]
    return sum(len(_work_boxes(document, each)) for each in work), sum(len(s.lines) for s in work)


def _work_boxes(document: Document, section: Section) -> list[Box]:
    return [] if section.topic in _ASIDES else document.boxes_in(section.lines)


def _mirrors(document: Document, word: str) -> dict[str, list[Box]]:
    """Return the boxes that stand for whole units, as in a list of progress, by number."""
    mirrors: dict[str, list[Box]] = defaultdict(list)
    for box in document.boxes:
        if word and (label := label_of(box.text)) and label.word == word:
            homes = [label_of(section.title) for section in box.section.lineage()]
            if not any(home and home.word == word for home in homes):
                mirrors[label.number] += document.boxes_in(box.lines)
    return mirrors


def _parts(document: Document, series: Series) -> list[Part]:
    word = _word(series)
    mirrors = _mirrors(document, word)
    parts: list[Part] = []
    firsts: dict[str, tuple[Section, Part]] = {}
    # Where a number comes twice, the section with the boxes is the unit, and has the key.
    for section in sorted(series, key=lambda each: not _work_boxes(document, each)):
        label = series[section]
        if section.topic in _ASIDES and not word:
            continue
        if label.number in firsts:
            first, part = firsts[label.number]
            if _is_about(document, section, first, series):
                part.also.append(section.lines)
                continue
        part = _part(document, section, word, mirrors.pop(label.number, []))
        firsts.setdefault(label.number, (section, part))
        parts.append(part)
    return sorted(parts, key=lambda part: part.lines.start)


def _is_about(document: Document, section: Section, first: Section, series: Series) -> bool:
    """Whether a section that repeats the number of `first` says more about it, or is new work."""
    label, has_boxes = series[section], bool(_work_boxes(document, section))
    if label.word == "phase" and first.parent is section.parent and label.number.isdigit():
        if first.lines.stop == section.lines.start and label.title != series[first].title:
            raise BadPlan(
                f"{document.name} has phase {label.number} twice.", "Renumber one of them."
            )
        return not has_boxes
    is_same = label.word == "phase" or label.title == series[first].title
    return not has_boxes and (is_same or section.topic in _ASIDES)


def _part(document: Document, section: Section, word: str, mirrors: list[Box]) -> Part:
    own = document.boxes_in(section.lines)
    part = section_part(document, section, own or mirrors)
    if own:
        part.marks += box_marks(mirrors)
    part.also += [box.lines for box in mirrors if not box.parent]
    if word == "phase":
        part.needs = stated_needs(document.lines[section.lines.start : section.lines.stop], word)
    # A phase with a dependency line is in wfsm's own form, which keeps a status in the heading.
    if part.needs is not None and (section.lines.start, mark_heading) not in part.marks:
        part.marks.append((section.lines.start, mark_heading))
    return part
