"""At most 100 model calls in any minute, among all the processes that share a home folder.

A call counts from when it is allowed until a minute after it ends. Importing the SDK comes
between the permission and the request, so counting from the start alone would let a server see
more than the limit.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from classifiers.base.files import Busy, locked, make_home, write_atomically
from classifiers.llm.question import Fault

CALLS_PER_WINDOW = 100
WINDOW = 60.0

_POLL = 0.25
_LOCK_WAIT = 2.0

# The calls of this process, for when it has no folder that it can write in.
_own_calls: list[float] = []
_own_lock = threading.Lock()


@contextmanager
def turn(home: Path | None, *, wait: bool) -> Iterator[float]:
    """Count the block as one call. At the limit, sleep if `wait`, else raise Fault.

    The block is given the seconds slept.
    """
    slept = 0.0
    while (started := _admit(home)) is None:
        if not wait:
            raise Fault("rate-limited", f"wfsm makes at most {CALLS_PER_WINDOW} calls a minute")
        time.sleep(_POLL)
        slept += _POLL
    try:
        yield slept
    finally:
        with _recent_calls(home) as calls:
            with suppress(ValueError):
                calls.remove(started)
            calls.append(time.time())


def _admit(home: Path | None) -> float | None:
    with _recent_calls(home) as calls:
        if len(calls) >= CALLS_PER_WINDOW:
            return None
        calls.append(time.time())
        return calls[-1]


@contextmanager
def _recent_calls(home: Path | None) -> Iterator[list[float]]:
    """Lend out the times of the calls that still count, and keep what the block makes of them."""
    with _own_lock, ExitStack() as stack:
        calls = _own_calls
        if home is not None:
            with suppress(OSError, Busy):
                calls = stack.enter_context(_shared_calls(home))
        now = time.time()
        # A time far ahead means that the clock was set back; it must not hold calls up for hours.
        calls[:] = [moment for moment in calls if abs(now - moment) < WINDOW]
        yield calls


@contextmanager
def _shared_calls(home: Path) -> Iterator[list[float]]:
    make_home(home)
    path = home / "model-calls"
    with locked(home / "model-calls.lock", wait=_LOCK_WAIT):
        try:
            calls = [float(word) for word in path.read_bytes().split()]
        except (FileNotFoundError, ValueError):
            calls = []
        # Saving first shows that the file can be written, before anything relies on it.
        _save(path, calls)
        yield calls
        with suppress(OSError):
            _save(path, calls)


def _save(path: Path, calls: list[float]) -> None:
    write_atomically(path, "\n".join(map(repr, calls)).encode(), durable=False)
