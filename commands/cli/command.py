"""What a command is, and the input that commands share."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import BinaryIO

from classifiers.base.errors import BadInput, WfsmError
from classifiers.base.text import MAX_FILE_BYTES, MAX_REQUEST_BYTES, decode, read_text


class Result:
    """What to print: `data` under `--json`, else `text`. A command that streamed gives no data."""

    def __init__(self, data: Mapping[str, object] | None, text: str = "", exit_code: int = 0):
        self.data = data
        self.text = text
        self.exit_code = exit_code


class Command:
    """A command's arguments, its action, and the example lines that its `--help` ends with."""

    def __init__(
        self,
        configure: Callable[[ArgumentParser], None],
        run: Callable[[Namespace], Result],
        *examples: str,
    ) -> None:
        self.configure = configure
        self.run = run
        self.examples = examples


def error_fields(error: WfsmError) -> dict[str, str]:
    return {"code": error.code, "message": error.message, "hint": error.hint}


def standard_input() -> BinaryIO:
    if sys.stdin is None:
        raise BadInput("Standard input is closed.", "Pipe the text in, or name a file.")
    return sys.stdin.buffer


def read_file(name: str, *, limit: int = MAX_FILE_BYTES, lenient: bool = False) -> str:
    """Read a FILE argument, where `-` is standard input."""
    if name != "-":
        return read_text(Path(name), limit=limit, lenient=lenient)
    return decode(standard_input().read(limit + 1), "Standard input", limit=limit, lenient=lenient)


def read_request(argument: str) -> str:
    """Read a TEXT argument, where `-` is standard input less its final line end."""
    if argument != "-":
        return argument
    # The slack is for a byte-order mark and the line end; the request has its own exact check.
    return read_file("-", limit=MAX_REQUEST_BYTES + 5).removesuffix("\n")
