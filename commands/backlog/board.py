"""What `work` shows on stderr: a live inbox on a terminal, and a line for each event elsewhere."""

import shutil
import threading
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from classifiers.base.text import one_line
from commands.backlog.inbox import TITLES, Entry, by_group
from commands.runner.progress import Progress, clock
from commands.streams import can_redraw, tell

_WIDTH = 1000
_speaker: ContextVar[str] = ContextVar("speaker", default="")


class Board:
    """Any thread may call any method."""

    def __init__(self) -> None:
        self.is_live = can_redraw()
        self.doing: dict[str, str] = {}  # The latest of each workflow in hand.
        self._started, self._lock = time.monotonic(), threading.Lock()
        self._drawn: list[str] = []
        self._reported: dict[str, str] = {}
        self._warned: set[str] = set()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Keep warnings from running into the live part, and take that away at the end."""
        outer = warnings.showwarning
        warnings.showwarning = lambda message, *_, **__: self._warn(str(message))
        try:
            yield
        finally:
            warnings.showwarning = outer
            self._draw([])

    @contextmanager
    def following(self, workflow_id: str) -> Iterator[Progress]:
        """Give this thread's workflow a place on the board."""
        _speaker.set(workflow_id)
        try:
            yield _Row(self, workflow_id)
        finally:
            self.doing.pop(workflow_id, None)

    def say(self, workflow_id: str, message: str) -> None:
        """Print a line that stays."""
        subject = f"{workflow_id}: " if workflow_id else ""
        elapsed = clock(time.monotonic() - self._started)
        self._draw(None, f"[{elapsed}] {subject}{one_line(message, _WIDTH)}\n")

    def report(self, entry: Entry) -> None:
        """Say how a workflow has been left, unless that is no news."""
        message = " ".join([f"{entry.summary}.", *entry.details])
        if self._reported.get(entry.record.id) != message:
            self._reported[entry.record.id] = message
            self.say(entry.record.id, message)

    def show(self, entries: Sequence[Entry]) -> None:
        """Draw the inbox. Each group gets an equal share of the terminal's height."""
        columns, height = shutil.get_terminal_size()
        groups, lines = by_group(entries), []
        room = max((height - 2) // max(len(groups), 1) - 1, 0)
        for group, members in groups.items():
            lines.append(f"{TITLES[group]} ({len(members)})")
            shown = members[len(members) - room :] if group == "done" else members
            lines += [f"  {one_line(self._line(each), columns - 3)}" for each in shown[:room]]
        self._draw(lines or ["Nothing is queued. `wfsm add` queues a request."])

    def _warn(self, message: str) -> None:
        """Print a warning once: what holds for the project holds for each of its workflows."""
        if message not in self._warned:
            self._warned.add(message)
            self.say(_speaker.get(), f"warning: {message}")

    def _line(self, entry: Entry) -> str:
        doing = self.doing.get(entry.record.id)
        return f"{entry.record.id} {doing or ' '.join([entry.summary, *entry.details[-2:]])}"

    def _draw(self, lines: list[str] | None, above: str = "") -> None:
        with self._lock:
            lines = self._drawn if lines is None else lines
            if above or lines != self._drawn:
                erase = f"\x1b[{len(self._drawn)}F\x1b[J" if self._drawn else ""
                # Wrapping is off for the live part, as wide characters would upset the count.
                live = "\x1b[?7l" + "\n".join(lines) + "\n\x1b[?7h" if lines else ""
                tell(f"{erase}{above}{live}")
                self._drawn = lines


class _Row(Progress):
    """One workflow's progress, on the board."""

    def __init__(self, board: Board, workflow_id: str) -> None:
        super().__init__()
        self._board, self._id = board, workflow_id

    def say(self, message: str) -> None:
        self._last_said = time.monotonic()
        if self._live:
            self._show(message)
        else:
            self._board.say(self._id, message)

    def clear(self) -> None:
        """Leave the row, which goes when the workflow is given back."""

    def _show(self, doing: str) -> None:
        self._board.doing[self._id] = f"[{clock(self.elapsed)}] {doing}"
