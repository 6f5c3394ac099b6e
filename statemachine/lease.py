"""A workflow in the hands of a runner, which holds its lease and reports on each agent.

Two locks say who is at work. The lease dies with the runner, and tells a live run from a dead
one. The agents' lock is inherited by every agent, so it outlives a killed runner for exactly as
long as something that it started does.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from classifiers.base.errors import WfsmError
from classifiers.base.files import Busy, locked
from classifiers.judgments.failure.record import FailureAnalysis
from statemachine import failures, moves, pauses
from statemachine.prompts import Task, open_assignments, render
from statemachine.record import Assignment, Driver, Record
from statemachine.storage.store import Store
from statemachine.workflow import Workflow, being_driven


class DrivenWorkflow(Workflow):
    def __init__(self, store: Store, record: Record, agents_lock: int) -> None:
        super().__init__(store, record)
        self.home = store.home
        self.logs = store.run_folder(record.id)
        self.agents_lock = agents_lock

    @property
    def record(self) -> Record:
        return self._record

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
        return render(record, task)

    def problem_with(self, task_id: str) -> str | None:
        """Say what a task's output lacks as evidence."""
        return self._space().problem_with(_task(self._record, task_id))

    def finish_task(self, task_id: str, cost: float | None) -> None:
        with self._spending(cost) as record:
            _task(record, task_id).agent = "finished"

    def fail_task(
        self, task_id: str, cost: float | None, *, output: str | Path, exit_code: int, detail: str
    ) -> FailureAnalysis:
        seen = self._record
        analysis = failures.analyse(seen, _task(seen, task_id), self._space(), output, exit_code)
        with self._spending(cost) as record:
            task = _task(record, task_id)
            task.agent = "started"
            failures.note_failure(record, task, analysis, detail)
        return analysis

    def spend(self, cost: float | None) -> None:
        """Count the cost of an attempt that neither finished nor failed."""
        with self._spending(cost):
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
    def _spending(self, cost: float | None) -> Iterator[Record]:
        with self._editing(if_abandoned=True) as record:
            if cost is not None:
                record.cost_usd = round((record.cost_usd or 0.0) + cost, 8)
            yield record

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
