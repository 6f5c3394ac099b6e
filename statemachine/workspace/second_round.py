"""Rewinding a complete workflow that has a worktree, as after a landing that failed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from classifiers.base.errors import fold
from statemachine import moves
from statemachine.engine import Editing
from statemachine.errors import Refused
from statemachine.record import Failure, Record
from statemachine.storage.store import Store
from statemachine.workspace.changes import with_conflict_markers
from statemachine.workspace.names import name_files
from statemachine.workspace.work import Work, work_locked


@contextmanager
def reopened(store: Store, workflow_id: str, editing: Editing, target: str) -> Iterator[Record]:
    """Lend the record to be rewound to `target`, with a baseline that fits where its work sits.

    If a landing has failed and the target is `debug`, the work is first moved to the newest base,
    and the debugger gets the failure and one more round.
    """
    with work_locked(store, workflow_id):
        work = Work(store, store.load(workflow_id))
        if work.record.landed or work.state.removed:
            raise Refused(
                f"The work of {workflow_id} has landed, or has been cleaned away.",
                f'Go on from it with `wfsm continue "REQUEST" --id {workflow_id}`.',
                code="landed",
            )
        work.recover()
        failure = _hand_over(work, fold(target)) if work.state.failure else None
        baseline, edited = work.record.baseline, work.state.edited
        if work.state.seen:  # The next proof and review then cover all that the worktree holds.
            baseline, edited = work.baseline(), []
        with editing() as record:
            record.baseline, record.head = record.baseline and baseline, []
            record.worktree = replace(
                work.state, seen=None, edited=edited, commit=None, pushed=None, failure=None
            )
            if failure:
                record.failure, record.rounds = failure, record.rounds + 1
                record.settings.max_rounds += 1
            yield record


def _hand_over(work: Work, target: str) -> Failure | None:
    judges = [step for step in work.record.flow.steps if step.judges and step.on_failure == target]
    if not judges or target not in moves.rewind_targets(work.record):
        return None
    tip = work.remote().fetch() if work.state.by_request else work.tip()
    start = work.start(tip)
    tree, merged, conflicts = work.merged(tip, start, work.changes(start))
    work.move(tree, merged, tip)
    brief = [str(work.state.failure), f"The work now sits on the newest {work.base}."]
    if conflicts := conflicts or with_conflict_markers(work.git, tip, merged):
        brief.append(
            f"These files conflict: {name_files(conflicts, 100)}. Between their markers, "
            f"{work.base}'s side comes first and this work's second. Edit them so that both "
            "changes hold, and remove the markers. No merge or rebase is under way, so run no git "
            "command to end one."
        )
    return Failure(judges[0].name, "\n\n".join(brief))
