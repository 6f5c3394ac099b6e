"""Telling the user what a run is doing: plain lines, and on a terminal a live one below them."""

import os
import time
from typing import TextIO

from classifiers.base.text import one_line

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_ERASE = "\r\x1b[K"


class Progress:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._live = stream.isatty() and os.environ.get("TERM") != "dumb"
        self._started = time.monotonic()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    def say(self, message: str) -> None:
        self.clear()
        self._write(f"[{clock(self.elapsed)}] {one_line(message, 500)}\n")

    def tick(self, doing: str) -> None:
        if self._live:
            spinner = _SPINNER[int(self.elapsed * 10) % len(_SPINNER)]
            width = os.get_terminal_size(self._stream.fileno()).columns or 80
            line = one_line(f"[{clock(self.elapsed)}] {spinner} {doing}", max(width - 1, 10))
            self._write(f"{_ERASE}{line}\r")

    def clear(self) -> None:
        if self._live:
            self._write(_ERASE)

    def _write(self, text: str) -> None:
        self._stream.write(text)
        self._stream.flush()


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes}:{rest:02}"
