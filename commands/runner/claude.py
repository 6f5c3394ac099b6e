"""The default agent: `claude -p`, with only the permissions that a role needs."""

import json
import re
from pathlib import Path

from statemachine.record import RoleSettings, Settings

_READING = ["Read", "Glob", "Grep"]
_WEB = ["WebSearch", "WebFetch"]


def command_line(
    role: str, read_only: bool, output: Path, settings: Settings, budget: float | None
) -> list[str]:
    own = settings.roles.get(role, RoleSettings())
    usual = _READING + _WEB if role == "researcher" else _READING
    tools = usual if own.allowed_tools is None else own.allowed_tools
    # These rules hold paths and commands, which --allowedTools would split at a comma. A rule's
    # path is a pattern in which `//` is the root, and `Edit` covers every way of writing.
    allowed = [f"Edit(/{_escaped(str(output), '*?[]')})"]
    if settings.test_command and not read_only:
        tests = _escaped(settings.test_command, "*")
        allowed += [f"Bash({tests})", f"Bash({tests} *)"]
    permissions = {"allow": allowed, "deny": ["Bash(git push *)"]}
    return [
        *("claude", "-p", "--output-format", "json"),
        *("--permission-mode", "dontAsk" if read_only else "acceptEdits"),
        *("--settings", json.dumps({"permissions": permissions})),
        *(("--model", own.model) if own.model else ()),
        *(("--max-budget-usd", f"{max(budget, 1e-4):.4f}") if budget is not None else ()),
        *(("--allowedTools", *tools) if tools else ()),
    ]


def is_protected(path: Path) -> bool:
    """Tell whether Claude Code lets nothing write `path` unattended, as under `.claude/specs`."""
    return ".claude" in path.parts


def _escaped(text: str, wildcards: str) -> str:
    return re.sub(rf"[\\(){re.escape(wildcards)}]", r"\\\g<0>", text)
