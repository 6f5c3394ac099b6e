"""Where checkpoints live, and the lock under which they change.

    checkpoints/ID.json   the truth
    active/ID             an empty marker, so that finding those under way reads no others
    runs/ID/              locks, and the logs of tasks and test runs
    reports/ID/           what it wrote in a worktree that has since been removed
    worktrees/ID/         the checkout of a workflow that was begun in format 1

A marker is made before its checkpoint says "under way" and removed after it says "finished".
A crash can therefore leave one too many, which readers see through, but never one too few.
Readers take no lock, because a checkpoint is only ever replaced whole.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from classifiers.base.errors import BadInput, WfsmError, warn
from classifiers.base.files import is_locked, locked, make_home, sync_folder, write_atomically
from classifiers.base.project import project_root, wfsm_home
from classifiers.base.text import one_line, read_bytes
from statemachine.errors import DamagedCheckpoint, NotSynced, ambiguous
from statemachine.record import Record, now
from statemachine.storage.checkpoint import MAX_CHECKPOINT_BYTES, decode, encode, is_id

_SHORTEST_END = 4  # An id's random part. Less would let a batch's `"after": [7]` match by chance.


class Store:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.worktrees = home / "worktrees"
        self.checkpoints = home / "checkpoints"
        self._active = home / "active"

    @classmethod
    def find(cls) -> "Store":
        """Return the current project's store. Nothing is created until something is saved."""
        return cls.of(project_root())

    @classmethod
    def of(cls, root: str | Path) -> "Store":
        return cls(Path(wfsm_home(str(root))))

    @classmethod
    def holding(cls, path: Path) -> "Store | None":
        """Return the store of which `path` is a checkpoint, if it is in one."""
        store = cls(path.resolve().parent.parent)
        inside = store.path(path.stem) == path.resolve() and store._active.is_dir()
        return store if inside and store.has(path.stem) else None

    def path(self, workflow_id: str) -> Path:
        return self.checkpoints / f"{workflow_id}.json"

    def run_folder(self, workflow_id: str) -> Path:
        return self.home / "runs" / workflow_id

    def lease(self, workflow_id: str) -> Path:
        """Return the file that a runner keeps locked for as long as it lives."""
        return self.run_folder(workflow_id) / "lease"

    def landing_lock(self, workflow_id: str) -> Path:
        """Return the file that is locked while a workflow is being landed or cleaned."""
        return self.run_folder(workflow_id) / "landing.lock"

    def continuation_mark(self, workflow_id: str) -> Path:
        """Return the empty file that is made before any other workflow continues this one."""
        return self.run_folder(workflow_id) / "continued"

    def replica_lock(self, workflow_id: str) -> Path:
        """Return the file that is locked during a change to a shared workflow, until its push."""
        return self.run_folder(workflow_id) / "replica.lock"

    def is_driven(self, workflow_id: str) -> bool:
        return is_locked(self.lease(workflow_id))

    def is_in_hand(self, record: Record) -> bool:
        """Tell whether a live process is running a workflow or, once it is finished, landing it."""
        return is_locked((self.landing_lock if record.finished else self.lease)(record.id))

    def has(self, workflow_id: str) -> bool:
        return is_id(workflow_id) and self.path(workflow_id).exists()

    def load(self, workflow_id: str) -> Record:
        return self._read(workflow_id)[0]

    def get(self, workflow_id: str) -> Record | None:
        """Return a workflow, or None if it is gone or cannot be read."""
        with suppress(BadInput):
            return self.load(workflow_id)
        return None

    def records(self) -> Iterator[Record]:
        """Yield every workflow that can be read, and warn of the others."""
        return self._readable(self._ids())

    def unfinished(self) -> list[Record]:
        """Return the workflows under way that can be read, without reading the others."""
        return list(filter(_is_under_way, self._readable(self._marked())))

    def select(self, typed: str | None = None, *, or_latest: bool = False) -> Record:
        """Find the workflow that a command is to act on. This never guesses between several."""
        if typed := typed or os.environ.get("WFSM_ID"):
            return self.load(self._complete_id(typed))
        marked = self._marked()
        if len(marked) == 1 and _is_under_way(only := self.load(marked[0])):
            return only
        unfinished = self.unfinished()
        if len(unfinished) > 1:
            raise ambiguous("Several workflows are unfinished", [each.id for each in unfinished])
        if unfinished:
            return unfinished[0]
        latest = max(self._ids(), key=self._written_at, default=None)
        if or_latest and latest:
            return self.load(latest)
        name_it = f", or name the latest with `--id {latest}`" if latest else ""
        raise BadInput(
            "There is no unfinished workflow.",
            f'Start one with `wfsm init "REQUEST"`{name_it}.',
            code="no-workflow",
        )

    def latest_complete(self) -> Record:
        for record in self._readable(sorted(self._ids(), key=self._written_at, reverse=True)):
            if record.status == "complete":
                return record
        raise BadInput(
            "There is no complete workflow to follow.",
            'Start one with `wfsm run "REQUEST"`.',
            code="no-workflow",
        )

    @contextmanager
    def lock(self, workflow_id: str) -> Iterator[None]:
        """Hold one workflow's write lock, creating the store if need be."""
        folder = self.run_folder(workflow_id)
        if not folder.is_dir():
            make_home(self.home)
            for needed in (self.checkpoints, self._active, folder):
                needed.mkdir(parents=True, exist_ok=True)
            sync_folder(self.home)
            sync_folder(self.home.parent)
        with locked(folder / "lock"):
            yield

    @contextmanager
    def editing(self, workflow_id: str) -> Iterator[Record]:
        """Lend the newest record under the lock, and save it unless the block raises."""
        with self.lock(workflow_id):
            record, stored = self._read(workflow_id)
            yield record
            if encode(record) != stored:
                record.updated_at = now()
                self.save(record)

    def save(self, record: Record) -> None:
        """Put `record` on disk. The caller holds its lock."""
        record.home = record.home or str(self.home)
        path, marker, data = self.path(record.id), self._active / record.id, encode(record)
        if len(data) > MAX_CHECKPOINT_BYTES:
            raise WfsmError(f"{path} would grow past 10 MB.", "Start a new workflow.")
        try:
            if _is_under_way(record) and not marker.exists():
                self._active.mkdir(exist_ok=True)
                marker.touch()
                sync_folder(self._active)
            write_atomically(path, data)
        except OSError as error:
            raise _unsaved(path, data, error) from None
        if record.finished:
            with suppress(OSError):
                marker.unlink()

    def _read(self, workflow_id: str) -> tuple[Record, bytes]:
        path = self.path(workflow_id)
        data = read_bytes(path, limit=MAX_CHECKPOINT_BYTES)
        record = decode(data, path)
        if record.id != workflow_id:
            raise DamagedCheckpoint(path, f"it holds the workflow {record.id}")
        if record.home not in ("", str(self.home)):
            from statemachine.storage.relocation import relocate

            relocate(record, self.home)
        return record, data

    def _readable(self, ids: Iterable[str]) -> Iterator[Record]:
        for workflow_id in ids:
            try:
                yield self.load(workflow_id)
            except BadInput as error:
                warn(str(error))

    def _written_at(self, workflow_id: str) -> int:
        return self.path(workflow_id).stat().st_mtime_ns

    def _marked(self) -> list[str]:
        return [name for name in _names(self._active) if self.has(name)]

    def _ids(self) -> list[str]:
        return [name[:-5] for name in _names(self.checkpoints) if name.endswith(".json")]

    def _complete_id(self, typed: str) -> str:
        """Take `typed` as a whole id, else as the start of one, else as the end."""
        part = typed.strip().lower()
        if self.has(part):
            return part
        ids = self._ids()
        starts = [name for name in ids if part and name.startswith(part)]
        matches = starts or [n for n in ids if len(part) >= _SHORTEST_END and n.endswith(part)]
        if len(matches) > 1:
            raise ambiguous(f"Several ids {'start' if starts else 'end'} with {part!r}", matches)
        if not matches:
            raise BadInput(
                f"No workflow has the id {one_line(typed)!r}.",
                "`wfsm list` shows the ids.",
                code="no-workflow",
            )
        return matches[0]


def _is_under_way(record: Record) -> bool:
    return not (record.finished or record.is_queued)


def _names(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def _unsaved(path: Path, data: bytes, error: OSError) -> WfsmError:
    """Say whether a failed save took effect: syncing the folder comes after the rename."""
    cause = error.strerror or error
    with suppress(OSError):
        if path.read_bytes() == data:
            return NotSynced(
                f"The change is recorded in {path}, but may not survive a power cut: {cause}.",
                "Check the disk; `wfsm status` shows where things stand.",
            )
    return WfsmError(
        f"Cannot write {path}: {cause}. Nothing changed.",
        "Free some space or fix the permissions, then try again.",
        code="not-saved",
    )
