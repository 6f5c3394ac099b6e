"""`diff`: what a workflow's work changes, before it has landed or after."""

from dataclasses import dataclass

from classifiers.base.errors import WfsmError
from statemachine.record import Record
from statemachine.storage.store import Store
from statemachine.workspace.branches import require_workdir, tip_of
from statemachine.workspace.shared_base import SHARED_REFS
from statemachine.workspace.snapshots import Snapshots
from statemachine.workspace.work import Work, kept_ref
from statemachine.workspace.workspace import Workspace


@dataclass(frozen=True)
class Difference:
    files: list[str]
    patch: bytes  # Or its summary. The files in it may be in any encoding.

    @property
    def text(self) -> str:
        return self.patch.decode(errors="replace")


def difference(store: Store, record: Record, *, stat: bool = False) -> Difference:
    snapshots = Workspace(store, record).snapshots
    if record.has_worktree:
        before, after = _in_worktree(Work(store, record), snapshots)
    elif record.baseline:
        before = record.baseline.tree
        after = record.final_tree or snapshots.take()
    else:
        return Difference([], b"")  # No step that edits has begun.
    files = snapshots.changed(before, after) if after else None
    patch = None if files is None else snapshots.patch(before, after, stat=stat)
    if files is None or patch is None:
        raise WfsmError(
            f"What {record.id} changed is no longer known.",
            "Its snapshots or its branch have been removed, as `wfsm clean` does.",
            code="no-snapshot",
        )
    return Difference(files, patch)


def _in_worktree(work: Work, snapshots: Snapshots) -> tuple[str | None, str | None]:
    record, state = work.record, work.state
    if record.landed and state.commit:
        # Git may have collected a commit that was squashed.
        commit = state.commit if snapshots.of_commit(state.commit) else record.landed
        return snapshots.of_commit(f"{commit}^"), snapshots.of_commit(commit)
    if record.shared and (files := work.repository.resolve(f"{SHARED_REFS}{record.id}:files")):
        return snapshots.of_commit(state.start), snapshots.of_commit(files)
    if state.removed:
        start = snapshots.of_commit(state.start)
        return start, snapshots.of_commit(kept_ref(record)) or start
    require_workdir(record)
    start = work.start(tip_of(work.repository, work.base))
    before, changes = snapshots.of_commit(start), work.changes(start)
    return before, before and snapshots.mix(before, changes.snapshot, changes.work)
