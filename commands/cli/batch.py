"""Files with a request on each line: reading them as a stream, and answering them in order."""

import io
import json
import re
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeVar

from classifiers.base.background import in_background
from classifiers.base.errors import BadInput, WfsmError, warn
from classifiers.base.text import check_request, encoding_of, parse_json, unreadable
from classifiers.llm.backends import backend_name
from classifiers.modes import asks_model, resolve_mode
from classifiers.settings import ClassifierSettings
from commands.cli.command import Result

MAX_LINE_CHARACTERS = 1_000_000  # Room for the longest request with every character escaped.

_WORKERS = {"api": 8, "cli": 4, None: 1}
_LOOKS_LIKE_JSON = re.compile(
    r"""
      \{ | \[ \s* [{\["]                # An object or a list, but not "[bug] login fails".
    | "\w+" \s* :                       # A line of an indented object.
    | [-\[\]}\d\s,.]+ $ | (null|true|false) $
    """,
    re.VERBOSE,
)
_BLANK_OR_FENCE = re.compile(r"(```\w*)?")
_ROW_HINT = 'Put one object such as {"id": 1, "text": "add a login page"} on each line.'

_Item = TypeVar("_Item")
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Row:
    """A line that is not blank. Keys are in lower case, and a plain line is `{"text": line}`."""

    line: int
    fields: Mapping[str, Any]
    error: BadInput | None = None  # Why the line could not be read.

    def request(self) -> str:
        """Return the row's text, or raise BadInput if it has none that can be a request."""
        if self.error:
            raise self.error
        if "text" not in self.fields:
            raise _bad_row('The row has no "text".')
        return check_request(self.fields["text"])


def read_rows(name: str) -> Iterator[Row]:
    """Yield the rows of a FILE argument, where `-` is standard input, holding one at a time."""
    with _as_text(_open(name)) as file:
        for number, line in enumerate(_lines(file), start=1):
            if line is None:
                cause = f"The line is longer than {MAX_LINE_CHARACTERS:,} characters."
                yield Row(number, {}, _bad_row(cause))
                continue
            content = line.removeprefix("\ufeff").strip()
            if not _BLANK_OR_FENCE.fullmatch(content):
                yield _parse(number, content)


def workers_for(settings: ClassifierSettings) -> int:
    """Return how many rows to answer at once: several only if they will wait for a model."""
    return _WORKERS[backend_name(settings)] if asks_model(resolve_mode(settings.mode)) else 1


def map_in_order(
    function: Callable[[_Item], _Value], items: Iterable[_Item], *, workers: int
) -> Iterator[_Value]:
    """Like `map`, with up to `workers` calls under way. One worker uses no thread."""
    if workers == 1:
        yield from map(function, items)
        return
    under_way: deque[Future[_Value]] = deque()
    for item in items:
        under_way.append(in_background(partial(function, item)))
        if len(under_way) == workers:
            yield under_way.popleft().result()
    while under_way:
        yield under_way.popleft().result()


def print_answers(
    name: str, answer: Callable[[str], Mapping[str, object]], *, workers: int
) -> Result:
    """Print a JSON line for each row of the file `name`: its `id`, and its answer or its error."""

    def respond(row: Row) -> dict[str, object]:
        kept = {"id": row.fields["id"]} if "id" in row.fields else {}
        try:
            return {**kept, **answer(row.request())}
        except WfsmError as error:
            facts = {"code": error.code, "message": error.message, "hint": error.hint}
            return {**kept, "line": row.line, "error": facts}

    rows = failures = 0
    turns = threading.Condition()

    # Workers print, as this thread may be waiting for a row that is sent only after the answer.
    def print_in_turn(numbered: tuple[int, Row]) -> None:
        nonlocal rows, failures
        index, row = numbered
        response = respond(row)
        with turns:
            turns.wait_for(lambda: rows == index)
            print(json.dumps(response), flush=True)
            rows += 1
            failures += "error" in response
            turns.notify_all()

    for _ in map_in_order(print_in_turn, enumerate(read_rows(name)), workers=workers):
        pass
    if failures:
        warn(f'{failures} of {rows} rows got no answer. Their lines have an "error".')
    return Result(None, exit_code=1 if failures else 0)


def _open(name: str) -> io.BufferedReader:
    if name != "-":
        try:
            return Path(name).open("rb")
        except OSError as error:
            raise unreadable(Path(name), error) from None
    if sys.stdin is None:
        raise BadInput("Standard input is closed.", "Pipe the rows in, or name a file.")
    source: Any = sys.stdin.buffer  # A host program may have put any stream there.
    return source if isinstance(source, io.BufferedReader) else io.BufferedReader(source)


def _as_text(source: io.BufferedReader) -> IO[str]:
    encoding = encoding_of(source.peek(2))
    # A byte that is not UTF-8 is kept, so that it spoils only the request that it is in.
    errors = "replace" if encoding == "utf-16" else "surrogateescape"
    return io.TextIOWrapper(source, encoding, errors)


def _lines(file: IO[str]) -> Iterator[str | None]:
    """Yield each line, or None for one that is too long, which is skipped without being held."""
    read = partial(file.readline, MAX_LINE_CHARACTERS + 1)
    for line in iter(read, ""):
        too_long = len(line) > MAX_LINE_CHARACTERS and not line.endswith("\n")
        while too_long and line and not line.endswith("\n"):
            line = read()
        yield None if too_long else line


def _parse(number: int, line: str) -> Row:
    if not _LOOKS_LIKE_JSON.match(line):
        return Row(number, {"text": line})
    try:
        value = parse_json(line)
    except ValueError as error:
        return Row(number, {}, _bad_row(f"The line is not valid JSON: {error}."))
    if not isinstance(value, dict):
        return Row(number, {}, _bad_row("The line is JSON, but not an object."))
    fields = {key.strip().lower(): field for key, field in value.items()}
    try:
        json.dumps(fields.get("id"), allow_nan=False)
    except ValueError:  # Python reads and writes NaN, which other readers of the output refuse.
        fields["id"] = None
    return Row(number, fields)


def _bad_row(cause: str) -> BadInput:
    return BadInput(cause, _ROW_HINT, code="bad-row")
