"""`work`: keeping a number of workflows going, each on a thread, until none can run."""

import os
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from functools import partial

from classifiers.base.background import in_background
from commands.backlog.board import Board
from commands.backlog.inbox import Entry, entries
from commands.backlog.index import Index
from commands.backlog.options import Options
from commands.backlog.shift import Shift
from statemachine.backlog.rules import awaited, is_limited, is_resting
from statemachine.proof.cache import RESULTS_VARIABLE
from statemachine.storage.store import Store

_POLL = 0.5  # Seconds between looks at what other processes have done.
_GRACE = 5.0  # For agents to be ended. A landing is safe to leave at any point.


class Dispatcher:
    def __init__(self, store: Store, options: Options, board: Board) -> None:
        self._store, self._options, self._board = store, options, board
        self._index, self._shift = Index(store), Shift(store, options)
        self._in_hand: dict[Future[None], str] = {}
        self._next_look = 0.0

    def run(self) -> list[Entry]:
        """Return the workflows that the backlog has had, as they now stand."""
        with _shared_results():
            try:
                while self._dispatch():
                    self._wait()
            finally:
                self._shift.cancel.set()
                wait(self._in_hand, _GRACE)
        return self._entries()

    def reason_to_stop(self) -> str | None:
        """Say why work that could run is not being run."""
        index = self._index
        is_any_left = any(
            (record.status == "active" and not awaited(record, index.records.get))
            or is_limited(record)
            for record in index.open.values()
        )
        return self._shift.streak.notice or (
            self._shift.allowance.shortage() if is_any_left else None
        )

    def _dispatch(self) -> bool:
        """Fill the free slots, and tell whether there is anything to wait for."""
        index, shift = self._index, self._shift
        if not self._in_hand or time.monotonic() >= self._next_look:
            index.refresh()
            self._next_look = time.monotonic() + _POLL
        shift.resting = {str(r.usage.limited) for r in index.open.values() if is_resting(r)}
        shift.allowance.workflows = len(index.met)
        due = self._due(self._options.workers - len(self._in_hand))
        shift.allowance.sharers = len(self._in_hand) + len(due)
        for workflow_id in due:
            self._in_hand[in_background(partial(self._work_on, workflow_id))] = workflow_id
        if self._board.is_live:
            self._board.show(self._entries())
        is_expecting = self._options.watch or bool(shift.resting)
        return bool(self._in_hand) or (is_expecting and not self.reason_to_stop())

    def _due(self, slots: int) -> list[str]:
        index, due = self._index, list[str]()
        for workflow_id, record in index.open.items():
            if len(due) >= slots:
                break
            if (
                workflow_id not in self._in_hand.values()
                and self._shift.action_for(record, index.records.get)
                and not self._store.is_driven(workflow_id)
            ):
                due.append(workflow_id)
        return due

    def _work_on(self, workflow_id: str) -> None:
        with self._board.following(workflow_id) as progress:
            self._shift.work_on(workflow_id, progress)

    def _wait(self) -> None:
        if not self._in_hand:
            time.sleep(_POLL)
            return
        for future in wait(self._in_hand, _POLL, FIRST_COMPLETED).done:
            self._index.reload(workflow_id := self._in_hand.pop(future))
            future.result()
            if record := self._index.records.get(workflow_id):
                self._board.report(*entries(self._store, [record], self._index.records.get))

    def _entries(self) -> list[Entry]:
        records = self._index.records
        met = (records[key] for key in self._index.met if key in records)
        return entries(self._store, met, records.get)


@contextmanager
def _shared_results() -> Iterator[None]:
    """Have the proofs share their runs. That ends with this `work`, as the machine may change."""
    outer = os.environ.get(RESULTS_VARIABLE)
    with tempfile.TemporaryDirectory(prefix="wfsm-results-", ignore_cleanup_errors=True) as folder:
        os.environ[RESULTS_VARIABLE] = folder
        try:
            yield
        finally:
            del os.environ[RESULTS_VARIABLE]
            os.environ.update({RESULTS_VARIABLE: outer} if outer else {})
