"""Boxes that stand outside every unit. None of them is dropped in silence."""

from statemachine.plans.document import Box, Document
from statemachine.plans.forms.sections import by_section
from statemachine.plans.model import Part
from statemachine.plans.topics import Topic

NOT_WORK = "checks on finished work"

_ASIDES = (Topic.CHECKS, Topic.NOTES, Topic.TRACKER)


def with_leftovers(document: Document, parts: list[Part]) -> list[Part]:
    """Add a part for each section of other work. Criteria and the like get a skipped part."""
    spans = [span for part in parts for span in (part.lines, *part.also)]
    taken = {box for span in spans for box in document.boxes_in(span)}
    left = [box for box in document.boxes if box not in taken and not box.parent]
    work = by_section(document, [box for box in left if not _is_aside(box)])
    return sorted([*parts, *work], key=lambda part: part.lines.start)


def hand_out_checks(document: Document, ordered: list[Part]) -> list[Part]:
    """Give open criteria to the last open part. If there is none, list them as skipped."""
    spans = [span for part in ordered for span in (part.lines, *part.also)]
    taken = {box for span in spans for box in document.boxes_in(span)}
    left = [box for box in document.boxes if box not in taken and not box.parent]
    checks = [part for part in by_section(document, left) if not part.skipped]
    if last := next((part for part in reversed(ordered) if not part.skipped), None):
        last.also += [part.lines for part in checks]
        return ordered
    return ordered + [Part("", part.name, part.lines, NOT_WORK) for part in checks]


def _is_aside(box: Box) -> bool:
    return box.section.topic in _ASIDES
