"""The ways in which the machine says no."""

from collections.abc import Sequence
from pathlib import Path

from classifiers.base.errors import BadInput, WfsmError
from classifiers.base.files import Busy
from statemachine.states import TABLE, State


class Refused(WfsmError):
    """The workflow is not in a position to do what was asked. Nothing changed."""

    code = "refused"


class InvalidTransition(Refused):
    """The table has no move from `state` to `target`; `allowed` lists the moves that it has."""

    code = "invalid-transition"

    def __init__(self, state: State, target: State) -> None:
        self.state, self.target, self.allowed = state, target, TABLE[state]
        valid = ", ".join(self.allowed) or "none; `wfsm rewind STATE` reopens a workflow"
        super().__init__(
            f"Invalid transition: {state} → {target}.", f"Valid transitions from {state}: {valid}."
        )


class MissingEvidence(Refused):
    """A state's work is not shown to be done. `problems` maps each task's id to what it lacks."""

    code = "missing-evidence"

    def __init__(self, state: State, problems: dict[str, str]) -> None:
        self.state, self.problems = state, problems
        missing = " ".join(f"{task}: {problem}" for task, problem in problems.items())
        super().__init__(
            f"Cannot leave {state} yet. {missing}",
            "Finish the work (`wfsm next` shows it), then run `wfsm advance` again.",
        )


class Paused(WfsmError):
    """A person must decide before the workflow can move."""

    exit_code = 3
    code = "paused"


class NotSynced(WfsmError):
    """A change took effect, but the disk did not confirm that it will last."""

    code = "not-synced"


class DamagedCheckpoint(BadInput):
    """A checkpoint cannot be read. wfsm leaves such a file as it is."""

    code = "damaged-checkpoint"

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(
            f"The checkpoint {path} is damaged: {cause}.",
            "It was left as it is. Repair it or move it away; other workflows are not affected.",
        )


def ambiguous(what: str, ids: Sequence[str]) -> BadInput:
    shown = ", ".join(ids[:20]) + (", …" if len(ids) > 20 else "")
    return BadInput(f"{what}: {shown}.", "Name one with --id or WFSM_ID.", code="several-workflows")


def being_driven(workflow_id: str) -> Busy:
    return Busy(
        f"{workflow_id} is busy: a live `wfsm run` is driving it.",
        f"Wait for it, or stop it with `wfsm pause --id {workflow_id}`.",
    )


def being_landed(workflow_id: str) -> Busy:
    return Busy(f"{workflow_id} is being landed or cleaned.", "Wait for that to end.")
