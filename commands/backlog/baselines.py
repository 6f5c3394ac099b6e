"""Noticing that the machine has broken under a backlog, as when a database dies.

Tests that fail before an edit count against no work. If they began to fail after `work` did,
the work is verified by less than its owner thinks.
"""

from pathlib import Path

from statemachine.proof.run import Run
from statemachine.record import Baseline, Record
from statemachine.workspace.names import name_files


class Baselines:
    """The first baseline that one `work` takes of each suite is the yardstick for the others."""

    def __init__(self) -> None:
        self._first: dict[tuple[str | None, ...], set[str]] = {}

    def reason_to_hold(self, record: Record, logs: Path) -> str | None:
        """Look at a baseline that has just been taken, and say what has newly failed in it."""
        if not (record.baseline and record.baseline.results):
            return None
        settings, failures = record.settings, _failures(record.baseline, logs)
        commands = (settings.test_command, *settings.checks.values(), *settings.folders.values())
        if not (new := failures - self._first.setdefault((record.base, *commands), failures)):
            return None
        return (
            f"It is held back: {name_files(sorted(new), 3)} failed before its first edit, "
            "and did not when `work` began."
        )


def _failures(baseline: Baseline, logs: Path) -> set[str]:
    run = Run.load(logs / str(baseline.results))
    tests = {case.id for case in run.failures} if run else set()
    if baseline.tests == "failed" and not tests:
        tests = {"the test command"}
    return tests | set(baseline.failing)
