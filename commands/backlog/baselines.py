"""Noticing that the machine has broken under a backlog, as when a database dies.

Tests that fail before an edit count against no work. If they began to fail after `work` did,
the work is verified by less than its owner thinks.
"""

from statemachine.lease import DrivenWorkflow
from statemachine.proof.run import Run
from statemachine.workspace.names import name_files


class Baselines:
    """The baselines that one `work` has taken. The first of each suite is the yardstick."""

    def __init__(self) -> None:
        self._first: dict[tuple[str | None, ...], set[str]] = {}
        self._new_failures: dict[str, list[str]] = {}

    def note(self, workflow: DrivenWorkflow) -> None:
        """Take note of a workflow's baseline, if it has one by now."""
        record, settings = workflow.record, workflow.record.settings
        if record.baseline and record.baseline.results and record.id not in self._new_failures:
            suite = (record.base, settings.test_command, *settings.folders.values())
            failures = _failures(workflow)
            first = self._first.setdefault((*suite, *settings.checks.values()), failures)
            self._new_failures[record.id] = sorted(failures - first)

    def reason_to_hold(self, workflow_id: str) -> str | None:
        if not (failures := self._new_failures.get(workflow_id)):
            return None
        return (
            f"It is held back: {name_files(failures, 3)} failed before its first edit, "
            "and did not when `work` began."
        )


def _failures(workflow: DrivenWorkflow) -> set[str]:
    baseline = workflow.record.baseline
    assert baseline is not None
    run = Run.load(workflow.logs / str(baseline.results))
    tests = {case.id for case in run.failures} if run else set()
    if baseline.tests == "failed" and not tests:
        tests = {"the test command"}
    return tests | set(baseline.failing)
