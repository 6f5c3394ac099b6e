"""`wfsm stats`: a summary of real use. It does not change the store."""

import os
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from classifiers.base.errors import BadInput
from classifiers.base.files import write_atomically
from classifiers.settings import load_classifier_settings
from commands.cli.command import Command, Result
from commands.cli.since import add_since, lines_since, since_of
from commands.insight.dashboard import render_dashboard
from commands.insight.events import read_events
from commands.insight.periods import describe_period, is_since
from commands.insight.usage import summarise
from commands.insight.usage_report import report_usage
from statemachine.storage.store import Store


def _configure(parser: ArgumentParser) -> None:
    add_since(parser)
    parser.add_argument("--html", metavar="FILE", help="also write a dashboard page")


def _run(arguments: Namespace) -> Result:
    store, since = Store.find(), since_of(arguments)
    events = list(read_events(lines_since(store, since)))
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
    path = Path(os.path.realpath(os.path.expanduser(name)))
    try:
        if path.exists() and not path.is_file():
            raise BadInput(f"{path} is not a file.", "Name a file, or - for standard output.")
        write_atomically(path, page.encode(errors="replace"), durable=False)
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.", "Check the path.") from None
    return path


COMMANDS = {
    "stats": Command(_configure, _run, "wfsm stats --since 7d", "wfsm stats --html dashboard.html")
}
