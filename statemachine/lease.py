"""A workflow in the hands of a runner, which holds its lease and reports on each agent.

Two locks say who is at work. The lease dies with the runner, and tells a live run from a dead
one. The agents' lock is inherited by every agent, so it outlives a killed runner for exactly as
long as something that it started does.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime

from classifiers.base.errors import WfsmError
from classifiers.base.files import Busy, locked
from classifiers.judgments.failure.record import FailureAnalysis
from statemachine import failures, moves, pauses, tries
from statemachine.errors import being_driven
from statemachine.prompts import Task, open_assignments, render
from statemachine.record import Assignment, Driver, Record
from statemachine.storage.store import Store
from statemachine.tries import Bill
from statemachine.workflow import Workflow


class DrivenWorkflow(Workflow):
    """A workflow under its lease. Several threads may share it, each with a task of its own."""

    def __init__(self, store: Store, record: Record, agents_lock: int) -> None:
        super().__init__(store, record)
        self.home = store.home
        self.logs = store.run_folder(record.id)
        self.agents_lock = agents_lock
        self._turn = threading.RLock()  # Keeps an older record from replacing a newer one.
        self._counted_until = time.monotonic()

    @property
    def record(self) -> Record:
        return self._record

    @property
    def retry_at(self) -> datetime | None:
        """When the usage limit or the back-off that the last try met ends."""
        return tries.retry_at(self._record)

    def refresh(self) -> None:
        with self._turn:
            super().refresh()

    def open_tasks(self) -> list[Assignment]:
        return open_assignments(self._record)

    def assignment(self, task_id: str) -> Assignment:
        return _task(self._record, task_id)

    def notice(self, message: str) -> None:
        with self._editing(if_abandoned=True) as record:
            record.notices.append(message)

    def hand_to(self, driver: Driver) -> None:
        with self._editing() as record:
            record.driver = driver
            for task in record.visit.tasks:
                if driver == "caller" and task.agent == "started":
                    task.last_failure, task.agent = failures.clear_for_retry(record, task), None

    def start_task(self, task_id: str) -> Task | None:
        """Note that an agent is about to start, and return its task; None if none may start."""
        with self._editing(if_abandoned=True) as record:
            pauses.stop_at_cap(record)
            task = next((each for each in open_assignments(record) if each.id == task_id), None)
            if task is None:
                return None
            if task.agent == "started" and (aside := failures.clear_for_retry(record, task)):
                task.last_failure = f"It was cut short. {aside}"
            # `git clean` may have removed the output's folder.
            record.path(task.output).parent.mkdir(parents=True, exist_ok=True)
            task.agent = "started"
            record.usage.calls, record.usage.retry_at = record.usage.calls + 1, None
            record.usage.limited = None
        return render(record, task)

    def problem_with(self, task_id: str) -> str | None:
        """Say what a task's output lacks as evidence."""
        return self._space().problem_with(_task(self._record, task_id))

    def analyse(self, task_id: str, output: str, exit_code: int) -> FailureAnalysis:
        """Put a failed try to the failure judgment."""
        seen = self._record
        return failures.analyse(seen, _task(seen, task_id), self._space(), output, exit_code)

    def finish_task(self, task_id: str, bill: Bill) -> None:
        with self._charging(task_id, bill) as (_, task):
            task.agent = "finished"

    def fail_task(
        self, task_id: str, bill: Bill, analysis: FailureAnalysis, detail: str
    ) -> float | None:
        """Count a failed try. If the next must wait for the cause to pass, return the seconds."""
        with self._charging(task_id, bill) as (record, task):
            task.agent = "started"
            failures.note_failure(record, task, analysis, detail)
            stated = analysis.wait_seconds
            if stated is None or task.failures > record.settings.task_retries:
                return None
            return tries.back_off(record, task, stated)

    def wait_for_limit(self, task_id: str, bill: Bill, until: datetime, why: str) -> bool:
        """Note a usage limit, at the cost of no try. False if the task has met too many."""
        if self.assignment(task_id).limits >= tries.MAX_LIMITS:
            return False
        with self._charging(task_id, bill) as (record, task):
            tries.wait_for_limit(record, task, until, why)
        return True

    def spend(self, task_id: str, bill: Bill) -> None:
        """Count what a try used that neither finished nor failed."""
        with self._charging(task_id, bill):
            pass

    def stop_tests(self) -> None:
        """End a test run that is under way. It starts again when the workflow is resumed."""
        visit = self._store.load(self.id).visit
        if visit.job and visit.waiting_for:
            self._space().job(visit.job).stop()
            with suppress(WfsmError), self._editing() as record:
                moves.drop_job(record)

    def changed_files(self) -> list[str] | None:
        """List what has changed since the first edit. None if that is not known."""
        baseline = self._record.baseline
        return self._space().changes_since(baseline.tree if baseline else None).names

    @contextmanager
    def _charging(self, task_id: str, bill: Bill) -> Iterator[tuple[Record, Assignment]]:
        with self._editing(if_abandoned=True) as record:
            task = _task(record, task_id)
            tries.charge(record, task, bill)
            yield record, task

    @contextmanager
    def _editing(self, **options: bool) -> Iterator[Record]:
        with self._turn, super()._editing(**options) as record:
            yield record
            now = time.monotonic()
            record.usage.seconds = round(record.usage.seconds + now - self._counted_until, 3)
            self._counted_until = now

    def _has_other_driver(self) -> bool:
        return False


@contextmanager
def driving(store: Store, workflow_id: str) -> Iterator[DrivenWorkflow]:
    """Hold a workflow's lease, or raise Busy if another runner, or its agent, is still alive."""
    agents = store.run_folder(workflow_id) / "agents"
    agents.parent.mkdir(parents=True, exist_ok=True)
    left_over = Busy(
        f"A process from an earlier run of {workflow_id} is still alive.",
        f"End it (`lsof {agents}` names it), then resume.",
    )
    with (
        # The short wait is for a reader that is just testing the lease.
        locked(store.lease(workflow_id), wait=0.3, busy=being_driven(workflow_id)),
        locked(agents, wait=10, busy=left_over) as agents_lock,
    ):
        yield DrivenWorkflow(store, store.load(workflow_id), agents_lock)


def _task(record: Record, task_id: str) -> Assignment:
    return next(task for task in record.visit.tasks if task.id == task_id)
