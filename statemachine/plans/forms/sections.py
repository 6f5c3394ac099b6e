"""Checkboxes under several plain headings: each section is a unit."""

from dataclasses import replace

from statemachine.plans.document import Box, Document, Section
from statemachine.plans.forms.checklist import work_items
from statemachine.plans.labels import label_of
from statemachine.plans.model import Part
from statemachine.plans.parts import section_part
from statemachine.plans.topics import Topic


def find(document: Document) -> list[Part]:
    items = work_items(document)
    sections = {box.section for box in items if box.topic not in (Topic.LATER, Topic.DONE)}
    # Kiro's items, numbered 1, 2, 3 through the whole plan, are units under any headings.
    labels = [label_of(box.text) for box in items]
    numbers = {label.number for label in labels if label and not label.word}
    are_numbered = all(labels) and 2 * len(set(filter(str.isdigit, numbers))) > len(items)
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
        start = section.lines.start if section.parent else own[0].lines.start
        lines = range(start, document.own_lines(section).stop)
        parts.append(replace(section_part(document, section, lines, own), key=""))
    return parts
