"""The original's JSON checkpoints.

The bare form holds `current_state`, `completed_states` and `workflow_config`. A wrapper holds
the bare form under `state_machine`, as our own checkpoints do. Version 1.3 has phase numbers only.
"""

from typing import Any

from classifiers.base.errors import BadInput
from classifiers.base.text import parse_json
from statemachine.states import State
from statemachine.storage.legacy.old_run import ABANDONED, OldRun, check_run, shown

_NEWEST_FORMAT = 1
_STATE_OF_PHASE = {str(state.phase): state for state in State}


def read_checkpoint(text: str, name: str) -> OldRun:
    """Raise ValueError, with the cause, if `text` is damaged."""
    try:
        document = parse_json(text)
    except ValueError as error:
        raise ValueError(f"it is not valid JSON ({error})") from None
    if not isinstance(document, dict):
        raise ValueError("it is not a JSON object")
    _check_format(document.get("format_version", _NEWEST_FORMAT), name)
    bare = _bare_form(document)
    if "current_state" not in bare:
        raise ValueError("it names no current state")
    return check_run(
        state=bare["current_state"],
        history=bare.get("completed_states") or [],
        config=_section(bare, "workflow_config"),
        classification=_classification(bare),
        plan=_section(document, "workflow_state").get("plan_path") or document.get("plan_path"),
        origin=document.get("checkpoint_id"),
        abandoned=document.get("status") == ABANDONED,
    )


def _check_format(version: object, name: str) -> None:
    if not isinstance(version, int) or version < 1:
        raise ValueError(f"{shown(version)} is not a format version")
    if version > _NEWEST_FORMAT:
        raise BadInput(
            f"{name} was written by a newer wfsm (format {shown(version)}).",
            "Upgrade wfsm to read it.",
            code="newer-checkpoint",
        )


def _bare_form(document: dict[str, Any]) -> dict[str, Any]:
    if document.get("state_machine") is not None:
        return _section(document, "state_machine")
    if "current_state" in document:
        return document
    # A wrapper keeps a copy of what its caller passed, which may itself be the bare form.
    passed = _section(document, "workflow_state")
    if "current_state" in passed:
        return passed
    if "current_phase" in document or document.get("workflow_state") is not None:
        return _from_phases({**document, **passed})
    return {}


def _from_phases(values: dict[str, Any]) -> dict[str, Any]:
    phases = values.get("completed_phases") or []
    if not isinstance(phases, list):
        raise ValueError(f"its completed phases are {shown(phases)}, not a list")
    return {
        "current_state": _state_of(values.get("current_phase") or 0),
        "completed_states": [_state_of(phase) for phase in phases],
    }


def _state_of(phase: object) -> State:
    try:
        return _STATE_OF_PHASE[str(phase)]
    except KeyError:
        raise ValueError(f"{shown(phase)} is not a phase from 0 to 7") from None


def _classification(bare: dict[str, Any]) -> dict[str, Any]:
    given = bare.get("classification")
    # The original's migration fills in defaults, which say nothing about the request.
    if not isinstance(given, dict) or str(given.get("reasoning")).startswith("Migrated from v"):
        return {}
    return given


def _section(parent: dict[str, Any], key: str) -> dict[str, Any]:
    section = parent.get(key)
    if not isinstance(section, dict | None):
        raise ValueError(f"its {key} is not a JSON object")
    return section or {}
