"""`clean`: giving back the disk that finished workflows take, and never their work or reports."""

import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from classifiers.base.errors import WfsmError
from statemachine.record import Record
from statemachine.storage.store import Store
from statemachine.workspace.branches import branches_locked, checkouts, tip_of
from statemachine.workspace.git import Git
from statemachine.workspace.orphans import remove_orphans
from statemachine.workspace.retirement import reason_to_keep, retire, save
from statemachine.workspace.sharers import lineage
from statemachine.workspace.work import Work, work_locked


@dataclass
class Cleaned:
    """What was done about one workflow."""

    id: str
    removed: list[str] = field(default_factory=list)  # Of "worktree", "branch" and "logs".
    kept: str | None = None  # Why the workflow was left as it is.
    saved: str | None = None  # The ref that has its work.


def clean(
    store: Store, *, before: datetime | None = None, abandoned: bool = False, dry_run: bool = False
) -> list[Cleaned]:
    """Clean the workflows that finished `before`, then the snapshots that no other needs."""
    started = datetime.now(UTC)  # A workflow may begin while this runs.
    records = sorted(store.records(), key=lambda record: record.created_at, reverse=True)
    due = [
        record
        for record in records
        if record.finished and not (before and datetime.fromisoformat(record.updated_at) > before)
    ]
    orphans = remove_orphans(store, dry_run=dry_run)
    results = [clean_one(store, record.id, abandoned=abandoned, dry_run=dry_run) for record in due]
    if not dry_run:
        done = {result.id for result in results if not result.kept}
        _prune_snapshots(store, [record for record in records if record.id not in done], started)
    results += [Cleaned(orphan, ["worktree", "branch"]) for orphan in orphans]
    return [result for result in results if result.removed or result.kept]


def clean_one(store: Store, workflow_id: str, *, abandoned: bool, dry_run: bool) -> Cleaned:
    result = Cleaned(workflow_id)
    try:
        with work_locked(store, workflow_id):
            record = store.load(workflow_id)
            if not record.finished or store.is_driven(record.id):
                result.kept = "it is not finished"
            elif record.has_worktree:
                _clean_worktree(Work(store, record), result, abandoned=abandoned, dry_run=dry_run)
            elif _remove_merged_branch(store, record, dry_run=dry_run):
                result.removed.append("branch")
            if not result.kept and _remove_logs(store.run_folder(record.id), dry_run=dry_run):
                result.removed.append("logs")
    except WfsmError as error:
        result.kept = error.message.rstrip(".")
    return result


def _clean_worktree(work: Work, result: Cleaned, *, abandoned: bool, dry_run: bool) -> None:
    record = work.record
    if work.state.removed:
        return
    result.kept = reason_to_keep(work)
    is_given_up = record.status == "abandoned" or record.landed
    must_save = bool(result.kept and abandoned and is_given_up)
    if must_save:
        result.kept = reason_to_keep(work, can_save=True)
    if result.kept:
        return
    result.removed += ["worktree", "branch"]
    if not dry_run:
        result.saved = save(work) if must_save else None
        retire(work, is_saved=must_save)


def _remove_merged_branch(store: Store, record: Record, *, dry_run: bool) -> bool:
    """Delete the branch that `--branch` made, if its base has every commit and nobody is on it."""
    if not (record.branch and record.base and Path(record.workdir).is_dir()):
        return False
    git = Git(Path(record.workdir))
    with branches_locked(store.home):
        head, tip = tip_of(git, record.branch), tip_of(git, record.base)
        is_merged = bool(head and tip and git.is_ancestor(head, tip))
        if not is_merged or record.branch in checkouts(git).values():
            return False
        if not dry_run:
            git("branch", "--quiet", "--delete", "--force", "--", record.branch)
    return True


def _remove_logs(folder: Path, *, dry_run: bool) -> bool:
    # Another process may be waiting on a lock, and must not be left with a deleted one.
    logs = [path for path in folder.iterdir() if not path.name.endswith(("lock", "lease"))]
    for path in () if dry_run else logs:
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
    return bool(logs)


def _prune_snapshots(store: Store, kept: list[Record], started: datetime) -> None:
    """Delete the objects that no snapshot has used since the oldest of `kept` began.

    Git renews the time of an object whenever it would have written it again.
    """
    needed = (each for record in kept for each in lineage(store, record).values())
    began = [datetime.fromisoformat(each.created_at) for each in needed]
    horizon = min([*began, started]).timestamp()
    for path in (store.home / "objects").glob("*/*"):
        with suppress(FileNotFoundError):
            newest = path.with_suffix(".pack") if path.parent.name == "pack" else path
            if not newest.exists() or newest.stat().st_mtime < horizon:
                path.unlink()
