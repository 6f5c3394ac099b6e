"""When a workflow waits for a person: what it tells them, and which answer lets it go on."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from classifiers.base.text import printable
from statemachine import moves
from statemachine.errors import Refused
from statemachine.prompts import quote
from statemachine.record import Baseline, Failure, Pause, PauseKind, Record


class _Kind(NamedTuple):
    way_on: str  # What to type. ID is the workflow's id, and MENDER the step to send work to.
    approvable: bool = False
    # Whether `resume` answers it, given the settings as they then are.
    resumable: Callable[[Record], bool] = lambda record: False
    refusal: str = ""  # What a debugger is told if the person sends the work back instead.


_APPROVE = "`wfsm approve --id ID`"
_CHANGE = "`wfsm rewind MENDER --reason TEXT --id ID`"
_KINDS: dict[PauseKind, _Kind] = {
    "unsure": _Kind(
        f"Go on with {_APPROVE}, or change it with `wfsm correct SCOPE --id ID`.",
        True,
        lambda record: record.settings.yes,
    ),
    "diagnosis": _Kind(
        f"Have it fixed with {_APPROVE}, or stop with `wfsm abandon --id ID`.",
        True,
        lambda record: record.settings.yes,
    ),
    "asked": _Kind(
        f"Go on with {_APPROVE}, or send work back with `wfsm rewind STATE --reason TEXT --id ID`.",
        True,
    ),
    "held": _Kind("Go on with `wfsm resume ID`.", False, lambda record: True),
    "needs-plan": _Kind(
        "Name it with `wfsm resume ID --plan FILE`.", False, lambda record: record.plan is not None
    ),
    "stray-edits": _Kind(f"Nothing was reverted. Keep or undo them, then run {_APPROVE}.", True),
    "review": _Kind(
        f"Accept the work with {_APPROVE}, or have it changed with {_CHANGE}.",
        True,
        refusal="A person has read the review, and wants what it raises put right.",
    ),
    "rounds": _Kind(
        f"Allow more with `wfsm resume ID --max-rounds N`, or finish unverified with {_APPROVE}.",
        True,
        lambda record: record.rounds < record.settings.max_rounds,
    ),
    "cost": _Kind(
        "Raise the cap with `wfsm resume ID --max-cost USD`.", False, lambda record: True
    ),
    "task-failed": _Kind(
        "Deal with the cause, then try again with `wfsm resume ID`.", False, lambda record: True
    ),
    "question": _Kind("Reply with `wfsm answer TEXT --id ID`."),
    "tests-changed": _Kind(
        f"Allow that with {_APPROVE}, or have it undone with {_CHANGE}.",
        True,
        refusal="A person has refused these changes. Undo them, and mend the code instead.",
    ),
    "setup": _Kind(
        f"Mend that and run `wfsm resume ID`, or finish unverified with {_APPROVE}.",
        True,
        lambda record: True,
    ),
}


def pause(record: Record, kind: PauseKind, particulars: str, keys: Sequence[str] = ()) -> None:
    """Pause an active workflow. An earlier pause keeps its place, and its answer."""
    if record.status == "active":
        gap = "\n" if "\n" in particulars else " "
        reason = printable(f"{particulars}{gap}{_way_on(record, kind)}")
        record.status, record.pause = "paused", Pause(kind, reason, list(keys))


def approve(record: Record) -> None:
    """Answer the pause with yes. The answer belongs to this visit, so it is used once."""
    if record.pause is None:
        raise Refused(
            f"There is nothing to approve: {record.id} is {record.status}.",
            "`wfsm status` shows what comes next.",
            code="nothing-to-approve",
        )
    if not _KINDS[record.pause.kind].approvable:
        raise Refused(
            "Approval does not answer this pause.", record.pause.reason, code="nothing-to-approve"
        )
    visit = record.visit
    if record.pause.kind == "rounds":
        if visit.failed and visit.step:
            record.done[visit.step] = visit.tree
        record.gave_up, visit.failed = True, False
    visit.approvals.append(record.pause.kind)
    record.accepted += record.pause.keys
    _lift(record)


def answer(record: Record, text: str) -> None:
    """Reply to an agent's question. Every later prompt carries the exchange."""
    if record.pause is None or record.pause.kind != "question":
        raise Refused(
            f"There is no question to answer: {record.id} is {record.status}.",
            record.pause.reason if record.pause else "`wfsm status` shows what comes next.",
            code="no-question",
        )
    question = _particulars(record, record.pause)
    record.answers.append(f"{question}\nThe answer: {text.strip()}")
    record.visit.answered = True
    _lift(record)


def refuse(record: Record) -> None:
    """Make what a person was asked about the failure that the next debugger is to mend."""
    if record.pause and record.visit.step and (refusal := _KINDS[record.pause.kind].refusal):
        brief = f"{refusal}\n{quote(_particulars(record, record.pause))}"
        record.failure = Failure(record.visit.step, brief)


def resume(record: Record) -> None:
    """Lift the pause if resuming answers it."""
    if record.pause is None or not _KINDS[kind := record.pause.kind].resumable(record):
        return
    _lift(record)
    if kind == "cost":
        stop_at_cap(record)
    elif kind == "task-failed":
        for task in record.visit.tasks:
            task.failures = task.limits = 0
    elif kind == "rounds":
        record.rechecks = 0
        if record.failure:
            record.failure.repeated = False
    elif kind == "setup":
        forget_results(record)


def forget_results(record: Record) -> None:
    """Drop what the commands found, now and before the work, because they have been changed."""
    moves.drop_job(record)
    record.baseline = record.baseline and Baseline(record.baseline.tree)


def stop_at_cap(record: Record) -> None:
    """Pause if the money is spent."""
    spent, cap = record.cost_usd or 0.0, record.settings.max_cost
    if cap is not None and spent >= cap:
        pause(record, "cost", f"${spent:.2f} is spent, and the cap is ${cap:.2f}.")


def _way_on(record: Record, kind: PauseKind) -> str:
    step, author = record.step, record.flow.author
    mender = (step and step.on_failure) or (author and author.name) or record.state
    return _KINDS[kind].way_on.replace("MENDER", mender).replace(" ID", f" {record.id}")


def _particulars(record: Record, pause: Pause) -> str:
    return pause.reason.removesuffix(_way_on(record, pause.kind)).strip()


def _lift(record: Record) -> None:
    record.status, record.pause = "active", None
