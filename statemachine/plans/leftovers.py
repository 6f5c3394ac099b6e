"""Boxes that stand outside every unit. None of them is dropped in silence."""

from statemachine.plans.document import Box, Document
from statemachine.plans.forms.sections import by_section
from statemachine.plans.model import Part
from statemachine.plans.topics import CHECKS, Topic

ONLY_CHECKS = "checks on finished work"


def other_work(document: Document, parts: list[Part]) -> list[Part]:
    """Return a part for each section of boxes that `parts` leave out, unless they are checks."""
    asides = (*CHECKS, Topic.TRACKER)
    return by_section(document, [b for b in _left(document, parts) if b.topic not in asides])


def hand_out_checks(document: Document, ordered: list[Part]) -> list[Part]:
    """Give prerequisites to the first open part, and any other open boxes to the last.

    If no part is open, return the checks as skipped parts, so that they are at least named.
    """
    left = [box for box in _left(document, ordered) if _is_open(document, box)]
    open_parts = [part for part in ordered if not part.skipped]
    if not open_parts:
        return [Part("", part.name, part.lines, ONLY_CHECKS) for part in by_section(document, left)]
    for box in left:
        open_parts[0 if box.topic is Topic.PREREQUISITES else -1].also.append(box.lines)
    return []


def _left(document: Document, parts: list[Part]) -> list[Box]:
    spans = [span for part in parts for span in (part.lines, *part.also)]
    taken = {box for span in spans for box in document.boxes_in(span)}
    return [box for box in document.boxes if box not in taken and not box.parent]


def _is_open(document: Document, item: Box) -> bool:
    return any(not box.skipped for box in document.boxes_in(item.lines))
