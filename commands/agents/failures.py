"""Saying why a try failed, from the agent's events and its exit code."""

import re
from datetime import datetime
from pathlib import Path

from classifiers.base.process import NEEDS_TERMINAL, NEEDS_TERMINAL_CAUSE, TIMED_OUT
from classifiers.judgments.failure.excerpt import excerpt_of
from classifiers.judgments.failure.waits import reset_time
from classifiers.llm.agents.faults import fault_in
from classifiers.llm.agents.report import Report
from commands.agents.protocol import Failure
from commands.agents.shell import ShellReport

_USAGE_LIMIT = re.compile(r"usage.limit|your .{0,20}limit|limit reached|quota", re.IGNORECASE)
_RATE_LIMIT = re.compile(r"rate.limit", re.IGNORECASE)


def failure_in(report: Report, exit_code: int, log: Path) -> Failure | None:
    if exit_code == NEEDS_TERMINAL:
        return Failure("login", f"The agent {NEEDS_TERMINAL_CAUSE}.")
    if report.error is None:
        return None
    if report.out_of_budget and exit_code != TIMED_OUT:
        return Failure("budget", report.error)
    if isinstance(report, ShellReport):
        return Failure("other", excerpt_of(log))
    if exit_code == TIMED_OUT:
        return Failure("other", f"It timed out. Its last action: {report.doing or 'none'}")
    return _service_failure(report.error, report.status, report.resets_at)


def usage_limit_end(message: str) -> datetime | None:
    """Return when a usage limit lifts, if `message` tells of one and gives the time."""
    is_limit = _USAGE_LIMIT.search(message) and not _RATE_LIMIT.search(message)
    return reset_time(message) if is_limit else None


def _service_failure(message: str, status: int | None, resets_at: datetime | None) -> Failure:
    if lifts := (resets_at if status == 429 else None) or usage_limit_end(message):
        return Failure("limit", message, lifts)
    fault = fault_in(message, status)
    if fault.reason == "auth":
        return Failure("login", message)
    if fault.reason in ("rate-limited", "timeout") or fault.retry_after is not None:
        return Failure("outage", message, reset_time(message))
    return Failure("other", message)
