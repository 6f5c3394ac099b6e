"""`advance`: run the current step's checks, record their outcome, and go where the machine says.

Each pass changes the record under the write lock, and saves nothing if it raises. What a pass
does outside the record (a mark in the plan, a started job) is safe to do twice, so a crash before
the save costs nothing. Whatever can be slow, commands and models, happens between passes, with
the lock released.
"""

import math
import time
from collections.abc import Callable
from contextlib import AbstractContextManager

from classifiers.base.errors import WfsmError, unknown, warn
from statemachine import assignments, machine, moves, pauses, steps
from statemachine.checks.outcomes import Ask, Pending
from statemachine.completion import reopen_stale_steps, seal_proof
from statemachine.errors import Refused
from statemachine.outcomes import apply, run_checks, wait_for
from statemachine.plans import BadPlan
from statemachine.reading_list import shorter_reading
from statemachine.record import Baseline, FlowStep, Record
from statemachine.states import State
from statemachine.storage.store import Store
from statemachine.workspace.workspace import Workspace

Editing = Callable[[], AbstractContextManager[Record]]


def advance(
    store: Store, seen: Record, editing: Editing, *, source: str | None, wait: float | None
) -> None:
    """Take one step. `seen` is the record as just read, and `editing` lends the newest one."""
    deadline = time.monotonic() + (math.inf if wait is None else wait)
    reviews = Workspace(store, seen).read_ahead()
    waited_for = None
    while True:
        with editing() as record:
            # Another process may have taken this very step while we were not looking.
            overtaken = waited_for is not None and record.visit.job != waited_for
            if overtaken or not _is_due(record, None if waited_for else source):
                return
            space = Workspace(store, record, waited_for=waited_for, reviews=reviews)
            space.require_workdir()
            _take_step(record, space)
            record.head, notice = space.head()
            record.notices += [notice] if notice else []
        is_waiting = record.status == "active" and record.visit.waiting_for
        waited_for = record.visit.job if is_waiting else None
        if waited_for is None or not space.job(waited_for).wait(deadline):
            break
    try:
        _shorten_reading(record, seen, space, editing)
    except (WfsmError, OSError) as error:  # The step is taken, and must not be reported as failed.
        warn(f"The tasks keep their whole reading list, which could not be shortened: {error}")


def begin(record: Record, space: Workspace) -> bool:
    """Hand out the current step's first tasks, if it has not begun. False if it cannot begin."""
    if (step := record.step) is None or record.finished or record.visit.settled:
        return step is not None and not record.finished
    if _stop_for_plan(record, step):
        return False
    try:
        assignments.settle(record, step)
    except BadPlan as error:
        raise Refused(error.message, error.hint, code=error.code) from None
    record.visit.tree = space.now if record.visit.tasks else None
    return True


def judge(record: Record, space: Workspace) -> bool:
    """Run the visit's checks, unless that is done, and say whether it has its outcome."""
    if (step := record.step) and record.visit.outcome is None:
        apply(record, space, step, run_checks(record, space, step))
        begin(record, space)  # The outcome may have been to start over, at another step.
    return record.status == "active" and (step is None or record.visit.outcome is not None)


def _take_step(record: Record, space: Workspace) -> None:
    """Go on until there is work for an agent, or wfsm's own work in a state just entered."""
    if (
        record.step
        and not record.visit.settled
        and (not begin(record, space) or record.visit.tasks)
    ):
        return
    while judge(record, space):
        state = record.state
        if not (_leave(record, space) and begin(record, space)) or record.visit.tasks:
            return
        if record.state is not state and record.step and not steps.load(record.step.kind).role:
            return


def _leave(record: Record, space: Workspace) -> bool:
    """Enter the next step, unless a person or the baseline must be waited for."""
    reopen_stale_steps(record, space)
    target, visit = machine.route(record), record.visit
    if isinstance(target, Ask):
        pauses.pause(record, target.kind, target.summary)
        return False
    if target and (_stop_for_plan(record, target) or not _has_baseline(record, space, target)):
        return False
    # A stale step may be redone before the step that a person approved, so the approval carries on.
    is_approval_unused = "asked" in visit.approvals and not machine.asked(record, target)
    approved = f"a person approved: {', '.join(visit.approvals)}" if visit.approvals else ""
    if target is None:
        seal_proof(record, space)
        _warn_if_scope_was_a_guess(record)
    moves.enter(record, target, "; ".join(filter(None, (visit.outcome, approved))) or "started")
    # A rewind's reason is passed on until an agent has been given it.
    record.visit.note = "" if visit.tasks else visit.note
    record.visit.approvals += ["asked"] if is_approval_unused else []
    return True


def _warn_if_scope_was_a_guess(record: Record) -> None:
    confidence = record.classification.confidence
    if (
        not record.scope.changes_code
        and confidence < record.settings.classifier.confidence_threshold
    ):
        record.notices.append(
            f"{record.scope} was a guess (confidence {confidence:.2f}), and nothing was changed. "
            f'If you wanted a change, run `wfsm continue "now do it" --id {record.id}`.'
        )


def _stop_for_plan(record: Record, step: FlowStep) -> bool:
    if not assignments.lacks_plan(record, step):
        return False
    known = f"{record.path(record.plan)} is not there" if record.plan else "none is known"
    record.plan = None
    pauses.pause(record, "needs-plan", f"This route needs an existing plan, and {known}.")
    return True


def _has_baseline(record: Record, space: Workspace, target: FlowStep) -> bool:
    """Before the first edit or verdict, record how things stand. False while that takes time."""
    # After `transition` or an import the work may have begun without one. It is then too late:
    # the work's own changes and failures would pass for old ones.
    too_late = any(
        step.edits and (step.state in record.unchecked or step.name in record.done)
        for step in record.flow.steps
    )
    if record.baseline or too_late or not (target.edits or target.judges):
        return True
    if record.worktree and not record.visit.job:  # What the baseline's tests write is no edit.
        record.worktree.edited = space.edited_before_baseline()
    baseline = space.take_baseline() if target.edits else Baseline(space.now)
    if isinstance(baseline, Pending):
        wait_for(record, baseline)
        return False
    if baseline.tests == "failed":
        how = baseline.report.partition("\n")[0]
        record.notices.append(f"The tests fail before any edit: {how}")
    if baseline.failing:
        record.notices.append(f"Checks fail before any edit: {', '.join(baseline.failing)}.")
    if baseline.tree is None:
        record.notices.append("wfsm cannot tell the work's changes from what was there before.")
    record.baseline = baseline
    return True


def _is_due(record: Record, source: str | None) -> bool:
    if source is not None and _has_left(record, source):
        return False
    if record.status == "active" and not record.on_route:
        raise Refused(
            f"{record.state} is off the route of {record.scope}.",
            f"Go back with `wfsm rewind {moves.rewind_targets(record)[-1]}`, or `wfsm correct`.",
            code="off-route",
        )
    return record.status == "active"


def _has_left(record: Record, source: str) -> bool:
    """Tell whether the state or task that `--from` names is behind the workflow."""
    role, _, serial = source.strip().lower().rpartition("-")
    if serial.isdecimal():
        if not 0 < int(serial[:9]) <= record.serials.get(role, 0):
            raise unknown("task", source, [task.id for task in record.visit.tasks])
        is_current = any(task.id == f"{role}-{serial}" for task in record.visit.tasks)
        return not (is_current or record.visit.waiting_for)
    if (state := State.parse(source)) is record.state:
        return False
    if any(move.source is state for move in record.history):
        return True
    raise Refused(
        f"The workflow is in {record.state} and has not been in {state}.",
        f"Use --from {record.state}.",
        code="wrong-state",
    )


def _shorten_reading(record: Record, seen: Record, space: Workspace, editing: Editing) -> None:
    old = {task.id for task in seen.visit.tasks}
    for task in (each for each in record.visit.tasks if each.id not in old):
        if (reading := shorter_reading(record, task, space.judging)) is not None:
            with editing() as newest:
                for stored in newest.visit.tasks:
                    if stored.id == task.id:
                        stored.reading = reading
