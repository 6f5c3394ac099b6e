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
from typing import TYPE_CHECKING, Any

from classifiers.base.errors import BadInput, warn
from classifiers.base.files import is_locked
from classifiers.scope import Scope
from statemachine import assignments, moves, pauses
from statemachine.errors import Paused, Refused, being_driven, being_landed
from statemachine.events import MAX_NOTICES, Before, Event
from statemachine.prompts import Task, open_assignments, render
from statemachine.record import Record
from statemachine.states import State
from statemachine.view import WorkflowView

if TYPE_CHECKING:
    from classifiers.judgments.failure.record import FailureAnalysis
    from statemachine.workspace.workspace import Workspace

MAX_REASON = 10_000


class Workflow(WorkflowView):
    """One request on its way through the states. Get one from `sm_init` or `sm_load`."""

    def refresh(self) -> None:
        """Read the checkpoint again, to see what other processes have done."""
        self._record = self._store.load(self.id)

    def transition(self, state: str, reason: str | None = None) -> None:
        """Move to `state` by the table alone. No evidence is asked for, so none is vouched for."""
        target = State.parse(state)
        with self._editing(logged=False) as record:
            self._require_unpaused(record)
            _require_started(record)
            if target is record.state:
                return
            assignments.keep_outputs(record)
            moves.transition(record, target, _checked(reason))
            if not record.on_route:
                route = " → ".join(record.flow.route)
                record.notices.append(f"{target} is off the route of {record.scope}: {route}.")
            assignments.settle_if_possible(record)

    def next(self) -> list[Task]:
        """Return the tasks to do now. This changes nothing."""
        self.refresh()
        return self._tasks()

    def advance(self, *, from_state: str | None = None, wait: float | None = None) -> list[Task]:
        """Check the evidence, take one step along the route, and return the next tasks.

        Raises MissingEvidence if the work is not shown to be done. With `from_state`, a state
        or a task's id, a repeat after the workflow has left that changes nothing. After `wait`
        seconds it returns with the tests still running, and the next call picks up their result.
        """
        from statemachine.engine import advance

        if wait is not None and not wait >= 0:
            raise BadInput(f"The wait cannot be {wait}.", "Give 0 or more seconds.")
        self.refresh()
        _require_started(self._record)
        advance(self._store, self._record, self._editing, source=from_state, wait=wait)
        return self._tasks()

    def fail(
        self, task: str | None = None, *, exit_code: int = 1, output: str | bytes | Path = ""
    ) -> FailureAnalysis:
        """Record that a task failed, and say why. It stays open, or the workflow pauses."""
        from statemachine import failures

        self.refresh()
        self._require_unpaused(self._record)
        failed = failures.find_task(self._record, self._space(), task)
        analysis = failures.analyse(self._record, failed, self._space(), output, exit_code)
        with self._editing() as record:
            stored = failures.find_task(record, self._space(record), failed.id)
            failures.note_failure(record, stored, analysis, "")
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

    def answer(self, text: str) -> None:
        """Reply to a blocked agent's question. The next `advance` hands its task out again."""
        if not (reply := _checked(text) or "").strip():
            raise BadInput("The answer is empty.", "Say what the agent should do.")
        with self._editing() as record:
            pauses.answer(record, reply)

    def continue_(self, description: str, **options: Any) -> Workflow:
        """Start a workflow that follows this finished one. The options are `sm_init`'s."""
        from statemachine.start import follow

        self.refresh()
        return follow(self._record, self._store, description, **options)

    def abandon(self) -> None:
        """Give the workflow up for good. Its files stay, and a live runner ends its agents."""
        with self._editing(beside_runner=True, if_abandoned=True) as record:
            if is_locked(self._store.landing_lock(self.id)):
                raise being_landed(self.id)
            if record.status != "abandoned" and not record.awaits_landing:
                _require_unfinished(record)
            record.status, record.pause = "abandoned", None
            moves.drop_job(record)

    def rewind(self, state: str, reason: str | None = None) -> None:
        """Do a state's or step's tasks again, with `reason` in their prompts. Nothing is lost."""
        from statemachine.amend import rewind
        from statemachine.workspace.second_round import reopened

        reason = _checked(reason)
        with self._editing() as record:
            _require_started(record)
            if not (record.status == "complete" and record.has_worktree):
                rewind(record, self._space(record), state, reason)
                return
        with reopened(self._store, self.id, self._editing, state) as record:
            rewind(record, self._space(record), state, reason)

    def diff(self, *, stat: bool = False) -> str:
        """Return the work's changes as a patch, or with `stat` how much each file changes."""
        from statemachine.workspace.diffs import difference

        self.refresh()
        return difference(self._store, self._record, stat=stat).text

    def land(self, *, unverified: bool = False, pr: bool = False) -> None:
        """Bring a worktree's work to `base` as one proved commit, or open a pull request for it."""
        from statemachine.workspace.landing import land

        self._require_not_own_agent()
        self._require_replica_lock()
        try:
            land(self._store, self.id, self._editing, unverified=unverified, pr=pr)
        finally:
            self.refresh()

    def clean(self, *, abandoned: bool = False) -> bool:
        """Remove its worktree, branch and logs, and say whether it could without losing work."""
        from statemachine.workspace.cleanup import clean_one

        result = clean_one(self._store, self.id, abandoned=abandoned, dry_run=False)
        self.refresh()
        return result.kept is None

    def correct(self, scope: str) -> None:
        """Change the scope, with confidence 1, and log the misclassification."""
        from classifiers.base.log import log_event
        from statemachine.amend import correct

        label = Scope.parse(scope)
        with self._editing() as record:
            was = record.scope
            correct(record, self._space(record), label)
        if label is not was:
            facts = {"text": record.description, "was": was, "label": label}
            log_event(self._space().judging, "corrected", workflow_id=self.id, **facts)

    def resume(self, *, plan: str | os.PathLike[str] | None = None, **settings: object) -> None:
        """Save new settings, named as in `wfsm.toml`, and lift the pause if that answers it."""
        from statemachine.amend import resume

        with self._editing() as record:
            resume(record, self._space(record), plan, settings)

    def _tasks(self) -> list[Task]:
        return [render(self._record, task) for task in open_assignments(self._record)]

    def _space(self, record: Record | None = None) -> Workspace:
        from statemachine.workspace.workspace import Workspace

        return Workspace(self._store, record or self._record)

    @contextmanager
    def _editing(
        self, *, beside_runner: bool = False, if_abandoned: bool = False, logged: bool = True
    ) -> Iterator[Record]:
        """Lend the newest record. Once its change is on disk, warn of and log what happened."""
        self._require_not_own_agent()
        self._require_replica_lock()
        with self._store.editing(self.id) as record:
            if not beside_runner and self._has_other_driver():
                raise being_driven(self.id)
            if record.status == "abandoned" and not if_abandoned:
                _require_unfinished(record)
            before, job = Before(record), record.visit.waiting_for and record.visit.job
            yield record
            events = list(before.events(record))
            del record.notices[:-MAX_NOTICES]
        self._record = record
        if job and record.visit.job != job:
            self._space().job(job).stop()  # Nobody will read its result.
        self._announce(events, logged=logged)
        if before.has_stopped(record):
            self._notify()

    def _announce(self, events: list[Event], *, logged: bool) -> None:
        if logged and events:
            from dataclasses import replace

            from classifiers.base.log import log_event

            settings = replace(self._record.settings.classifier, home=self._store.home)
            for name, fields in events:
                log_event(settings, name, id=self.id, **fields)
        for name, fields in events:
            if name == "notice":
                warn(str(fields["message"]))

    def _require_not_own_agent(self) -> None:
        if os.environ.get("WFSM_TASK") and os.environ.get("WFSM_ID", self.id) == self.id:
            raise Refused(
                "An agent cannot change the workflow that it is working for (WFSM_TASK is set).",
                "Write the task's output file and exit.",
                code="own-referee",
            )

    def _require_replica_lock(self) -> None:
        if self._record.shared and not is_locked(self._store.replica_lock(self.id)):
            raise Refused(
                f"{self.id} is shared, and this change would not reach the other machines.",
                "Use the backlog's commands, with the [temporal] address set.",
                code="shared",
            )

    def _notify(self) -> None:
        # A shared workflow's change is announced later, once it has been pushed.
        if self._record.settings.notify and not self._record.shared:
            from statemachine.notify import notify

            notify(self)

    def _require_unpaused(self, record: Record) -> None:
        if record.pause is not None:
            self._record = record  # Whoever catches this will want to look at the pause.
            raise Paused(f"{record.id} is paused.", record.pause.reason)

    def _has_other_driver(self) -> bool:
        return self._store.is_driven(self.id)


def _require_unfinished(record: Record) -> None:
    if record.finished:
        raise Refused(
            f"{record.id} is {record.status}.",
            'Start a new workflow with `wfsm init "REQUEST"`.',
            code="finished",
        )


def _require_started(record: Record) -> None:
    if record.is_queued:
        raise Refused(
            f"{record.id} is queued, and has no worktree yet.",
            "`wfsm work` starts it.",
            code="queued",
        )


def _checked(reason: str | None) -> str | None:
    if reason is not None and (not isinstance(reason, str) or len(reason) > MAX_REASON):
        raise BadInput(f"A reason is text of at most {MAX_REASON} characters.", "Shorten it.")
    return reason and reason.encode(errors="replace").decode()
