"""Telling the user what a run is doing: plain lines, and on a terminal a live one below them."""

import os
import sys
import time

from classifiers.base.text import one_line
from commands.streams import tell

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_ERASE = "\r\x1b[K"


class Progress:
    def __init__(self) -> None:
        on_terminal = sys.stderr is not None and sys.stderr.isatty()
        self._live = on_terminal and os.environ.get("TERM") != "dumb"
        self._started = time.monotonic()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    def say(self, message: str) -> None:
        self.clear()
        tell(f"[{clock(self.elapsed)}] {one_line(message, 500)}\n")

    def tick(self, doing: str) -> None:
        if self._live:
            spinner = _SPINNER[int(self.elapsed * 10) % len(_SPINNER)]
            width = _columns()
            line = one_line(f"[{clock(self.elapsed)}] {spinner} {doing}", max(width - 1, 10))
            tell(f"{_ERASE}{line}\r")

    def clear(self) -> None:
        if self._live:
            tell(_ERASE)


def _columns() -> int:
    try:
        return os.get_terminal_size(sys.stderr.fileno()).columns or 80
    except OSError:  # The terminal has been closed.
        return 80


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes}:{rest:02}"
