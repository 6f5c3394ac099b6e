"""Stopping the queue when workflow after workflow fails alike: the cause is then none of theirs."""

import re

from classifiers.base.text import one_line
from statemachine.backlog.rules import is_limited
from statemachine.record import Record

LIMIT = 3

_FAILURES = ("task-failed", "setup", "rounds")
_PARTICULARS = re.compile(r"\S*[/\d]\S*")  # Paths, times, and the ids of tasks and workflows.


class Streak:
    def __init__(self) -> None:
        self._cause, self._length = "", 0
        self.notice: str | None = None  # Set once the queue is to stop.

    def add(self, record: Record) -> None:
        """Count how a workflow's run has ended."""
        if record.status in ("active", "abandoned") or is_limited(record):
            return
        if record.pause is None or record.pause.kind not in _FAILURES:
            self._length = 0
            return
        reason = record.pause.reason
        cause = _PARTICULARS.sub("", one_line(reason, 2000)).replace(f" in {record.state} ", " ")
        self._cause, self._length = cause, self._length + 1 if cause == self._cause else 1
        if self._length >= LIMIT and self.notice is None:
            self.notice = (
                f"The queue has stopped, as {LIMIT} workflows in a row failed alike. "
                f"The last was {record.id}: {one_line(reason, 600)}"
            )
