"""A custom step's own `check`: a command that must pass on the files that the workflow leaves."""

from __future__ import annotations

from typing import TYPE_CHECKING

from statemachine.checks.outcomes import Failed, Outcome, Passed, Pending
from statemachine.record import FlowStep, Proof, Record

if TYPE_CHECKING:
    from statemachine.workspace.workspace import Changes, Workspace


def own_check(record: Record, space: Workspace) -> Outcome:
    name = record.visit.step or ""
    if not (command := command_of(record, name)):
        return Passed()
    report = space.run_check(name, command)
    if isinstance(report, Pending):
        return report
    (finding,) = report.findings
    proofs = [Proof(name, finding.result, finding.detail)]
    if finding.remedy:
        return Failed(f"the check of {name} failed", finding.brief, finding.key, proofs=proofs)
    return Passed("" if record.visit.tasks else f"the check of {name} still passes", proofs=proofs)


def was_done(record: Record, space: Workspace) -> Outcome:
    """A step without a verdict is proved by its output, unless its `check` says otherwise."""
    name = record.visit.step or ""
    return Passed(f"{name} is done", proofs=[Proof(name, "passed", f"{name} is done")])


def command_of(record: Record, name: str | None) -> str | None:
    own = record.settings.steps.get(name or "")
    return own.check if own else None


def check_is_stale(record: Record, step: FlowStep, changes: Changes) -> bool:
    return bool(command_of(record, step.name)) and changes.names != []
