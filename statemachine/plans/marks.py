"""Recording progress in a plan, in the plan's own way."""

import codecs
import re
from collections.abc import Iterable
from pathlib import Path

from classifiers.base.files import write_atomically
from classifiers.base.text import decode, read_bytes
from statemachine.plans.document import Document
from statemachine.plans.model import MAX_PLAN_BYTES
from statemachine.plans.reader import find_parts
from statemachine.plans.status import DEFERRED

# For each byte order mark, the codec and the error handler that give every byte back.
_CODECS = {
    codecs.BOM_UTF16_LE: ("utf-16-le", "surrogatepass"),
    codecs.BOM_UTF16_BE: ("utf-16-be", "surrogatepass"),
    codecs.BOM_UTF8: ("utf-8", "surrogateescape"),
    b"": ("utf-8", "surrogateescape"),
}


def mark_units(path: Path, keys: Iterable[str], *, done: bool) -> None:
    """Mark these units as done or as open, and leave every other byte as it is.

    A unit that is deferred, has gone from the plan or has no place for a mark is left alone.
    """
    data = read_bytes(path, limit=MAX_PLAN_BYTES)
    _, parts = find_parts(Document(decode(data, str(path), lenient=True), str(path)))
    bom = next(filter(data.startswith, _CODECS))
    codec, errors = _CODECS[bom]
    end = len(data) - len(data) % len("\n".encode(codec))  # UTF-16 may be cut in a character.
    pieces = re.split(r"(\r\n|\r|\n)", data[len(bom) : end].decode(codec, errors))
    wanted = set(keys)
    for part in parts:
        if part.key in wanted and part.skipped != DEFERRED and bool(part.skipped) != done:
            for line, mark in part.marks:
                pieces[2 * line] = mark(pieces[2 * line], done)
    if (marked := bom + "".join(pieces).encode(codec, errors) + data[end:]) != data:
        write_atomically(path.resolve(), marked)
