"""When a workflow waits for a person, what it tells them, and which answer lets it go on."""

from classifiers.base.text import one_line
from statemachine.errors import Refused
from statemachine.moves import starts_editing
from statemachine.record import Pause, PauseKind, Record
from statemachine.states import DEBUG, State

# What to type, with ID for the workflow's id.
_WAYS_ON: dict[PauseKind, str] = {
    "unsure": "Go on with `wfsm approve --id ID`, or change it with `wfsm correct SCOPE --id ID`.",
    "diagnosis": "Have it fixed with `wfsm approve --id ID`, or stop with `wfsm abandon --id ID`.",
    "asked": "Go on with `wfsm approve --id ID`, or send work back with "
    "`wfsm rewind STATE --reason TEXT --id ID`.",
    "held": "Go on with `wfsm resume ID`.",
    "needs-plan": "Name it with `wfsm resume ID --plan FILE`.",
    "stray-edits": "Nothing was reverted. Keep or undo them, then run `wfsm approve --id ID`.",
    "review": "Accept the work with `wfsm approve --id ID`, or have it changed with "
    "`wfsm rewind debug --reason TEXT --id ID`.",
    "rounds": "Allow more with `wfsm resume ID --max-rounds N`, or finish unverified with "
    "`wfsm approve --id ID`.",
    "cost": "Raise the cap with `wfsm resume ID --max-cost USD`.",
    "task-failed": "Deal with the cause, then try again with `wfsm resume ID`.",
}
_APPROVABLE = ("unsure", "diagnosis", "asked", "stray-edits", "review", "rounds")


def pause(record: Record, kind: PauseKind, particulars: str) -> None:
    """Pause an active workflow. An earlier pause keeps its place, and its answer."""
    if record.status == "active":
        way_on = _WAYS_ON[kind].replace(" ID", f" {record.id}")
        record.status, record.pause = "paused", Pause(kind, f"{particulars} {way_on}")


def stop_at_gate(record: Record, target: State) -> bool:
    """Pause if a person must agree before `target` is entered, and say whether that happened."""
    for kind, particulars in _gates(record, target):
        if kind not in record.step.approvals:
            pause(record, kind, particulars)
            return True
    return False


def approve(record: Record) -> None:
    """Answer the pause. The answer belongs to this step, so it is used once."""
    if record.pause is None:
        raise Refused(
            f"There is nothing to approve: {record.id} is {record.status}.",
            "`wfsm status` shows what comes next.",
            code="nothing-to-approve",
        )
    if record.pause.kind not in _APPROVABLE:
        raise Refused(
            "Approval does not answer this pause.", record.pause.reason, code="nothing-to-approve"
        )
    if record.pause.kind == "rounds":
        record.step.failed = False
    record.step.approvals.append(record.pause.kind)
    record.status, record.pause = "active", None


def resume(record: Record) -> None:
    """Lift the pause if resuming, with the record's settings as they now are, answers it."""
    lifted = {
        "held": True,
        "task-failed": True,
        "unsure": record.settings.yes,
        "diagnosis": record.settings.yes,
        "needs-plan": record.plan is not None,
        "rounds": record.rounds < record.settings.max_rounds,
        "cost": True,
    }
    if record.pause is None or not lifted.get(kind := record.pause.kind):
        return
    record.status, record.pause = "active", None
    if kind == "cost":
        stop_at_cap(record)
    elif kind == "task-failed":
        for task in record.step.tasks:
            task.failures = 0


def stop_at_cap(record: Record) -> None:
    """Pause if the money is spent."""
    spent, cap = record.cost_usd or 0.0, record.settings.max_cost
    if cap is not None and spent >= cap:
        pause(record, "cost", f"${spent:.2f} is spent, and the cap is ${cap:.2f}.")


def _gates(record: Record, target: State) -> list[tuple[PauseKind, str]]:
    settings, confidence = record.settings, record.classification.confidence
    outcome = one_line(record.step.outcome or "", 300).rstrip(".")
    gates: list[tuple[PauseKind, str]] = []
    if record.step.failed and record.rounds >= settings.max_rounds:
        how = one_line(record.findings.partition("\n")[0], 500) if record.tests == "failed" else ""
        last = f"Round {record.rounds} of {settings.max_rounds}: {outcome}. {how}"
        gates.append(("rounds", last.rstrip()))
    if record.review == "NEEDS_DISCUSSION" and record.state is State.TEST:
        gates.append(("review", f"A person must decide: {outcome}."))
    if starts_editing(record, target) and not settings.yes:
        if confidence < settings.classifier.confidence_threshold:
            doubt = f"{record.scope} is a guess (confidence {confidence:.2f})"
            gates.append(("unsure", f"{doubt}, and {target} changes code."))
        if target is DEBUG and record.diagnosis_only:
            diagnosis = f"The diagnosis is in {record.plan or record.folder}."
            gates.append(("diagnosis", f"The request asked for no fix. {diagnosis}"))
    if target in settings.ask_before:
        so_far = f" The work so far is in {record.folder}." if record.artifacts else ""
        gates.append(("asked", f"You asked to be consulted before {target}.{so_far}"))
    return gates
