"""The events of `opencode run --format json`, and how to ask opencode one question."""

import json
from collections.abc import Mapping
from pathlib import Path

from pydantic import Field

from classifiers.llm.agents.invocation import Invocation, option
from classifiers.llm.agents.report import (
    Dollars,
    Lenient,
    Report,
    SessionId,
    Tokens,
    Usage,
    tool_call,
)
from classifiers.llm.question import Question

_DENIALS = ("The user has specified a rule", "The user rejected permission")


class _Cache(Lenient):
    read: Tokens = 0
    write: Tokens = 0


class _Tokens(Lenient):
    input: Tokens = 0
    output: Tokens = 0
    reasoning: Tokens = 0
    cache: _Cache = _Cache()


class _State(Lenient):
    input: dict[str, object] = Field(default_factory=dict)
    error: str = ""


class _Part(Lenient):
    text: str = ""
    tool: str = ""
    state: _State = _State()
    reason: str = ""
    tokens: _Tokens = _Tokens()
    cost: Dollars | None = None

    @property
    def spent(self) -> Usage:
        used = self.tokens
        read = used.input + used.cache.read + used.cache.write
        # opencode gives a cost of 0 for a model whose price it does not know.
        return Usage(read, used.output + used.reasoning, self.cost or None)


class _Details(Lenient):
    message: str = ""
    status: int | None = Field(default=None, alias="statusCode")
    retryable: bool = Field(default=False, alias="isRetryable")


class _Error(Lenient):
    name: str = "The run failed."
    data: _Details = _Details()


class _Event(Lenient):
    type: str = ""
    session: SessionId | None = Field(default=None, alias="sessionID")
    part: _Part = _Part()
    error: _Error = _Error()


class OpencodeReport(Report):
    def _read_event(self, line: str) -> None:
        event = _Event.model_validate_json(line)
        part, details = event.part, event.error.data
        self.session = self.session or event.session
        # opencode has no closing event, but only its last step stops without calling a tool.
        self.ended = event.type == "error" or part.reason == "stop"
        match event.type:
            case "text":
                self.message = part.text
            case "tool_use":
                self.doing = tool_call(part.tool, part.state.input)
                if part.state.error.startswith(_DENIALS):
                    self._note_denial(self.doing)
            case "step_finish":
                self.usage += part.spent
            case "error":
                self.error = details.message or event.error.name
                self.status = details.status or (503 if details.retryable else None)


def invocation(
    prompt: str, model: str | None, permissions: Mapping[str, object], folder: Path, *flags: str
) -> Invocation:
    """Start a headless run in `folder`. Without a title, opencode would pay a model for one."""
    argv = ["opencode", "run", "--format", "json", "--title", "wfsm", *option("--model", model)]
    # opencode goes by $PWD, and not by its real working folder.
    env = {"PWD": str(folder), "OPENCODE_PERMISSION": json.dumps(permissions)}
    return Invocation([*argv, *flags], prompt, env)


def ask_with(question: Question, model: str | None, folder: Path) -> Invocation:
    return invocation(question.as_one_message, model, {"*": "deny"}, folder, "--pure")
