"""Implement: one task for each open phase of the plan, in order, or one for the whole change."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from typing import TYPE_CHECKING

from classifiers.base.errors import BadInput
from classifiers.base.text import one_line
from classifiers.scope import Scope
from statemachine import plans
from statemachine.checks.edits import changed_the_project, is_idle, made_a_change, names_leftovers
from statemachine.checks.outcomes import Ask, Finished, Missing, More, Outcome, Passed
from statemachine.checks.output import written
from statemachine.record import Proof, Record
from statemachine.states import IMPLEMENT
from statemachine.steps.step import Role, Step, Work

if TYPE_CHECKING:
    from statemachine.plans import Unit
    from statemachine.workspace.workspace import Workspace

IMPLEMENTER = Role(
    name="implementer",
    folder="summaries",
    edits=True,
    instructions="""\
You are implementing the work below, and only that. Follow the project's habits, add or update
tests for what you change, and run them. Do not weaken a test to make it pass. Leave other
people's uncommitted work alone, and do not commit or push.""",
    form="Markdown: what you changed and why, and what you ran and what it showed. Put anything "
    "of your task that you did not do under `## Left undone`, one bullet for each, by its number "
    "or words in the plan if it has any. If you did it all, leave that heading out.",
)


def follows_plan(record: Record) -> bool:
    has_one = bool(record.plan or record.given_plan) or record.flow.has("plan")
    return record.size != "small" and (has_one or record.scope is Scope.IMPLEMENT_ONLY)


def first_task(record: Record) -> list[Work]:
    if not follows_plan(record):
        return [Work("change", "The change", "Make the whole change requested.")]
    queue = _open_phases(record, promised=(), over=record.phases)
    return _task_for(record, queue, notice=_skipped(record))


def next_phase(record: Record, space: Workspace) -> Outcome:
    """Close the current phase, and hand out the next. One that changed nothing is not complete."""
    if not record.visit.phases:
        return Passed("the change is made") if record.visit.tasks else _nothing_open(record, space)
    (task,), (current, *rest) = record.visit.tasks, record.visit.phases
    did_nothing = record.flow.deep and is_idle(record, space) and not space.output(task).no_change
    phases = {current: not did_nothing}
    try:
        queue = _open_phases(record, promised=rest, over=[*record.phases, current])
    except BadInput as error:
        return Missing({task.id: str(error)})
    if not queue:
        is_whole = not (record.remarks.get("Undone") or space.output(task).left_undone)
        summary = "every phase is complete" if is_whole else "the phases are over, with work undone"
        return Passed(summary, phases=phases)
    work = _task_for(record, queue)
    if not (added := [unit.key for unit in queue if unit.key not in rest]):
        return More(work, phases=phases)
    # An agent that adds a phase each time would otherwise never run out of work.
    growth = f"The plan has gained phase {', '.join(added)} since the work began."
    times = 1 + sum(once.startswith("growth:") for once in record.sent_back)
    stop = Ask("task-failed", f"{growth} Read {record.path(record.plan or '')}: it keeps growing.")
    then = None if times % record.settings.max_rounds else stop
    return More(work, f"growth:{task.id}", then, phases=phases, notices=[growth])


def what_is_left(record: Record, space: Workspace) -> Outcome:
    """Keep what the implementer says that it left, and say so if that keeps its phase open."""
    left = [entry for task in record.visit.tasks for entry in space.output(task).left_undone]
    if not left:
        return Passed()
    lines = [record.remarks.get("Undone", ""), *(one_line(entry, 300) for entry in left[:10])]
    plan, notices = record.path(record.plan or ""), []
    with suppress(BadInput):  # The next check says what is wrong with the plan.
        if any(plans.stays_open(plan, key, plans.Account(left)) for key in record.visit.phases[:1]):
            notices.append(
                f"{record.visit.tasks[0].subject} is not marked as done in {plan}, because its "
                f"implementer left undone: {one_line('; '.join(left), 300)}"
            )
    return Passed(remarks={"Undone": "\n".join(filter(None, lines))}, notices=notices)


def _nothing_open(record: Record, space: Workspace) -> Outcome:
    """With no phase to do and no change so far, no agent has anything to review or document."""
    summary, skipped = "every phase was complete", _skipped(record) if follows_plan(record) else ""
    notices = [skipped] if skipped else []
    if (
        record.flow.deep
        and record.baseline
        and space.changes_since(record.baseline.tree).names == []
    ):
        proof = Proof("changed", "noted", "nothing changed: the plan has no open work")
        return Finished(summary, proofs=[proof], notices=notices)
    return Passed(summary, notices=notices)


def _skipped(record: Record) -> str:
    units = plans.read_plan(record.path(record.plan or "")).units
    skipped = [f"{u.name} ({u.skipped})" for u in units if u.skipped and u.key not in record.phases]
    return f"Skipped in the plan: {'; '.join(skipped[:20])}." if skipped else ""


def _open_phases(record: Record, *, promised: Collection[str], over: Collection[str]) -> list[Unit]:
    """List the work to do. A phase that was open stays so, whatever an agent writes in the plan."""
    plan = record.path(record.plan or "")
    units = plans.read_plan(plan).units
    if lost := set(promised) - {unit.key for unit in units}:
        raise plans.BadPlan(
            f"Phase {min(lost)} has gone from {plan}.",
            "Put it back, or take the plan as it now is with `wfsm rewind implement`.",
        )
    return [u for u in units if u.key in promised or not (u.skipped or u.key in over)]


def _task_for(record: Record, queue: list[Unit], notice: str = "") -> list[Work]:
    return [
        Work(
            slug=plans.slug_for(unit.key),
            subject=unit.name,
            brief=f"Carry out {unit.name}\nThe plan is {record.path(record.plan or '')}. Leave its "
            f"other work to others, and the plan as it is: wfsm marks progress.\n\n{unit.brief}",
            reading=unit.reading,
            phases=[each.key for each in queue],
            notice=notice,
        )
        for unit in queue[:1]
    ]


STEP = Step(
    state=IMPLEMENT,
    role=IMPLEMENTER,
    tasks=first_task,
    checks=(written, made_a_change, what_is_left, next_phase, names_leftovers, changed_the_project),
    needs_plan=follows_plan,
)
