"""`work` on a shared backlog: serve Temporal's queues until nothing is due.

Temporal decides which machine takes which turn. This only wakes the requests that the queue's rules
find due, as when the one that they waited for has landed, and notices when none is left.
"""

import threading
import time
from contextlib import ExitStack
from functools import partial

from classifiers.base.errors import warn
from commands.backlog.board import Board
from commands.backlog.dispatcher import Dispatcher, shared_results
from commands.backlog.inbox import Entry, entries
from commands.backlog.options import Options
from commands.fleet.backlog import SharedBacklog
from commands.fleet.errors import Unreachable
from commands.fleet.turns import SharedShift

_POLL = 2.0  # Seconds between fetches, while this worker only waits for others to finish.
_SLOW_POLL = 30.0  # Otherwise. Whoever adds, answers or lands a request wakes what is due.
_OUTAGE = 120.0  # How long `work` waits for the server or the remote to come back.


class SharedDispatcher(Dispatcher):
    _shift: SharedShift

    def __init__(self, backlog: SharedBacklog, options: Options, board: Board) -> None:
        super().__init__(backlog.store, options, board)
        self._backlog, self._server = backlog, backlog.server
        self._shift = SharedShift(backlog, options)
        # Only a worker with --land may be given a landing. The others follow up pull requests.
        self._queues = {
            False: backlog.queue,
            True: f"{backlog.queue}.{'land' if options.land else 'follow-up'}",
        }
        self._woken: dict[tuple[str, str], str] = {}  # Each with its commit at the time.
        self._turns: set[threading.Event] = set()
        self._request_stopped = threading.Event()
        self._last_contact = time.monotonic()

    def run(self) -> list[Entry]:
        self._index.refresh()
        self._take_stock()  # The allowance must know the backlog before the first turn comes.
        with shared_results(), ExitStack() as serving:
            for finished, queue in self._queues.items():
                slots = 1 if finished else self._options.workers
                turn = partial(self._turn, finished=finished)
                serving.enter_context(self._server.serving(queue, turn, slots=slots))
            serving.callback(self._shift.cancel.set)
            while self._is_needed():
                self._wait()
        self._index.refresh()
        return self._entries()

    def _wait(self) -> None:
        """Return when a request has stopped here, or it is time to see what others have done."""
        deadline = time.monotonic() + _SLOW_POLL
        while not self._request_stopped.wait(_POLL) and time.monotonic() < deadline:
            self._shift.make_way()
            if self._board.is_live:
                self._board.show(self._entries())
            if not (self._turns or self._options.watch):
                break
        self._request_stopped.clear()
        self._shift.make_way()

    def _is_needed(self) -> bool:
        try:
            had_turns = bool(self._turns)
            is_any_awake = self._wake_the_due(self._backlog.pull())
        except Unreachable as error:
            is_patient = self._options.watch or self._turns
            if not is_patient and time.monotonic() - self._last_contact > _OUTAGE:
                raise
            warn(error.message)
            return True
        self._last_contact = time.monotonic()
        if self._board.is_live:
            self._board.show(self._entries())
        return had_turns or is_any_awake or self._is_expecting()

    def _wake_the_due(self, commits: dict[str, str]) -> bool:
        """Tell whether Temporal has a request that this worker could take."""
        self._index.refresh()
        self._take_stock()
        due = {
            (self._queues[record.finished], record.id): commits[record.id]
            for record in self._index.open.values()
            if record.id in commits and self._shift.lane_for(record, self._index.find)
        }
        self._shift.allowance.sharers = min(len(due), self._options.workers)
        self._woken = {key: commit for key, commit in self._woken.items() if key in due}
        for key in (key for key in due if key not in self._woken):
            self._server.wake(*key)
            self._woken[key] = due[key]
        return any(self._keep_awake(key, commit) for key, commit in due.items())

    def _keep_awake(self, key: tuple[str, str], commit: str) -> bool:
        """A request that was woken and went back to sleep unchanged has nothing for a worker."""
        if is_awake := self._server.is_awake(*key):
            return True
        if is_awake is None:  # The server has lost its database, so all must be woken again.
            self._woken.clear()
            return True
        if self._woken[key] == commit:
            return False
        self._server.wake(*key)
        self._woken[key] = commit
        return True

    def _turn(self, request_id: str, stop: threading.Event, *, finished: bool) -> float | None:
        self._turns.add(stop)
        rest = None
        try:
            with self._board.following(request_id) as progress:
                rest = self._shift.take_turn(request_id, stop, progress, finished=finished)
            if rest is None and (record := self._store.get(request_id)):
                self._board.report(*entries(self._store, [record], self._store.get))
            return rest
        finally:
            self._turns.remove(stop)
            if rest != 0:
                self._request_stopped.set()
