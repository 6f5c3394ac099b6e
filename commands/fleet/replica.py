"""This machine's replica of one shared request: its checkpoint, and perhaps a worktree.

A marker names the parcel that the replica stands for. It is removed before any change and written
after the push, so whatever a crash or a lost race leaves here is replaced, and never passed on.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from classifiers.base.errors import BadInput
from classifiers.base.files import Busy, is_locked, locked, write_atomically
from commands.fleet import arrival
from commands.fleet.errors import Overtaken, Unreachable
from commands.fleet.parcel import Parcel, pack
from commands.fleet.remote import Remote
from statemachine.backlog.rules import is_taken_elsewhere
from statemachine.notify import notify
from statemachine.record import Record
from statemachine.storage.checkpoint import is_id
from statemachine.storage.store import Store
from statemachine.workflow import Workflow

_WAIT = 30.0  # Seconds, for a turn that has been told to stop.


class Replica:
    def __init__(self, root: Path, store: Store, remote: Remote, request_id: str) -> None:
        self._root, self._store, self._remote, self.id = root, store, remote, request_id
        self._marker = store.home / "replicas" / request_id
        self._unsent = self._marker.with_suffix(".unsent")
        self._wanted = self._marker.with_suffix(".wanted")
        self._parcel: Parcel | None = None  # The last that was fetched or pushed.
        self._outcome: tuple[object, ...] | None = None  # The last parcel's status and pause.
        self._is_notify_due = False

    @property
    def is_wanted(self) -> bool:
        """Tell whether a person's command in this clone is waiting for the worker to let go."""
        return is_locked(self._wanted)

    @contextmanager
    def wanting(self) -> Iterator[None]:
        """Have a worker in this clone end its turn on the request, and take none in the block."""
        self._wanted.parent.mkdir(exist_ok=True)
        with locked(self._wanted, wait=_WAIT):
            yield

    def follow(self, commit: str) -> None:
        """Catch up with a fetched commit, unless a process here is at work on the request."""
        if self._marked_commit() == commit and not self._unsent.exists():
            return
        with suppress(Busy, Overtaken), self._locked(wait=0):
            git, known = self._remote.objects.git, self._marked_commit()
            is_other = known not in (None, commit) and git.resolve(f"{known}^{{commit}}")
            # A turn here may have pushed since the fetch.
            if not (is_other and git.is_ancestor(commit, str(known))):
                self._take_up(commit)

    def share(self) -> None:
        """Put a request on the remote that so far is only here."""
        with self._locked(_WAIT):
            record = self._store.load(self.id)
            record.shared, self._outcome = self._remote.name, _outcome(record)
            self._send(record)
            with self._store.editing(self.id) as record:
                record.shared = self._remote.name
            self._mark()

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Bring the newest state here, for a block that changes it and ends with `publish`."""
        with self._locked(_WAIT):
            if (commit := self._remote.fetch(self.id).get(self.id)) is None:
                gone = f"{self.id} is no longer on {self._remote.name}."
                raise BadInput(gone, "Add the request again.", code="no-workflow")
            self._take_up(commit)
            self._marker.unlink()
            self._outcome = _outcome(self._store.load(self.id))
            yield

    def set_up_worktree(self) -> None:
        """Make the request ready to run or to land here. Call this before any change."""
        assert self._parcel
        if arrival.lacks_worktree(self._store.load(self.id)):
            arrival.set_up_worktree(self._root, self._store, self._parcel, self._fetched())
        if self._store.load(self.id).awaits_landing:
            with self._store.editing(self.id) as record:
                record.parcel = self._parcel.commit

    def push_taken(self) -> None:
        """Push no more than that a run has begun here, which is cheaper than `claim`."""
        record, ticket = self._fetched(), self._store.load(self.id).ticket
        if self._parcel and record.ticket and ticket:
            record.ticket.taken_at, record.ticket.deaths = ticket.taken_at, ticket.deaths
            self._push(self._parcel.amended(record), record)

    def drop_claim(self) -> None:
        """Take the request from its worker, whose run then counts as neither live nor dead."""
        if is_taken_elsewhere(self._store.load(self.id)):
            with self._store.editing(self.id) as record:
                assert record.ticket
                record.ticket.taken_at = None

    def claim(self) -> None:
        """Push how things stand in mid-change. No machine that began earlier can push after it."""
        self._send(self._store.load(self.id))

    def publish(self, *, keep_if_unsent: bool = False) -> None:
        """Push the finished change. Raises Overtaken if another machine has pushed meanwhile.

        With `keep_if_unsent`, what the remote could not take is pushed at the next look.
        """
        try:
            self.claim()
        except Unreachable:
            if keep_if_unsent:
                self._unsent.touch()
                self._mark()
            raise
        self._mark()

    def amend(self, change: Callable[[Record], None]) -> None:
        """Drop what was done here, and push the last parcel with only its record changed."""
        assert self._parcel
        change(record := self._fetched())
        self._push(self._parcel.amended(record), record)
        self._take_up(self._parcel.commit)

    def notify_once_pushed(self) -> None:
        """Have `notify` run for the change in hand, though it is no new pause or end."""
        self._outcome = None

    def leave_unchanged(self) -> None:
        self._mark()

    def forget(self) -> None:
        """Give up a request whose ref someone has deleted."""
        with suppress(Busy), self._locked(wait=0):
            if (record := self._store.get(self.id)) and (
                not record.finished or record.awaits_landing
            ):
                with self._store.editing(self.id) as record:
                    record.status, record.pause = "abandoned", None
            self._marker.unlink(missing_ok=True)

    def bring_plan(self, workdir: Path) -> None:
        """Put the plan that came with a queued request in its new worktree."""
        if self._parcel:
            self._parcel.extract("reports", workdir)

    def _take_up(self, commit: str) -> None:
        self._parcel = Parcel(self._remote.objects, commit)
        if self._marked_commit() != commit:
            self._marker.unlink(missing_ok=True)
            arrival.receive(self._root, self._store, self._parcel, self._fetched())
            self._unsent.unlink(missing_ok=True)
            self._mark()
        elif self._unsent.exists():
            self._outcome = _outcome(self._fetched())
            self.publish()
            self._unsent.unlink()

    def _fetched(self) -> Record:
        assert self._parcel
        return replace(self._parcel.record(self.id), shared=self._remote.name)

    def _send(self, record: Record) -> None:
        if self._parcel and not arrival.has_worktree_here(record):
            self._push(self._parcel.amended(record), record)
        else:
            self._push(pack(self._remote.objects, self._store, record, self._parcel), record)

    def _push(self, parcel: Parcel, record: Record) -> None:
        self._remote.push(self.id, self._parcel.commit if self._parcel else None, parcel.commit)
        self._is_notify_due |= record.status != "active" and _outcome(record) != self._outcome
        self._parcel, self._outcome = parcel, _outcome(record)

    def _mark(self) -> None:
        assert self._parcel
        write_atomically(self._marker, self._parcel.commit.encode(), durable=False)

    def _marked_commit(self) -> str | None:
        with suppress(OSError):
            return self._marker.read_text() or None if self._store.has(self.id) else None
        return None

    @contextmanager
    def _locked(self, wait: float) -> Iterator[None]:
        if not self._store.run_folder(self.id).is_dir():
            with self._store.lock(self.id):  # This makes the folder.
                pass
        self._marker.parent.mkdir(exist_ok=True)
        busy = Busy(f"{self.id} is being worked on here.", "Wait for its task to end.")
        with locked(self._store.replica_lock(self.id), wait=wait, busy=busy):
            yield
        # `notify` runs only for what was pushed, so never on a worker that lost its race.
        if self._is_notify_due:
            self._is_notify_due = False
            notify(Workflow(self._store, self._store.load(self.id)))


def replica_ids(store: Store) -> set[str]:
    return {path.name for path in store.home.glob("replicas/*") if is_id(path.name)}


def _outcome(record: Record) -> tuple[object, ...]:
    return record.status, record.pause and record.pause.reason
