"""The account of a runner's tries: what each one used, and when the next may start."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from statemachine import pauses
from statemachine.backlog.rules import agent_of
from statemachine.failures import MAX_WAIT
from statemachine.record import Assignment, Record, Session

MAX_LIMITS = 5  # The usage limits that one task may wait out, in case a limit never lifts.

_BACKOFF = 4


class Bill(NamedTuple):
    """What one try used, and the session in which the next can go on."""

    cost_usd: float | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    session: Session | None = None


def session_for(record: Record, task: Assignment) -> Session | None:
    """Return the session of the task's last try, or else of the work that it follows up."""
    sessions = record.usage.sessions
    if task.step != record.visit.step and not (task.redoes or task.failures or task.id in sessions):
        # A later step has sent work back to its author.
        authors = [first for first in sessions if first.rpartition("-")[0] == task.role]
        return sessions[authors[-1]] if authors else None
    return sessions.get(task.redoes or task.id)


def charge(record: Record, task: Assignment, bill: Bill) -> None:
    record.usage.sessions.pop(task.redoes or task.id, None)
    if bill.session:
        record.usage.sessions[task.redoes or task.id] = bill.session
    record.usage.input_tokens += bill.input_tokens
    record.usage.output_tokens += bill.output_tokens
    if bill.cost_usd is not None:
        record.cost_usd = round((record.cost_usd or 0.0) + bill.cost_usd, 8)


def back_off(record: Record, task: Assignment, stated: float) -> float:
    """Put the next try off by the `stated` seconds, or else by a wait that grows. Return it."""
    growing = record.settings.retry_wait * _BACKOFF ** min(task.failures - 1, 10)
    seconds: float = stated or min(growing, MAX_WAIT)
    _put_off(record, seconds)
    return seconds


def wait_for_limit(record: Record, task: Assignment, until: datetime, why: str) -> None:
    """Put the next try off until a usage limit lifts, and pause if that is too long to wait."""
    task.limits, record.usage.limited = task.limits + 1, agent_of(record, task.role)
    seconds = max((until - datetime.now(UTC)).total_seconds(), record.settings.retry_wait)
    _put_off(record, seconds)
    if seconds > MAX_WAIT:
        pauses.pause(record, "task-failed", f"{why} The wait is over an hour.")


def retry_at(record: Record) -> datetime | None:
    return datetime.fromisoformat(stored) if (stored := record.usage.retry_at) else None


def _put_off(record: Record, seconds: float) -> None:
    moment = datetime.now(UTC) + timedelta(seconds=min(seconds, 1e9))
    record.usage.retry_at = max(moment, retry_at(record) or moment).isoformat()
