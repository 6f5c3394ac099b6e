"""The store's checkpoints as `work` last saw them. Only those that change are read again."""

import os
import time
from contextlib import suppress

from classifiers.base.errors import BadInput, warn
from statemachine.backlog.rules import has_code_to_land, is_in_backlog
from statemachine.record import Record
from statemachine.storage.store import Store

# A file system's clock is coarse, so a folder that changed this lately may change again unseen.
_SETTLING_NS = 2_000_000_000


class Index:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._stamps: dict[str, tuple[int, int]] = {}
        self._folder_stamp: int | None = None
        self._records: dict[str, Record] = {}
        self.open: dict[str, Record] = {}  # The backlog's workflows with something left, in order.
        self.listed: set[str] = set()  # Every id that has had work to do or to land: the report.

    def find(self, workflow_id: str) -> Record | None:
        return self._records.get(workflow_id)

    def refresh(self) -> bool:
        """Read what has changed, and say if anything has. While nothing does, it is one `stat`."""
        try:
            stamp = self._store.checkpoints.stat().st_mtime_ns
        except FileNotFoundError:
            return False
        if stamp == self._folder_stamp:
            return False
        self._folder_stamp = stamp if time.time_ns() - stamp > _SETTLING_NS else None
        before, self._stamps, known = self._stamps, self._stamps_on_disk(), set(self.open)
        changed = {workflow_id for workflow_id, _ in before.items() ^ self._stamps.items()}
        for workflow_id in changed:
            self.reload(workflow_id)
        if self.open.keys() - known:
            self.open = dict(sorted(self.open.items(), key=lambda item: place_in_line(item[1])))
        return bool(changed)

    def reload(self, workflow_id: str) -> None:
        try:
            record = self._records[workflow_id] = self._store.load(workflow_id)
        except BadInput as error:
            warn(str(error))
            self._records.pop(workflow_id, None)
            self.open.pop(workflow_id, None)
            return
        if not _is_open(record):
            self.open.pop(workflow_id, None)
            return
        self.open[workflow_id] = record
        if not record.finished or has_code_to_land(record):
            self.listed.add(workflow_id)

    def _stamps_on_disk(self) -> dict[str, tuple[int, int]]:
        stamps = {}
        for entry in os.scandir(self._store.checkpoints):
            if entry.name.endswith(".json"):
                with suppress(FileNotFoundError):
                    stamps[entry.name[:-5]] = (entry.inode(), entry.stat().st_mtime_ns)
        return stamps


def place_in_line(record: Record) -> tuple[str, int]:
    return record.created_at, record.ticket.order if record.ticket else 0


def _is_open(record: Record) -> bool:
    has_worktree = record.worktree is not None and not record.worktree.removed
    is_left = not record.finished or (record.status == "complete" and has_worktree)
    return is_in_backlog(record) and is_left
