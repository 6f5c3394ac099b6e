"""Unpacking a parcel: into the store to be read, and into a worktree to be worked on.

A worktree that another machine has overtaken is parked, with the record that describes it, so that
a later turn here need not set one up again.
"""

import shutil
from dataclasses import replace
from pathlib import Path

from classifiers.base.files import write_atomically
from commands.fleet.own_files import OwnFiles, map_snapshots
from commands.fleet.parcel import Parcel
from statemachine import moves
from statemachine.backlog.rules import has_code_to_land
from statemachine.errors import DamagedCheckpoint
from statemachine.record import Record
from statemachine.storage.checkpoint import decode, encode
from statemachine.storage.relocation import rehome
from statemachine.storage.store import Store
from statemachine.workspace.changes import tree_with
from statemachine.workspace.placement import in_new_worktree, require_repository
from statemachine.workspace.retirement import retire
from statemachine.workspace.work import Work
from statemachine.workspace.worktrees import worktrees_folder


def has_worktree_here(record: Record) -> bool:
    """Tell whether the request has a worktree on this machine."""
    state = record.worktree
    if state is None or state.removed or not Path(record.workdir).is_relative_to(state.path):
        return False
    return Path(record.workdir).is_dir()


def lacks_worktree(record: Record) -> bool:
    """Tell whether the request has work to go on with or to land, and no place for that here."""
    is_over = record.landed or record.status == "abandoned"
    return record.worktree is not None and not (is_over or has_worktree_here(record))


def receive(root: Path, store: Store, parcel: Parcel, record: Record) -> None:
    """Save `record`, the parcel's, in place of what is here, with its reports beside it."""
    if (here := store.get(record.id)) and has_worktree_here(here):
        write_atomically(_parking(store, record.id), encode(here), durable=False)
    is_spent = record.finished and not has_code_to_land(record)
    if is_spent and (work := _unpark(store, record.id)):
        retire(work)
    moves.drop_job(record)
    if record.worktree is None:
        rehome(record, root, store.home)
    else:
        reports, top = store.home / "reports" / record.id, require_repository(root)
        reports.mkdir(parents=True, exist_ok=True)
        parcel.extract("reports", reports)
        rehome(record, reports, store.home)
        path = worktrees_folder(top, record.settings) / record.id
        record.worktree = replace(
            record.worktree, path=str(path), origin=str(top), removed=is_spent
        )
    _save(store, record)


def set_up_worktree(root: Path, store: Store, parcel: Parcel, record: Record) -> None:
    """Save `record`, the parcel's, with a worktree here that holds the parcel's files."""
    state = record.worktree
    assert state
    work = _unpark(store, record.id) or _new_worktree(root, store, record)
    work.recover()
    files = tree_with(work.git, work.state.start, OwnFiles(work).shared_work)
    work.move(files, str(parcel.part("files")), state.start)
    workdir, here = Path(work.record.workdir), work.state
    rehome(record, workdir, store.home)
    # The output of a try that died here must not pass for evidence.
    if workdir in (folder := record.path(record.folder).resolve()).parents:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
    parcel.extract("reports", workdir)
    parcel.extract("run", store.run_folder(record.id))
    moves.drop_job(record)  # A test run stays on the machine that started it.
    record.branch = work.record.branch
    record.worktree = replace(
        state, path=here.path, origin=here.origin, local=here.local, removed=False
    )
    map_snapshots(record, OwnFiles(Work(store, record)).put_in)
    _save(store, record)


def _new_worktree(root: Path, store: Store, record: Record) -> Work:
    drafted = replace(record, workdir=str(root), home=str(store.home), plan=None)
    with in_new_worktree(store, drafted) as placed:
        placed.plan = record.plan
        _save(store, placed)
    return Work(store, placed)


def _unpark(store: Store, request_id: str) -> Work | None:
    """Put the record of a parked worktree back in the store, if that worktree is still there."""
    path = _parking(store, request_id)
    try:
        parked = decode(path.read_bytes(), path)
    except (FileNotFoundError, DamagedCheckpoint):
        return None
    if is_there := has_worktree_here(parked):
        _save(store, parked)
    path.unlink()
    return Work(store, parked) if is_there else None


def _parking(store: Store, request_id: str) -> Path:
    return store.home / "replicas" / f"{request_id}.parked"


def _save(store: Store, record: Record) -> None:
    with store.lock(record.id):
        store.save(record)
