"""A request as one git commit, which is all that another machine needs to go on with it.

    checkpoint.json   the record
    files/            the project with the work so far
    reports/          the workflow's folder and plan
    run/              the baseline's results, and what open tasks are to read
    snapshots/        each snapshot that the record names

Its parents are the parcel before it and the commits that the record names.
"""

import os
from collections.abc import Iterable, Mapping
from copy import deepcopy
from pathlib import Path

from classifiers.base.errors import warn
from commands.fleet.own_files import OwnFiles, map_snapshots
from statemachine.errors import DamagedCheckpoint
from statemachine.record import Record
from statemachine.storage.checkpoint import decode, encode
from statemachine.storage.store import Store
from statemachine.workspace.changes import plain_commit, tree_with
from statemachine.workspace.git import Git, terminated
from statemachine.workspace.names import is_private, name_files
from statemachine.workspace.objects import Entry, Objects, scratch_index, stage
from statemachine.workspace.work import Work, reports_of

_CHECKPOINT = "checkpoint.json"


class Parcel:
    def __init__(self, objects: Objects, commit: str) -> None:
        self._objects, self.commit = objects, commit

    def record(self, request_id: str) -> Record:
        """Read the checkpoint, which still has the paths of the machine that wrote it."""
        where = Path(f"{self.commit:.10}:{_CHECKPOINT}")
        record = decode(self._objects.git("cat-file", "blob", str(where)), where)
        if record.id != request_id:
            raise DamagedCheckpoint(where, f"it holds {record.id}, not {request_id}")
        return record

    def part(self, name: str) -> str | None:
        return self._objects.git.resolve(f"{self.commit}:{name}")

    def extract(self, name: str, folder: Path) -> None:
        """Write a part's files into `folder`. Git refuses names that would lead out of it."""
        if tree := self.part(name):
            with scratch_index(self._objects.git) as git:
                git("read-tree", tree)
                git("checkout-index", "--all", "--force", f"--prefix={folder}/")

    def amended(self, record: Record) -> "Parcel":
        """Return the next parcel, with the same files and another checkpoint."""
        git = self._objects.git
        rows = (row.split("\t") for row in git.fields("ls-tree", "-z", self.commit))
        parts = {name: about.split()[2] for about, name in rows if name != _CHECKPOINT}
        return _commit(self._objects, record, parts, self)


def pack(objects: Objects, store: Store, record: Record, previous: Parcel | None) -> Parcel:
    """Make a parcel of a request as it is on this machine."""
    git, record, logs = objects.git, deepcopy(record), store.run_folder(record.id)
    wanted = [record.path(path) for task in record.visit.tasks for path in task.reading]
    if record.baseline and record.baseline.results:
        wanted += logs.glob(f"{Path(record.baseline.results).stem}.*")
    parts = {
        "reports": _tree_of(objects, Path(record.workdir), reports_of(record)),
        "run": _tree_of(objects, logs, wanted),
    }
    if state := record.worktree:
        work = Work(store, record)
        own = OwnFiles(work)
        if own.left_behind:
            notice = f"{name_files(own.left_behind, 5)} cannot travel to another machine."
            record.notices += [] if notice in record.notices else [notice]
            warn(notice)
        parts["files"] = tree_with(work.git, state.start, own.shared_work)
        snapshots = map_snapshots(record, own.taken_out)
        parts["snapshots"] = _make_tree(git, {tree: tree for tree in snapshots})
        state.local = {}
    return _commit(objects, record, parts, previous)


def _commit(
    objects: Objects, record: Record, parts: Mapping[str, str | None], previous: Parcel | None
) -> Parcel:
    git, state = objects.git, record.worktree
    parents = [previous.commit if previous else None, record.landed]
    parents += [state.start, state.commit, state.pushed] if state else []
    checkpoint = git.text("hash-object", "-w", "--stdin", stdin=encode(record))
    tree = _make_tree(git, parts, f"100644 blob {checkpoint}\t{_CHECKPOINT}")
    # Two machines that did the same must make different commits, or both would hold the lease.
    message = f"{record.id}: {record.status} in {record.state}\n\n{os.urandom(8).hex()}"
    commit = plain_commit(git, tree, *dict.fromkeys(filter(None, parents)), message=message)
    return Parcel(objects, commit)


def _make_tree(git: Git, folders: Mapping[str, str | None], *rows: str) -> str:
    subtrees = [f"040000 tree {tree}\t{name}" for name, tree in folders.items() if tree]
    return git.text("mktree", "-z", stdin=terminated([*subtrees, *rows]))


def _tree_of(objects: Objects, top: Path, paths: Iterable[Path]) -> str | None:
    """Store the plain files at or below `paths` that lie in `top`, ignored or not."""
    found = {each for path in paths for each in (path, *path.rglob("*")) if top in each.parents}
    files = [
        str(path)
        for path in found
        if path.is_file() and not (path.is_symlink() or is_private(path.name) or "\n" in str(path))
    ]
    if not files:
        return None
    listing = os.fsencode("\n".join(files))
    ids = objects.git.text(
        "hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listing
    ).split()
    names = (os.path.relpath(file, top) for file in files)
    with scratch_index(objects.git) as git:
        entries = {name: Entry("100644", id) for name, id in zip(names, ids, strict=True)}
        stage(git, {**entries}, id_length=len(ids[0]))
        return git.text("write-tree")
