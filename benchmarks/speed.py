"""Measure wfsm against its targets for time and memory, and print a Markdown report.

Each ratio is of two medians from the same shuffled rounds, so it holds on a busy machine better
than a time does. The exit code is 1 if any work went wrong, as when a step was lost, and 0
otherwise, whether or not the targets were met.
"""

import os
import sys
import tempfile
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from classifiers import WfsmError
from harness import growth, startup
from harness.report import render
from harness.results import Results, Setup
from harness.timing import Invalid


class Part(NamedTuple):
    measure: Callable[[Setup], Results]
    rounds: int
    summary: str


PARTS = {
    "step": Part(startup.step, 35, "`transition` beside the peers, `status` and `next`"),
    "hook": Part(startup.hook, 51, "a hook with nothing to do"),
    "batch": Part(growth.batch, 1, "offline `classify --batch` on 100,000 rows"),
    "reports": Part(growth.reports, 5, "`list` and `stats` on 10,000 workflows"),
    "failure": Part(growth.failure, 9, "`analyze_failure` on a 50 MB log, by `judge failure`"),
    "rules": Part(growth.rules, 9, "the offline classifier on requests of 100 kB"),
    "review": Part(growth.review, 9, "the review reader on 200 kB of prose on one line"),
}


def main() -> None:
    arguments = _parse_arguments()
    load, _, _ = os.getloadavg()
    try:
        results = [_measure(name, arguments) for name in arguments.only]
    except (Invalid, WfsmError) as error:
        sys.exit(f"benchmarks: {error}")
    print(render(results, load))


def _parse_arguments() -> Namespace:
    parts = (f"  {name:<9}{part.summary}; rounds: {part.rounds}" for name, part in PARTS.items())
    parser = ArgumentParser(
        prog="benchmarks/run",
        description=__doc__,
        epilog="\n".join(["parts:", *parts]),
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "--only", nargs="+", choices=PARTS, default=PARTS, metavar="PART", help="default: all"
    )
    parser.add_argument("--rounds", type=int, metavar="N", help="in place of each part's own")
    parser.add_argument(
        "--data",
        type=Path,
        default=Path(__file__).with_name("data"),
        metavar="DIR",
        help="the folder of requests_test.jsonl, whose requests fill the batch",
    )
    arguments = parser.parse_args()
    if arguments.rounds is not None and arguments.rounds < 1:
        parser.error("--rounds must be 1 or more")
    return arguments


def _measure(name: str, arguments: Namespace) -> Results:
    part = PARTS[name]
    print(f"Measuring {part.summary}...", file=sys.stderr)
    # Not in the system's temporary folder, which may be memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(dir=Path(sys.prefix).parent) as scratch:
        return part.measure(Setup(Path(scratch), arguments.rounds or part.rounds, arguments.data))


if __name__ == "__main__":
    main()
