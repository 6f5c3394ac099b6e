"""A custom step of the kind `report`, which only reads."""

from statemachine.checks.command import check_is_stale, own_check, was_done
from statemachine.checks.edits import no_stray_edits
from statemachine.checks.output import written
from statemachine.record import Record
from statemachine.states import RESEARCH
from statemachine.steps.step import Role, Step, Work


def one_task(record: Record) -> list[Work]:
    """A step that is only reopened because files have changed needs its check, and no agent."""
    name = record.visit.step or ""
    was_written = any(artifact.step == name for artifact in record.artifacts)
    return (
        []
        if was_written and not (record.visit.note or record.failure_to_mend)
        else [Work(name, name)]
    )


STEP = Step(
    state=RESEARCH,
    role=Role(
        name="",
        folder="reports",
        instructions="That is your part of the work on the request below.",
        form="Markdown: your conclusion in a few lines, then what you found, with file and line.",
    ),
    tasks=one_task,
    checks=(written, no_stray_edits, was_done, own_check),
    is_stale=check_is_stale,
)
