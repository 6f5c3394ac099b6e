"""The table of forms. A plan has the first form that finds parts in it."""

from collections.abc import Callable

from statemachine.plans.document import Document
from statemachine.plans.forms import checklist, elements, headings, prose, sections, todos
from statemachine.plans.model import Part

FORMS: dict[str, Callable[[Document], list[Part]]] = {
    "task elements": elements.find,
    "front matter": todos.find,
    "headings": headings.find,
    "sections": sections.find,
    "checklist": checklist.find,
    "prose": prose.find,
}
