"""The reading side of a workflow: its fields, and their JSON form."""

from pathlib import Path
from typing import Any, Literal

from classifiers.classification import Classification, Size
from classifiers.scope import Scope
from statemachine.backlog.rules import Standing, is_in_backlog, is_taken_elsewhere, standing_of
from statemachine.moves import rewind_targets
from statemachine.prompts import open_assignments
from statemachine.record import Driver, PauseKind, Record, Status, TestStatus, Verdict
from statemachine.states import COMPLETE, TABLE, TERMINALS, State
from statemachine.storage.store import Store


class WorkflowView:
    def __init__(self, store: Store, record: Record) -> None:
        self._store = store
        self._record = record

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.id}: {self.scope}, {self.status} in {self.state}>"

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form, which has a key for each property."""
        names = [name for name, value in vars(WorkflowView).items() if isinstance(value, property)]
        return {name: _plain(getattr(self, name)) for name in names}

    def history(self) -> list[dict[str, str | None]]:
        """Return the moves so far, oldest first, each with `from`, `to`, `at` and `reason`."""
        return [
            {"from": str(move.source), "to": str(move.dest), "at": move.at, "reason": move.reason}
            for move in self._record.history
        ]

    @property
    def id(self) -> str:
        return self._record.id

    @property
    def description(self) -> str:
        return self._record.description

    @property
    def command(self) -> str:
        return self._record.command

    @property
    def scope(self) -> Scope:
        return self._record.scope

    @property
    def state(self) -> State:
        return self._record.state

    @property
    def terminal_state(self) -> State:
        return COMPLETE if self.size == "small" else TERMINALS[self.scope]

    @property
    def completed_states(self) -> list[State]:
        """The states entered, the current one included, as in the bash original."""
        return list(self._record.completed_states)

    @property
    def next_states(self) -> list[State]:
        """The states that the table allows from here."""
        return list(TABLE[self.state])

    @property
    def route(self) -> list[State]:
        return list(self._record.flow.route)

    @property
    def workflow(self) -> str:
        """The flow's name: the scope's, or that of a `[workflows.NAME]` table."""
        return self._record.flow.name

    @property
    def steps(self) -> list[str]:
        return [step.name for step in self._record.flow.steps]

    @property
    def step(self) -> str | None:
        return self._record.visit.step

    @property
    def size(self) -> Size | None:
        """`small` on the short route, else `large`; None if no code is to change."""
        return self._record.size

    @property
    def continues(self) -> str | None:
        """The id of the workflow that this one follows."""
        return self._record.continues

    @property
    def classification(self) -> Classification:
        return self._record.classification

    @property
    def status(self) -> Status | Literal["queued"]:
        record = self._record
        return "queued" if record.is_queued and not record.pause else record.status

    @property
    def after(self) -> list[str]:
        """The ids of the workflows that `add --after` made it wait for."""
        return list(self._record.ticket.after) if self._record.ticket else []

    @property
    def waiting(self) -> str | None:
        """What keeps a workflow of the backlog from going on or landing, other than a pause."""
        if self._record.pause or not (standing := self._standing()):
            return None
        return standing.reason or None

    @property
    def pause_kind(self) -> PauseKind | None:
        return self._record.pause.kind if self._record.pause else None

    @property
    def pause_reason(self) -> str | None:
        return self._record.pause.reason if self._record.pause else None

    @property
    def tests(self) -> TestStatus:
        return self._record.tests

    @property
    def review(self) -> Verdict | None:
        return self._record.review

    @property
    def verified(self) -> bool:
        """Complete, with evidence for every step, and with the proof that its files need."""
        return self._record.verified

    @property
    def proof(self) -> list[dict[str, str]]:
        """What has been shown so far, each with `check`, `result` and `detail`."""
        return [
            {"check": proof.check, "result": proof.result, "detail": proof.detail}
            for proof in self._record.proofs
        ]

    @property
    def notices(self) -> list[str]:
        """The latest warnings that it has had."""
        return list(self._record.notices)

    @property
    def cost_usd(self) -> float | None:
        """What agents have reported spending; None if none has."""
        return self._record.cost_usd

    @property
    def checkpoint(self) -> Path:
        return self._store.path(self.id)

    @property
    def folder(self) -> Path:
        return self._record.path(self._record.folder)

    @property
    def workdir(self) -> Path:
        return Path(self._record.workdir)

    @property
    def branch(self) -> str | None:
        return self._record.branch

    @property
    def base(self) -> str | None:
        """The branch that its own came from."""
        return self._record.base

    @property
    def landed(self) -> str | None:
        """The commit in which its work reached `base`."""
        return self._record.landed

    @property
    def plan(self) -> Path | None:
        return self._record.path(self._record.plan) if self._record.plan else None

    @property
    def artifacts(self) -> list[Path]:
        """The outputs that were accepted and still count."""
        return [self._record.path(artifact.path) for artifact in self._record.artifacts]

    @property
    def test_command(self) -> str | None:
        return self._record.settings.test_command or None

    @property
    def rounds(self) -> int:
        return self._record.rounds

    @property
    def max_rounds(self) -> int:
        return self._record.settings.max_rounds

    @property
    def driver(self) -> Driver:
        """`runner` if `wfsm run` drives it, else `caller`."""
        return self._record.driver

    @property
    def runner(self) -> Literal["live", "dead"] | None:
        """Whether a runner is alive, for an active workflow that should have one."""
        if self.driver != "runner" or self.status != "active":
            return None
        is_live = self._store.is_driven(self.id) or is_taken_elsewhere(self._record)
        return "live" if is_live else "dead"

    @property
    def created_at(self) -> str:
        return self._record.created_at

    @property
    def updated_at(self) -> str:
        return self._record.updated_at

    @property
    def next_command(self) -> str | None:
        """What to type to go on; None if that is nothing, or `pause_reason` says it."""
        record = self._record
        if not record.pause and (standing := self._standing()):
            return standing.command or None
        if self.status != "active" or self.runner == "live":
            return None
        if not record.on_route:
            return f"wfsm rewind {rewind_targets(record)[-1]} --id {self.id}"
        if self.runner == "dead":
            return f"wfsm resume {self.id}"
        return f"wfsm {'next' if open_assignments(record) else 'advance'} --id {self.id}"

    def _standing(self) -> Standing | None:
        """Say where it stands in the backlog, if `work` is what drives it."""
        record, store = self._record, self._store
        if not is_in_backlog(record):
            return None
        return standing_of(record, store.get, is_driven=store.is_in_hand(record))


def record_of(workflow: WorkflowView) -> Record:
    """Give wfsm's own commands the record behind a workflow, which is no part of the public API."""
    return workflow._record


def _plain(value: object) -> object:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, Classification):
        return value.to_dict()
    return str(value) if isinstance(value, Path | str) else value
