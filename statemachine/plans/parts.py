"""Turning a section or a box into a part: whether it is done, and where its marks go."""

from statemachine.plans import status
from statemachine.plans.document import Box, Document, Section
from statemachine.plans.labels import label_of, title_of
from statemachine.plans.model import Mark, Part
from statemachine.plans.topics import Topic


def section_part(document: Document, section: Section, boxes: list[Box]) -> Part:
    """Read a section whose progress `boxes` record. A stated status counts for more than they."""
    heading = section.lines.start
    marks = box_marks(boxes)
    if stated := status.heading_status(section.title):
        marks.append((heading, status.mark_heading))
    for line in document.own_lines(section):
        if found := status.STATUS_LINE.match(document.lines[line]):
            stated = stated or status.meaning(found["value"])
            marks.append((line, status.mark_status_line))
            break
    skipped = stated or inherited_status(section, boxes) or boxes_status(boxes)
    label = label_of(section.title)
    return Part(
        key=label.number if label else "",
        name=label.name if label else title_of(section.title) or "Other open items",
        lines=section.lines,
        skipped=None if skipped == status.OPEN else skipped,
        marks=marks or [(heading, status.mark_heading)],
    )


def box_part(document: Document, box: Box) -> Part:
    """Read an item with those under it. An open one keeps a ticked parent open."""
    boxes = document.boxes_in(box.lines)
    label = label_of(box.text)
    return Part(
        key=label.number if label else "",
        name=label.name if label else title_of(box.text) or "Untitled item",
        lines=box.lines,
        skipped=boxes_status(boxes) or inherited_status(box.section, boxes),
        marks=box_marks(boxes),
    )


def boxes_status(boxes: list[Box]) -> str | None:
    reasons = {status.DEFERRED if _is_for_later(box) else box.skipped for box in boxes}
    if not reasons or None in reasons:
        return None
    return status.TICKED if status.TICKED in reasons else status.DEFERRED


def box_marks(boxes: list[Box]) -> list[tuple[int, Mark]]:
    return [(box.lines.start, status.mark_box) for box in boxes if not _is_for_later(box)]


def inherited_status(section: Section, boxes: list[Box]) -> str | None:
    """Return what the headings around say, such as "Future work" or "Completed"."""
    stated = {status.heading_status(each.title) for each in section.lineage()}
    if section.topic is Topic.LATER or status.DEFERRED in stated:
        return status.DEFERRED
    is_done = section.topic is Topic.DONE or status.COMPLETE in stated
    return status.COMPLETE if is_done and not boxes else None


def _is_for_later(box: Box) -> bool:
    if box.skipped:
        return box.skipped == status.DEFERRED
    return inherited_status(box.section, [box]) == status.DEFERRED
