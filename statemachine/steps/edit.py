"""A custom step of the kind `edit`, which may change the project."""

from statemachine.checks.command import check_is_stale, own_check, was_done
from statemachine.checks.output import written
from statemachine.states import IMPLEMENT
from statemachine.steps.report import one_task
from statemachine.steps.step import Role, Step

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
    checks=(written, was_done, own_check),
    is_stale=check_is_stale,
)
