"""Reading what `claude --print --output-format json` prints.

Every field is optional there, and `subtype` says "success" for API errors too.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeVar

from classifiers.base.prose import find_json
from classifiers.base.text import one_line

_Kind = TypeVar("_Kind")

_API_ERROR = re.compile(r"\s*API Error\b[: (]*([45]\d\d\b)?")
_TOOL_SUBJECTS = ("command", "file_path", "notebook_path", "url", "path", "pattern")


@dataclass(frozen=True)
class ClaudeResult:
    failed: bool
    message: str  # The last thing it said, or its errors.
    cost_usd: float | None = None
    denied_tools: tuple[str, ...] = ()  # Such as "Bash(rm -rf build)".
    cost_is_guessed: bool = False  # It prices a model that it does not know as if it were another.
    subtype: str = ""
    api_status: int | None = None
    stop_reason: str = ""
    structured_output: object = None
    input_tokens: int = 0
    output_tokens: int = 0


def read_claude_result(stdout: str) -> ClaudeResult | None:
    """Return the last result in `stdout`, which may be a stream of events or mixed with noise."""
    fields = next(_results_from_last(stdout), None)
    if fields is None:
        return None
    errors = "; ".join(map(str, _typed(fields, "errors", list) or []))
    message = _typed(fields, "result", str) or errors
    subtype = _typed(fields, "subtype", str) or ""
    status = _typed(fields, "api_error_status", int)
    usage = _typed(fields, "usage", dict) or {}
    models = _typed(fields, "modelUsage", dict) or {}
    failed = (
        fields.get("is_error") is True
        or subtype.startswith("error")
        or status is not None
        or fields.get("num_turns") == 0  # A hook blocked the prompt, so no model saw it.
        or is_api_error(message)
    )
    return ClaudeResult(
        failed=failed,
        message=message or (subtype if subtype != "success" else ""),
        cost_usd=_amount(fields, "total_cost_usd"),
        denied_tools=tuple(map(_tool_call, _typed(fields, "permission_denials", list) or [])),
        cost_is_guessed=any(_typed(use, "costBasis", str) == "unknown" for use in models.values()),
        subtype=subtype,
        api_status=status or api_status_in(message),
        stop_reason=_typed(fields, "stop_reason", str) or "",
        structured_output=fields.get("structured_output"),
        input_tokens=int(_amount(usage, "input_tokens") or 0),
        output_tokens=int(_amount(usage, "output_tokens") or 0),
    )


def is_api_error(output: str) -> bool:
    """Tell whether `output` is an API error, as opposed to an answer that mentions one."""
    return bool(_API_ERROR.match(output)) and "\n" not in output.strip()


def api_status_in(output: str) -> int | None:
    match = _API_ERROR.match(output)
    return int(match[1]) if match and match[1] else None


def _results_from_last(stdout: str) -> Iterator[dict[str, Any]]:
    # A result is one line. The whole text comes last, for a wrapper that has indented it.
    lines = (line for line in reversed(stdout.split("\n")) if '"result"' in line)
    for text in chain(lines, [stdout]):
        try:
            values = [found.value for found in find_json(text)]
        except ValueError:
            continue
        # With `--verbose`, the events come as one list.
        events = [it for value in values for it in (value if isinstance(value, list) else [value])]
        for event in reversed(events):
            if isinstance(event, dict) and event.get("type") == "result":
                yield event


def _tool_call(denial: object) -> str:
    name = _typed(denial, "tool_name", str) or "unknown tool"
    arguments = _typed(denial, "tool_input", dict)
    subject = next(filter(None, (_typed(arguments, key, str) for key in _TOOL_SUBJECTS)), None)
    return one_line(name) + (f"({one_line(subject, 200)})" if subject else "")


def _typed(fields: object, key: str, kind: type[_Kind]) -> _Kind | None:
    value = fields.get(key) if isinstance(fields, dict) else None
    return value if isinstance(value, kind) and not isinstance(value, bool) else None


def _amount(fields: dict[str, Any], key: str) -> float | None:
    value = fields.get(key)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) if 0 <= value <= sys.float_info.max else None
