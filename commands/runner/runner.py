"""Driving a workflow to its end: run the open tasks, `advance`, and repeat.

The runner has no rules of its own. It only decides when each try starts, and with what budget.
"""

import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from datetime import UTC, datetime
from typing import NamedTuple

from classifiers.base.errors import WfsmError, warn
from classifiers.base.text import one_line
from commands.runner.jobs import uncapped_agents
from commands.runner.progress import Progress, clock
from commands.runner.task import Try, record_failure, run_task
from statemachine.errors import MissingEvidence
from statemachine.lease import DrivenWorkflow
from statemachine.tries import Bill, session_for
from statemachine.workspace.branches import require_branch

_TICK = 0.1


class _Started(NamedTuple):
    task_id: str
    budget: float | None


class Runner:
    """Setting `cancel` ends the agents and the tests.

    Before every try, `may_call` is asked, and `budget` for the dollars that the caller has left for
    this run. Without `sits_out_limits`, the run ends at a usage limit, and with `one_try` as soon
    as its first try does.
    """

    def __init__(
        self,
        workflow: DrivenWorkflow,
        progress: Progress,
        *,
        cancel: threading.Event | None = None,
        may_call: Callable[[], bool] = lambda: True,
        budget: Callable[[], float | None] = lambda: None,
        sits_out_limits: bool = True,
        one_try: bool = False,
    ) -> None:
        self._workflow, self._progress = workflow, progress
        self._settings = workflow.record.settings
        self._cancel, self._may_call = cancel or threading.Event(), may_call
        self._budget, self._sits_out_limits = budget, sits_out_limits
        self._stop_agents = threading.Event()  # Our own, as `cancel` may be shared with other runs.
        self._running: dict[Future[Try], _Started] = {}
        self._call_refused, self._one_try = False, one_try
        # A limit is the account's, so it holds up every task.
        self._rests_until = datetime.now(UTC)
        self.denied_tools: list[str] = []

    def run(self) -> None:
        """Return once the workflow is finished or paused, or the caller has stopped it.

        No agent outlives this call.
        """
        self._warn_of_uncapped_agents()
        with ThreadPoolExecutor(self._settings.jobs) as pool:
            try:
                while self._goes_on() and not self._cancel.is_set():
                    self._poll(pool)
            except BaseException:
                self._stop()
                raise
            finally:
                self._progress.clear()
            if self._cancel.is_set():
                self._stop()

    def _goes_on(self) -> bool:
        return bool(self._running) or (self._workflow.status == "active" and not self._call_refused)

    def _stop(self) -> None:
        self._stop_agents.set()
        self._workflow.stop_tests()

    def _poll(self, pool: ThreadPoolExecutor) -> None:
        workflow, progress = self._workflow, self._progress
        if workflow.status == "abandoned":
            self._stop_agents.set()
        if not self._running and not workflow.open_tasks():
            self._advance()
            return
        if (rest := (self._rests_until - datetime.now(UTC)).total_seconds()) <= 0:
            self._start_tasks(pool)
        if self._running:
            progress.tick(workflow.state, [started.task_id for started in self._running.values()])
        elif rest > 0:
            progress.tick(f"{workflow.state}: waiting {clock(rest)}")
            self._cancel.wait(min(rest, _TICK))
        for future in wait(self._running, _TICK, FIRST_COMPLETED).done:
            del self._running[future]
            ended = future.result()
            self.denied_tools += ended.denied
            self._call_refused |= ended.outcome == "limited" and not self._sits_out_limits
            self._rests_until = max(self._rests_until, ended.retry_at or self._rests_until)
        workflow.refresh()  # Someone may have paused or abandoned it.

    def _advance(self) -> None:
        workflow, progress = self._workflow, self._progress
        moves, awaited = len(workflow.record.history), workflow.record.visit.waiting_for
        if awaited:
            progress.tick(f"{workflow.state}: running {awaited}")
        else:
            require_branch(workflow.record)
        try:
            workflow.advance(wait=_TICK * 5 if awaited else 0)
        except MissingEvidence as refusal:
            for task_id, problem in refusal.problems.items():
                self._refuse(task_id, problem)
        except WfsmError:
            workflow.refresh()
            if workflow.status != "abandoned":  # That ends the tests, and is no fault.
                raise
        for move in workflow.record.history[moves:]:
            progress.say(f"{move.source} → {move.dest}: {move.reason}")
        if (begun := workflow.record.visit.waiting_for) and begun != awaited:
            progress.say(f"running {begun}")

    def _refuse(self, task_id: str, problem: str) -> None:
        """Count output that its step does not accept as a failed try, whose session goes on."""
        workflow = self._workflow
        bill = Bill(session=session_for(workflow.record, workflow.assignment(task_id)))
        analysis = workflow.analyse(task_id, "", 0)
        record_failure(workflow, task_id, bill, analysis, problem, self._progress)

    def _start_tasks(self, pool: ThreadPoolExecutor) -> None:
        workflow = self._workflow
        busy = {started.task_id for started in self._running.values()}
        open_tasks = workflow.open_tasks()
        slots = 1 if any(task.edits for task in open_tasks) else self._settings.jobs
        waiting = [task.id for task in open_tasks if task.id not in busy]
        starting = waiting[: max(slots - len(busy), 0)]
        budget = self._share(len(starting)) if starting else None
        if budget is not None and budget <= 0 and busy:
            return  # What is left is promised to the tasks under way.
        for task_id in starting:
            require_branch(workflow.record)
            self._call_refused = self._call_refused or not self._may_call()
            if self._call_refused:
                return
            future = pool.submit(
                run_task,
                workflow,
                task_id,
                budget=budget,
                cancel=self._stop_agents,
                progress=self._progress,
            )
            self._running[future] = _Started(task_id, budget)
            self._call_refused = self._one_try

    def _share(self, tasks: int) -> float | None:
        """Divide the unspent, unpromised budget among the tasks about to start."""
        cap, spent = self._settings.max_cost, self._workflow.cost_usd or 0
        amounts = (self._budget(), None if cap is None else cap - spent)
        if (left := min((each for each in amounts if each is not None), default=None)) is None:
            return None
        promised = sum(started.budget or 0.0 for started in self._running.values())
        return round(left - promised, 8) / tasks

    def _warn_of_uncapped_agents(self) -> None:
        if self._share(1) is not None and (agents := uncapped_agents(self._settings)):
            names = ", ".join(f"`{one_line(agent, 60)}`" for agent in agents)
            warn(
                f"--max-cost cannot cap an agent that reports no cost: {names}. A shell command's "
                "cost counts only if it prints total_cost_usd in JSON, as `claude` does."
            )
