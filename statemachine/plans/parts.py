"""Turning a section or a box into a part: whether it is done, and where its marks go."""

from collections.abc import Iterator
from functools import partial

from statemachine.plans import edits, status
from statemachine.plans.document import Box, Document, Section
from statemachine.plans.labels import label_of, title_of
from statemachine.plans.model import Mark, Part
from statemachine.plans.topics import Topic

# A stated status, and the line and the edit that change it.
Statement = tuple[str, tuple[int, Mark]]


def section_part(document: Document, section: Section, lines: range, boxes: list[Box]) -> Part:
    """Read a section whose progress `boxes` record. A stated status counts for more than they."""
    stated, marks = _stated(document, section, lines, has_boxes=bool(boxes))
    skipped = stated or _inherited(document, section, has_boxes=bool(boxes)) or boxes_status(boxes)
    label = section.label
    return Part(
        key=label.number if label else "",
        name=label.name if label else title_of(section.title) or "Other items",
        lines=lines,
        skipped=None if skipped == status.OPEN else skipped,
        marks=[*box_marks(boxes), *marks] or [heading_mark(document, section)],
    )


def box_part(document: Document, box: Box) -> Part:
    """Read an item with those under it. An open one keeps a ticked parent open."""
    boxes = document.boxes_in(box.lines)
    label = label_of(box.text)
    return Part(
        key=label.number if label else "",
        name=label.name if label else title_of(box.text),
        lines=box.lines,
        skipped=boxes_status(boxes),
        marks=box_marks(boxes),
    )


def required(boxes: list[Box]) -> list[Box]:
    """Leave out a unit's optional boxes, unless they are all that it has."""
    return [box for box in boxes if not box.is_optional] or boxes


def boxes_status(boxes: list[Box]) -> str | None:
    reasons = {box.skipped for box in required(boxes)}
    if not reasons or None in reasons:
        return None
    return status.TICKED if status.TICKED in reasons else status.DEFERRED


def box_marks(boxes: list[Box]) -> list[tuple[int, Mark]]:
    return [(b.lines.start, edits.box) for b in required(boxes) if b.skipped != status.DEFERRED]


def heading_mark(document: Document, section: Section) -> tuple[int, Mark]:
    """A heading that is reopened loses its label, unless the plan labels its open headings."""
    open_label = "[NOT STARTED]" if document.labels_open_work else ""
    return section.lines.start, partial(edits.heading, open_label=open_label)


def _stated(
    document: Document, section: Section, lines: range, *, has_boxes: bool
) -> tuple[str | None, list[tuple[int, Mark]]]:
    """Return what the section says of itself or else, lacking boxes, what its tasks all say."""
    if own := list(_statements(document, section)):
        return own[0][0], [mark for _, mark in own]
    tasks = [each for each in document.sections_in(lines) if each.parent is section]
    said = [list(_statements(document, task)) for task in tasks if task.label]
    firsts = {each[0][0] if each else None for each in said}
    if not said or None in firsts or (has_boxes and status.OPEN in firsts):
        return None, []
    marks = [mark for each in said if each[0][0] != status.DEFERRED for _, mark in each]
    return next(s for s in (status.OPEN, status.COMPLETE, status.DEFERRED) if s in firsts), marks


def _statements(document: Document, section: Section) -> Iterator[Statement]:
    """Yield the statuses in the heading, in a field under it, and in a table of progress."""
    if section.status:
        yield section.status, heading_mark(document, section)
    places = [
        (line, field.end())
        for line in document.own_lines(section)
        if (field := status.FIELD.match(document.lines[line]))
    ][:1]
    if label := section.label:
        places += document.status_cells.get((label.word, label.number), [])
    for line, column in places:
        if stated := status.meaning(document.lines[line][column:].partition("|")[0]):
            yield stated, (line, partial(edits.value, column=column))


def _inherited(document: Document, section: Section, *, has_boxes: bool) -> str | None:
    """Return what the headings around say, such as "Future work" or "Completed"."""
    if section.is_put_off:
        return status.DEFERRED
    # A phase, or a section with boxes of its own, may be a unit, whose mark speaks only for it.
    around = [
        each
        for each in section.lineage()
        if not (each.label and each.label.word == "phase")
        and not document.boxes_in(range(each.lines.start, document.own_lines(each).stop))
    ]
    is_done = section.topic is Topic.DONE or any(s.status == status.COMPLETE for s in around)
    return status.COMPLETE if is_done and not has_boxes else None
