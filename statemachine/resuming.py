"""`resume`: take new settings and a plan, and lift the pause that they answer."""

import os
from collections.abc import Mapping
from pathlib import Path

from classifiers.base.errors import BadInput
from statemachine import moves, pauses
from statemachine.errors import Refused
from statemachine.record import Baseline, Record, Step
from statemachine.states import IMPLEMENT, INITIALIZE, route_for
from statemachine.steps.entering import begin
from statemachine.steps.plan import read_plan
from statemachine.steps.plan_search import plan_at
from statemachine.steps.tasks import follows_plan
from statemachine.steps.workspace import Workspace
from statemachine.storage.store import Store

_FIXED_SETTINGS = ("branch", "worktree", "setup_command", "specs_dir", "classifier")


def resume(
    record: Record, store: Store, plan: str | os.PathLike[str] | None, flags: Mapping[str, object]
) -> None:
    if any(value is not None for value in flags.values()):
        _change_settings(record, flags)
    if plan is not None:
        _take_plan(record, str(plan_at(plan, Path(record.workdir))))
    was_paused = record.pause is not None
    pauses.resume(record)
    lifted = was_paused and record.pause is None
    if (lifted or plan is not None) and record.on_route and not record.step.settled:
        begin(record, Workspace(store, record))


def _change_settings(record: Record, flags: Mapping[str, object]) -> None:
    from statemachine.settings import change_settings

    if fixed := [name for name in _FIXED_SETTINGS if flags.get(name) is not None]:
        raise BadInput(f"{fixed[0]} is fixed once a workflow has started.", "Leave it out.")
    before, record.settings = record.settings, change_settings(record.settings, flags)
    if record.settings.test_command == before.test_command or record.finished:
        return
    # What the old command found says nothing of the new one.
    record.step.test_run, record.tests = None, "not-run"
    record.baseline = record.baseline and Baseline(record.baseline.tree)
    judged = record.step.outcome is not None
    if record.on_route and moves.repeat_checks(record) and judged:
        record.status, record.pause = "active", None  # The pause was about the old verdict.


def _take_plan(record: Record, plan: str) -> None:
    if plan == record.plan:
        return
    in_use = record.plan is not None and os.path.isfile(record.plan) and record.step.tasks
    if in_use or record.state.phase > IMPLEMENT.phase:
        raise Refused(
            f"It is too late for another plan: {record.id} is at work in {record.state}.",
            f"Start over with `wfsm rewind initialize --id {record.id}`, then name the plan.",
            code="plan-in-use",
        )
    record.plan = record.given_plan = plan
    record.marked_phases = []
    if record.state is INITIALIZE:
        record.route = route_for(record.scope, quick=record.quick, has_plan=True)
    elif record.state is IMPLEMENT and not record.quick:
        record.step = Step()
    if record.route[0] is IMPLEMENT and follows_plan(record):
        read_plan(Path(plan))
