"""At most 100 model calls in any minute, among all the processes that share a home folder.

A call counts from when it is allowed until a minute after it ends. Importing the SDK comes
between the permission and the request, so counting from the start alone would let a server see
more than the limit.
"""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from classifiers.base.files import Busy, locked, make_home, write_atomically

CALLS_PER_WINDOW = 100
WINDOW = 60.0

_POLL = 0.25
_LOCK_WAIT = 1.0

# A change to the times of the recent calls, given the time now. It returns what it recorded.
_Change = Callable[[list[float], float], float | None]

# The calls of this process, for when it has no folder that it can write in.
_own_calls: list[float] = []
_own_lock = threading.Lock()


def start_call(home: Path | None, *, wait: bool) -> float | None:
    """Count a call and return its ticket. At the limit, sleep if `wait`, else return None."""
    while (ticket := _apply(_admit, home)) is None and wait:
        time.sleep(_POLL)
    return ticket


def end_call(home: Path | None, ticket: float) -> None:
    def renew(calls: list[float], now: float) -> float:
        with suppress(ValueError):
            calls.remove(ticket)
        calls.append(now)
        return now

    _apply(renew, home)


def _admit(calls: list[float], now: float) -> float | None:
    if len(calls) >= CALLS_PER_WINDOW:
        return None
    calls.append(now)
    return now


def _apply(change: _Change, home: Path | None) -> float | None:
    # Threads queue here, which leaves the lock on the file to settle turns among processes.
    with _own_lock:
        if home is not None:
            try:
                return _apply_on_disk(change, home)
            except Busy:
                return None
            except OSError:
                pass
        return _apply_to(_own_calls, change)


def _apply_on_disk(change: _Change, home: Path) -> float | None:
    make_home(home)
    path = home / "model-calls"
    with locked(home / "model-calls.lock", wait=_LOCK_WAIT):
        try:
            calls = [float(word) for word in path.read_bytes().split()]
        except (FileNotFoundError, ValueError):
            calls = []
        recorded = _apply_to(calls, change)
        if recorded is not None:
            write_atomically(path, "\n".join(map(repr, calls)).encode(), durable=False)
        return recorded


def _apply_to(calls: list[float], change: _Change) -> float | None:
    now = time.time()
    # A time far ahead means that the clock was set back; it must not hold calls up for hours.
    calls[:] = [moment for moment in calls if abs(now - moment) < WINDOW]
    return change(calls, now)
