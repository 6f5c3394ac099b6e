"""Noticing that the main checkout changed while an agent was meant to work in a worktree."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from classifiers.base.project import git_root, main_checkout
from statemachine.lease import DrivenWorkflow
from statemachine.workspace.names import name_files
from statemachine.workspace.snapshots import Snapshots


@contextmanager
def watching_main_checkout(workflow: DrivenWorkflow, task_id: str) -> Iterator[None]:
    """Name what changed there during the block. A person may have done it, so nothing stops."""
    top = git_root(str(workflow.workdir))
    if not workflow.record.settings.worktree or top is None or (main := main_checkout(top)) == top:
        yield
        return
    snapshots = Snapshots(Path(main), workflow.home)
    before = snapshots.take()
    yield
    after = snapshots.take()
    if not (changed := snapshots.changed(before, after)):
        return
    # What was committed meanwhile, as when other work lands, is no stray edit.
    uncommitted = snapshots.changed(snapshots.of_commit("HEAD"), after) or []
    if strays := sorted({*changed} & {*uncommitted}):
        workflow.notice(
            f"The main checkout, {main}, changed while {task_id} was at work: "
            f"{name_files(strays)}. Unless that was you, the agent left its worktree, and those "
            "edits are not part of this work."
        )
