"""Kiro's numbered boxes, and any plain checklist: each outermost box is a unit."""

from statemachine.plans.document import Box, Document
from statemachine.plans.model import Part
from statemachine.plans.parts import box_part
from statemachine.plans.topics import Topic


def find(document: Document) -> list[Part]:
    items = work_items(document)
    if all(box.section.topic is Topic.LATER for box in items):
        return []
    return [box_part(document, box) for box in items]


def work_items(document: Document) -> list[Box]:
    """Return the outermost boxes, but not those that list criteria or questions."""
    asides = (Topic.CHECKS, Topic.NOTES)
    return [box for box in document.boxes if not box.parent and box.section.topic not in asides]
