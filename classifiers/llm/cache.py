"""Valid replies, kept on disk. A cache that cannot be read or written is only a miss."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from classifiers.base.files import make_home, write_atomically
from classifiers.llm.question import Question

MAX_ENTRIES = 2000
MAX_ENTRY_BYTES = 20_000


def entry_for(home: Path, question: Question, model: str) -> Path:
    """Return the file for this model's reply to exactly this question."""
    asked = json.dumps([model, question.system, question.prompt, question.schema])
    return home / "cache" / hashlib.sha256(asked.encode()).hexdigest()


def recall(entry: Path) -> str | None:
    try:
        with entry.open("rb") as file:
            reply = file.read(MAX_ENTRY_BYTES).decode()
    except (OSError, UnicodeDecodeError):
        return None
    with suppress(OSError):
        os.utime(entry)  # The least recently used go first.
    return reply


def remember(entry: Path, reply: str) -> None:
    data = reply.encode(errors="replace")
    if len(data) > MAX_ENTRY_BYTES:
        return
    with suppress(OSError):
        make_home(entry.parent.parent)
        entry.parent.mkdir(exist_ok=True)
        write_atomically(entry, data, durable=False)
        _trim(entry.parent)


def _trim(folder: Path) -> None:
    with os.scandir(folder) as listing:
        entries = [entry for entry in listing if not entry.name.startswith(".")]
    if len(entries) > MAX_ENTRIES:
        entries.sort(key=lambda entry: entry.stat().st_mtime_ns)
        for entry in entries[:-MAX_ENTRIES]:
            os.unlink(entry)
