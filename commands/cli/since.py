"""`--since`, which `stats` and `log` share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from datetime import UTC, datetime

from classifiers.base.log import read_log
from commands.insight.periods import is_since, parse_since
from statemachine.storage.store import Store


def add_since(parser: ArgumentParser) -> None:
    parser.add_argument("--since", metavar="AGE", help="only the last 12h, 7d, 2w…, or from a date")


def since_of(arguments: Namespace) -> datetime | None:
    return None if arguments.since is None else parse_since(arguments.since, datetime.now(UTC))


def lines_since(store: Store, since: datetime | None) -> Iterator[dict[str, object]]:
    return (line for line in read_log(store.home) if is_since(line.get("timestamp"), since))
