"""The events of `claude --print`, as `--output-format json` and `stream-json` give them.

Every field of the result is optional, and its `subtype` says "success" for API errors too.
"""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain
from typing import Annotated

from pydantic import AwareDatetime, Field, StrictBool, StrictInt

from classifiers.base.prose import find_json
from classifiers.llm.agents.faults import api_status_in, is_api_error
from classifiers.llm.agents.report import (
    MAX_DENIED,
    Dollars,
    Lenient,
    Report,
    SessionId,
    Tokens,
    Usage,
    tool_call,
)

# A time near either end of the calendar cannot be shown in the user's zone.
_Moment = Annotated[
    AwareDatetime, Field(gt=datetime(2000, 1, 1, tzinfo=UTC), lt=datetime(3000, 1, 1, tzinfo=UTC))
]


class _Usage(Lenient):
    input_tokens: Tokens = 0
    cache_creation_input_tokens: Tokens = 0
    cache_read_input_tokens: Tokens = 0
    output_tokens: Tokens = 0


class _ModelUsage(Lenient):
    cost_basis: str = Field(default="", alias="costBasis")


class _Denial(Lenient):
    tool_name: str = "unknown tool"
    tool_input: dict[str, object] = Field(default_factory=dict)


class ClaudeResult(Lenient):
    """The closing event."""

    subtype: str = ""
    is_error: StrictBool = False
    result: str = ""
    errors: list[object] = Field(default_factory=list)
    api_error_status: StrictInt | None = None
    num_turns: StrictInt | None = None
    stop_reason: str = ""
    structured_output: object = None
    total_cost_usd: Dollars | None = None
    usage: _Usage = _Usage()
    model_usage: dict[str, _ModelUsage] = Field(default_factory=dict, alias="modelUsage")
    permission_denials: list[_Denial] = Field(default_factory=list)

    @property
    def message(self) -> str:
        """The last thing that the agent said, or its errors."""
        said = self.result or "; ".join(map(str, self.errors))
        return said or (self.subtype if self.subtype != "success" else "")

    @property
    def failed(self) -> bool:
        return (
            self.is_error
            or self.subtype.startswith("error")
            or self.api_error_status is not None
            or self.num_turns == 0  # A hook blocked the prompt, so no model saw it.
            or is_api_error(self.message)
        )

    @property
    def status(self) -> int | None:
        return self.api_error_status or api_status_in(self.message)

    @property
    def spent(self) -> Usage:
        used = self.usage
        cached = used.cache_creation_input_tokens + used.cache_read_input_tokens
        return Usage(used.input_tokens + cached, used.output_tokens, self.total_cost_usd)

    @property
    def cost_is_guessed(self) -> bool:
        """Claude Code prices a model that it does not know as if it were another."""
        return any(use.cost_basis == "unknown" for use in self.model_usage.values())

    @property
    def denied_tools(self) -> tuple[str, ...]:
        return tuple(tool_call(it.tool_name, it.tool_input) for it in self.permission_denials)


class _Block(Lenient):
    type: str = ""
    name: str = ""
    input: dict[str, object] = Field(default_factory=dict)


class _Message(Lenient):
    content: list[_Block] = Field(default_factory=list)


class _Limit(Lenient):
    status: str = ""
    resets_at: _Moment | None = Field(default=None, alias="resetsAt")


class _Event(ClaudeResult):
    type: str = ""
    session_id: SessionId | None = None
    message_sent: _Message = Field(default=_Message(), alias="message")
    rate_limit_info: _Limit = _Limit()


class ClaudeReport(Report):
    def _read_event(self, line: str) -> None:
        event = _Event.model_validate_json(line)
        match event.type:
            case "system" if event.subtype == "init":
                self.session, self.ended = event.session_id, False
            case "assistant":
                self.ended = False
                for block in event.message_sent.content:
                    if block.type == "tool_use":
                        self.doing = tool_call(block.name, block.input)
            case "rate_limit_event":
                limit = event.rate_limit_info
                self.resets_at = limit.resets_at if limit.status == "rejected" else None
            case "result":
                self._take(event)

    def close(self, exit_code: int, ending: str) -> None:
        if not self.ended and (result := read_claude_result(ending)):
            self._take(result)
        super().close(exit_code, ending)

    def _take(self, result: ClaudeResult) -> None:
        self.ended, self.message, self.usage = True, result.message, result.spent
        self.denied = list(result.denied_tools[:MAX_DENIED])
        self.error, self.status = (result.message, result.status) if result.failed else (None, None)
        self.out_of_budget = result.subtype == "error_max_budget_usd"


def read_claude_result(stdout: str) -> ClaudeResult | None:
    """Return the last result in `stdout`, which may be a stream of events or mixed with noise."""
    return next(_results_from_last(stdout), None)


def _results_from_last(stdout: str) -> Iterator[ClaudeResult]:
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
                yield ClaudeResult.model_validate(event)
