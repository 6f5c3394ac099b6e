"""Naming the fault behind an agent's error message."""

import re

from classifiers.llm.question import BACK_OFF, Fault, fault_for_status, timed_out

_API_ERROR = re.compile(r"\s*API Error\b[: (]*([45]\d\d\b)?")
_NO_LOGIN = re.compile(r"not logged in|/login|api[ _]key|authenticat", re.IGNORECASE)
_LIMIT = re.compile(r"(usage|rate)[ _]limit|hit your .{0,20}limit", re.IGNORECASE)
_TIMED_OUT = re.compile(r"timed out", re.IGNORECASE)


def fault_in(message: str, status: int | None) -> Fault:
    if status is not None:
        return fault_for_status(status, message)
    if _LIMIT.search(message):
        return Fault("rate-limited", message)
    if _NO_LOGIN.search(message):
        return Fault("auth", message)
    if _TIMED_OUT.search(message):
        return timed_out()
    return Fault("unavailable", message, retry_after=BACK_OFF if is_api_error(message) else None)


def is_api_error(output: str) -> bool:
    """Tell whether `output` is an API error, as opposed to an answer that mentions one."""
    return bool(_API_ERROR.match(output)) and "\n" not in output.strip()


def api_status_in(output: str) -> int | None:
    match = _API_ERROR.match(output)
    return int(match[1]) if match and match[1] else None
