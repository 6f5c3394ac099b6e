"""Kiro's numbered boxes, and any plain checklist: each outermost box is a unit."""

from statemachine.plans.document import Box, Document
from statemachine.plans.model import Part
from statemachine.plans.parts import box_part
from statemachine.plans.topics import ASIDES, Topic


def find(document: Document) -> list[Part]:
    return [box_part(document, box) for box in work_items(document)]


def work_items(document: Document) -> list[Box]:
    """Return the outermost boxes that are work. Tests and later ideas alone make no checklist."""
    items = [box for box in document.boxes if not box.parent and box.topic not in ASIDES]
    minor = (Topic.TESTS, Topic.LATER, Topic.DONE)
    has_prose = any(line[:1].isalpha() for line in document.lines) or any(
        not document.boxes_in(section.lines) for section in document.sections
    )
    return [] if has_prose and all(box.topic in minor for box in items) else items
