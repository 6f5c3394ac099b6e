"""A handle on one workflow: its fields, and a method for each command that acts on it.

The fields are as of this object's last call. Every method works on the newest checkpoint, so a
stale object cannot overwrite newer progress, and returns only when its change is on disk.
Modules that only some methods need are imported there, which keeps `transition` and `next` quick.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from classifiers.base.errors import BadInput, warn
from classifiers.base.files import Busy
from classifiers.scope import Scope
from statemachine import moves, pauses
from statemachine.errors import Paused, Refused
from statemachine.record import Record
from statemachine.states import IMPLEMENT, State
from statemachine.steps import tasks
from statemachine.steps.prompts import Task, open_assignments, render
from statemachine.view import WorkflowView

if TYPE_CHECKING:
    from classifiers.judgments.failure.record import FailureAnalysis
    from statemachine.steps.workspace import Workspace

MAX_REASON = 10_000


class Workflow(WorkflowView):
    """One request on its way through the states. Get one from `sm_init` or `sm_load`."""

    def refresh(self) -> None:
        """Read the checkpoint again, to see what other processes have done."""
        self._record = self._store.load(self.id)

    def transition(self, state: str, reason: str | None = None) -> None:
        """Move to `state` by the table alone. No evidence is asked for, so none is vouched for."""
        target = State.parse(state)
        with self._editing() as record:
            self._require_unpaused(record)
            if target is record.state:
                return
            record.unchecked = list(dict.fromkeys([*record.unchecked, record.state]))
            tasks.keep_outputs(record)
            moves.move(record, target, _checked(reason))
            if not record.on_route:
                warn(f"{target} is off the route of {record.scope}: {' → '.join(record.route)}.")
            tasks.settle_if_possible(record)

    def next(self) -> list[Task]:
        """Return the tasks to do now. This changes nothing."""
        self.refresh()
        return self._tasks()

    def advance(self, *, from_state: str | None = None, wait: float | None = None) -> list[Task]:
        """Check the evidence, take one step along the route, and return the next tasks.

        Raises MissingEvidence if the work is not shown to be done. With `from_state`, a repeat
        after the workflow has left that state changes nothing. After `wait` seconds it returns
        with the tests still running, and the next call picks up their result.
        """
        from statemachine.steps.advancing import advance

        source = None if from_state is None else State.parse(from_state)
        if wait is not None and not wait >= 0:
            raise BadInput(f"The wait cannot be {wait}.", "Give 0 or more seconds.")
        self.refresh()
        advance(self._store, self._record, self._editing, from_state=source, wait=wait)
        return self._tasks()

    def fail(
        self, task: str | None = None, *, exit_code: int = 1, output: str | bytes | Path = ""
    ) -> FailureAnalysis:
        """Record that a task failed, and say why. It stays open, or the workflow pauses."""
        from statemachine.steps import failing

        self.refresh()
        self._require_unpaused(self._record)
        failed = failing.find_task(self._record, task)
        analysis = failing.analyse(self._record, failed, self._space(), output, exit_code)
        with self._editing() as record:
            failing.note_failure(record, failing.find_task(record, failed.id), analysis, "")
        return analysis

    def pause(self) -> None:
        """Hold the workflow until it is resumed. A live runner stops after its current tasks."""
        with self._editing(beside_runner=True) as record:
            _require_unfinished(record)
            pauses.pause(record, "held", "It is on hold.")

    def approve(self) -> None:
        """Answer the pause with yes. The next `advance` moves on."""
        with self._editing() as record:
            pauses.approve(record)

    def abandon(self) -> None:
        """Give the workflow up for good. Its files stay, and a live runner ends its agents."""
        with self._editing(beside_runner=True, if_abandoned=True) as record:
            if record.status != "abandoned":
                _require_unfinished(record)
            record.status, record.pause, record.step.test_run = "abandoned", None, None
            record.tests = "not-run" if record.tests == "running" else record.tests

    def rewind(self, state: str, reason: str | None = None) -> None:
        """Do a state's tasks again, with `reason` in their prompts. No work is deleted."""
        from statemachine.steps.entering import begin, reopen_phases

        target = State.parse(state)
        with self._editing() as record:
            moves.require_rewindable(record, target)
            reason = _checked(reason)
            if target.phase <= IMPLEMENT.phase:
                reopen_phases(record)
            moves.rewind(record, target, reason)
            begin(record, self._space(record))

    def correct(self, scope: str) -> None:
        """Change the scope, with confidence 1, and log the misclassification."""
        from classifiers.base.log import log_event
        from statemachine.steps.entering import begin

        label = Scope.parse(scope)
        with self._editing() as record:
            was = record.scope
            moves.correct(record, label)
            if record.on_route and not record.step.settled:
                begin(record, self._space(record))
        if label is not was:
            facts = {"text": record.description, "was": was, "label": label}
            log_event(self._space().judging, "corrected", workflow_id=self.id, **facts)

    def resume(self, *, plan: str | os.PathLike[str] | None = None, **settings: object) -> None:
        """Save new settings, named as in `wfsm.toml`, and lift the pause if that answers it."""
        from statemachine.resuming import resume

        with self._editing() as record:
            resume(record, self._store, plan, settings)

    def _tasks(self) -> list[Task]:
        return [render(self._record, task) for task in open_assignments(self._record)]

    def _space(self, record: Record | None = None) -> Workspace:
        from statemachine.steps.workspace import Workspace

        return Workspace(self._store, record or self._record)

    @contextmanager
    def _editing(
        self, *, beside_runner: bool = False, if_abandoned: bool = False
    ) -> Iterator[Record]:
        if os.environ.get("WFSM_TASK") and os.environ.get("WFSM_ID", self.id) == self.id:
            raise Refused(
                "An agent cannot change the workflow that it is working for (WFSM_TASK is set).",
                "Write the task's output file and exit.",
                code="own-referee",
            )
        with self._store.editing(self.id) as record:
            if not beside_runner and self._has_other_driver():
                raise being_driven(self.id)
            if record.status == "abandoned" and not if_abandoned:
                _require_unfinished(record)
            test_run = record.step.test_run
            yield record
        self._record = record
        if test_run and record.step.test_run != test_run:
            self._space().suite_run(test_run).stop()  # Nobody will read its result.

    def _require_unpaused(self, record: Record) -> None:
        if record.pause is not None:
            self._record = record  # Whoever catches this will want to look at the pause.
            raise Paused(f"{record.id} is paused.", record.pause.reason)

    def _has_other_driver(self) -> bool:
        return self._store.is_driven(self.id)


def being_driven(workflow_id: str) -> Busy:
    return Busy(
        f"{workflow_id} is busy: a live `wfsm run` is driving it.",
        f"Wait for it, or stop it with `wfsm pause --id {workflow_id}`.",
    )


def _require_unfinished(record: Record) -> None:
    if record.finished:
        raise Refused(
            f"{record.id} is {record.status}.",
            'Start a new workflow with `wfsm init "REQUEST"`.',
            code="finished",
        )


def _checked(reason: str | None) -> str | None:
    if reason is not None and (not isinstance(reason, str) or len(reason) > MAX_REASON):
        raise BadInput(f"A reason is text of at most {MAX_REASON} characters.", "Shorten it.")
    return reason and reason.encode(errors="replace").decode()
