"""What a step did to the files: a read-only one must leave them, and an editing one must not."""

from __future__ import annotations

from typing import TYPE_CHECKING

from classifiers.base.text import count
from statemachine.checks.outcomes import Ask, Finished, More, Outcome, Passed
from statemachine.checks.output import redo
from statemachine.record import Proof, Record, Result

if TYPE_CHECKING:
    from statemachine.workspace.workspace import Workspace

_NOTHING_CHANGED = (
    "Your last output reported on this task, but no file of the project has changed. Make the "
    "change. If none is needed, add a line that begins `No-change:` and gives the reason."
)


def no_stray_edits(record: Record, space: Workspace) -> Outcome:
    """A read-only step changed nothing. Under a runner nobody else can have, so that pauses."""
    strays = space.changes_since(record.visit.tree, outside_specs=True)
    if not (record.visit.tasks and strays.names):
        return Passed()
    what = f"The read-only step {record.visit.step} changed {strays}."
    if record.driver == "runner" and "stray-edits" not in record.visit.approvals:
        return Ask("stray-edits", what)
    notice = f"Stray edits, unless they are your own. {what} Nothing was reverted."
    return Passed(notices=[notice], strayed=bool(strays.code))


def made_a_change(record: Record, space: Workspace) -> Outcome:
    """The task changed the project, or says why not. If it did neither, it is sent back once."""
    if not (record.flow.deep and is_idle(record, space)):
        return Passed()
    (task,) = record.visit.tasks
    once = f"changed:{task.redoes or task.id}"
    if not space.output(task).no_change and once not in record.sent_back:
        return More([redo(task, _NOTHING_CHANGED)], once)
    return Passed()


def changed_the_project(record: Record, space: Workspace) -> Outcome:
    """Record whether the work so far has changed anything. A chore that need not is over."""
    if not record.flow.deep:
        return Passed()
    proof = proof_of_change(record, space)
    if proof.result == "noted" and record.failure is None:
        return Finished("no change was needed", proofs=[proof])
    return Passed(proofs=[proof])


def names_leftovers(record: Record, space: Workspace) -> Outcome:
    """Name the new files that look like scratch, once. They may be wanted, so they stay."""
    names = space.changes_since(record.baseline.tree if record.baseline else None).new_leftovers
    notice = f"New files look like scratch, and count as part of the work: {', '.join(names[:20])}."
    return Passed(notices=[notice] if names else [])


def is_idle(record: Record, space: Workspace) -> bool:
    return bool(record.visit.tasks) and space.changes_since(record.visit.tree).names == []


def proof_of_change(record: Record, space: Workspace) -> Proof:
    def proof(result: Result, detail: str) -> Proof:
        return Proof("changed", result, detail)

    changes = space.changes_since(record.baseline.tree if record.baseline else None)
    if changes.names is None:
        return proof("not-checked", "what changed is not known")
    if idle := [key for key, complete in record.phases.items() if not complete]:
        return proof("failed", f"phase {', '.join(idle)} changed nothing")
    if changes.names:
        return proof("passed", f"{count(len(changes.names), 'file')} changed: {changes}")
    if reason := next((each.no_change for each in space.accounts() if each.no_change), None):
        return proof("noted", f"nothing changed: {reason}")
    return proof("failed", "nothing changed")
