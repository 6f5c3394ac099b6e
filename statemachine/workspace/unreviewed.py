"""Code in a worktree that no proof or review has seen, such as a person's own edits.

It would land with the work. So `Worktree.edited` lists it, and the landing proves it and names it.
"""

from statemachine.record import Record
from statemachine.storage.store import Store
from statemachine.workspace.names import code_among
from statemachine.workspace.sharers import lineage
from statemachine.workspace.snapshots import Snapshots


def last_checked(store: Store, record: Record) -> str | None:
    """Return the worktree's latest snapshot that a landing saw, or that a proof covers."""
    for each in lineage(store, record).values():
        # A checkpoint of format 1 has only the snapshot on which the tests passed.
        tree = (each.worktree and each.worktree.seen) or each.final_tree or each.done.get("test")
        if tree and each.workdir == record.workdir:
            return tree
    return None


def edited_before_baseline(
    store: Store, record: Record, snapshots: Snapshots, now: str | None
) -> list[str]:
    """Return `edited`, with the code that a baseline taken at `now` would hide from the proof."""
    worktree = record.worktree
    assert worktree
    before = last_checked(store, record) or snapshots.of_commit(worktree.start)
    changed = snapshots.changed(before, now) if now else None
    if now and changed:
        entries = snapshots.objects.entries(now)
        set_up = {name for name in entries if worktree.local.get(name) == entries[name].id}
        changed = [name for name in changed if name not in set_up]
    return with_edits(worktree.edited, changed)


def with_edits(edited: list[str], changed: list[str] | None) -> list[str]:
    """Add the code among `changed` to `edited`. None means that what changed is not known."""
    return list(dict.fromkeys(edited + (["not known"] if changed is None else code_among(changed))))
