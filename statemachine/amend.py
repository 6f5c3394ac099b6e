"""A person's changes to a workflow under way: `rewind`, `correct` and `resume`."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from classifiers.base.errors import BadInput, choose
from classifiers.scope import Scope
from statemachine import engine, moves, pauses, plans
from statemachine.errors import Refused
from statemachine.flows import PREPARATION, flow_for
from statemachine.plans.search import plan_at
from statemachine.record import Flow, FlowStep, Record
from statemachine.settings import change_settings
from statemachine.states import INITIALIZE, State
from statemachine.steps import load
from statemachine.workspace.workspace import Workspace

_FIXED_SETTINGS = (
    *("branch", "worktree", "worktree_dir", "setup_command", "specs_dir", "classifier"),
    *("size", "skip", "steps", "workflows", "checks"),
)


def rewind(record: Record, space: Workspace, typed: str, reason: str | None) -> None:
    """Go back to a state or a step, and stop counting what came of it and of those after it."""
    steps = record.flow.steps
    name = choose("state", typed, dict.fromkeys([*map(str, State), *(s.name for s in steps)]))
    if name not in (targets := moves.rewind_targets(record)):
        raise Refused(
            f"Cannot rewind to {name}: this workflow has not been there on its route.",
            f"Choose from: {', '.join(targets)}.",
            code="invalid-rewind",
        )
    # A state's name means its first step. If no step shows as that state, it is a step's name.
    step = next((each for each in steps if each.state == name), record.flow.find(name))
    state = step.state if step else State(name)
    if step and record.step and record.step.on_failure == step.name:
        pauses.refuse(record)
    later = [each for each in steps if each.state.phase > state.phase]
    _forget(record, space, steps[steps.index(step) :] if step else later, state)
    moves.show(record, state, f"rewind: {reason}" if reason else "rewind")
    moves.start_visit(record, step)
    record.visit.note = reason or ""
    if engine.begin(record, space) and step and load(step.kind).role and not record.visit.tasks:
        engine.judge(record, space)  # A review's task comes from its checks.


def correct(record: Record, space: Workspace, scope: Scope) -> None:
    """Change the scope. If its flow lacks the step in hand, start over with the research."""
    was = record.scope
    record.classification = replace(
        record.classification,
        workflow_type=scope,
        confidence=1.0,
        reasoning=f"A person {'confirmed' if scope is was else 'corrected this from'} {was}.",
        alternatives=(),
        source="precomputed",
        fallback_reason=None,
    )
    lifted = ("unsure",) if scope is was else ("unsure", "diagnosis", "asked", "needs-plan")
    if record.pause and record.pause.kind in lifted:  # A gate that still applies closes again.
        record.status, record.pause = "active", None
    if scope is was:
        return
    flow = flow_for(scope, record.settings, has_plan=record.given_plan is not None)
    if record.finished:
        _relabel(record, scope, flow)
        return
    step = record.step
    kept = flow.find(step.name) if step else None
    # The step in hand is different work under the new scope if it is a revision or a small change.
    revises = Scope.RESEARCH_AND_REVISE in (was, scope) and record.visit.step == PREPARATION[-1]
    is_same_work = record.size != "small" and not revises
    if step and kept and kept.state is step.state and is_same_work:
        record.visit.approvals = [
            k for k in record.visit.approvals if k in ("stray-edits", "review")
        ]
        skipped = [s for s in flow.steps[: flow.steps.index(kept)] if not s.on_demand]
        record.unchecked += [s.state for s in skipped if s.name not in record.done]
        record.done = {s.name: None for s in skipped} | record.done
    else:
        redone = [each for each in record.flow.steps if each.name != PREPARATION[0]]
        _forget(record, space, redone, INITIALIZE)
        if record.state is not INITIALIZE:
            hold = record.pause if record.pause and record.pause.kind == "held" else None
            moves.show(record, INITIALIZE, f"corrected from {was} to {scope}")
            record.status, record.pause = "paused" if hold else "active", hold
        moves.start_visit(record, None)
    record.flow = replace(flow, deep=record.flow.deep)
    record.scope, record.quick = scope, False
    record.size = "large" if scope.changes_code else None
    engine.begin(record, space)


def resume(
    record: Record,
    space: Workspace,
    plan: str | os.PathLike[str] | None,
    flags: Mapping[str, object],
) -> None:
    """Take new settings and a plan, and lift the pause that they answer."""
    if any(value is not None for value in flags.values()):
        _change_settings(record, flags)
    if plan is not None:
        _take_plan(record, record.relative(plan_at(plan, Path(record.workdir))))
    was_paused = record.pause is not None
    pauses.resume(record)
    if record.status == "active" and record.visit.answered:
        engine.judge(record, space)
    elif (was_paused and record.pause is None) or plan is not None:
        engine.begin(record, space)


def _forget(record: Record, space: Workspace, steps: list[FlowStep], state: State) -> None:
    """Undo in the record `steps`, the verdicts on their edits, and the states from `state` on."""
    names, edits = {step.name for step in steps}, any(step.edits for step in steps[:1])
    moves.void(record, [s for s in record.flow.steps if s.name in names or (edits and s.judges)])
    # The proofs that belong to no step were made at completion, which will make them again.
    record.proofs = [proof for proof in record.proofs if proof.step]
    record.completed_states = [s for s in record.completed_states if s.phase < state.phase]
    shown = {step.state for step in record.flow.steps if step.name in record.done}
    record.unchecked = [s for s in record.unchecked if s.phase < state.phase or s in shown]
    record.artifacts = [each for each in record.artifacts if each.step not in names]
    record.gave_up, record.rechecks, record.final_tree = False, 0, None
    kinds = {step.kind for step in steps if not (step.judges or step.on_demand)}
    if kinds & {"implement", *PREPARATION}:
        space.mark_phases(dict.fromkeys([*record.phases, *record.visit.phases], False))
        record.phases, record.remarks, record.sent_back = {}, {}, []
    if "implement" in kinds or all(
        state.phase < s.state.phase for s in record.flow.steps if s.judges
    ):
        record.rounds, record.failure = 0, None
    if PREPARATION[-1] in kinds:
        record.plan = record.given_plan


def _relabel(record: Record, scope: Scope, flow: Flow) -> None:
    """Correct a finished workflow, whose flow and proof stay those of what was done."""
    if lacking := [s.name for s in flow.steps if not s.on_demand and s.name not in record.done]:
        raise Refused(
            f"{record.id} is complete, and {scope} has a step that it never did: {lacking[0]}.",
            f'Go on from it with `wfsm continue "REQUEST" --scope {scope} --id {record.id}`.',
            code="finished",
        )
    record.scope = scope


def _change_settings(record: Record, flags: Mapping[str, object]) -> None:
    if fixed := [name for name in _FIXED_SETTINGS if flags.get(name) is not None]:
        raise BadInput(f"{fixed[0]} is fixed once a workflow has started.", "Leave it out.")
    before, record.settings = record.settings, change_settings(record.settings, flags)
    if record.settings.test_command == before.test_command or record.finished:
        return
    pauses.forget_results(record)
    step, judges = record.step, [each for each in record.flow.steps if each.judges]
    moves.void(record, judges)
    record.gave_up = False
    if step and step.judges:
        if record.pause and record.pause.kind != "held":  # The pause was about the old verdict.
            record.status, record.pause = "active", None
        record.failure = None
        moves.start_visit(record, judges[0])


def _take_plan(record: Record, plan: str) -> None:
    if plan == record.plan:
        return
    in_use = record.plan is not None and record.path(record.plan).is_file() and record.visit.tasks
    if in_use or any(s.edits and s.name in record.done for s in record.flow.steps):
        raise Refused(
            f"It is too late for another plan: {record.id} is at work in {record.state}.",
            f"Start over with `wfsm rewind initialize --id {record.id}`, then name the plan.",
            code="plan-in-use",
        )
    plans.read_plan(record.path(plan))
    record.plan = record.given_plan = plan
    record.phases = {}
    if record.state is INITIALIZE and not record.quick:
        flow = flow_for(record.scope, record.settings, name=record.flow.name, has_plan=True)
        record.flow, record.size = replace(flow, deep=record.flow.deep), record.size and "large"
    elif record.step and record.step.edits and record.size != "small":
        moves.start_visit(record, record.step)
