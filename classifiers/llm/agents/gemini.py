"""The events of `gemini --output-format stream-json`, and how to ask Gemini CLI one question."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import Field

from classifiers.llm.agents.invocation import Invocation, option
from classifiers.llm.agents.report import Lenient, Report, SessionId, Tokens, Usage, tool_call
from classifiers.llm.question import Question

Rule = dict[str, str | int | list[str]]  # One `[[rule]]` table of a policy.

_NO_LOGIN = 41
# After an API error Gemini CLI exits with the HTTP status, cut to its low byte by the system.
_STATUSES = {status % 256: status for status in (401, 402, 403, 404, 429, 500, 502, 503, 504)}


class _Stats(Lenient):
    input_tokens: Tokens = 0
    output_tokens: Tokens = 0


class _Error(Lenient):
    type: str = ""
    message: str = "The run failed."


class _Event(Lenient):
    type: str = ""
    session_id: SessionId | None = None
    role: str = ""
    content: str = ""
    tool_id: str = ""
    tool_name: str = ""
    parameters: dict[str, object] = Field(default_factory=dict)
    status: str = ""
    error: _Error = _Error()
    stats: _Stats = _Stats()


@dataclass
class GeminiReport(Report):
    _calls: dict[str, str] = field(default_factory=dict)
    _pieces: list[str] = field(default_factory=list)  # Of its latest message, which it streams.

    def _read_event(self, line: str) -> None:
        event = _Event.model_validate_json(line)
        match event.type:
            case "init":
                self.session = event.session_id
            case "message" if event.role == "assistant":
                self._pieces.append(event.content)
            case "tool_use":
                self._pieces.clear()
                self.doing = tool_call(event.tool_name, event.parameters)
                self._calls[event.tool_id] = self.doing
            case "tool_result":
                call = self._calls.pop(event.tool_id, "unknown tool")
                # A tool that the policy denies outright is not even registered.
                if event.error.type in ("policy_violation", "tool_not_registered"):
                    self._note_denial(call)
            case "result":
                self.ended = True
                self.usage = Usage(event.stats.input_tokens, event.stats.output_tokens)
                self.error = event.error.message if event.status == "error" else None

    def close(self, exit_code: int, ending: str) -> None:
        super().close(exit_code, ending)
        self.message = "".join(self._pieces)
        self.status = 401 if exit_code == _NO_LOGIN else _STATUSES.get(exit_code)


def command_line(model: str | None, rules: Iterable[Rule], folder: Path) -> list[str]:
    """Start a headless run under `rules`, which are saved in `folder`."""
    tables = (
        "[[rule]]\n"
        + "".join(f"{key} = {json.dumps(it, ensure_ascii=False)}\n" for key, it in rule.items())
        for rule in rules
    )
    policy = folder / "policy.toml"
    policy.write_text("\n".join(tables), encoding="utf-8")
    # Naming a policy would otherwise put the user's own out of force.
    users = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini", "policies")
    return [
        *("gemini", "--skip-trust", "--output-format", "stream-json"),
        *("--approval-mode", "default", "--policy", str(policy)),
        *option("--policy", str(users) if users.is_dir() else None),
        *option("--model", model),
    ]


def ask_with(question: Question, model: str | None, folder: Path) -> Invocation:
    no_tools: Rule = {"toolName": "*", "decision": "deny", "priority": 999}
    argv = command_line(model or "flash", [no_tools], folder)
    argv += ["--extensions", "none", "--allowed-mcp-server-names", "none"]
    instructions = folder / "system.md"
    instructions.write_text(question.instructions_with_schema, encoding="utf-8")
    # `@path` would send that file along. In JSON the escape means the same sign.
    prompt = question.prompt.replace("@", r"\u0040")
    return Invocation(argv, prompt, {"GEMINI_SYSTEM_MD": str(instructions)})
