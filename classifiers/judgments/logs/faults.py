"""Faults outside the task."""

import re

_SERVICE_ERROR = re.compile(
    r"API Error|Invalid API key|You've hit your limit|.*usage limit reached"
)


def is_service_error(text: str) -> bool:
    """Tell whether the whole of `text` is an API error, a login prompt or a usage limit."""
    lines = text.strip().splitlines()
    return bool(lines) and all(_SERVICE_ERROR.match(line) for line in lines)
