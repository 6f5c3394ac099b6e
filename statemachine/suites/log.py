"""A command's output in a file of bounded size: its start, and its end."""

import os
import select
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

HEAD_BYTES = 1_000_000
TAIL_BYTES = 3_000_000
_CHUNK = 1 << 20  # At least what a pipe holds, so that one read empties it.


@contextmanager
def capped_log(path: Path) -> Iterator[IO[bytes]]:
    """Give a pipe to write to. The head reaches `path` as it comes, and the tail at the end."""
    path.parent.mkdir(parents=True, exist_ok=True)
    source, sink = os.pipe()
    finished = threading.Event()
    with path.open("wb", buffering=0) as log:
        copier = threading.Thread(target=_copy, args=(source, log, finished), daemon=True)
        copier.start()
        try:
            with open(sink, "wb", buffering=0) as pipe:
                yield pipe
        finally:
            finished.set()
            copier.join()
            os.close(source)


def _copy(source: int, log: IO[bytes], finished: threading.Event) -> None:
    total, tail = 0, bytearray()
    for chunk in _chunks(source, finished):
        room = max(HEAD_BYTES - total, 0)
        total += len(chunk)
        with suppress(OSError):  # On a full disk the pipe must still be emptied.
            log.write(chunk[:room])
        tail += chunk[room:]
        del tail[:-TAIL_BYTES]
    with suppress(OSError):
        if (omitted := total - HEAD_BYTES - len(tail)) > 0:
            log.write(f"\n[wfsm left out {omitted:,} bytes of output]\n".encode())
        log.write(tail)


def _chunks(source: int, finished: threading.Event) -> Iterator[bytes]:
    """Read until the command has ended, since a daemon that it left may hold the pipe for ever."""
    poll = select.poll()
    poll.register(source, select.POLLIN)
    last = False
    while not last:
        last = finished.is_set()
        if poll.poll(0 if last else 100):
            if not (chunk := os.read(source, _CHUNK)):
                return
            yield chunk
