"""Keeping proofs true to the files: a result that they have outgrown is not counted."""

from dataclasses import replace

from statemachine import moves, steps
from statemachine.checks.edits import proof_of_change
from statemachine.flows import owes_a_change
from statemachine.record import FlowStep, Proof, Record
from statemachine.workspace.workspace import Workspace


def reopen_stale_steps(record: Record, space: Workspace) -> None:
    """Make each finished step due again whose result may not hold for the files as they are."""
    if record.visit.failed:
        return
    stale = [step for step in record.flow.steps if _is_stale(record, space, step)]
    if record.gave_up:
        names = {step.name for step in stale}
        record.proofs = [
            replace(proof, result="not-checked", detail=f"files changed after {proof.step}")
            if proof.step in names and proof.result == "passed"
            else proof
            for proof in record.proofs
        ]
        return
    if judges := [step for step in stale if step.judges]:
        changes = space.changes_since(record.done[judges[0].name])
        what = f"Changed: {changes}." if changes.names else "What changed is not known."
        if changes.code or changes.names is None:  # A change to prose is a documenter's very job.
            record.notices.append(
                f"The code is no longer what was tested, so its checks run again. {what}"
            )
    # Only a review, or commands that undo each other's results, could be repeated for ever.
    if any(step.kind == "review" or not record.visit.tasks for step in stale):
        record.rechecks += 1
    moves.void(record, stale)


def seal_proof(record: Record, space: Workspace) -> None:
    """Fix what `verified` rests on. A required check that was never made is said to be so."""
    flow, proofs = record.flow, {proof.check: proof for proof in record.proofs}
    touched = bool(record.baseline and space.changes_since(record.baseline.tree).names != [])
    # A later step's edit does not make up for a change that was never made.
    if (
        flow.deep
        and owes_a_change(record.scope, flow, record.settings)
        and ("changed" not in proofs or proofs["changed"].result == "passed")
    ):
        proofs["changed"] = proof_of_change(record, space)
    required = [s.name for s in flow.steps if s.kind == "review" or s.name in record.settings.steps]
    if flow.edits or flow.has("test") or touched or record.strayed:
        required = ["tests", *record.settings.checks, *required]
    for name in required:
        proofs.setdefault(name, Proof(name, "not-checked", f"{name} not run"))
    record.proofs = list(proofs.values())
    record.final_tree = space.now if record.baseline else None


def _is_stale(record: Record, space: Workspace, step: FlowStep) -> bool:
    is_stale = steps.load(step.kind).is_stale if step.name in record.done else None
    if is_stale is None:
        return False
    changes, visit = space.changes_since(record.done[step.name]), record.visit
    # Not knowing is never passing, but only an agent's work since can have changed anything.
    if changes.names is None and not (visit.tasks and visit.step != step.name):
        return False
    return is_stale(record, step, changes)
