"""Reading what probes wrote. See `probes/wfsm_report.py` for the format."""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from statemachine.suites.results import Case, Outcome

MAX_MESSAGE = 2000
MAX_LINE_BYTES = 10_000_000
COLOUR = re.compile(r"\x1b(\[[\d;]*m|\(B)")


@dataclass
class Report:
    """What one start of a runner showed. A command may start several."""

    runner: str
    cases: list[Case] = field(default_factory=list)
    whole: bool = False
    narrowed: bool = False


def read_reports(scratch: Path, workdir: Path) -> list[Report]:
    paths = sorted(scratch.glob("*.jsonl"), key=lambda path: path.stat().st_mtime_ns)
    return [_read(path, workdir) for path in paths]


def _read(path: Path, workdir: Path) -> Report:
    report = Report(runner=path.name.partition(".")[0])
    with path.open("rb") as stream:
        while line := stream.readline(MAX_LINE_BYTES):
            try:
                match json.loads(line):
                    case [str() | None as file, str(name), str(outcome), str(message)]:
                        report.cases.append(make_case(workdir, file, name, outcome, message))
                    case {"narrowed": bool(narrowed)}:
                        report.whole, report.narrowed = True, narrowed
            except (ValueError, RecursionError):
                break  # The line is too long, or the process died in the middle of it.
    return report


def make_case(workdir: Path, file: str | None, name: str, outcome: str, message: str) -> Case:
    """Build a case that reads the same in any copy of the project, and can be stored as UTF-8."""

    def clean(text: str) -> str:
        return COLOUR.sub("", text).replace(f"{workdir}/", "").encode(errors="replace").decode()

    relative = os.path.relpath(workdir / file, workdir) if file else None
    return Case(relative, clean(name), Outcome(outcome), clean(message.strip())[:MAX_MESSAGE])


def merge(cases: Iterable[Case]) -> list[Case]:
    """Keep one case for each id. Among namesakes a failure wins, and then a pass."""
    rank = [Outcome.SKIPPED, Outcome.PASSED, Outcome.FAILED].index
    by_id: dict[str, Case] = {}
    for case in cases:
        by_id[case.id] = max(by_id.get(case.id, case), case, key=lambda each: rank(each.outcome))
    return list(by_id.values())
