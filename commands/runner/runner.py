"""Driving a workflow to its end: run the open tasks, `advance`, and repeat.

The runner has no rules of its own. Worker threads only wait on agents; every change to the
workflow is made from the calling thread, and is on disk before the next agent starts.
"""

import threading
import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from classifiers.base.errors import WfsmError, warn
from classifiers.base.process import TIMED_OUT
from classifiers.base.text import read_text
from classifiers.judgments import is_service_error
from commands.runner import agents
from commands.runner.checkout import require_branch
from commands.runner.progress import Progress
from statemachine.errors import MissingEvidence
from statemachine.failures import MAX_WAIT
from statemachine.lease import DrivenWorkflow
from statemachine.prompts import open_assignments

_TICK = 0.1
_BACKOFF = 4


class Runner:
    def __init__(self, workflow: DrivenWorkflow, progress: Progress) -> None:
        self._workflow, self._progress = workflow, progress
        self._settings = workflow.record.settings
        self._running: dict[Future[agents.Attempt], agents.Launch] = {}
        self._cancel = threading.Event()
        self._resting_until = 0.0  # A rate limit is the account's, so it holds up every task.
        self.denied_tools: list[str] = []

    def run(self) -> None:
        """Return once the workflow is finished or paused. No agent outlives this call."""
        if self._settings.max_cost is not None and self._settings.agent is not None:
            warn(
                "--max-cost counts only the cost that an agent reports as `claude` does, in JSON "
                "with total_cost_usd. If this agent reports no cost, the cap does nothing."
            )
        with ThreadPoolExecutor(self._settings.jobs) as pool:
            try:
                while self._workflow.status == "active" or self._running:
                    self._turn(pool)
            except BaseException:
                self._cancel.set()
                self._workflow.stop_tests()
                raise
            finally:
                self._progress.clear()

    def _turn(self, pool: ThreadPoolExecutor) -> None:
        if self._workflow.status == "abandoned":
            self._cancel.set()
        if not self._running and not open_assignments(self._workflow.record):
            self._advance()
            return
        if (rest := self._resting_until - time.monotonic()) <= 0:
            self._launch(pool)
        names = ", ".join(launch.task.id for launch in self._running.values())
        self._progress.tick(f"{self._workflow.state}: {names or f'waiting {rest:.0f} s'}")
        if not self._running and rest > 0:
            time.sleep(_TICK)
        for future in wait(self._running, _TICK, FIRST_COMPLETED).done:
            self._report(self._running.pop(future), future.result())
        self._workflow.refresh()  # Someone may have paused or abandoned it.

    def _advance(self) -> None:
        workflow, progress = self._workflow, self._progress
        moves, was_testing = len(workflow.record.history), bool(workflow.record.visit.waiting_for)
        if was_testing:
            progress.tick(f"{workflow.state}: running the tests")
        else:
            require_branch(workflow.record)
        try:
            workflow.advance(wait=_TICK * 5 if was_testing else 0)
        except MissingEvidence as refusal:
            for task_id, problem in refusal.problems.items():
                self._fail(task_id, agents.Attempt(0, ""), problem)
        except WfsmError:
            workflow.refresh()
            if workflow.status != "abandoned":  # That ends the tests, and is no fault.
                raise
        if workflow.tests == "running" and not was_testing:
            baseline = " to see how they stand" if workflow.record.baseline is None else ""
            progress.say(f"running the tests{baseline}: {workflow.test_command}")
        for move in workflow.record.history[moves:]:
            progress.say(f"{move.source} → {move.dest}: {move.reason}")

    def _launch(self, pool: ThreadPoolExecutor) -> None:
        workflow = self._workflow
        busy = {launch.task.id for launch in self._running.values()}
        waiting = [task for task in open_assignments(workflow.record) if task.id not in busy]
        slots = self._settings.jobs if not any(task.edits for task in waiting) else 1
        starting = waiting[: slots - len(busy)]
        budget = self._share(len(starting)) if starting else None
        if budget is not None and budget <= 0 and busy:
            return  # What is left is promised to the tasks under way.
        for assignment in starting:
            require_branch(workflow.record)
            if task := workflow.start_task(assignment.id):
                launch = agents.prepare(
                    workflow.record, task, home=workflow.home, logs=workflow.logs, budget=budget
                )
                self._progress.say(f"{task.id} started: {assignment.subject}")
                future = pool.submit(
                    agents.attempt, launch, cancel=self._cancel, holding=workflow.agents_lock
                )
                self._running[future] = launch

    def _share(self, tasks: int) -> float | None:
        """Divide the unspent, unpromised budget among the tasks about to start."""
        if self._settings.max_cost is None:
            return None
        promised = sum(launch.budget or 0.0 for launch in self._running.values())
        return round(self._settings.max_cost - (self._workflow.cost_usd or 0) - promised, 8) / tasks

    def _report(self, launch: agents.Launch, attempt: agents.Attempt) -> None:
        workflow, task = self._workflow, launch.task
        denied = ", ".join(attempt.denied_tools)
        if denied:
            self.denied_tools += attempt.denied_tools
            self._progress.say(f"{task.id} was denied: {denied}")
        if self._cancel.is_set() or (attempt.out_of_budget and attempt.cost and launch.budget):
            workflow.spend(attempt.cost)
            self._progress.say(f"{task.id} was stopped")
            return
        problem = workflow.problem_with(task.id) if attempt.exit_code == 0 else None
        if attempt.exit_code == 0 and problem is None:
            workflow.finish_task(task.id, attempt.cost)
            self._progress.say(f"{task.id} done")
            return
        details = (
            problem,
            denied and f"It was denied {denied}; see allowed_tools under [roles.{task.role}].",
            "See --task-timeout." if attempt.exit_code == TIMED_OUT else "",
            f"Its log is {launch.log}.",
        )
        self._fail(task.id, _with_written_error(attempt, launch), " ".join(filter(None, details)))

    def _fail(self, task_id: str, attempt: agents.Attempt, detail: str) -> None:
        workflow = self._workflow
        analysis = workflow.fail_task(
            task_id, attempt.cost, output=attempt.output, exit_code=attempt.exit_code, detail=detail
        )
        self._progress.say(f"{task_id} failed ({analysis.category}): {analysis.summary} {detail}")
        if analysis.wait_seconds is not None and workflow.status == "active":
            failures = max(task.failures for task in workflow.record.visit.tasks)
            backoff = self._settings.retry_wait * _BACKOFF ** min(failures - 1, 10)
            rest = min(analysis.wait_seconds or backoff, MAX_WAIT)
            self._resting_until = max(self._resting_until, time.monotonic() + rest)
            self._progress.say(f"waiting {rest:g} s before trying again")


def _with_written_error(attempt: agents.Attempt, launch: agents.Launch) -> agents.Attempt:
    """An agent whose stdout is piped to its output file leaves its error there, not in its log."""
    output = launch.task.output
    if output.is_file() and output.stat().st_size < 10_000:
        written = read_text(output, lenient=True)
        if is_service_error(written):
            return agents.Attempt(attempt.exit_code or 1, written, attempt.cost)
    return attempt
