"""`work`: keeping a number of workflows going, each on a thread, until none can run.

Landings go one at a time, beside the workers. No workflow is taken while as many landings are
waiting as there are workers, so a single worker starts each from all that came before it.
"""

import os
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from functools import partial
from itertools import islice

from classifiers.base.background import in_background
from commands.backlog.board import Board
from commands.backlog.inbox import Entry, entries
from commands.backlog.index import Index
from commands.backlog.options import Options
from commands.backlog.right_of_way import RightOfWay, has_failed_to_land
from commands.backlog.shift import LANES, Lane, Shift
from statemachine.backlog.rules import awaited, is_limited, is_resting
from statemachine.proof.terms import RESULTS_VARIABLE
from statemachine.record import Record
from statemachine.storage.store import Store

_POLL = 0.5  # Seconds between looks at what other processes have done.
_IDLE_POLLS = 10  # Work also comes due with no checkpoint changing, as when another process dies.
_LANDINGS = 2  # One landing holds the merge queue's lock, while the one before it tidies up.
_GRACE = 5.0  # Seconds for agents to be ended. A landing is safe to leave at any point.


class Dispatcher:
    def __init__(self, store: Store, options: Options, board: Board) -> None:
        self._store, self._options, self._board = store, options, board
        self._index, self._shift = Index(store), Shift(store, options)
        self._right_of_way = RightOfWay(store)
        self._in_hand: dict[Future[None], tuple[str, Lane]] = {}
        self._next_look = 0.0

    def run(self) -> list[Entry]:
        """Return the workflows that the backlog has had, as they now stand."""
        with shared_results():
            try:
                while self._dispatch() or (self._shift.give_last_tries() and self._dispatch()):
                    self._wait()
            finally:
                self._shift.cancel.set()
                wait(self._in_hand, _GRACE)
        return self._entries()

    def reason_to_stop(self) -> str | None:
        """Say why work that could run is not being run."""
        index, shortage = self._index, self._shift.allowance.shortage()
        left = (
            is_limited(record) or (record.status == "active" and not awaited(record, index.find))
            for record in index.open.values()
        )
        return self._shift.streak.notice or (shortage if shortage and any(left) else None)

    def _dispatch(self) -> bool:
        """Start what is due, and tell whether there is anything to wait for."""
        index, shift, workers = self._index, self._shift, self._options.workers
        if not self._in_hand or time.monotonic() >= self._next_look:
            index.refresh()
            self._next_look = time.monotonic() + _POLL
        self._take_stock()
        self._give_right_of_way()
        lanes = [lane for _, lane in self._in_hand.values()]
        running, landing = lanes.count("run"), lanes.count("land")
        to_land = list(islice(self._due("land"), workers))
        slots = workers - running if landing + len(to_land) < workers else 0
        to_run = list(islice(self._due("run"), slots))
        shift.allowance.sharers = running + len(to_run)
        for workflow_id in to_land[: _LANDINGS - landing]:
            self._right_of_way.before_landing(index.open[workflow_id])
            self._start(workflow_id, "land")
        for workflow_id in to_run:
            self._start(workflow_id, "run")
        if self._board.is_live:
            self._board.show(self._entries())
        return bool(self._in_hand) or self._is_expecting()

    def _take_stock(self) -> None:
        index, shift = self._index, self._shift
        shift.resting = {str(r.usage.limited) for r in index.open.values() if is_resting(r)}
        shift.allowance.workflows = len(index.listed)

    def _give_right_of_way(self) -> None:
        ours = dict(self._in_hand.values())
        self._right_of_way.update(
            (
                record
                for record in self._index.open.values()
                if record.id in ours
                or (has_failed_to_land(record) and any(self._is_free(record, to) for to in LANES))
            ),
            landing=[workflow_id for workflow_id, lane in ours.items() if lane == "land"],
        )

    def _is_expecting(self) -> bool:
        """Tell whether work may come due that is not due now."""
        return (self._options.watch or bool(self._shift.resting)) and not self.reason_to_stop()

    def _due(self, lane: Lane) -> Iterator[str]:
        ours = {workflow_id for workflow_id, _ in self._in_hand.values()}
        return (
            record.id
            for record in self._index.open.values()
            if record.id not in ours
            and self._is_free(record, lane)
            and not (record.awaits_landing and self._right_of_way.must_wait(record))
        )

    def _is_free(self, record: Record, lane: Lane) -> bool:
        """Tell whether a workflow is due, and nobody else has it."""
        return (
            not record.shared
            and self._shift.is_due(record, lane, self._index.find)
            and not self._store.is_driven(record.id)
        )

    def _start(self, workflow_id: str, lane: Lane) -> None:
        future = in_background(partial(self._work_on, workflow_id, lane))
        self._in_hand[future] = (workflow_id, lane)

    def _work_on(self, workflow_id: str, lane: Lane) -> None:
        with self._board.following(workflow_id) as progress:
            self._shift.work_on(workflow_id, lane, progress)

    def _wait(self) -> None:
        if not self._in_hand:
            for _ in range(1 if self._shift.resting else _IDLE_POLLS):
                time.sleep(_POLL)
                if self._index.refresh():
                    break
            return
        for future in wait(self._in_hand, _POLL, FIRST_COMPLETED).done:
            workflow_id, _ = self._in_hand.pop(future)
            future.result()
            self._index.reload(workflow_id)
            record = (find := self._index.find)(workflow_id)
            if record and not any(self._shift.is_due(record, lane, find) for lane in LANES):
                self._board.report(*entries(self._store, [record], find))

    def _entries(self) -> list[Entry]:
        find = self._index.find
        return entries(self._store, filter(None, map(find, self._index.listed)), find)


@contextmanager
def shared_results() -> Iterator[None]:
    """Have the proofs share their runs. That ends with this `work`, as the machine may change."""
    outer = os.environ.get(RESULTS_VARIABLE)
    with tempfile.TemporaryDirectory(prefix="wfsm-results-", ignore_cleanup_errors=True) as folder:
        os.environ[RESULTS_VARIABLE] = folder
        try:
            yield
        finally:
            del os.environ[RESULTS_VARIABLE]
            os.environ.update({RESULTS_VARIABLE: outer} if outer else {})
