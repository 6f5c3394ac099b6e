"""Claude Code, by `claude -p`."""

import json
import re
from dataclasses import replace
from pathlib import Path

from classifiers.llm.agents.claude import ClaudeReport
from classifiers.llm.agents.invocation import Invocation, option
from classifiers.llm.agents.report import Report, Usage
from commands.agents.access import NEVER, with_commands
from commands.agents.protocol import Agent, Job

_READING = ("Read", "Glob", "Grep")
_WEB = ("WebSearch", "WebFetch")
_LEAST_BUDGET = 1e-4


class Claude(Agent):
    name = "claude"
    reports_cost = True

    def invocation(self, job: Job, scratch: Path) -> Invocation:
        access = job.access
        usual = _READING + _WEB if access.web else _READING
        tools = usual if access.allowed_tools is None else access.allowed_tools
        # These rules hold paths and commands, which --allowedTools would split at a comma. A rule's
        # path is a pattern in which `//` is the root, and `Edit` covers every way of writing.
        output = f"Edit(/{_escaped(str(job.output), '*?[]')})"
        reading = (f"Read(/{_escaped(str(folder), '*?[]')}/**)" for folder in access.readable)
        permissions = {
            "allow": [output, *reading, *map(_bash, access.commands)],
            "deny": [*map(_bash, NEVER)],
        }
        budget = None if job.budget is None else f"{max(job.budget, _LEAST_BUDGET):.4f}"
        argv = [
            *("claude", "-p", "--output-format", "stream-json", "--verbose"),
            *("--permission-mode", "acceptEdits" if access.edits else "dontAsk"),
            *("--settings", json.dumps({"permissions": permissions})),
            *option("--model", job.model),
            *option("--max-budget-usd", budget),
            *option("--resume", job.session.id if job.session else None),
            *(("--allowedTools", *tools) if tools else ()),
        ]
        prompt = with_commands(job.prompt, access.with_tools_applied().commands)
        # With attachments on, `@path` in a quoted text would inline that file.
        return Invocation(argv, prompt, {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"})

    def new_report(self) -> Report:
        return ClaudeReport()

    def needs_draft(self, job: Job) -> bool:
        """Claude Code lets nothing write under `.claude` or `.git` unattended."""
        return not {".claude", ".git"}.isdisjoint(job.output.parts)

    def own_share(self, reported: Usage, earlier: Usage) -> Usage:
        """Claude Code reports the whole session's cost, but the tokens of this try alone."""
        total, before = reported.cost_usd, earlier.cost_usd
        if total is None or before is None or total < before:
            return reported
        return replace(reported, cost_usd=round(total - before, 8))


def _bash(command: str) -> str:
    return f"Bash({_escaped(command, '')})"


def _escaped(text: str, wildcards: str) -> str:
    return re.sub(rf"[\\(){re.escape(wildcards)}]", r"\\\g<0>", text)
