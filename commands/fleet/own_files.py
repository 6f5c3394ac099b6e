"""The files of a worktree that stay on their machine: private ones, and what setting up wrote.

Snapshots hold them too. So each leaves without them, and on arrival gets those of the machine that
it comes to, where they would otherwise pass for changes.
"""

from collections.abc import Callable
from functools import cache

from statemachine.record import Record
from statemachine.workspace.changes import differences, edited_submodules
from statemachine.workspace.git import GitError
from statemachine.workspace.names import is_private
from statemachine.workspace.work import Work


class OwnFiles:
    def __init__(self, work: Work) -> None:
        self._snapshots, self._start, self._local = (
            work.snapshots,
            work.state.start,
            work.state.local,
        )
        changes = work.changes(self._start)
        self._now, self._work = changes.snapshot, {*work.names(changes)}
        self._own = self._among(self._now)
        self.shared_work = sorted(self._work - self._own)
        # What the work made that another machine will lack.
        self.left_behind = sorted(self._own - self._local.keys())
        self.left_behind += edited_submodules(work.snapshots, changes, work.origin)

    def taken_out(self, tree: str) -> str | None:
        try:
            names = self._own if tree == self._now else self._among(tree)
        except GitError:
            return None  # The snapshot is lost, and the engine takes "not known" for "check again".
        return self._snapshots.mix(tree, self._start, names) if names else tree

    def put_in(self, tree: str) -> str | None:
        return self._snapshots.mix(tree, self._now, self._own) if self._own else tree

    def _among(self, tree: str) -> set[str]:
        changed = differences(self._snapshots.objects.git, self._start, tree)
        from_setup = {name for name in self._local if is_private(name) or name not in self._work}
        new = (name for name, status in changed.items() if status == "A")
        return (from_setup & changed.keys()) | {*filter(is_private, new)}


def map_snapshots(record: Record, change: Callable[[str], str | None]) -> list[str]:
    """Replace each snapshot that `record` names, and list the new ones."""
    made: dict[str, None] = {}

    @cache
    def changed(tree: str | None) -> str | None:
        if tree := tree and change(tree):
            made[tree] = None
        return tree

    record.visit.tree, record.final_tree = changed(record.visit.tree), changed(record.final_tree)
    record.done = {turn: changed(tree) for turn, tree in record.done.items()}
    if record.baseline:
        record.baseline.tree = changed(record.baseline.tree)
    if record.worktree:
        record.worktree.seen = changed(record.worktree.seen)
    return list(made)
