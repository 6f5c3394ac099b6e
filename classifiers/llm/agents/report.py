"""What an agent has said so far, gathered from the JSON lines that it prints."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated

from pydantic import (
    BaseModel,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
)
from pydantic_core import PydanticUseDefault

from classifiers.base.secrets import hide_secrets
from classifiers.base.text import one_line

Tokens = Annotated[int, Field(ge=0, le=10**12, strict=True)]
Dollars = Annotated[float, Field(ge=0, le=10**9, strict=True)]
# A session id is stored, and goes on a command line, where it must not pass for a flag.
SessionId = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.:-]{0,199}$")]

MAX_DENIED = 100

_SUBJECTS = ("command", "file_path", "filePath", "notebook_path", "url", "path", "pattern", "query")
_ERROR = re.compile(r"\berror\b", re.IGNORECASE)


class Lenient(BaseModel):
    """Part of an event. Agents change their formats, so a field that does not fit is left out."""

    @field_validator("*", mode="wrap")
    @classmethod
    def _or_default(cls, value: object, validate: ValidatorFunctionWrapHandler) -> object:
        try:
            return validate(value)
        except ValidationError:
            raise PydanticUseDefault from None


@dataclass(frozen=True)
class Usage:
    """Input tokens include the cached ones. `cost_usd` is None if the agent reports no cost."""

    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None

    def __add__(self, other: "Usage") -> "Usage":
        costs = [cost for cost in (self.cost_usd, other.cost_usd) if cost is not None]
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            round(sum(costs), 8) if costs else None,
        )


@dataclass
class Report:
    """Each agent has a subclass, which fills this in from its own events."""

    session: str | None = None
    doing: str = ""  # The agent's latest tool call, such as "Bash(pytest -q)".
    message: str = ""  # The last thing that the agent said.
    usage: Usage = Usage()
    denied: list[str] = field(default_factory=list)
    ended: bool = False  # The latest event was the closing one.
    error: str | None = None
    status: int | None = None  # The HTTP status behind the error.
    resets_at: datetime | None = None  # When the usage limit lifts, if an event gives the time.
    out_of_budget: bool = False

    def read(self, line: str) -> None:
        """Take in one line of the agent's output, whether or not it is an event."""
        if line.startswith("{"):
            with suppress(ValidationError):
                self._read_event(line)

    def close(self, exit_code: int, ending: str) -> None:
        """Take in the exit code and the end of the output, where a failure to start is told."""
        if exit_code and self.error is None:
            lines = [line for line in ending.split("\n") if line.strip() and line[0] != "{"]
            lines = [*filter(_ERROR.search, lines)] or lines or [f"It exited with {exit_code}."]
            self.error = lines[-1].strip()

    def _note_denial(self, call: str) -> None:
        if len(self.denied) < MAX_DENIED:
            self.denied.append(call)

    def _read_event(self, line: str) -> None:
        raise NotImplementedError


def tool_call(name: str, arguments: dict[str, object]) -> str:
    """Name a call by its tool and what it acts on, as in "Bash(rm -rf build)"."""
    subjects = (arguments.get(key) for key in _SUBJECTS)
    subject = next((text for text in subjects if text and isinstance(text, str)), None)
    return one_line(name) + (f"({one_line(hide_secrets(subject), 200)})" if subject else "")
