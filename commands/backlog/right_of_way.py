"""Keeping the base still for work whose landing has failed, and that an agent is mending.

The agent gets one try. Were other work to land in the same files meanwhile, that try would end in
a second conflict, so such work waits for it. Work in other files goes on.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress

from classifiers.base.errors import WfsmError
from statemachine.record import Record
from statemachine.storage.store import Store
from statemachine.workspace.work import Work


class RightOfWay:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._files: dict[str, set[str]] = {}
        self._mending: list[Record] = []
        self._landing: list[Record] = []

    def update(self, moving: Iterable[Record], landing: Collection[str]) -> None:
        """Take the workflows that are in hand or due, and the ids of those being landed.

        No other workflow is waited for, since that wait might never end.
        """
        records = list(moving)
        self._landing = [r for r in records if r.id in landing and not r.landed]
        self._mending = sorted(filter(has_failed_to_land, records), key=_awaits_its_agent)
        if not self._mending:
            self._files = {id: files for id, files in self._files.items() if id in landing}

    def before_landing(self, record: Record) -> None:
        """Note a workflow's files now, since its landing rewrites its worktree and removes it."""
        self._files_of(record)

    def must_wait(self, record: Record) -> bool:
        """Tell whether a complete workflow's landing, or its return to an agent, is to wait."""
        ids = [other.id for other in self._mending]
        ahead = self._mending[: ids.index(record.id)] if record.id in ids else self._mending
        if _awaits_its_agent(record):
            ahead = [*ahead, *self._landing]
        return any(
            other.base == record.base and self._files_of(other) & self._files_of(record)
            for other in ahead
        )

    def _files_of(self, record: Record) -> set[str]:
        if record.id not in self._files:
            self._files[record.id] = set()
            with suppress(WfsmError, OSError):  # The landing will say what is wrong.
                work = Work(self._store, record)
                if work.top.is_dir():
                    self._files[record.id] = set(work.changes(work.state.start).work)
        return self._files[record.id]


def has_failed_to_land(record: Record) -> bool:
    return bool(record.worktree and record.worktree.failures and not record.landed)


def _awaits_its_agent(record: Record) -> bool:
    return bool(record.worktree and record.worktree.failure)
