"""The events of `codex exec --json`, and how to ask Codex one question."""

import json
import os
import re
import tomllib
from pathlib import Path

from pydantic import Field

from classifiers.llm.agents.invocation import Invocation, option
from classifiers.llm.agents.report import Lenient, Report, SessionId, Tokens, Usage, tool_call
from classifiers.llm.question import Question

_STATUS = re.compile(r"\bstatus:? ([45]\d\d)\b")
_OUTAGE = re.compile(r"stream disconnected|high demand|at capacity")  # These name no status.
_TOOLS = (
    *("shell_tool", "unified_exec", "code_mode_host", "view_image", "image_generation"),
    *("goals", "sleep_tool", "apps", "plugins", "hooks"),
)


class _Change(Lenient):
    path: str = ""


class _Item(Lenient):
    type: str = ""
    status: str = ""
    text: str = ""
    command: str = ""
    query: str = ""
    changes: list[_Change] = Field(default_factory=list)

    @property
    def call(self) -> str:
        paths = ", ".join(change.path for change in self.changes)
        return tool_call(self.type, {"command": self.command, "query": self.query, "path": paths})


class _Usage(Lenient):
    input_tokens: Tokens = 0
    output_tokens: Tokens = 0


class _Error(Lenient):
    message: str = "The turn failed."


class _Event(Lenient):
    type: str = ""
    thread_id: SessionId | None = None
    item: _Item = _Item()
    usage: _Usage = _Usage()
    error: _Error = _Error()


class CodexReport(Report):
    def _read_event(self, line: str) -> None:
        event = _Event.model_validate_json(line)
        match event.type, event.item.type:
            case "thread.started", _:
                self.session = event.thread_id
            case "item.completed", "agent_message":
                self.message = event.item.text
            case _, "command_execution" | "file_change" | "web_search" | "mcp_tool_call":
                self.doing = event.item.call
                if event.item.status == "declined":
                    self._note_denial(self.doing)
            case "turn.completed", _:
                self.ended = True
                self.usage = Usage(event.usage.input_tokens, event.usage.output_tokens)
            case "turn.failed", _:
                self.ended, self.error = True, event.error.message
                if status := _STATUS.search(self.error):
                    self.status = int(status[1])
                elif _OUTAGE.search(self.error):
                    self.status = 503


def command_line(model: str | None, *settings: str) -> list[str]:
    """Start a headless run. With no approvals, nothing can be let out of the sandbox."""
    overrides = ('approval_policy="never"', *settings)
    return [
        *("codex", "exec", "--json", "--skip-git-repo-check"),
        *option("--model", model),
        *(word for setting in overrides for word in ("--config", setting)),
    ]


def quoted(text: str) -> str:
    """Write `text` as a TOML string."""
    return json.dumps(text, ensure_ascii=False)


def ask_with(question: Question, model: str | None, folder: Path) -> Invocation:
    schema = folder / "schema.json"
    schema.write_text(json.dumps(question.schema))
    servers = ",".join(f"{quoted(name)}={{enabled=false}}" for name in _mcp_servers())
    argv = command_line(
        model,
        *(f"features.{tool}=false" for tool in _TOOLS),
        *("agents.enabled=false", 'web_search="disabled"', f"mcp_servers={{{servers}}}"),
        'model_reasoning_effort="low"',
    )
    argv += ["--sandbox", "read-only", "--ephemeral", "--output-schema", str(schema), "-"]
    return Invocation(argv, question.as_one_message)


def _mcp_servers() -> list[str]:
    """Name the user's MCP servers, since no setting turns them all off."""
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    try:
        return list(tomllib.loads((home / "config.toml").read_text()).get("mcp_servers", {}))
    except (OSError, ValueError, TypeError):
        return []  # Codex says itself what is wrong with its settings.
