"""The structured log: one JSON object a line, bounded in size, shared by every process."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import structlog

from classifiers.base.errors import warn
from classifiers.base.files import Busy, locked, make_home
from classifiers.base.secrets import hide_secrets, without_secrets
from classifiers.settings import ClassifierSettings

LOG_NAME = "log.jsonl"
OLDER_LOG_NAME = "log.jsonl.1"
MAX_LOG_BYTES = 10_000_000  # For each of the two files.
_LOCK_WAIT = 5.0

# Built by hand, so that it neither reads nor changes the host program's structlog set-up.
_renderer = structlog.BoundLogger(
    structlog.ReturnLogger(),
    processors=[
        structlog.processors.TimeStamper(fmt="iso", utc=True),
        structlog.processors.JSONRenderer(default=lambda value: hide_secrets(repr(value))),
    ],
    context={},
)
_warned_about: set[Path] = set()


def log_event(settings: ClassifierSettings, event: str, **fields: object) -> None:
    """Append one line. A log that cannot be written warns once and stops no work."""
    home = settings.home
    if home is None and not settings.debug:
        return
    line = _renderer.info(event, **without_secrets(fields))
    if settings.debug and sys.stderr is not None:
        with suppress(OSError):
            sys.stderr.write(f"{line}\n")  # In one piece, as a batch logs from several threads.
    if home is None:
        return
    try:
        _append(home, f"{line}\n".encode())
    except (OSError, Busy) as error:
        if home not in _warned_about:
            _warned_about.add(home)
            cause = error.message if isinstance(error, Busy) else f"{error.strerror}."
            warn(f"Cannot write the log {home / LOG_NAME}: {cause} The work goes on without it.")


def read_log(home: Path) -> Iterator[dict[str, Any]]:
    """Yield the logged events, oldest first, skipping damaged lines."""
    for name in (OLDER_LOG_NAME, LOG_NAME):
        with suppress(FileNotFoundError), (home / name).open("rb") as file:
            for line in file:
                try:
                    entry = json.loads(line)
                except (ValueError, RecursionError):
                    continue
                if isinstance(entry, dict):
                    yield entry


def _append(home: Path, line: bytes) -> None:
    path = os.path.join(home, LOG_NAME)  # A batch comes here for each row, and pathlib is slow.
    if not os.path.exists(path):
        make_home(home)
    with locked(home / "log.lock", wait=_LOCK_WAIT):
        with suppress(FileNotFoundError):
            if os.stat(path).st_size + len(line) > MAX_LOG_BYTES:
                os.replace(path, home / OLDER_LOG_NAME)
        with open(path, "a+b", buffering=0) as file:
            # A full disk can leave half a line, which must not spoil this one.
            size = file.tell()
            torn = size > 0 and os.pread(file.fileno(), 1, size - 1) != b"\n"
            file.write(b"\n" + line if torn else line)
