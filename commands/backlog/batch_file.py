"""The file of `add --batch`: a request on each line, a Markdown list, JSON rows, or issues."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from pathlib import Path
from typing import Any

from classifiers.base.errors import BadInput
from classifiers.base.text import check_request, decode, one_line, read_bytes
from commands.backlog.checklist import requests_in
from commands.cli.command import standard_input
from commands.cli.rows import Row, label_of, rows_in

MAX_ROWS = 5000
_MAX_BYTES = 50_000_000

_FLAGS = ("scope", "size", "workflow", "plan")  # A row's own, which outrank the command line's.
_JSON = re.compile(r'\s*(?:\{|\[\s*[{"])')
_HEADING = re.compile(r"#+\s")


@dataclass
class Item:
    line: int
    name: str | None = None  # By which the `after` of other rows may name it.
    text: str = ""
    after: list[str] = field(default_factory=list)
    flags: dict[str, str] = field(default_factory=dict)
    error: BadInput | None = None


def read_items(name: str) -> list[Item]:
    rows = _rows(name)
    if len(rows) > MAX_ROWS:
        raise BadInput(f"A batch has at most {MAX_ROWS:,} rows.", "Split the file.")
    items = [
        _item(row) for row in rows if not (row.is_plain and _HEADING.match(row.fields["text"]))
    ]
    if not items:
        raise BadInput("The batch has no requests.", "Put one on each line.")
    first: dict[str, Item] = {}
    for item in items:
        if item.name and first.setdefault(item.name, item) is not item:
            cause = f"Row {first[item.name].line} already has the id {one_line(item.name)!r}."
            item.error = BadInput(cause, "Give each row its own.", code="bad-row")
    return items


def in_order(items: Sequence[Item]) -> list[Item]:
    """Keep the file's order, but put each row behind those that it comes after."""
    named = {item.name: item.line for item in reversed(items)}
    needs = {item.line: [named[name] for name in item.after if name in named] for item in items}
    by_line = {item.line: item for item in items}
    try:
        sorted_lines = list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        circle = " → ".join(one_line(str(by_line[line].name), 40) for line in error.args[1][:20])
        cause = f"Rows wait for each other in a cycle: {circle}."
        raise BadInput(cause, "Nothing was queued. Remove one `after`.", code="cycle") from None
    places: dict[int, int] = {}
    for line in sorted_lines:
        places[line] = max([line, *(places[other] for other in needs[line])])
    return [by_line[line] for line in sorted(sorted_lines, key=places.__getitem__)]


def _rows(name: str) -> list[Row]:
    """Read a list as Markdown, in which indentation counts, and anything else by its lines."""
    if name == "-":
        data = standard_input().read(_MAX_BYTES + 1)
    else:
        data = read_bytes(Path(name), limit=_MAX_BYTES)
    label = label_of(name)
    text = decode(data, label, limit=_MAX_BYTES, lenient=True)
    if not _JSON.match(text) and (listed := requests_in(text)) is not None:
        decode(data, label, limit=_MAX_BYTES)  # Refuse an encoding that would garble the requests.
        return [Row(line, {"text": request}) for line, request in listed]
    return list(islice(rows_in(io.BufferedReader(io.BytesIO(data)), label), MAX_ROWS + 1))


def _item(row: Row) -> Item:
    fields = row.fields
    name = fields.get("id", fields.get("number"))
    item = Item(row.line, None if name is None else str(name))
    try:
        item.text = _text(row)
        after = fields.get("after") or []
        item.after = [_word("after", each) for each in (after if type(after) is list else [after])]
        item.flags = {key: _word(key, fields[key]) for key in _FLAGS if fields.get(key) is not None}
    except BadInput as error:
        item.error = error
    return item


def _text(row: Row) -> str:
    if "text" in row.fields or "title" not in row.fields:
        return row.request()
    parts = (_word(key, row.fields.get(key) or "") for key in ("title", "body"))
    return check_request("\n\n".join(parts).strip())


def _word(key: str, value: Any) -> str:
    if type(value) not in (str, int):
        raise BadInput(f'The row\'s "{key}" is not text.', "Put it in quotes.", code="bad-row")
    return str(value)
