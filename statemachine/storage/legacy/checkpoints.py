"""The original's JSON checkpoints.

The bare form holds `current_state`, `completed_states` and `workflow_config`. A wrapper holds
the bare form under `state_machine`, as our own checkpoints do. Version 1.3 has phase numbers only.
"""

from typing import Annotated, Any

from pydantic import Field, PositiveInt

from classifiers.base.errors import BadInput
from classifiers.base.text import parse_json
from statemachine.states import State
from statemachine.storage.checkpoint import FORMAT_VERSION
from statemachine.storage.legacy.fields import Section

_STATE_OF_PHASE = {state.phase: state for state in State}
_Phase = Annotated[int, Field(ge=0, le=max(_STATE_OF_PHASE))]


class _Wrapper(Section):
    format_version: PositiveInt = 1
    state_machine: dict[str, Any] | None = None
    workflow_state: dict[str, Any] | None = None  # A copy of what the wrapper's caller passed.


class _Phases(Section):
    current_phase: _Phase = 0
    completed_phases: list[_Phase] = Field([], fail_fast=True)


def read_checkpoint(text: str, name: str) -> dict[str, Any]:
    """Return the fields of the bare form. Raise ValueError if `text` is damaged."""
    try:
        document: Any = parse_json(text)
    except ValueError as error:
        raise ValueError(f"it is not valid JSON ({error})") from None
    wrapper = _Wrapper.model_validate(document)
    if wrapper.format_version > FORMAT_VERSION:
        raise BadInput(
            f"{name} was written by a newer wfsm (format {wrapper.format_version}).",
            "Upgrade wfsm to read it.",
            code="newer-checkpoint",
        )
    return {
        **_bare_form(wrapper, document),
        "plan": (wrapper.workflow_state or {}).get("plan_path") or document.get("plan_path"),
        "origin": document.get("checkpoint_id"),
        "status": document.get("status"),
    }


def _bare_form(wrapper: _Wrapper, document: dict[str, Any]) -> dict[str, Any]:
    if wrapper.state_machine is not None:
        return wrapper.state_machine
    passed = wrapper.workflow_state or {}
    for place in (document, passed):
        if "current_state" in place:
            return place
    if "current_phase" not in document and wrapper.workflow_state is None:
        return {}
    phases = _Phases.model_validate(document | passed)
    return {
        "current_state": _STATE_OF_PHASE[phases.current_phase],
        "completed_states": [_STATE_OF_PHASE[phase] for phase in phases.completed_phases],
    }
