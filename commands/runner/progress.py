"""Telling the user what a run is doing: plain lines, and on a terminal a live one below them."""

import os
import sys
import time
from collections.abc import Sequence
from datetime import datetime

from classifiers.base.secrets import hide_secrets
from classifiers.base.text import one_line, strip_escapes
from commands.streams import can_redraw, tell

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_ERASE = "\r\x1b[K"
_QUIET = 30.0  # Without a terminal, the seconds of silence after which the live line is printed.
_WIDTH = 500


class Progress:
    """`say` and `note` may be called from any thread."""

    def __init__(self) -> None:
        self._live = can_redraw()
        self._started = self._last_said = time.monotonic()
        self._activities: dict[str, str] = {}

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    def say(self, message: str) -> None:
        self._last_said = time.monotonic()
        erase = _ERASE if self._live else ""
        tell(f"{erase}[{clock(self.elapsed)}] {one_line(message, _WIDTH)}\n")

    def note(self, task_id: str, activity: str) -> None:
        """Remember what a task's agent last did."""
        self._activities[task_id] = hide_secrets(strip_escapes(activity[: _WIDTH * 2]))

    def tick(self, doing: str, task_ids: Sequence[str] = ()) -> None:
        """Show that the run is alive, and what the agents of these tasks last did."""
        tasks = ", ".join(f"{task} {self._activities.get(task, '')}".strip() for task in task_ids)
        doing = f"{doing}: {tasks}" if tasks else doing
        if self._live:
            self._show(doing)
        elif time.monotonic() - self._last_said >= _QUIET:
            self.say(doing)

    def clear(self) -> None:
        if self._live:
            tell(_ERASE)

    def _show(self, doing: str) -> None:
        spinner = _SPINNER[int(self.elapsed * 10) % len(_SPINNER)]
        line = one_line(f"[{clock(self.elapsed)}] {spinner} {doing}", max(_columns() - 1, 10))
        tell(f"{_ERASE}{line}\r")


def _columns() -> int:
    try:
        return os.get_terminal_size(sys.stderr.fileno()).columns or 80
    except OSError:  # The terminal has been closed.
        return 80


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes}:{rest:02}"


def local_time(moment: datetime) -> str:
    return moment.astimezone().strftime("%H:%M %Z on %Y-%m-%d")
