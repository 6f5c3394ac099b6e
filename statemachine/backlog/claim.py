"""A workflow of the backlog in the hands of `work`: each change that `work` makes to its record."""

from collections.abc import Iterator
from contextlib import contextmanager

from statemachine import pauses
from statemachine.backlog.rules import is_limited
from statemachine.lease import DrivenWorkflow, driving
from statemachine.record import Record, Ticket
from statemachine.start import numbered_folder
from statemachine.storage.store import Store
from statemachine.workspace.placement import in_new_worktree
from statemachine.workspace.retirement import put_away

MAX_DEATHS = 3


class ClaimedWorkflow(DrivenWorkflow):
    @contextmanager
    def running(self) -> Iterator[None]:
        """Mark a run, so that the next can tell if it died. Pause if too many have."""
        if is_limited(self.record):
            self.resume()
        with self._ticket() as (record, ticket):
            record.usage.limited, progress = None, _progress(record)
            if ticket.taken_at is not None:
                ticket.deaths = ticket.deaths + 1 if ticket.taken_at == progress else 1
            ticket.taken_at = progress
            ticket.obstacle = ticket.obstacle if ticket.held_back else None
            if ticket.deaths >= MAX_DEATHS:
                ticket.deaths, ticket.taken_at = 0, None
                why = f"Its run died {MAX_DEATHS} times without progress."
                pauses.pause(record, "task-failed", why)
        yield
        with self._ticket() as (_, ticket):
            ticket.deaths, ticket.taken_at = 0, None

    def begin(self) -> None:
        """Give a queued workflow its folder, in a worktree made from its base as that is now."""
        store = self._store
        with (
            in_new_worktree(store, self.record) as placed,
            numbered_folder(placed, store) as folder,
            self._ticket() as (record, ticket),
        ):
            record.workdir, record.folder = placed.workdir, placed.relative(folder)
            record.branch, record.base = placed.branch, placed.base
            record.worktree, ticket.started = placed.worktree, True

    def put_away(self) -> None:
        """Keep the reports of work that has no code to land, and remove its worktree."""
        put_away(self._store, self.id)
        self.refresh()

    def halt(self, why: str) -> None:
        """Pause for something that kept the run from going on."""
        with self._ticket() as (record, _):
            pauses.pause(record, "task-failed", why)

    def leave_unlanded(self, why: str, *, for_good: bool = False) -> bool:
        """Say why it does not land, and return whether that is news. `for_good` ends the tries."""
        with self._ticket() as (_, ticket):
            is_news, ticket.obstacle = ticket.obstacle != why, why
            ticket.held_back |= for_good
        return is_news

    @contextmanager
    def _ticket(self) -> Iterator[tuple[Record, Ticket]]:
        with self._editing(if_abandoned=True) as record:
            assert record.ticket
            yield record, record.ticket


@contextmanager
def claim(store: Store, workflow_id: str) -> Iterator[ClaimedWorkflow]:
    """Hold a workflow's lease, or raise Busy."""
    with driving(store, workflow_id) as driven:
        yield ClaimedWorkflow(store, driven.record, driven.agents_lock)


def _progress(record: Record) -> str:
    """Count the moves, the tasks handed out and those finished."""
    finished = sum(task.agent == "finished" for task in record.visit.tasks)
    return f"{len(record.history)} {sum(record.serials.values())} {finished}"
