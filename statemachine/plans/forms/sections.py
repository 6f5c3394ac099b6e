"""Checkboxes under several plain headings: each section is a unit."""

from statemachine.plans.document import Box, Document, Section
from statemachine.plans.forms.checklist import work_items
from statemachine.plans.labels import label_of
from statemachine.plans.model import Part
from statemachine.plans.parts import section_part
from statemachine.plans.topics import Topic


def find(document: Document) -> list[Part]:
    items = work_items(document)
    sections = {box.section for box in items if box.section.topic not in (Topic.LATER, Topic.DONE)}
    # Kiro's items, numbered 1, 2, 3 through the whole plan, are units under any headings.
    numbers = [label.number for box in items if (label := label_of(box.text))]
    are_numbered = len(items) == len(set(filter(str.isdigit, numbers)))
    if len(sections) < 2 or are_numbered:
        return []
    return by_section(document, items)


def by_section(document: Document, items: list[Box]) -> list[Part]:
    """Make a part of each section that has some of `items` right under its heading."""
    boxes: dict[Section, list[Box]] = {}
    for item in items:
        boxes.setdefault(item.section, []).extend(document.boxes_in(item.lines))
    parts = []
    for section, own in boxes.items():
        part = section_part(document, section, own)
        part.key = ""
        part.lines = range(section.lines.start, max(box.lines.stop for box in own))
        parts.append(part)
    return parts
