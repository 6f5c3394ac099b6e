"""What goes to a back end, and what comes back: a reply or a fault."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from classifiers.base.secrets import without_secrets
from classifiers.classification import FallbackReason

MAX_REPLY_BYTES = 1_000_000
BACK_OFF = 0.5  # Seconds before a retry, unless the server names its own.


@dataclass(frozen=True)
class Question:
    """Our instructions, the user's data, and the JSON Schema of an answer.

    The API takes only closed objects, and no bounds on numbers, strings or lists.
    """

    system: str
    data: Mapping[str, object]
    schema: dict[str, Any]

    @property
    def prompt(self) -> str:
        """The data as JSON, in which no text can pass for an instruction or a slash command."""
        data = without_secrets(dict(self.data))
        return json.dumps(data, ensure_ascii=False).encode(errors="replace").decode()

    @property
    def instructions_with_schema(self) -> str:
        """The instructions, for a back end that cannot hold the model to a schema."""
        return f"{self.system}\n\nThe JSON Schema of your answer: {json.dumps(self.schema)}"

    @property
    def as_one_message(self) -> str:
        """Instructions and data together, for a back end that keeps its own system prompt."""
        return f"{self.instructions_with_schema}\n\nThe material:\n{self.prompt}"


def object_schema(**properties: object) -> dict[str, Any]:
    """Return the JSON Schema of an object that has all of `properties`, and no others."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


@dataclass(frozen=True)
class Reply:
    """What a model said. With a `defect`, such as a refusal, it is no answer."""

    text: str
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None  # Where the back end knows it.
    defect: str | None = None


class Fault(Exception):
    """A call that brought no reply. It is worth one more try if it has a `retry_after`."""

    def __init__(
        self, reason: FallbackReason, detail: str, *, retry_after: float | None = None
    ) -> None:
        super().__init__(detail)
        self.reason = reason
        self.retry_after = retry_after


def timed_out() -> Fault:
    return Fault("timeout", "no reply came in time")


def fault_for_status(status: int, detail: str, retry_after: float = BACK_OFF) -> Fault:
    """Name the fault behind an HTTP error status."""
    if status in (401, 402, 403):
        return Fault("auth", detail)
    if status == 429:
        return Fault("rate-limited", detail, retry_after=retry_after)
    may_pass = status in (408, 409) or status >= 500
    return Fault("unavailable", detail, retry_after=retry_after if may_pass else None)


# Takes a question, a model's name and a deadline on the monotonic clock. Raises only Fault.
Backend = Callable[[Question, str, float], Reply]
