"""`wfsm log`: the latest lines of the log. It does not change the store."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections import deque
from collections.abc import Iterable

from classifiers.base.errors import BadInput, choose
from commands.cli.command import Command, Result
from commands.cli.since import add_since, lines_since, since_of
from commands.insight.events import EVENTS, Corrected, read_events
from commands.insight.examples import export_corrections
from commands.insight.log_report import describe_line
from commands.insight.periods import describe_period
from statemachine.storage.store import Store

DEFAULT_LIMIT = 20


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--limit", type=int, metavar="N", help=f"the last N lines only (default {DEFAULT_LIMIT})"
    )
    add_since(parser)
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--event", metavar="NAME", help="only one kind, such as classified or paused")
    kind.add_argument(
        "--corrections", action="store_true", help="export every correction in eval's format"
    )


def _run(arguments: Namespace) -> Result:
    if arguments.limit is not None and not 0 < arguments.limit <= sys.maxsize:
        raise BadInput(f"--limit cannot be {arguments.limit}.", "Give 1 or more.", code="usage")
    since = since_of(arguments)
    lines = lines_since(Store.find(), since)
    if arguments.corrections:
        return _corrections(lines, arguments.limit)
    event = arguments.event and choose("event", arguments.event, EVENTS)
    wanted = (line for line in lines if not event or line.get("event") == event)
    latest = list(deque(wanted, maxlen=arguments.limit or DEFAULT_LIMIT))
    nothing = f"Nothing was {event or 'logged'} {describe_period(since)}."
    return Result({"events": latest}, "\n".join(map(describe_line, latest)) or nothing)


def _corrections(lines: Iterable[dict[str, object]], limit: int | None) -> Result:
    corrections = (event for event in read_events(lines) if isinstance(event, Corrected))
    rows = export_corrections(deque(corrections, maxlen=limit))
    return Result({"corrections": rows}, "\n".join(map(json.dumps, rows)))


COMMANDS = {
    "log": Command(
        _configure,
        _run,
        "wfsm log --event classified --limit 5",
        "wfsm log --corrections | wfsm eval -",
    )
}
