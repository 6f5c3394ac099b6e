"""Labelled requests: the rows that `eval` reads and that corrections are exported as."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from classifiers.base.errors import BadInput
from classifiers.scope import Scope
from commands.insight.events import Corrected

ROW_HINT = 'Put one object such as {"text": "fix the login", "label": "debug-only"} on each line.'

# No classifier answers these two scopes, so an export names the answers that come nearest.
_NEAREST = {
    Scope.IMPLEMENT_ONLY: [Scope.FULL_IMPLEMENTATION],
    Scope.TEST_AND_DEBUG: [Scope.DEBUG_ONLY],
}


@dataclass(frozen=True)
class Example:
    line: int
    text: str
    label: Scope
    also_ok: tuple[Scope, ...] = ()


def read_example(line: int, text: str, fields: Mapping[str, object]) -> Example:
    label, also_ok = fields.get("label"), fields.get("also_ok") or []
    if not isinstance(label, str):
        raise BadInput('The row has no "label" that names a scope.', ROW_HINT)
    others = also_ok if isinstance(also_ok, list) else [also_ok]
    scopes = (Scope.parse(str(name)) for name in others)
    return Example(line, text, Scope.parse(label), tuple(scopes))


def export_corrections(corrections: Iterable[Corrected]) -> list[dict[str, object]]:
    """Return a row per corrected request. If one was corrected twice, the later label counts."""
    latest = {correction.text: correction for correction in corrections}
    return [
        {
            "id": correction.workflow_id,
            "text": correction.text,
            "label": correction.label,
            "also_ok": _NEAREST.get(correction.label, []),
        }
        for correction in latest.values()
    ]
