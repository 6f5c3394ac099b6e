"""A custom step of the kind `edit`, which may change the project."""

from __future__ import annotations

from typing import TYPE_CHECKING

from statemachine.checks.command import check_is_stale, own_check, was_done
from statemachine.checks.edits import made_a_change, names_leftovers
from statemachine.checks.outcomes import Outcome, Passed
from statemachine.checks.output import written
from statemachine.record import Record
from statemachine.states import IMPLEMENT
from statemachine.steps.report import one_task
from statemachine.steps.step import Role, Step

if TYPE_CHECKING:
    from statemachine.workspace.workspace import Workspace


def made_the_change(record: Record, space: Workspace) -> Outcome:
    """A step that only adds to another's change may find nothing to add."""
    return made_a_change(record, space) if record.step is record.flow.author else Passed()


STEP = Step(
    state=IMPLEMENT,
    role=Role(
        name="",
        folder="summaries",
        edits=True,
        instructions="That is your part of the work on the request below. Change nothing else, "
        "and do not commit or push.",
        form="Markdown: what you changed and why.",
    ),
    tasks=one_task,
    checks=(written, made_the_change, was_done, names_leftovers, own_check),
    is_stale=check_is_stale,
)
