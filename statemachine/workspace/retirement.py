"""Removing a finished workflow's worktree and branch, once nothing in them would be lost."""

import shutil
from dataclasses import replace
from pathlib import Path

from classifiers.base.errors import warn
from statemachine.record import Record
from statemachine.storage.store import Store
from statemachine.workspace.branches import current_branch, tip_of, uncommitted
from statemachine.workspace.changes import edited_submodules, holds, tree_with
from statemachine.workspace.names import is_env_file, name_files
from statemachine.workspace.sharers import follower_of, sharers_of
from statemachine.workspace.work import Work, kept_ref, reports_of, work_locked
from statemachine.workspace.worktrees import remove_worktree

_MAX_IGNORED_BYTES = 10_000_000  # More is taken to be a build.


def reason_to_keep(work: Work, *, can_save: bool = False) -> str | None:
    """Say what would be lost with the worktree; with `can_save`, what `save` could not keep."""
    record, state, tip = work.record, work.state, tip_of(work.repository, work.base)
    if state.removed:
        return None
    if later := follower_of(work):
        return f"{later.id} has gone on in it"
    if record.status == "abandoned" and any(each.awaits_landing for each in sharers_of(work)):
        return "the work that it continued has not landed"
    if record.shared and not Path(record.workdir).is_relative_to(work.top):
        return "its work is on the remote, and has not landed"
    if not work.top.is_dir():
        return None if can_save or not _has_own_commits(work, tip) else "its branch has not landed"
    if current_branch(work.git) != record.branch:
        return f"it is no longer on {record.branch}"
    start = state.commit if record.landed and state.commit else work.start(tip)
    changes = work.changes(start)
    if inner := edited_submodules(work.snapshots, changes, work.origin):
        return f"{name_files(inner, 5)}, a repository of its own, has changed"
    if can_save or not changes.work:
        return None
    if record.landed:
        return f"{name_files(changes.work, 5)} changed after the commit"
    is_merged = tip and holds(work.git, tip, start, tree_with(work.git, start, changes.work))
    return None if is_merged else "its work has not landed"


def put_away(store: Store, workflow_id: str) -> None:
    """Retire a workflow's worktree, or warn of why it stays."""
    with work_locked(store, workflow_id):
        work = Work(store, store.load(workflow_id))
        if reason := reason_to_keep(work):
            warn(f"The worktree {work.top} stays, since {reason}.")
        else:
            retire(work)


def save(work: Work) -> str:
    """Put all that the worktree holds under a ref, and name that."""
    if work.top.is_dir():
        return work.keep(tree_with(work.git, "HEAD", work.changes("HEAD").work))
    work.repository("update-ref", kept_ref(work.record), f"refs/heads/{work.record.branch}")
    return kept_ref(work.record)


def retire(work: Work, *, is_saved: bool = False) -> None:
    """Move the reports to the store, and remove the worktree and the branch. Safe to repeat."""
    if work.state.removed:
        return
    store, reports = work.store, work.store.home / "reports" / work.record.id
    sharers = [*sharers_of(work), work.record]
    if work.top.is_dir():
        _copy_reports(work, sharers, reports)
        # Once the worktree is gone, as after an interrupted call, the ref may be the only copy.
        if not is_saved:
            work.repository("update-ref", "-d", kept_ref(work.record))
    remove_worktree(work.origin, store.home, work.top, work.record.branch)
    for sharer in sharers:
        with store.editing(sharer.id) as record:
            workdir = work.origin / Path(record.workdir).relative_to(work.top)
            _follow_reports(record, work.top, reports)
            record.workdir = str(workdir)
            record.worktree, record.base = replace(work.state, removed=True), work.base
            if record.status == "complete":
                record.landed = record.landed or work.record.landed


def _follow_reports(record: Record, top: Path, reports: Path) -> None:
    def moved(stored: str) -> str:
        path = record.path(stored)
        return str(reports / path.relative_to(top) if path.is_relative_to(top) else path)

    record.folder = moved(record.folder)
    record.plan = record.plan and moved(record.plan)
    record.given_plan = record.given_plan and moved(record.given_plan)
    record.artifacts = [replace(each, path=moved(each.path)) for each in record.artifacts]


def _has_own_commits(work: Work, tip: str | None) -> bool:
    head = tip_of(work.repository, str(work.record.branch))
    if (
        head is None
        or head == work.state.start
        or (work.record.landed and head == work.state.commit)
    ):
        return False
    return not (tip and work.repository.is_ancestor(head, tip))


def _copy_reports(work: Work, sharers: list[Record], reports: Path) -> None:
    """Keep what no commit takes: reports, plans, and the `.env` and ignored files of the work."""
    work.ignored.put_back()
    products, local = work.snapshots.products, work.state.local
    paths = {path for each in sharers for path in reports_of(each)}
    paths |= {
        work.top / name
        for name in uncommitted(work.git)
        if (name in products and name.endswith(".md")) or (is_env_file(name) and name not in local)
    }
    ignored = [work.top / name for name in work.ignored.names(work.origin)]
    if sum(path.lstat().st_size for path in ignored) <= _MAX_IGNORED_BYTES:
        paths.update(ignored)
    for path in (path for path in paths if path.is_relative_to(work.top) and path.exists()):
        twin = reports / path.relative_to(work.top)
        twin.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            shutil.copytree(path, twin, dirs_exist_ok=True, ignore_dangling_symlinks=True)
        else:
            shutil.copy2(path, twin)
