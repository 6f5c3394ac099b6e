"""Reading a plan file into units."""

import hashlib
import re
from collections import Counter
from pathlib import Path

from classifiers.base.errors import BadInput
from classifiers.base.text import read_text, slugify
from statemachine.plans.briefs import brief, reading_list
from statemachine.plans.document import Document
from statemachine.plans.forms import FORMS, Form
from statemachine.plans.leftovers import hand_out_checks, other_work
from statemachine.plans.model import MAX_PLAN_BYTES, MAX_UNITS, BadPlan, Part, Plan, Unit
from statemachine.plans.order import in_order

_PROJECT_PAGES = ("README", "CHANGELOG", "CONTRIBUTING", "AGENTS", "CLAUDE")
_PLAN_WORD = re.compile(r"(?<![a-z])(?:plan|task|to-? ?do|roadmap|backlog)s?(?![a-z])", re.I)


def read_plan(path: Path) -> Plan:
    """Return the units of the plan at `path`, in an order in which they can be done."""
    document = _document(path)
    form, parts = find_parts(document)
    parts = in_order(parts, document.name)
    parts = _with_keys(parts + hand_out_checks(document, parts))
    last = next((part for part in reversed(parts) if not part.skipped), None)
    units = [
        Unit(
            part.key,
            part.name,
            part.skipped,
            brief(document, part, is_last=part is last),
            reading_list(path, part),
        )
        for part in parts
    ]
    return Plan(units, form.name)


def has_units(path: Path) -> bool:
    """Whether the file is laid out as a plan, even a faulty one.

    Guides have steps and checklists too, so those count only in a file that is called a plan, or
    that is little else than boxes.
    """
    if path.stem.upper() in _PROJECT_PAGES and not _PLAN_WORD.search("/".join(path.parts[-3:])):
        return False
    try:
        document = _document(path)
    except BadInput:
        return False
    try:
        form, parts = find_parts(document)
    except BadPlan:
        return True
    if form.is_exact or form.name == "prose":
        return form.is_exact
    written = sum(1 for line in document.lines if line.strip())
    return (
        any(re.match(r"(?:Phase|Task) \d", part.name) for part in parts)
        or bool(_PLAN_WORD.search(f"{path.parent.name} {path.stem} {document.title}"))
        or 2 * len(document.boxes) >= written
    )


def find_parts(document: Document) -> tuple[Form, list[Part]]:
    """Return the document's form, and its parts as written."""
    form, parts = next((form, found) for form in FORMS if (found := form.find(document)))
    if not form.is_exact:
        parts += other_work(document, parts)
    if len(parts) > MAX_UNITS:
        raise BadPlan(
            f"{document.name} has more than {MAX_UNITS} phases or tasks.",
            "Split it into several plans.",
        )
    return form, sorted(_with_keys(parts), key=lambda part: part.lines.start)


def _document(path: Path) -> Document:
    text = read_text(path, limit=MAX_PLAN_BYTES, lenient=True)
    if not text.strip():
        raise BadPlan(f"{path} is empty.", "Write the plan in it, or name another file.")
    return Document(text, str(path))


def _with_keys(parts: list[Part]) -> list[Part]:
    seen: Counter[str] = Counter()
    for part in parts:
        key = part.key
        if not re.fullmatch(r"[a-z0-9][a-z0-9._-]*", key):
            key = slugify(part.name, limit=40, separator="-")
            if not key or not part.name.isascii():
                key = f"{key}-{hashlib.sha256(part.name.encode()).hexdigest()[:6]}".lstrip("-")
        seen[key] += 1
        part.key = key if seen[key] == 1 else f"{key}_{seen[key]}"
    return parts
