"""Entering a state: the gates before it, the baseline before the first edit, and its tasks."""

from pathlib import Path

from classifiers.base.errors import warn
from classifiers.scope import Scope
from statemachine import moves, pauses
from statemachine.errors import Refused
from statemachine.record import Baseline, Record, Step
from statemachine.states import DEBUG, EDITING_STATES, IMPLEMENT, INITIALIZE, RESEARCH, TEST, State
from statemachine.steps import tasks
from statemachine.steps.plan import BadPlan, mark_phases
from statemachine.steps.workspace import Workspace


def enter_next(record: Record, space: Workspace, *, waited_for: str | None) -> bool:
    """Move to the route's next state, unless a person or the tests must be waited for."""
    target = moves.next_on_route(record)
    if _stop_for_plan(record, target) or pauses.stop_at_gate(record, target):
        return False
    if _needs_baseline(record, target) and not _take_baseline(record, space, waited_for):
        return False
    if target is record.state:
        record.step = Step()  # Another round in a state that has no loop with `test`.
    else:
        approved = ", ".join(record.step.approvals)
        notes = (record.step.outcome, approved and f"a person approved: {approved}")
        unheard = "" if record.step.tasks else record.step.note  # A rewind's reason needs a reader.
        moves.move(record, target, "; ".join(filter(None, notes)) or "started")
        record.step.note = unheard
    begin(record, space)
    return True


def begin(record: Record, space: Workspace) -> None:
    """Hand out the current state's tasks, and note how the files stand as they begin."""
    if record.finished or record.state is INITIALIZE or _stop_for_plan(record, record.state):
        return
    try:
        tasks.settle(record)
    except BadPlan as error:
        raise Refused(error.message, error.hint, code=error.code) from None
    if record.step.tasks:
        record.step.tree = space.snapshots.take()
        if record.step.tree is None and record.state is RESEARCH:
            warn("Without git, wfsm cannot check that read-only steps leave the files alone.")
    elif record.state is IMPLEMENT and tasks.follows_plan(record):
        warn(f"Every phase of {record.plan} is already marked complete.")
        record.step.outcome = "every phase was already complete"
    elif record.state is not TEST:
        record.step.outcome = f"nothing to do in {record.state}"


def reopen_phases(record: Record) -> None:
    """Take back the marks put in the plan during this workflow, by us or by an agent."""
    phases = record.marked_phases + record.step.phases
    if phases and record.plan and Path(record.plan).is_file():
        mark_phases(Path(record.plan), phases, done=False)
    record.marked_phases = []


def _stop_for_plan(record: Record, state: State) -> bool:
    if not tasks.lacks_plan(record, state):
        return False
    known = f"{record.plan} is not there" if record.plan else "none is known"
    record.plan = None
    pauses.pause(record, "needs-plan", f"This route needs an existing plan, and {known}.")
    return True


def _needs_baseline(record: Record, target: State) -> bool:
    # After `transition` or an import the work may have begun without one. It is then too late:
    # the work's own changes and failures would pass for old ones.
    entered = {*record.completed_states, *(move.dest for move in record.history)}
    return target in EDITING_STATES and record.baseline is None and not entered & EDITING_STATES


def _take_baseline(record: Record, space: Workspace, waited_for: str | None) -> bool:
    baseline = Baseline(tree=None)
    # Only a debugger is told of old failures, and in test-and-debug they are its very job.
    wanted = DEBUG in record.route and record.scope is not Scope.TEST_AND_DEBUG
    if wanted and record.settings.baseline_tests:
        baseline.tests, baseline.report = space.run_tests(waited_for=waited_for, is_verdict=False)
        record.tests = "running" if baseline.tests == "running" else "not-run"
        if baseline.tests == "running":
            return False
        if baseline.tests == "failed":
            how = baseline.report.partition("\n")[0]
            warn(f"The tests fail before any edit: {how} The debugger will be told what is old.")
    baseline.tree = space.snapshots.take()
    if baseline.tree is None:
        warn("Without git, wfsm cannot tell the work's changes from what was there before.")
    record.baseline = baseline
    return True
