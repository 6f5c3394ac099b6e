"""A plan with no units of its own, as plan mode writes them: the whole of it is one."""

import re

from statemachine.plans.document import Document
from statemachine.plans.labels import title_of
from statemachine.plans.model import Part
from statemachine.plans.parts import box_marks, boxes_status
from statemachine.plans.topics import Topic

_OUTCOME = re.compile(r"criteria|definition of done", re.IGNORECASE)


def find(document: Document) -> list[Part]:
    """Only ticked tests or criteria show that it is done. Ticked prerequisites do not."""
    boxes = [
        box
        for box in document.boxes
        if box.topic is Topic.TESTS or _OUTCOME.search(box.section.title)
    ]
    name = title_of(document.title) or "The whole plan"
    return [Part("plan", name, document.root.lines, boxes_status(boxes), box_marks(boxes))]
