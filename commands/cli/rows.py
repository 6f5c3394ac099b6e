"""The rows of a batch or `eval` file: JSON Lines, plain lines, or one JSON array."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, starmap
from pathlib import Path
from typing import IO, Any

import webencodings

from classifiers.base.errors import BadInput
from classifiers.base.text import check_request, unreadable
from commands.cli.command import standard_input

MAX_LINE_CHARACTERS = 1_000_000  # Room for the longest request with every character escaped.
MAX_ARRAY_CHARACTERS = 5_000_000

_LOOKS_LIKE_JSON = re.compile(
    r"""
      \{ | \[ \s* [{\["]                # An object or a list, but not "[bug] login fails".
    | "\w+" \s* :                       # A line of an indented object.
    | [-\[\]}\d\s,.]+ $ | (null|true|false) $
    """,
    re.VERBOSE,
)
_OPENS_ARRAY = re.compile(r'\[\s*([{"\]]|$)')
_BLANK_OR_FENCE = re.compile(r"(```\w*)?")
_ROW_HINT = 'Put one object such as {"id": 1, "text": "add a login page"} on each line.'


_Line = tuple[int, str | None]  # A line's number and its text, which is None if it is too long.


@dataclass(frozen=True)
class Row:
    """A line that is not blank, or an array's item, whose position then stands in `line`.

    Keys are in lower case, and a plain request is `{"text": request}`.
    """

    line: int
    fields: Mapping[str, Any]
    error: BadInput | None = None  # Why the line could not be read.
    unit: str = "line"
    is_plain: bool = False

    def request(self) -> str:
        """Return the row's text, or raise BadInput if it has none that can be a request."""
        if self.error:
            raise self.error
        if "text" not in self.fields:
            raise _bad_row('The row has no "text".')
        return check_request(self.fields["text"])


def read_rows(name: str) -> Iterator[Row]:
    """Yield the rows of a FILE argument, where `-` is standard input. Lines are streamed."""
    yield from rows_in(_open(name), label_of(name))


def label_of(name: str) -> str:
    return "Standard input" if name == "-" else name


def rows_in(source: io.BufferedReader, label: str) -> Iterator[Row]:
    with _as_text(source) as file:
        lines = _lines(file)
        opening = list(islice(lines, 1))
        first = (opening[0][1] or "") if opening else ""
        if _OPENS_ARRAY.match(first):
            opening += islice(lines, 1)
            # A whole list with more lines after it is only a bad row.
            if len(opening) == 1 or not first.endswith("]"):
                yield from _items(chain(opening, lines), label)
                return
        yield from starmap(_parse, chain(opening, lines))


def _open(name: str) -> io.BufferedReader:
    if name != "-":
        try:
            return Path(name).open("rb")
        except OSError as error:
            raise unreadable(Path(name), error) from None
    source: Any = standard_input()  # A host program may have put any stream there.
    return source if isinstance(source, io.BufferedReader) else io.BufferedReader(source)


def _as_text(source: io.BufferedReader) -> IO[str]:
    _, encoding = webencodings.decode(source.peek(), "utf-8")
    # A byte that is not UTF-8 is kept, so that it spoils only the request that it is in.
    errors = "surrogateescape" if encoding.name == "utf-8" else "replace"
    return io.TextIOWrapper(source, encoding.name, errors)


def _lines(file: IO[str]) -> Iterator[_Line]:
    """Yield the lines that say something. One that is too long is skipped without being held."""
    read = partial(file.readline, MAX_LINE_CHARACTERS + 1)
    for number, line in enumerate(iter(read, ""), start=1):
        if len(line) > MAX_LINE_CHARACTERS and not line.endswith("\n"):
            while line and not line.endswith("\n"):
                line = read()
            yield number, None
        elif not _BLANK_OR_FENCE.fullmatch(content := line.removeprefix("\ufeff").strip()):
            yield number, content


def _items(lines: Iterable[_Line], where: str) -> Iterator[Row]:
    array, reached = io.StringIO(), 1
    for number, line in lines:
        # Blank lines are put back, so that the parser's message names the right line.
        array.write("\n" * (number - reached) + (line or ""))
        reached = number
        if line is None or array.tell() > MAX_ARRAY_CHARACTERS:
            raise _bad_row(f"{where} is a JSON array, and too long to be read as one.")
    try:
        items = json.loads(array.getvalue())
    except (ValueError, RecursionError) as error:
        raise _bad_row(f"{where} starts as a JSON array, but is not valid: {error}.") from None
    for position, item in enumerate(items, start=1):
        fields = item if isinstance(item, dict) else {"text": item}
        yield Row(position, _tidy(fields), unit="item")


def _parse(number: int, line: str | None) -> Row:
    if line is None:
        cause = f"The line is longer than {MAX_LINE_CHARACTERS:,} characters."
        return Row(number, {}, _bad_row(cause))
    if not _LOOKS_LIKE_JSON.match(line):
        return Row(number, {"text": line}, is_plain=True)
    try:
        # Unlike `parse_json`, this passes on a byte that is not UTF-8, so the row keeps its id.
        value = json.loads(line)
    except (ValueError, RecursionError) as error:
        return Row(number, {}, _bad_row(f"The line is not valid JSON: {error}."))
    if not isinstance(value, dict):
        return Row(number, {}, _bad_row("The line is JSON, but not an object."))
    return Row(number, _tidy(value))


def _tidy(given: Mapping[str, object]) -> dict[str, object]:
    fields = {key.strip().lower(): field for key, field in given.items()}
    try:
        json.dumps(fields.get("id"), allow_nan=False)
    except (ValueError, RecursionError):  # Other readers of the output refuse NaN.
        fields["id"] = None
    return fields


def _bad_row(cause: str) -> BadInput:
    return BadInput(cause, _ROW_HINT, code="bad-row")
