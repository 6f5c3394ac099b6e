"""Answering the rows of a file, several at once and in order."""

import json
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from functools import partial
from typing import TypeVar

from classifiers.base.background import in_background
from classifiers.base.errors import WfsmError, warn
from classifiers.llm.backends import backend_name
from classifiers.modes import asks_model, resolve_mode
from classifiers.settings import ClassifierSettings
from commands.cli.command import Result, error_fields
from commands.cli.rows import Row, read_rows

_WORKERS = {"api": 8, None: 1}
_AGENT_WORKERS = 4  # Each call is a process.

_Item = TypeVar("_Item")
_Value = TypeVar("_Value")


def workers_for(settings: ClassifierSettings) -> int:
    """Return how many rows to answer at once: several only if they will wait for a model."""
    backend = backend_name(settings) if asks_model(resolve_mode(settings.mode)) else None
    return _WORKERS.get(backend, _AGENT_WORKERS)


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
            return {**kept, "line": row.line, "error": error_fields(error)}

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
