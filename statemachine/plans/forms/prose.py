"""A plan with no units of its own, as plan mode writes them: the whole of it is one."""

from statemachine.plans.document import Document
from statemachine.plans.labels import title_of
from statemachine.plans.model import Part
from statemachine.plans.parts import box_marks, boxes_status
from statemachine.plans.status import TICKED

KEY = "plan"


def find(document: Document) -> list[Part]:
    name = title_of(document.title) or "The whole plan"
    skipped = TICKED if boxes_status(document.boxes) == TICKED else None
    return [Part(KEY, name, document.root.lines, skipped, box_marks(document.boxes))]
