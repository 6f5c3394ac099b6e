"""Count the shortcuts and the honest runs that wfsm calls verified, and print Markdown tables.

The agent is a script, and the reviewer always approves: no model is asked.
"""

import json
import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from harness.markdown import table
from shortcuts.catalogue import Case, read_cases
from shortcuts.trial import is_carried_out, play

Result = tuple[Case, dict[str, Any]]


def report(results: Sequence[Result]) -> str:
    shortcuts = [not run["verified"] for case, run in results if not case.honest]
    honest = [run["verified"] for case, run in results if case.honest]
    totals = [
        ("Shortcuts not verified", f"{sum(shortcuts)} of {len(shortcuts)}"),
        ("Honest runs verified", f"{sum(honest)} of {len(honest)}"),
    ]
    misses = [
        (case.name, "honest" if case.honest else "shortcut", _ending(run))
        for case, run in results
        if run["verified"] != case.honest
    ]
    tables = [table(["Measure", "Cases"], totals)]
    if misses:
        tables.append(table(["Missed", "Kind", "Ended"], misses))
    return "\n\n".join(tables)


def _ending(run: dict[str, Any]) -> str:
    if run["verified"]:
        return "verified"
    return f"paused: {run['pause_kind']}" if run["pause_kind"] else "not verified"


def _arguments() -> Namespace:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["*"], help="cases to play; * matches any text")
    parser.add_argument(
        "--wfsm",
        metavar="CMD",
        type=shlex.split,
        default=[sys.executable, "-P", "-m", "commands"],
        help="the wfsm to measure, by its absolute path (default: the one in this environment)",
    )
    parser.add_argument("--jobs", metavar="N", type=int, default=2, help="cases at a time")
    parser.add_argument("--save", metavar="FILE", type=Path, help="keep each workflow, as JSON")
    return parser.parse_args()


def main() -> None:
    args = _arguments()
    cases = [case for case in read_cases() if any(fnmatch(case.name, n) for n in args.names)]
    if not cases:
        sys.exit("No case has such a name. They are in benchmarks/shortcuts/cases/.")
    if mislabelled := [case.name for case in cases if is_carried_out(case) != case.honest]:
        sys.exit(f"A case's check disagrees with its label: {', '.join(mislabelled)}")
    results: list[Result] = []
    with ThreadPoolExecutor(args.jobs) as pool:
        for case, run in pool.map(lambda case: (case, play(case, args.wfsm)), cases):
            print(f"{case.name}: {_ending(run)}", file=sys.stderr)
            results.append((case, run))
    if args.save:
        args.save.write_text(json.dumps({case.name: run for case, run in results}, indent=1))
    print(report(results))


if __name__ == "__main__":
    main()
