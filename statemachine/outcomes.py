"""Running a step's checks, and writing what they found into the record."""

from dataclasses import replace

from statemachine import assignments, moves, pauses, steps
from statemachine.checks.outcomes import (
    Ask,
    Facts,
    Failed,
    Finished,
    Missing,
    More,
    Outcome,
    Passed,
    Pending,
    TooBig,
    Undecided,
)
from statemachine.errors import MissingEvidence
from statemachine.flows import flow_for
from statemachine.record import Failure, FlowStep, Record
from statemachine.states import INITIALIZE, path_between
from statemachine.workspace.workspace import Workspace

_STARTED_OVER = (
    "This was first tried as a small change, and an agent found it too big for that. Its edits are "
    "still in the project, and its report is among the files to read."
)


def run_checks(record: Record, space: Workspace, step: FlowStep) -> list[Outcome]:
    """Return the outcomes of a step's checks, up to the first that does not pass."""
    outcomes = []
    for check in steps.load(step.kind).checks:
        outcomes.append(check(record, space))
        if not isinstance(outcomes[-1], Passed):
            break
    return outcomes


def apply(record: Record, space: Workspace, step: FlowStep, outcomes: list[Outcome]) -> None:
    """Record the facts that the checks found, and act on the last outcome."""
    last, visit = outcomes[-1], record.visit
    if isinstance(last, Missing):
        raise MissingEvidence(record.state, last.problems)
    if isinstance(last, Pending):
        wait_for(record, last)
        return
    visit.waiting_for = None
    for outcome in outcomes:
        _note(record, space, step, outcome.facts)
    match last:
        case Undecided():
            _conclude(record, space, step, outcomes)
            pauses.pause(record, last.kind, f"A person must decide: {last.summary}.")
        case Ask():
            pauses.pause(record, last.kind, last.summary, last.keys)
        case More():
            _hand_out_more(record, space, last)
        case TooBig():
            _start_over_in_full(record, last.summary)
        case _:
            _conclude(record, space, step, outcomes)


def wait_for(record: Record, pending: Pending) -> None:
    record.visit.job, record.visit.waiting_for = pending.job, pending.summary
    record.tests = pending.facts.get("tests", record.tests)
    record.notices += pending.facts.get("notices", ())


def _note(record: Record, space: Workspace, step: FlowStep, facts: Facts) -> None:
    for proof in facts.get("proofs", ()):
        record.proofs = [each for each in record.proofs if each.check != proof.check]
        record.proofs.append(replace(proof, step=step.name))
    record.notices += [each for each in facts.get("notices", ()) if each not in record.notices]
    record.remarks |= facts.get("remarks", {})
    record.tests = facts.get("tests", record.tests)
    record.review = facts.get("verdict", record.review)
    record.strayed |= facts.get("strayed", False)
    if phases := facts.get("phases"):
        record.phases |= phases
        space.mark_phases(record.phases)


def _hand_out_more(record: Record, space: Workspace, more: More) -> None:
    visit = record.visit
    assignments.hand_out(record, more.work)
    if not any(work.redoes for work in more.work):  # A second try answers for the first's edits.
        visit.tree = space.now
    visit.job, visit.answered = None, False
    visit.approvals = [kind for kind in visit.approvals if kind == "asked"]
    record.sent_back += [more.once] if more.once else []
    if more.then:
        pauses.pause(record, more.then.kind, more.then.summary)


def _conclude(record: Record, space: Workspace, step: FlowStep, outcomes: list[Outcome]) -> None:
    """Give the visit its outcome, count a round if it ends one, and say what is due after it."""
    flow, visit, outcome = record.flow, record.visit, outcomes[-1]
    assignments.keep_outputs(record)
    visit.outcome = next((each.summary for each in outcomes[::-1] if each.summary), "done")
    visit.tree, visit.job = outcome.facts.get("tree", space.now), None
    if isinstance(outcome, Failed) and step.on_failure and not record.gave_up:
        _count_round(record)
        last = record.failure
        repeated = bool(outcome.key and last and last.key == outcome.key)
        record.failure = Failure(step.name, outcome.brief, outcome.key, repeated)
        visit.failed = True
        return
    judges = [each for each in flow.steps if each.judges]
    if step in judges[-1:] and not record.gave_up:
        _count_round(record)
    if record.failure and record.failure.step == step.name:
        record.failure = None
    record.done[step.name] = visit.tree
    if visit.tasks:  # New work outdates the verdicts on it. A repeated check does not.
        moves.reopen(record, (s for s in flow.steps if s.on_failure == step.name != s.name))
    if isinstance(outcome, Finished):
        record.done = {each.name: visit.tree for each in flow.steps} | record.done


def _count_round(record: Record) -> None:
    if record.rounds < record.settings.max_rounds:
        record.rounds += 1


def _start_over_in_full(record: Record, reason: str) -> None:
    """Keep the edits, the baseline and what the agents learnt, and take the scope's full route."""
    assignments.keep_outputs(record)
    # A custom step counts its output as work done, so from now on that is only for reading.
    record.artifacts = [
        replace(artifact, step="") if artifact.step in record.settings.steps else artifact
        for artifact in record.artifacts
    ]
    moves.void(record, record.flow.steps)
    record.completed_states, record.sent_back, record.remarks = [], [], {}
    record.rounds, record.rechecks, record.failure = 0, 0, None
    record.size = "large"
    record.flow = flow_for(record.scope, record.settings, name=record.flow.name)
    first = record.flow.steps[0]
    on_the_way = {first.name, *path_between(INITIALIZE, first.state)}
    # A person who is to be asked first is asked by the gate out of `initialize`.
    step = first if on_the_way.isdisjoint(record.settings.ask_before) else None
    moves.show(record, step.state if step else INITIALIZE, f"rewind: {reason}")
    moves.start_visit(record, step)
    record.visit.note = _STARTED_OVER
