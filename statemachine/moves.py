"""How a record changes place. Nothing here touches a file, or decides where to go."""

from collections.abc import Iterable

from statemachine.errors import InvalidTransition
from statemachine.record import FlowStep, Move, Record, Visit, now
from statemachine.states import COMPLETE, INITIALIZE, TABLE, State, path_between


def states_toward(record: Record, step: FlowStep | None) -> list[State]:
    """List the states entered on the way to `step`, or to the end. Where the table has no way,
    there are none, and the step runs inside the current state."""
    return path_between(record.state, step.state if step else COMPLETE)


def enter(record: Record, step: FlowStep | None, reason: str) -> None:
    """Begin a visit to `step`, or end the workflow, passing through the states on the way."""
    for state in states_toward(record, step):
        show(record, state, reason)
        reason = f"nothing to do in {state}"
    start_visit(record, step)


def transition(record: Record, target: State, reason: str | None) -> None:
    """Move by the table alone, or raise InvalidTransition. Nothing left behind is vouched for."""
    if target not in TABLE[record.state]:
        raise InvalidTransition(record.state, target)
    record.unchecked = list(dict.fromkeys([*record.unchecked, record.state]))
    show(record, target, reason)
    join_at_state(record)


def join_at_state(record: Record) -> None:
    """Take up the flow at the record's state, as though every step before that had been done."""
    steps = record.flow.steps
    step = next((each for each in steps if each.state is record.state), None)
    behind = [each for each in steps if each.state.phase < record.state.phase]
    record.done = {each.name: record.done.get(each.name) for each in behind if not each.on_demand}
    if step and step.on_demand:
        reopen(record, (each for each in steps if each.judges))
    start_visit(record, step)


def start_visit(record: Record, step: FlowStep | None) -> None:
    drop_job(record)
    record.visit = Visit(step.name if step else None)
    if step and step.judges:
        void(record, (s for s in record.flow.steps if s.judges and s.name not in record.done))


def drop_job(record: Record) -> None:
    """Stop waiting for the visit's commands, or stop counting their result."""
    record.visit.job = record.visit.waiting_for = None
    if record.tests == "running":
        record.tests = "not-run"


def show(record: Record, state: State, reason: str | None) -> None:
    """Put the record in `state`, and in the history."""
    record.history.append(Move(record.state, state, now(), reason))
    record.state, record.pause = state, None
    record.status = "complete" if state is COMPLETE else "active"
    if state is not INITIALIZE and state not in record.completed_states:
        record.completed_states.append(state)


def reopen(record: Record, steps: Iterable[FlowStep]) -> None:
    """Make `steps` due again. What they showed is kept for people to read until they start."""
    for step in steps:
        record.done.pop(step.name, None)


def void(record: Record, steps: Iterable[FlowStep]) -> None:
    """Make `steps` due again, and stop counting what they showed."""
    names = {step.name: step for step in steps}
    reopen(record, names.values())
    for proof in (each for each in record.proofs if each.step in names):
        if proof.check == "tests":
            record.tests = "not-run"
        elif proof.check == proof.step and names[proof.check].judges:
            record.review = None
    record.proofs = [proof for proof in record.proofs if proof.step not in names]


def rewind_targets(record: Record) -> list[str]:
    """List the states and steps whose tasks can be done again. A first step that only reads always
    can: any other must be entered by `advance`, which has the gates and takes the baseline."""
    steps = record.flow.steps
    reached = [step for step in steps if step.name in record.done or step is record.step]
    if any(step.judges for step in reached):
        # This is how a person asks for changes, as a review can.
        reached += [step for step in steps if step.on_demand]
    entered = {state for state in record.completed_states if state.phase <= record.state.phase}
    names = [
        name
        for step in steps
        if step in reached or (step is steps[0] and not (step.edits or step.judges))
        for name in (step.state.value, step.name)
    ]
    passed_through = [state.value for state in record.flow.route[:-1] if state in entered]
    return list(dict.fromkeys([INITIALIZE.value, *passed_through, *names]))
