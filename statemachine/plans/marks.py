"""Recording progress in a plan, in the plan's own way."""

import re
from collections.abc import Iterable
from pathlib import Path

from classifiers.base.files import write_atomically
from classifiers.base.text import decode, read_bytes
from statemachine.plans.document import Document
from statemachine.plans.model import MAX_PLAN_BYTES
from statemachine.plans.reader import find_parts
from statemachine.plans.status import COMPLETE, DEFERRED


def mark_units(path: Path, keys: Iterable[str], *, done: bool) -> None:
    """Mark these units as done or as open, and leave every other byte as it is.

    A unit that is deferred, has gone from the plan or has no place for a mark is left alone.
    """
    import webencodings

    data = read_bytes(path, limit=MAX_PLAN_BYTES)
    _, parts = find_parts(Document(decode(data, str(path), lenient=True), str(path)))
    codec = webencodings.decode(data, "utf-8")[1].name
    errors = "surrogateescape" if codec == "utf-8" else "surrogatepass"  # Both keep every byte.
    end = len(data) - len(data) % len("\n".encode(codec))  # UTF-16 may be cut in a character.
    text = data[:end].decode(codec, errors)
    bom = "\ufeff" if text.startswith("\ufeff") else ""
    pieces = re.split(r"(\r\n|\r|\n)", text.removeprefix(bom))
    wanted, as_they_are = set(keys), (DEFERRED, COMPLETE if done else None)
    for part in parts:
        if part.key in wanted and part.skipped not in as_they_are:
            for line, mark in part.marks:
                pieces[2 * line] = mark(pieces[2 * line], done)
    if (marked := (bom + "".join(pieces)).encode(codec, errors) + data[end:]) != data:
        write_atomically(path.resolve(), marked)
