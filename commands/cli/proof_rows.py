"""A workflow's proof, as a person reads it: what holds, what does not, and what to do about it."""

from classifiers.base.text import one_line
from statemachine.moves import rewind_targets
from statemachine.record import Record


def proof_rows(record: Record) -> list[tuple[str, str]]:
    return [
        ("Proof", _proof(record)),
        ("Unproved", _unproved(record)),
        ("To verify", "\n".join(_cure(record))),
    ]


def _proof(record: Record) -> str:
    """Give in one line what does not stand in the way, then the files of which it holds."""
    against = record.shortfalls
    shown = one_line("; ".join(p.detail for p in record.proofs if p not in against), 600)
    if not (shown and record.final_tree):
        return shown
    snapshot = record.final_tree[:12]
    return f"{shown}\nChecked on the final files (snapshot {snapshot}); later edits are not covered"


def _unproved(record: Record) -> str:
    """Give a line to each thing that stands in the way of `verified`."""
    lines = [f"{proof.check} ({proof.result}): {proof.detail}" for proof in record.shortfalls]
    if record.unchecked and record.finished:
        lines.append(f"left without evidence: {', '.join(record.unchecked)}")
    return "\n".join(one_line(line, 600) for line in lines)


def _cure(record: Record) -> list[str]:
    """Say what would get a complete workflow verified, where that is known."""
    results = {proof.check: proof.result for proof in record.shortfalls}
    is_open = record.awaits_landing if record.has_worktree else record.status == "complete"
    if not is_open or results.get("changed") == "noted":  # No change was needed.
        return []
    if "tests" in results and not record.flow.has("test"):
        return [f"This route runs no tests. Run `wfsm verify` in {record.workdir}."]
    doubted = {*record.unchecked, *(proof.step for proof in record.shortfalls)}
    target = next((name for name in rewind_targets(record) if name in doubted), None)
    if target is None:
        return []
    rewind = f"`wfsm rewind {target} --id {record.id}`"
    lines = [
        f"First mend what `{one_line(command)}` reports: it must pass, though it failed before."
        for name, command in record.settings.checks.items()
        if results.get(name) == "noted"
    ]
    if "tests" in results and not record.settings.test_command:
        return [*lines, f"Run {rewind}, then `wfsm resume {record.id} --test-command CMD`."]
    if results.get("tests") == "not-checked" or "failed" in results.values():
        lines.append("Put right what is unproved.")
    return [*lines, f"{'Then run' if lines else 'Run'} {rewind}, and finish from there."]
