"""A worker's turn: fetch a request, do what the queue's rules say is due, and push it.

A turn has at most one try of an agent, so a lost worker takes no more than that with it.
"""

import math
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from classifiers.base.errors import BadInput, WfsmError
from classifiers.base.files import Busy
from commands.backlog.options import Options
from commands.backlog.shift import Lane, Shift
from commands.fleet.backlog import SharedBacklog
from commands.fleet.errors import Overtaken, Unreachable
from commands.fleet.replica import Replica
from commands.runner.progress import Progress
from commands.runner.runner import Runner
from statemachine import pauses, tries
from statemachine.backlog.claim import ClaimedWorkflow, claim
from statemachine.backlog.rules import Find, awaited, is_in_backlog, is_limited
from statemachine.prompts import open_assignments
from statemachine.record import Record
from statemachine.states import INITIALIZE

_PASS_ON_SECONDS = 1.0  # Until another worker is asked, if this one has used up its allowance.
_RETRY_SECONDS = 5.0
_LEAVE_ALONE_SECONDS = 60.0  # For a request that this machine could not take up.
_LANES: tuple[Lane, ...] = ("land", "run")


class _InHand(NamedTuple):
    replica: Replica
    stop: threading.Event


class SharedShift(Shift):
    def __init__(self, backlog: SharedBacklog, options: Options) -> None:
        super().__init__(backlog.store, options)
        self._backlog = backlog
        self._in_hand: dict[str, _InHand] = {}

    def take_turn(
        self, request_id: str, stop: threading.Event, progress: Progress, *, finished: bool
    ) -> float | None:
        """Return the seconds until the next turn, or None if none is due.

        Running and landing have a queue each, so a turn is for `finished` requests or the others.
        """
        replica = self._backlog.replica(request_id)
        if replica.is_wanted:
            return _RETRY_SECONDS
        try:
            with replica.changing():
                self._in_hand[request_id] = _InHand(replica, stop)
                try:
                    rest = self._turn(replica, progress, finished)
                    # No other machine is to get in before the person, whose command wakes it.
                    return _RETRY_SECONDS if replica.is_wanted else rest
                finally:
                    del self._in_hand[request_id]
        except Overtaken:
            progress.say("was changed on another machine, so this turn is dropped")
            return 0
        except (Unreachable, Busy) as error:
            progress.say(str(error))
            return _RETRY_SECONDS
        except BadInput as error:  # Its ref is gone, or cannot be read.
            progress.say(str(error))
            return None
        except (WfsmError, OSError) as error:
            progress.say(str(error))
            for lane in _LANES:
                self._put_off(request_id, lane, _LEAVE_ALONE_SECONDS)
            return _RETRY_SECONDS

    def make_way(self) -> None:
        """Stop the turns on requests that a person in this clone is waiting to change."""
        for replica, stop in list(self._in_hand.values()):
            if replica.is_wanted:
                stop.set()

    def lane_for(self, record: Record, find: Find) -> Lane | None:
        return next((lane for lane in _LANES if self.is_due(record, lane, find)), None)

    def _turn(self, replica: Replica, progress: Progress, finished: bool) -> float | None:
        store, record = self._store, self._store.load(replica.id)
        if record.finished != finished or not (lane := self.lane_for(record, store.get)):
            replica.leave_unchanged()
            return None if finished else self._rest(record, _PASS_ON_SECONDS)
        try:
            replica.set_up_worktree()
            with claim(store, replica.id) as workflow:
                if lane == "run":
                    (self._hand_back if finished else self._run)(workflow, progress)
                else:
                    self._land(workflow, progress)
            replica.publish(keep_if_unsent=True)
        except (Overtaken, Unreachable, Busy):
            raise
        except (WfsmError, OSError) as error:
            replica.amend(partial(_set_aside, why=str(error)))
            if finished:
                progress.say(str(error))
                self._put_off(replica.id, lane, math.inf)
            return None
        record = store.load(replica.id)
        if finished:
            return 0 if record.finished and self.lane_for(record, store.get) else None
        return self._rest(record, 0)

    def _leave_to_person(self, workflow: ClaimedWorkflow) -> None:
        self._in_hand[workflow.id].replica.notify_once_pushed()

    def _wants_run(self, record: Record, find: Find) -> bool:
        """Judging a try's work takes no call, so it does not wait for an allowance."""
        is_to_be_judged = bool(record.visit.tasks) and not open_assignments(record)
        return (is_to_be_judged and record.status == "active") or super()._wants_run(record, find)

    def _run_agents(
        self, workflow: ClaimedWorkflow, progress: Progress, may_call: Callable[[], bool]
    ) -> None:
        replica, stop = self._in_hand[workflow.id]

        def may_call_once_claimed() -> bool:
            try:
                if is_allowed := may_call():
                    replica.claim()
            except (Overtaken, Unreachable):
                return False  # The push that ends the turn meets the same, and reports it.
            return is_allowed

        if workflow.state is INITIALIZE:
            replica.bring_plan(workflow.workdir)
        if not workflow.open_tasks():  # Tests may come first, and take long or kill the worker.
            with suppress(Unreachable):
                replica.push_taken()
        Runner(
            workflow,
            progress,
            cancel=stop,
            may_call=may_call_once_claimed,
            budget=partial(self.allowance.budget_for, workflow.id),
            one_try=True,
        ).run()

    def _rest(self, record: Record, otherwise: float) -> float | None:
        """Say how long a request that is not being landed has until its next turn."""
        is_waiting = (record.pause and not is_limited(record)) or awaited(record, self._store.get)
        if record.finished or is_waiting or not is_in_backlog(record):
            return None
        if not (is_limited(record) or self._is_rested(record)):
            return None  # It is woken when the other request's limit lifts.
        until = tries.retry_at(record)
        return max((until - datetime.now(UTC)).total_seconds() if until else 0, otherwise)


def _set_aside(record: Record, why: str) -> None:
    """Leave to a person a request that this machine could not unpack or pack."""
    pauses.pause(record, "task-failed", why)
    if record.finished and record.ticket:
        record.ticket.obstacle, record.ticket.held_back = why, True
