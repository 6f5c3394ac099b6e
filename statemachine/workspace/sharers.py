"""The workflows that share one worktree, as `continue` makes them do."""

from statemachine.record import Record
from statemachine.storage.store import Store
from statemachine.workspace.work import Work


def sharers_of(work: Work) -> list[Record]:
    """List the other workflows in the same worktree, the oldest first."""
    store, record = work.store, work.record
    if not (record.continues or store.continuation_mark(record.id).exists()):
        return []  # The usual case reads none of what may be a thousand queued workflows.
    place = (record.workdir, record.branch)
    others = (other for other in store.records() if other.id != record.id)
    sharers = (other for other in others if (other.workdir, other.branch) == place)
    return sorted(sharers, key=lambda other: other.created_at)


def follower_of(work: Work) -> Record | None:
    """Return the latest other workflow that is at work in the worktree, or completed this work."""
    for other in reversed(sharers_of(work)):
        follows = other.status == "complete" and work.record.id in lineage(work.store, other)
        if follows or not other.finished:
            return other
    return None


def unverified_among(work: Work) -> list[Record]:
    """List the workflows whose work would land with this one's, and is not verified."""
    together = (work.record, *sharers_of(work))
    return [each for each in together if not (each.verified or each.landed)]


def lineage(store: Store, record: Record) -> dict[str, Record]:
    """Map the ids of a workflow and of all that it continues to their records."""
    found = {record.id: record}
    while record.continues and record.continues not in found and store.has(record.continues):
        record = store.load(record.continues)
        found[record.id] = record
    return found
