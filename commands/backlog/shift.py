"""What one `work` does with each workflow: run it, land it, or hand a failed landing back."""

import math
import threading
import time
from collections.abc import Callable

from classifiers.base.errors import WfsmError
from classifiers.base.files import Busy
from commands.backlog.allowance import Allowance
from commands.backlog.baselines import Baselines
from commands.backlog.options import Options
from commands.backlog.streak import Streak
from commands.runner.jobs import require_agents
from commands.runner.progress import Progress
from commands.runner.runner import Runner
from statemachine.backlog.claim import ClaimedWorkflow, claim
from statemachine.backlog.rules import agents_of, awaited, is_in_backlog, is_limited, is_resting
from statemachine.notify import notify
from statemachine.record import Record
from statemachine.storage.store import Store
from statemachine.workspace.branches import InTheWay
from statemachine.workspace.candidate import NotLanded

_HANDED_BACK = 1  # How many of a workflow's failed landings go to a debugger.
_LOOK_AGAIN = 60.0  # Seconds, for a pull request's merge or for uncommitted work to be moved.
_BUSY_AGAIN = 3.0

_Action = Callable[[ClaimedWorkflow, Progress], None]


class Shift:
    """Which action is due follows from the checkpoint, so a killed `work` leaves no plan behind."""

    def __init__(self, store: Store, options: Options) -> None:
        self._store, self._options, self._baselines = store, options, Baselines()
        self._not_before: dict[str, float] = {}
        self.allowance, self.streak = Allowance(options), Streak()
        self.cancel = threading.Event()
        self.resting: set[str] = set()  # The agents that are at a usage limit.

    def action_for(self, record: Record, find: Callable[[str], Record | None]) -> _Action | None:
        is_put_off = time.monotonic() < self._not_before.get(record.id, 0.0)
        if is_put_off or self.cancel.is_set() or not is_in_backlog(record):
            return None
        if record.finished:
            return self._landing_action(record)
        is_ready = (record.pause is None or is_limited(record)) and not is_resting(record)
        return (
            self._run if is_ready and self._may_run(record) and not awaited(record, find) else None
        )

    def work_on(self, workflow_id: str, progress: Progress) -> None:
        """Take a workflow as far as it can go now, unless another process has it."""
        try:
            with claim(self._store, workflow_id) as workflow:
                while action := self.action_for(workflow.record, self._store.get):
                    action(workflow, progress)
                    workflow.refresh()
        except Busy as error:
            progress.say(str(error))
            self._put_off(workflow_id, _BUSY_AGAIN)

    def _may_run(self, record: Record) -> bool:
        is_rested = self.resting.isdisjoint(agents_of(record))
        return is_rested and not self.streak.notice and self.allowance.has_room(record.id)

    def _landing_action(self, record: Record) -> _Action | None:
        worktree, ticket = record.worktree, record.ticket
        if record.status != "complete" or not (worktree and ticket) or worktree.removed:
            return None
        if worktree.failure:
            is_owed = self._options.land and worktree.failures <= _HANDED_BACK
            return self._hand_back if is_owed and self._may_run(record) else None
        # What has landed may still have its worktree, and a pull request may have been merged.
        is_under_way = record.landed or worktree.pull_request is not None
        is_wanted = self._options.land and record.verified and not ticket.held_back
        return self._land if is_under_way or is_wanted else None

    def _run(self, workflow: ClaimedWorkflow, progress: Progress) -> None:
        is_fresh = workflow.record.baseline is None

        def may_call() -> bool:
            if is_fresh:
                self._baselines.note(workflow)
            if reason := self._baselines.reason_to_hold(workflow.id):
                workflow.leave_unlanded(reason, for_good=True)
            is_rested = self.resting.isdisjoint(agents_of(workflow.record))
            return is_rested and self.allowance.take_call(workflow.id)

        with workflow.running(), self.allowance.charging(workflow):
            try:
                if workflow.status in ("active", "queued"):
                    require_agents(workflow.record.settings, workflow.workdir)
                if workflow.status == "queued":
                    workflow.begin()
                    progress.say(f"begun on {workflow.branch}")
                Runner(
                    workflow,
                    progress,
                    cancel=self.cancel,
                    may_call=may_call,
                    budget=lambda: self.allowance.budget_for(workflow.id),
                    sits_out_limits=False,
                ).run()
            except (WfsmError, OSError) as error:
                # Ctrl-C at a terminal also ends the git commands under way.
                if not self.cancel.wait(0.1):
                    workflow.halt(str(error))
        self.streak.add(workflow.record)

    def _land(self, workflow: ClaimedWorkflow, progress: Progress) -> None:
        had_landed, was_waiting = workflow.landed, workflow.waiting
        progress.tick("landing")
        try:
            workflow.land()
        except NotLanded as error:
            progress.say(error.message)
            if not self._landing_action(workflow.record):
                notify(workflow)
        except (WfsmError, OSError) as error:
            self._put_off(workflow.id, _LOOK_AGAIN if isinstance(error, InTheWay) else math.inf)
            if not self.cancel.wait(0.1) and str(error) != was_waiting:
                workflow.leave_unlanded(str(error))
                notify(workflow)
        else:
            self._put_off(workflow.id, math.inf if workflow.landed else _LOOK_AGAIN)
            if workflow.landed and not had_landed:
                progress.say(f"landed on {workflow.base} as {workflow.landed[:10]}")

    def _hand_back(self, workflow: ClaimedWorkflow, progress: Progress) -> None:
        try:
            workflow.rewind("debug")
            progress.say(f"goes back to its agent, on the newest {workflow.base}")
        except (WfsmError, OSError) as error:
            progress.say(str(error))
            self._put_off(workflow.id, math.inf)

    def _put_off(self, workflow_id: str, seconds: float) -> None:
        self._not_before[workflow_id] = time.monotonic() + seconds
