"""Following an agent's log while it works."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO

from classifiers.llm.agents.report import Report

GRACE = 5.0  # Seconds that an agent may stay, in silence, after its closing event.
MAX_EVENT_BYTES = 10_000_000  # A longer line is not read.

_CHUNK_BYTES = 1_000_000
_ENDING_BYTES = 2_000_000


class Monitor:
    """Feeds the lines of `log` to `report`, and tells `on_activity` what the agent is doing."""

    def __init__(
        self, log: IO[bytes], report: Report, output: Path, on_activity: Callable[[str], None]
    ) -> None:
        self._log, self._report, self._output = log, report, output
        self._on_activity = on_activity
        self._unfinished_line = b""
        self._last_heard = time.monotonic()

    @property
    def only_exit_is_left(self) -> bool:
        """Without its output, an agent that has reported may still be waiting for a subagent."""
        return self._report.ended and (self._report.error is not None or self._output.exists())

    def poll(self) -> bool:
        """Read what is new, and tell whether the agent should be ended."""
        doing = self._report.doing
        if self._read_more():
            self._last_heard = time.monotonic()
        if self._report.doing != doing:
            self._on_activity(self._report.doing)
        return time.monotonic() - self._last_heard > GRACE and self.only_exit_is_left

    def finish(self) -> str:
        """Read all that is left, and return the end of the log."""
        while self._read_more():
            pass
        self._report.read(self._unfinished_line.decode(errors="replace"))
        self._log.seek(max(0, os.fstat(self._log.fileno()).st_size - _ENDING_BYTES))
        return self._log.read(_ENDING_BYTES).decode(errors="replace")

    def _read_more(self) -> bool:
        if not (chunk := self._log.read(_CHUNK_BYTES)):
            return False
        *lines, rest = (self._unfinished_line + chunk).split(b"\n")
        self._unfinished_line = rest if len(rest) <= MAX_EVENT_BYTES else b""
        for line in (line for line in lines if len(line) <= MAX_EVENT_BYTES):
            self._report.read(line.decode(errors="replace"))
        return True
