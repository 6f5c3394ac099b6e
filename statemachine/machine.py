"""The machine of a flow: which step comes next, and whether a person must agree first.

Its states are the flow's steps. `passed` leads to the first step that is due, and `failed` to the
step that mends the failure. The gates are the conditions of those moves. This file does no I/O.
"""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

from transitions import Machine

from classifiers.base.text import one_line
from classifiers.scope import Scope
from statemachine.checks.outcomes import Ask
from statemachine.moves import states_toward
from statemachine.record import FlowStep, Record
from statemachine.states import COMPLETE, INITIALIZE, State

Gate = Callable[[Record, FlowStep | None], Ask | None]  # None stands for the end.


def route(record: Record) -> FlowStep | Ask | None:
    """Say where a judged visit leads: to a step, to a person, or to the end."""
    closed: list[Ask] = []

    def is_open(gate: Gate, step: FlowStep | None) -> bool:
        if (ask := gate(record, step)) and ask.kind not in record.visit.approvals:
            closed.append(ask)
        return not closed

    def add(trigger: str, source: str, step: FlowStep | None, *due: Callable[[], bool]) -> None:
        gates = (partial(is_open, gate, step) for gate in GATES)
        conditions: list[Any] = [lambda: not closed, *due, *gates]
        machine.add_transition(trigger, source, step.name if step else COMPLETE.value, conditions)

    def is_due(step: FlowStep) -> bool:
        return not step.on_demand and step.name not in record.done

    steps, here = record.flow.steps, record.visit.step or INITIALIZE.value
    states = [INITIALIZE.value, *(step.name for step in steps), COMPLETE.value]
    machine = Machine(states=states, initial=here, auto_transitions=False)
    for step in steps:
        add("passed", "*", step, partial(is_due, step))
        if step.on_failure:
            add("failed", step.name, record.flow.find(step.on_failure))
    add("passed", "*", None)
    machine.dispatch("failed" if record.visit.failed else "passed")
    return closed[0] if closed else record.flow.find(machine.state)


def out_of_rounds(record: Record, step: FlowStep | None) -> Ask | None:
    limit, failure = record.settings.max_rounds, record.failure
    if record.visit.failed and failure and (record.rounds >= limit or failure.repeated):
        outcome = one_line(record.visit.outcome or "", 500).rstrip(".")
        stuck = " Nothing has changed since the same failure last time." if failure.repeated else ""
        logs = f"The logs are in {os.path.join(record.home, 'runs', record.id)}."
        return Ask("rounds", f"Round {record.rounds} of {limit}: {outcome}.{stuck} {logs}")
    if step and record.rechecks > limit and not record.gave_up:
        return Ask("rounds", f"The code has changed after its checks {record.rechecks} times.")
    return None


def unsure(record: Record, step: FlowStep | None) -> Ask | None:
    why, threshold = record.classification, record.settings.classifier.confidence_threshold
    if step and _is_first_edit(record, step) and why.edit_confidence < threshold:
        doubt = f"{record.scope} is a guess (confidence {why.confidence:.2f})"
        if why.confidence >= threshold:  # A custom step edits, in a scope that only reads.
            doubt = f"{record.scope} asks for no change"
        return Ask("unsure", f"{doubt}, and {step.name} changes code.")
    return None


def diagnosis(record: Record, step: FlowStep | None) -> Ask | None:
    asked_why = record.diagnosis_only and record.scope is Scope.DEBUG_ONLY
    if step and asked_why and _is_first_edit(record, step):
        where = record.path(record.plan or record.folder)
        return Ask("diagnosis", f"The request asked for no fix. The diagnosis is in {where}.")
    return None


def asked(record: Record, step: FlowStep | None) -> Ask | None:
    names: list[str] = [*states_toward(record, step)]
    # A state's name always means the state, so a step of that name counts only if it shows as it.
    if step and (step.name not in list(State) or step.name == step.state == record.state):
        names.append(step.name)
    if name := next((each for each in names if each in record.settings.ask_before), None):
        so_far = f" The work so far is in {record.path(record.folder)}." if record.artifacts else ""
        return Ask("asked", f"You asked to be consulted before {name}.{so_far}")
    return None


def _is_first_edit(record: Record, step: FlowStep) -> bool:
    editors = {each.name for each in record.flow.steps if each.edits}
    has_edited = any(artifact.step in editors for artifact in record.artifacts)
    return step.edits and not has_edited and not record.settings.yes


GATES: tuple[Gate, ...] = (out_of_rounds, unsure, diagnosis, asked)
