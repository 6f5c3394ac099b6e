"""Worktrees that no checkpoint names yet, and removing those whose maker has died.

A note in `.wfsm/setting-up/` is written before the branch is made, and deleted once a checkpoint
has the worktree or both are gone again. Its maker holds a lock for all that time.
"""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from classifiers.base.errors import WfsmError, warn
from classifiers.base.files import Busy, locked, write_atomically
from statemachine.storage.store import Store
from statemachine.workspace.branches import tip_of
from statemachine.workspace.git import Git
from statemachine.workspace.worktrees import remove_worktree


@contextmanager
def setting_up(
    store: Store, workflow_id: str, top: Path, tree: Path, start: str
) -> Iterator[Callable[[str], None]]:
    """Answer for the worktree `tree` until a checkpoint does. Give the call to name its branch."""
    note = _folder(store) / workflow_id

    def announce(branch: str) -> None:
        note.parent.mkdir(exist_ok=True)
        write_atomically(note, json.dumps([str(top), str(tree), branch, start]).encode())

    with store.lock(workflow_id):  # This makes the store, and the workflow's folder in it.
        pass
    remove_orphans(store)
    with locked(_lock(store, workflow_id)):
        try:
            yield announce
        except BaseException:
            with suppress(WfsmError, OSError):
                _settle(store, workflow_id, dry_run=False)
            raise
        note.unlink(missing_ok=True)


def remove_orphans(store: Store, *, dry_run: bool = False) -> list[str]:
    """Remove the worktrees and branches that killed processes were setting up. Return their ids."""
    removed = []
    for workflow_id in sorted(os.listdir(_folder(store)) if _folder(store).is_dir() else ()):
        try:
            with suppress(Busy, FileNotFoundError), locked(_lock(store, workflow_id), wait=0):
                removed += [workflow_id] if _settle(store, workflow_id, dry_run=dry_run) else []
        except (WfsmError, OSError, ValueError, TypeError) as error:
            warn(f"What {_folder(store) / workflow_id} names could not be removed: {error}")
    return removed


def _settle(store: Store, workflow_id: str, *, dry_run: bool) -> bool:
    """Drop a note, and remove what it names unless a checkpoint has that. Tell whether none has."""
    note = _folder(store) / workflow_id
    top, tree, branch, start = json.loads(note.read_bytes())
    worktree = store.load(workflow_id).worktree if store.has(workflow_id) else None
    is_orphan = worktree is None or worktree.removed or worktree.path != tree
    if dry_run:
        return is_orphan
    if is_orphan:
        # Someone may have committed to the branch, or made their own of that name.
        is_unused = tip_of(Git(Path(top)), branch) == start
        remove_worktree(Path(top), store.home, Path(tree), branch if is_unused else None)
    note.unlink()
    return is_orphan


def _folder(store: Store) -> Path:
    return store.home / "setting-up"


def _lock(store: Store, workflow_id: str) -> Path:
    return store.run_folder(workflow_id) / "setup.lock"
