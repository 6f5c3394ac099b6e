"""One try at one task, by `claude` or by any command that reads a prompt from stdin."""

import os
import re
import shlex
import shutil
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path

from classifiers.base.errors import BadInput
from classifiers.base.process import TIMED_OUT, run_group
from classifiers.judgments import is_service_error
from classifiers.judgments.logs.excerpt import excerpt_of
from classifiers.llm.claude_result import read_claude_result
from statemachine.record import Record, RoleSettings, Settings
from statemachine.steps.instructions import READ_ONLY_ROLES
from statemachine.steps.prompts import Task

_NOT_FOUND = 127  # As a shell reports it.
_RESULT_BYTES = 2_000_000


@dataclass(frozen=True)
class Launch:
    """Everything that a worker thread needs to run an agent."""

    task: Task
    argv: list[str]
    env: dict[str, str]
    workdir: Path
    log: Path
    timeout: float
    budget: float | None


@dataclass(frozen=True)
class Attempt:
    """How an agent ended. `exit_code` is 0 only if it also reported no error."""

    exit_code: int
    output: str
    cost: float | None = None
    denied_tools: tuple[str, ...] = ()
    out_of_budget: bool = False


def require_agent(settings: Settings, workdir: Path) -> None:
    """Refuse a run whose agent plainly cannot be started."""
    if settings.agent is None:
        if not shutil.which("claude"):
            raise BadInput(
                "`claude` is not on PATH.",
                "Install Claude Code, or name another agent with --agent.",
                code="no-agent",
            )
        return
    program = settings.agent.split()[0]
    lookup = ["/bin/sh", "-c", 'command -v "$1"', "sh", program]
    plain = re.fullmatch(r"[\w./-]+", program)  # Anything cleverer is left to the shell.
    if plain and subprocess.run(lookup, cwd=workdir, capture_output=True).returncode:
        raise BadInput(
            f"The agent `{program}` was not found from {workdir}.",
            "Check --agent.",
            code="no-agent",
        )


def prepare(record: Record, task: Task, *, home: Path, logs: Path, budget: float | None) -> Launch:
    settings = record.settings
    env = {
        **os.environ,
        "WFSM_HOME": str(home),
        "WFSM_ID": record.id,
        "WFSM_STATE": record.state,
        "WFSM_TASK": task.id,
        "WFSM_ROLE": task.role,
        "WFSM_OUTPUT": str(task.output),
    }
    if "CLAUDE_PROJECT_DIR" in env:
        env["CLAUDE_PROJECT_DIR"] = record.workdir
    if settings.agent is None:
        argv = _claude(task, settings, budget)
        env["CLAUDE_CODE_DISABLE_ATTACHMENTS"] = "1"  # Or `@path` in a quoted text inlines a file.
    else:
        argv = ["/bin/sh", "-c", settings.agent]
    log = logs / f"{task.id}.{len(list(logs.glob(f'{task.id}.*.log'))) + 1}.log"
    return Launch(task, argv, env, Path(record.workdir), log, settings.task_timeout, budget)


def attempt(launch: Launch, *, cancel: threading.Event, holding: int) -> Attempt:
    with launch.log.open("w+b") as log:
        try:
            exit_code = run_group(
                launch.argv,
                stdin=launch.task.prompt.encode(errors="replace"),
                stdout=log,
                timeout=launch.timeout,
                cwd=launch.workdir,
                env=launch.env,
                cancel=cancel,
                holding=[holding],
            )
        except OSError as error:
            return Attempt(_NOT_FOUND, f"{shlex.join(launch.argv[:1])}: command not found: {error}")
        log.seek(max(0, os.fstat(log.fileno()).st_size - _RESULT_BYTES))
        result = read_claude_result(log.read(_RESULT_BYTES).decode(errors="replace"))
    output = excerpt_of(launch.log)
    if result is None:
        return Attempt(exit_code or int(is_service_error(output)), output)
    return Attempt(
        exit_code or int(result.failed or is_service_error(result.message)),
        output,
        result.cost_usd,
        result.denied_tools,
        out_of_budget=result.subtype == "error_max_budget_usd" and exit_code != TIMED_OUT,
    )


def _claude(task: Task, settings: Settings, budget: float | None) -> list[str]:
    own = settings.roles.get(task.role, RoleSettings())
    read_only = task.role in READ_ONLY_ROLES
    tools = own.allowed_tools if own.allowed_tools is not None else _usual_tools(task, settings)
    # A rule's path is a pattern, in which `//` is the root. `Edit` covers every way of writing.
    output = re.sub(r"([*?\[\]\\()])", r"\\\1", str(task.output))
    return [
        *("claude", "-p", "--output-format", "json"),
        *("--permission-mode", "dontAsk" if read_only else "acceptEdits"),
        *(("--model", own.model) if own.model else ()),
        *(("--max-budget-usd", f"{max(budget, 1e-4):.4f}") if budget is not None else ()),
        *("--disallowedTools", "Bash(git push *)"),
        *("--allowedTools", *tools, f"Edit(/{output})"),
    ]


def _usual_tools(task: Task, settings: Settings) -> list[str]:
    tools = ["Read", "Glob", "Grep"]
    if task.role == "researcher":
        tools += ["WebSearch", "WebFetch"]
    if task.role not in READ_ONLY_ROLES and settings.test_command:
        tools += [f"Bash({settings.test_command})", f"Bash({settings.test_command} *)"]
    return tools
