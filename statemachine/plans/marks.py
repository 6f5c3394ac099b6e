"""Recording progress in a plan, in the plan's own way."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from classifiers.base.files import write_atomically
from classifiers.base.text import decode, read_bytes
from statemachine.plans.document import Document
from statemachine.plans.model import MAX_PLAN_BYTES, Account, BadPlan, Part
from statemachine.plans.reader import find_parts
from statemachine.plans.status import COMPLETE, DEFERRED
from statemachine.plans.undone import earned_marks


def mark_units(
    path: Path, keys: Iterable[str], *, done: bool, accounts: Mapping[str, Account] | None = None
) -> None:
    """Mark these units as done or as open, and leave every other byte as it is.

    A unit that is deferred, has gone from the plan or has no place for a mark is left alone. So is
    the work that a unit's entry in `accounts` says was not done, and a plan that the marks would
    change in another way, as by hiding a unit.
    """
    import webencodings

    data = read_bytes(path, limit=MAX_PLAN_BYTES)
    document = _document(data, path)
    _, parts = find_parts(document)
    codec = webencodings.decode(data, "utf-8")[1].name
    errors = "surrogateescape" if codec == "utf-8" else "surrogatepass"  # Both keep every byte.
    end = len(data) - len(data) % len("\n".encode(codec))  # UTF-16 may be cut in a character.
    text = data[:end].decode(codec, errors)
    bom = "\ufeff" if text.startswith("\ufeff") else ""
    pieces = re.split(r"(\r\n|\r|\n)", text.removeprefix(bom))
    wanted, as_they_are = set(keys), (DEFERRED, COMPLETE if done else None)
    for part in parts:
        if part.key in wanted and part.skipped not in as_they_are:
            account = accounts.get(part.key) if accounts and done else None
            marks = earned_marks(document, part, parts, account) if account else part.marks
            for line, mark in marks:
                pieces[2 * line] = mark(pieces[2 * line], done)
    marked = (bom + "".join(pieces)).encode(codec, errors) + data[end:]
    if marked != data and _keeps_the_rest(_document(marked, path), parts, wanted):
        write_atomically(path.resolve(), marked)


def _document(data: bytes, path: Path) -> Document:
    return Document(decode(data, str(path), lenient=True), str(path))


def _keeps_the_rest(marked: Document, parts: list[Part], keys: set[str]) -> bool:
    """Tell whether every part is still there, and is still open unless it is one of `keys`."""
    try:
        now = {part.key: part.skipped for part in find_parts(marked)[1]}
    except BadPlan:
        return False
    return all(p.key in now and (p.key in keys or p.skipped or not now[p.key]) for p in parts)


def stays_open(path: Path, key: str, account: Account) -> bool:
    """Tell whether `account` costs this unit a mark that it would otherwise get."""
    document = _document(read_bytes(path, limit=MAX_PLAN_BYTES), path)
    _, parts = find_parts(document)
    return any(
        part.key == key and earned_marks(document, part, parts, account) != part.marks
        for part in parts
    )
