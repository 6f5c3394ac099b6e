"""How a record moves between states. Nothing here touches a file."""

from dataclasses import replace

from classifiers.scope import Scope
from statemachine.errors import InvalidTransition, Refused
from statemachine.record import Move, Record, Step, now
from statemachine.states import (
    COMPLETE,
    DEBUG,
    DOCUMENT,
    EDITING_STATES,
    IMPLEMENT,
    INITIALIZE,
    PLAN,
    RESEARCH,
    TABLE,
    TEST,
    State,
    route_for,
)


def move(record: Record, target: State, reason: str | None) -> None:
    """Move by the table, or raise InvalidTransition."""
    from transitions import Machine, MachineError  # Only commands that move pay for this.

    machine = Machine(
        states=[state.value for state in State],
        transitions=[
            [f"go_{dest}", source.value, dest.value] for source in TABLE for dest in TABLE[source]
        ],
        initial=record.state.value,
        auto_transitions=False,
    )
    try:
        machine.dispatch(f"go_{target}")
    except (MachineError, AttributeError):  # The second: no move at all leads to `initialize`.
        raise InvalidTransition(record.state, target) from None
    _place(record, target, reason)


def next_on_route(record: Record) -> State:
    """Say where the route leads from a state whose evidence has been judged."""
    route, state = record.route, record.state
    if state is INITIALIZE:
        return route[0]
    if state is TEST:
        return DEBUG if record.step.failed else route[route.index(DEBUG) + 1]
    if state is DEBUG and TEST in route:
        return TEST
    return state if record.step.failed else route[route.index(state) + 1]


def rewind_targets(record: Record) -> list[State]:
    """List the states whose tasks can be done again. Research is always safe to go to."""
    entered = {*record.completed_states, record.state, RESEARCH} - {COMPLETE}
    behind = {state for state in entered if state.phase <= record.state.phase}
    if record.state is TEST:
        behind.add(DEBUG)  # This is how a person asks for changes, as a review can.
    return [INITIALIZE, *(state for state in record.route if state in behind)]


def require_rewindable(record: Record, target: State) -> None:
    if target not in (targets := rewind_targets(record)):
        raise Refused(
            f"Cannot rewind to {target}: this workflow has not been there on its route.",
            f"Choose from: {', '.join(targets)}.",
            code="invalid-rewind",
        )


def rewind(record: Record, target: State, reason: str | None) -> None:
    """Go back to `target`, and stop counting what came of it and of later states."""
    _forget_from(record, target)
    _place(record, target, f"rewind: {reason}" if reason else "rewind")
    record.step.note = reason or ""


def repeat_checks(record: Record) -> bool:
    """Have the current step checked afresh, and say whether it is one that runs the tests."""
    step = record.step
    if record.state is TEST:
        record.void_checks()
        record.step = Step(settled=True, note=step.note)
        record.step.approvals += [kind for kind in step.approvals if kind == "asked"]
    elif record.state is DOCUMENT or (record.state is DEBUG and TEST not in record.route):
        record.tests, step.outcome, step.failed, step.test_run = "not-run", None, False, None
    else:
        return False
    return True


def correct(record: Record, scope: Scope) -> None:
    """Change the scope. If the new route lacks the state, start over with the finished research."""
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
    if not record.finished:
        record.status, record.pause = "active", None
    if scope is was:
        return
    record.scope, record.quick = scope, False
    record.route = route_for(scope, has_plan=record.given_plan is not None)
    if not record.on_route:
        _forget_from(record, PLAN)
        record.completed_states.clear()
        _place(record, INITIALIZE, f"corrected from {was} to {scope}")
    else:
        _reconsider_step(record, was)
    record.unchecked += [
        state
        for state in record.route
        if state.phase < record.state.phase
        and state not in (*record.completed_states, *record.unchecked)
        and not (state is DEBUG and TEST in record.route)
    ]


def _reconsider_step(record: Record, was: Scope) -> None:
    """Drop whatever in the current step held only for the scope that `was`."""
    step = record.step
    step.approvals = [kind for kind in step.approvals if kind in ("stray-edits", "review")]
    if record.state is PLAN and Scope.RESEARCH_AND_REVISE in (was, record.scope):
        record.step, record.plan = Step(), record.given_plan
    elif record.state is IMPLEMENT and (not step.phases or record.scope is Scope.TEST_AND_DEBUG):
        record.step = Step()  # Only a plan's phases are the same work under another scope.
    elif record.state is DEBUG:
        step.outcome, step.failed = None, False  # Debug-only has evidence of its own.


def _forget_from(record: Record, first: State) -> None:
    def counts(state: State) -> bool:
        return state.phase < first.phase

    record.completed_states = list(filter(counts, record.completed_states))
    record.unchecked = list(filter(counts, record.unchecked))
    record.artifacts = [each for each in record.artifacts if counts(each.state)]
    if first.phase <= DEBUG.phase:
        record.void_checks()
    if first.phase <= IMPLEMENT.phase:
        record.rounds, record.findings = 0, ""
    if first.phase <= PLAN.phase:
        record.plan = record.given_plan


def _place(record: Record, state: State, reason: str | None) -> None:
    record.history.append(Move(record.state, state, now(), reason))
    record.state, record.step, record.pause = state, Step(), None
    record.status = "complete" if state is COMPLETE else "active"
    if state is not INITIALIZE and state not in record.completed_states:
        record.completed_states.append(state)
    if state is TEST:
        record.void_checks()
    elif record.tests == "running":
        record.tests = "not-run"


def starts_editing(record: Record, target: State) -> bool:
    """Tell whether entering `target` lets an agent change the project for the first time."""
    first = next((state for state in record.route if state in EDITING_STATES), None)
    return target is first and target is not record.state
