"""Numbered headings: wfsm's and spec-kit's phases, superpowers' and ralphex's tasks, and
OpenSpec's numbered sections."""

from statemachine.plans.document import Box, Document, Section
from statemachine.plans.headings import TEXT_LEVEL
from statemachine.plans.model import BadPlan, Part
from statemachine.plans.order import in_own_form, stated_needs
from statemachine.plans.parts import box_marks, heading_mark, section_part
from statemachine.plans.series import Series, main_series
from statemachine.plans.topics import CHECKS, Topic


def find(document: Document) -> list[Part]:
    if not (series := main_series(document)):
        return []
    units = _with_echoes(document, series)
    numbers = [series.members[section].number for section in units]
    parts = []
    for section, echoes in units.items():
        lines = _lines(document, section, units)
        mirrors = series.mirrors.pop(series.members[section].number, [])
        spans = {echo: _lines(document, echo, units) for echo in echoes}
        part = _part(document, section, lines, mirrors, spans)
        if series.word == "phase":
            _read_dependencies(document, section, part, numbers)
        parts.append(part)
    return parts + _strays(document, series)


def _with_echoes(document: Document, series: Series) -> dict[Section, list[Section]]:
    """Return each unit's section, with those that repeat its number only to say more about it."""

    def rank(section: Section) -> tuple[bool, bool]:
        return section.topic in (*CHECKS, Topic.TRACKER), not document.boxes_in(section.lines)

    units: dict[Section, list[Section]] = {}
    firsts: dict[str, Section] = {}
    for section in sorted(series.members, key=rank):
        label = series.members[section]
        first = firsts.setdefault(label.number, section)
        is_aside, is_bare = rank(section)
        is_same, is_phase = label.title == series.members[first].title, series.word == "phase"
        is_next = first.parent is section.parent and first.lines.stop == section.lines.start
        if is_phase and is_next and not is_same and label.number.isdigit():
            raise BadPlan(
                f"{document.name} has phase {label.number} twice.", "Renumber one of them."
            )
        # Tasks may be numbered afresh in each chapter, so it takes more to call one an echo.
        is_echo = is_aside or ((is_same or is_bare) if is_phase else (is_same and is_bare))
        if section is not first and is_echo:
            units[first].append(section)
        else:
            units[section] = []
    return units


def _lines(document: Document, section: Section, units: dict[Section, list[Section]]) -> range:
    """Return a section's lines, which end early if a unit has a deeper heading."""
    inner = [each for each in document.sections_in(section.lines[1:]) if each in units]
    return range(section.lines.start, inner[0].lines.start) if inner else section.lines


def _part(
    document: Document,
    section: Section,
    lines: range,
    mirrors: list[Box],
    echoes: dict[Section, range],
) -> Part:
    """Boxes elsewhere are ticked with the unit, and decide for it if it has none of its own."""
    also = [box.lines for box in mirrors if not box.parent]
    for echo, span in echoes.items():
        boxes = document.boxes_in(span)
        if not (boxes and echo.topic in CHECKS):
            mirrors = mirrors + boxes
            also.append(span)
    own = document.boxes_in(lines)
    part = section_part(document, section, lines, own or mirrors)
    part.also = also
    part.marks += box_marks(mirrors)
    return part


def _read_dependencies(document: Document, section: Section, part: Part, known: list[str]) -> None:
    """Read the phase's own dependency line, and not that of a task in it."""
    tasks = [each.lines.start for each in document.sections_in(part.lines[1:]) if each.label]
    span = range(part.lines.start, min(tasks, default=part.lines.stop))
    items = {line for box in document.boxes_in(span) if not box.parent for line in box.lines}
    lines = [document.lines[line] for line in span if line not in items]
    part.needs = stated_needs(lines, part.key, known)
    if in_own_form(lines):
        part.marks.append(heading_mark(document, section))


def _strays(document: Document, series: Series) -> list[Part]:
    """Return the work that is numbered by another word, as a "Step 0" before the tasks."""
    homes = {section.parent for section in series.members}
    taken = {each for section in series.members for each in section.lineage()}
    parts, inside = [], set(series.members)
    for section in document.sections:
        label = section.label
        if not label or not label.is_set_off or section in taken or section.level == TEXT_LEVEL:
            continue
        is_placed = section.parent in homes or label.word == "task"
        if is_placed and section.topic not in CHECKS and inside.isdisjoint(section.lineage()):
            inside.add(section)
            boxes = document.boxes_in(section.lines)
            parts.append(section_part(document, section, section.lines, boxes))
            parts[-1].key = f"{label.word}-{label.number or 'final'}"
    return parts
