"""Gemini CLI. None of its modes is read-only by itself, so a policy says what a role may do."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from classifiers.llm.agents.gemini import GeminiReport, Rule, command_line
from classifiers.llm.agents.invocation import Invocation, option
from classifiers.llm.agents.report import Report
from commands.agents.access import NEVER, Access, with_commands
from commands.agents.protocol import Agent, Job

_WRITING = ["write_file", "replace"]
_WEB = ["google_web_search", "web_fetch"]
# Leaving plan mode is approved unasked, and turns every permission on.
_PLAN_MODE = ["enter_plan_mode", "exit_plan_mode"]
_CAT = "cat *"
_CAT_NOTE = "If read_file refuses a file that this task names, read it with cat."
_AT_NOTE = r"In this message \@ stands for the at sign alone."


class Gemini(Agent):
    name = "gemini"
    reports_cost = False

    def invocation(self, job: Job, scratch: Path) -> Invocation:
        access = job.access.with_tools_applied()
        argv = command_line(job.model, _rules(job, access), scratch)
        if job.output.is_relative_to(scratch):
            argv += ["--include-directories", str(job.output.parent)]
        argv += option("--resume", job.session.id if job.session else None)
        # `@path` would inline that file.
        prompt, signs = re.subn(
            r"(?<!\\)@", r"\\@", with_commands(job.prompt, _commands(access), _CAT_NOTE)
        )
        return Invocation(argv, f"{prompt}{_AT_NOTE}\n" if signs else prompt)

    def new_report(self) -> Report:
        return GeminiReport()

    def needs_draft(self, job: Job) -> bool:
        return not job.output.is_relative_to(job.workdir) or ".git" in job.output.parts


def _commands(access: Access) -> tuple[str, ...]:
    """Add `cat`, as Gemini CLI's read_file refuses what git ignores or is outside the project."""
    return (*access.commands, _CAT)


def _rules(job: Job, access: Access) -> Iterator[Rule]:
    """What is allowed has the lowest priority, so that the user's own denials still hold."""
    allow: Rule = {"decision": "allow", "priority": 0}
    deny: Rule = {"decision": "deny", "priority": 999}
    yield {"toolName": _PLAN_MODE, **deny}
    yield {"toolName": _WEB, **(allow if access.web else deny)}
    for commands, decision in ((NEVER, deny), (_commands(access), allow)):
        for command in commands:
            yield {"toolName": "run_shell_command", "commandRegex": _regex(command), **decision}
    if access.edits:
        yield {"toolName": _WRITING, **allow}
        return
    inside = job.output.is_relative_to(job.workdir)
    for path in (job.output, *([job.output.relative_to(job.workdir)] if inside else [])):
        pattern = rf'\x00"file_path":"{_literal(str(path))}"'
        yield {"toolName": _WRITING, "argsPattern": pattern, **allow}


def _regex(command: str) -> str:
    """Match a whole command inside the JSON of a call, whose arguments are parted by NUL."""
    stem = command.removesuffix(" *")
    ending = '"' if stem == command else '[ "]'
    return r"[^\x00]*".join(map(_literal, stem.split("*"))) + ending


def _literal(text: str) -> str:
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", json.dumps(text, ensure_ascii=False)[1:-1])
