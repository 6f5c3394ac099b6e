"""Plan: one planner writes a new plan, or revises an existing one in place."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from classifiers.base.errors import BadInput
from classifiers.base.text import count, read_text
from classifiers.scope import Scope
from statemachine.checks.edits import no_stray_edits
from statemachine.checks.outcomes import Missing, Outcome, Passed
from statemachine.checks.output import written
from statemachine.record import Record
from statemachine.states import PLAN
from statemachine.steps.step import Role, Step, Work

if TYPE_CHECKING:
    from statemachine.workspace.workspace import Workspace

PLANNER = Role(
    name="planner",
    folder="plans",
    instructions="""\
You are planning the request below. Someone who has read nothing but your plan must be able to
carry it out. Prefer the smallest change that meets the request, follow the project's habits, and
use as few phases as the work needs. Each phase must change the project, and should leave it
working and tested.""",
    form="""\
Markdown: the goal, the approach and its risks, then the phases, each in this form:

    ### Phase 2: Name
    dependencies: [1]

    - [ ] A concrete step, naming the files
    - [ ] How to check that the phase works

Number the phases from 1. A phase that needs no other has `dependencies: []`.""",
)
_REVISE = (
    "Revise the existing plan in place, as the request asks. Keep its layout, what is still "
    "right in it, and the status of finished phases."
)
_DIAGNOSE = "Start with the diagnosis: the cause, and the evidence. Then plan the fix."


def is_revision(record: Record) -> bool:
    return record.scope is Scope.RESEARCH_AND_REVISE


def write_or_revise(record: Record) -> list[Work]:
    if is_revision(record):
        return [Work("before_revision", "Revised plan", _REVISE, revises=record.plan)]
    brief = [_DIAGNOSE] if record.scope is Scope.DEBUG_ONLY else []
    earlier = sorted(record.path(record.folder).glob(f"{PLANNER.folder}/*_plan.md"))
    if (record.visit.note or record.failure_to_mend) and earlier:
        brief.append(f"The plan that was sent back is {earlier[-1]}.")
    subject = Path(record.folder).name.partition("_")[2]
    return [Work(f"{subject}_plan", "Plan", "\n".join(brief))]


def can_be_followed(record: Record, space: Workspace) -> Outcome:
    """The plan can be carried out: it has open work in a possible order, or has been revised."""
    (task,) = record.visit.tasks
    path = record.path(task.output)
    try:
        units = [unit for unit in space.read_plan(path).units if not unit.skipped]
        if task.backup is None and not units:
            return Missing({task.id: f"{path} is new, yet every phase is marked complete."})
        if task.backup and _words(path) == _words(backup := record.path(task.backup)):
            unchanged = f"{path} is unchanged: it does not differ from its backup, {backup}."
            return Missing({task.id: unchanged})
    except BadInput as error:
        return Missing({task.id: str(error)})
    summary = f"the plan is {'revised' if task.backup else 'written'}"
    summary += f", with {count(len(units), 'open phase')}"
    return Passed(summary, remarks={"Phases": "\n".join(unit.name for unit in units)})


def _words(path: Path) -> list[str]:
    return read_text(path, lenient=True).split()


STEP = Step(
    state=PLAN,
    role=PLANNER,
    tasks=write_or_revise,
    checks=(written, can_be_followed, no_stray_edits),
    needs_plan=is_revision,
    writes_plan=True,
)
