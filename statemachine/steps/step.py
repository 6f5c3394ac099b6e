"""A step is a value: who does it, what they are given, and what shows that it is done."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from classifiers.base.records import Struct
from statemachine.record import FlowStep, Record
from statemachine.states import State

if TYPE_CHECKING:
    from statemachine.checks.outcomes import Check
    from statemachine.workspace.workspace import Changes


class Role(Struct):
    """What an agent is asked to be. `[roles.NAME] prompt` can replace the instructions."""

    name: str
    folder: str  # Where its outputs go, in the workflow's folder.
    instructions: str
    form: str
    edits: bool = False


class Work(Struct):
    """A task that a step wants done. The engine gives it an id and an output."""

    slug: str
    subject: str
    brief: str = ""
    reading: Sequence[str] = ()
    phases: Sequence[str] = ()  # The plan's open phases, this one first.
    attachment: bytes | None = None  # A diff to read, which is kept in the store.
    revises: str | None = None  # A file of the user's, which is the output.
    step: str | None = None  # The step whose role does it, if not the current one.
    redoes: str | None = None
    notice: str = ""  # What the user should know before it begins.


class Step(Struct):
    """A kind of step. A custom one takes its state and its role's name from its flow."""

    state: State
    role: Role | None  # None: wfsm does it itself.
    checks: tuple[Check, ...]  # In order; the first that does not pass decides.
    tasks: Callable[[Record], list[Work]] = lambda record: []
    judges: bool = False
    # Whether its result may no longer hold, given the files that have changed since it passed.
    is_stale: Callable[[Record, FlowStep, Changes], bool] | None = None
    needs_plan: Callable[[Record], bool] = lambda record: False
    writes_plan: bool = False
