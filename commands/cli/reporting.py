"""`stats` and `log`: what happened in real use. Neither changes the store."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from classifiers.base.errors import BadInput, choose
from classifiers.base.files import write_atomically
from classifiers.base.log import read_log
from classifiers.settings import load_classifier_settings
from commands.cli.command import Command, Result
from commands.insight.dashboard import render_dashboard
from commands.insight.events import EVENTS, Corrected, read_events
from commands.insight.examples import export_corrections
from commands.insight.log_report import describe_line
from commands.insight.periods import describe_period, is_since, parse_since
from commands.insight.usage import summarise
from commands.insight.usage_report import report_usage
from statemachine.store import Store

DEFAULT_LIMIT = 20


def _configure_stats(parser: ArgumentParser) -> None:
    _add_since(parser)
    parser.add_argument("--html", metavar="FILE", help="also write a dashboard page")


def _stats(arguments: Namespace) -> Result:
    store, since = Store.find(), _since(arguments)
    events = list(read_events(_lines(store, since)))
    workflows = [record for record in store.records() if is_since(record.created_at, since)]
    usage, period = summarise(events, workflows), describe_period(since)
    data = {"since": since and since.isoformat(), **asdict(usage)}
    text = report_usage(usage, period)
    if arguments.html is None:
        return Result(data, text)

    threshold = load_classifier_settings().confidence_threshold
    page = render_dashboard(
        usage, events, period=period, now=datetime.now(UTC), threshold=threshold
    )
    if arguments.html == "-":
        return Result({**data, "page": page}, page)
    path = _save(page, arguments.html)
    return Result({**data, "html": str(path)}, f"{text}\n\nWrote {path}")


def _save(page: str, name: str) -> Path:
    path = Path(name).expanduser().resolve()
    try:
        if path.exists() and not path.is_file():
            raise BadInput(f"{path} is not a file.", "Name a file, or - for standard output.")
        write_atomically(path, page.encode(errors="replace"), durable=False)
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.", "Check the path.") from None
    return path


def _configure_log(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--limit", type=int, metavar="N", help=f"the last N lines only (default {DEFAULT_LIMIT})"
    )
    _add_since(parser)
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--event", metavar="NAME", help=f"only one of: {', '.join(EVENTS)}")
    kind.add_argument(
        "--corrections", action="store_true", help="export every correction in eval's format"
    )


def _log(arguments: Namespace) -> Result:
    if arguments.limit is not None and not 0 < arguments.limit <= sys.maxsize:
        raise BadInput(f"--limit cannot be {arguments.limit}.", "Give 1 or more.", code="usage")
    since = _since(arguments)
    lines = _lines(Store.find(), since)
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


def _add_since(parser: ArgumentParser) -> None:
    parser.add_argument("--since", metavar="AGE", help="only the last 12h, 7d, 2w…, or from a date")


def _since(arguments: Namespace) -> datetime | None:
    return None if arguments.since is None else parse_since(arguments.since, datetime.now(UTC))


def _lines(store: Store, since: datetime | None) -> Iterator[dict[str, object]]:
    return (line for line in read_log(store.home) if is_since(line.get("timestamp"), since))


COMMANDS = {
    "stats": Command(
        _configure_stats, _stats, "wfsm stats --since 7d", "wfsm stats --html dashboard.html"
    ),
    "log": Command(
        _configure_log,
        _log,
        "wfsm log --event classified --limit 5",
        "wfsm log --corrections | wfsm eval -",
    ),
}
