"""What happened, as the difference that one change made to a record. The log is made of these."""

from collections.abc import Iterator

from statemachine.record import Record

MAX_NOTICES = 100

Event = tuple[str, dict[str, object]]


class Before:
    """Enough of a record to tell afterwards what a change did to it."""

    def __init__(self, record: Record) -> None:
        self._moves, self._notices = len(record.history), len(record.notices)
        self._visit, self._pause, self._landed = record.visit, record.pause, record.landed
        self._tasks = {task.id for task in record.visit.tasks}
        self._proofs, self._status = list(record.proofs), record.status

    def has_stopped(self, record: Record) -> bool:
        """Tell whether the change paused or ended the workflow."""
        is_new = record.status != self._status or record.pause is not self._pause
        return is_new and record.status != "active"

    def events(self, record: Record) -> Iterator[Event]:
        for proof in (each for each in record.proofs if each not in self._proofs):
            yield "check", dict(vars(proof))
        for notice in record.notices[self._notices :]:
            yield "notice", {"message": notice}
        step = record.visit.step
        for move in (new := record.history[self._moves :]):
            yield (
                "moved",
                {"source": move.source, "dest": move.dest, "step": step, "reason": move.reason},
            )
        if not new and record.visit is not self._visit:
            state, reason = record.state, self._visit.outcome
            yield "moved", {"source": state, "dest": state, "step": step, "reason": reason}
        for task in (each for each in record.visit.tasks if each.id not in self._tasks):
            yield "task", {"task": task.id, "step": task.step, "role": task.role}
        if record.pause and record.pause is not self._pause:
            yield "paused", {"kind": record.pause.kind, "reason": record.pause.reason[:1000]}
        if record.landed != self._landed:
            yield "landed", {"commit": record.landed, "base": record.base}
