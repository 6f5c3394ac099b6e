"""The table of forms. A plan has the first form that finds parts in it."""

from collections.abc import Callable
from dataclasses import dataclass

from statemachine.plans.document import Document
from statemachine.plans.forms import checklist, elements, numbered, prose, sections, todos
from statemachine.plans.model import Part


@dataclass(frozen=True)
class Form:
    name: str
    find: Callable[[Document], list[Part]]
    # A tool wrote the list of units: the file is surely a plan, and its boxes are no more work.
    is_exact: bool = False


FORMS = (
    Form("task elements", elements.find, is_exact=True),
    Form("front matter", todos.find, is_exact=True),
    Form("numbered headings", numbered.find),
    Form("sections", sections.find),
    Form("checklist", checklist.find),
    Form("prose", prose.find),
)
