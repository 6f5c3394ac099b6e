"""What one `work` does with each workflow: run it, land it, or hand a failed landing back."""

import math
import threading
import time
from collections.abc import Callable
from typing import Literal

from classifiers.base.errors import WfsmError
from classifiers.base.files import Busy
from commands.backlog.allowance import Allowance
from commands.backlog.baselines import Baselines
from commands.backlog.options import Options
from commands.backlog.streak import Streak
from commands.runner.jobs import require_agents
from commands.runner.progress import Progress
from commands.runner.runner import Runner
from statemachine.backlog import rules
from statemachine.backlog.claim import ClaimedWorkflow, claim
from statemachine.notify import notify
from statemachine.record import Record
from statemachine.storage.store import Store
from statemachine.workspace.branches import InTheWay
from statemachine.workspace.candidate import NotLanded
from statemachine.workspace.landing import BaseMoved

Lane = Literal["run", "land"]
LANES: tuple[Lane, ...] = ("run", "land")

_HANDED_BACK = 1  # How many of a workflow's failed landings go to a debugger.
_LOOK_AGAIN = 60.0  # Seconds, for a pull request's merge or for uncommitted work to be moved.
_BUSY_AGAIN = 3.0  # Seconds, for a workflow that another process has.


class Shift:
    """What is due follows from the checkpoints, so a `work` that is killed has no plan to lose."""

    def __init__(self, store: Store, options: Options) -> None:
        self._store, self._options, self._baselines = store, options, Baselines()
        self._not_before: dict[tuple[str, Lane], float] = {}
        self._obstructed: dict[str, float] = {}  # When a person first held each landing up.
        self.allowance, self.streak = Allowance(options), Streak()
        self.cancel = threading.Event()
        self.resting: set[str] = set()  # The agents that are at a usage limit.

    def is_due(self, record: Record, lane: Lane, find: rules.Find) -> bool:
        is_wanted = self._wants_landing(record) if lane == "land" else self._wants_run(record, find)
        return (
            is_wanted
            and rules.is_in_backlog(record)
            and time.monotonic() >= self._not_before.get((record.id, lane), 0.0)
        )

    def work_on(self, workflow_id: str, lane: Lane, progress: Progress) -> None:
        """Run or land a workflow, unless another process has it or has just done so."""
        try:
            with claim(self._store, workflow_id) as workflow:
                if self.is_due(workflow.record, lane, self._store.get):
                    (self._run if lane == "run" else self._land)(workflow, progress)
        except Busy:
            self._put_off(workflow_id, lane, _BUSY_AGAIN)
        except WfsmError as error:
            progress.say(str(error))
            self._put_off(workflow_id, lane, math.inf)

    def give_last_tries(self) -> bool:
        """Make due, once each, the landings held up a while ago. Tell whether there are any."""
        horizon = time.monotonic() - _BUSY_AGAIN
        stale = [workflow_id for workflow_id, since in self._obstructed.items() if since < horizon]
        for workflow_id in stale:
            self._obstructed[workflow_id] = math.inf
            if self._not_before[workflow_id, "land"] < math.inf:
                self._put_off(workflow_id, "land", 0.0)
        return bool(stale)

    def _wants_run(self, record: Record, find: rules.Find) -> bool:
        if record.finished:
            is_ready = self._is_owed_a_debugger(record)
        else:
            is_free = record.pause is None or rules.is_limited(record)
            is_ready = is_free and not (rules.is_resting(record) or rules.awaited(record, find))
        return (
            is_ready
            and self._is_rested(record)
            and self.streak.notice is None
            and self.allowance.has_room(record.id)
        )

    def _wants_landing(self, record: Record) -> bool:
        worktree, ticket = record.worktree, record.ticket
        if record.status != "complete" or not (worktree and ticket):
            return False
        # What has landed may still have its worktree, and a pull request may have been merged.
        is_under_way = record.landed is not None or worktree.pull_request is not None
        is_ready = self._options.land and record.verified and not ticket.held_back
        return (is_under_way or is_ready) and not (worktree.removed or worktree.failure)

    def _is_owed_a_debugger(self, record: Record) -> bool:
        worktree = record.worktree
        is_first = worktree and worktree.failure and worktree.failures <= _HANDED_BACK
        return self._options.land and record.awaits_landing and bool(is_first)

    def _is_rested(self, record: Record) -> bool:
        return not self.resting or self.resting.isdisjoint(rules.agents_of(record))

    def _hand_back(self, workflow: ClaimedWorkflow, progress: Progress) -> None:
        workflow.rewind("debug")
        progress.say(f"goes back to its agent, on the newest {workflow.base}")

    def _run(self, workflow: ClaimedWorkflow, progress: Progress) -> None:
        if workflow.status == "complete":
            self._hand_back(workflow, progress)
        with workflow.running(), self.allowance.charging(workflow):
            try:
                if workflow.status != "paused":
                    self._drive(workflow, progress)
            except (WfsmError, OSError) as error:
                if not self._was_interrupted():
                    workflow.halt(str(error))
        self.streak.add(workflow.record)

    def _drive(self, workflow: ClaimedWorkflow, progress: Progress) -> None:
        require_agents(workflow.record.settings, workflow.workdir)
        if workflow.record.is_queued:
            workflow.begin()
            progress.say(f"begun on {workflow.branch}")
        lacks_baseline = workflow.record.baseline is None

        def may_call() -> bool:
            nonlocal lacks_baseline
            if lacks_baseline and workflow.record.baseline:
                lacks_baseline = False
                if reason := self._baselines.reason_to_hold(workflow.record, workflow.logs):
                    workflow.leave_unlanded(reason, for_good=True)
            return self._is_rested(workflow.record) and self.allowance.take_call(workflow.id)

        self._run_agents(workflow, progress, may_call)

    def _run_agents(
        self, workflow: ClaimedWorkflow, progress: Progress, may_call: Callable[[], bool]
    ) -> None:
        Runner(
            workflow,
            progress,
            cancel=self.cancel,
            may_call=may_call,
            budget=lambda: self.allowance.budget_for(workflow.id),
            sits_out_limits=False,
        ).run()

    def _land(self, workflow: ClaimedWorkflow, progress: Progress) -> None:
        record, wait = workflow.record, math.inf
        progress.tick("landing")
        try:
            if rules.has_code_to_land(record) or record.settings.land_specs:
                workflow.land()
                wait = math.inf if workflow.landed else _LOOK_AGAIN
            else:
                workflow.put_away()
        except NotLanded as error:
            progress.say(error.message)
            wait = 0.0  # The landing is not due again before a debugger has had it.
            if not self._is_owed_a_debugger(workflow.record):
                self._leave_to_person(workflow)
        except (WfsmError, OSError) as error:
            if isinstance(error, InTheWay | BaseMoved | Busy):
                wait = _LOOK_AGAIN
                self._obstructed.setdefault(workflow.id, time.monotonic())
            if not self._was_interrupted() and workflow.leave_unlanded(str(error)):
                self._leave_to_person(workflow)
        self._put_off(workflow.id, "land", wait)

    def _leave_to_person(self, workflow: ClaimedWorkflow) -> None:
        notify(workflow)

    def _was_interrupted(self) -> bool:
        """Ctrl-C at a terminal also ends the git commands under way, a moment before we know."""
        return self.cancel.wait(0.1)

    def _put_off(self, workflow_id: str, lane: Lane, seconds: float) -> None:
        self._not_before[workflow_id, lane] = time.monotonic() + seconds
