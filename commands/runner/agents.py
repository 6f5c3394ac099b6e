"""One try at one task, by `claude` or by any command that reads a prompt from stdin."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from classifiers.base.errors import BadInput
from classifiers.base.files import write_atomically
from classifiers.base.process import TIMED_OUT, missing_program, run_group
from classifiers.judgments import is_service_error
from classifiers.judgments.failure.excerpt import excerpt_of
from classifiers.llm.agents.claude import read_claude_result
from commands.runner import claude
from statemachine.prompts import Task
from statemachine.record import Record, Settings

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
    draft: Path | None  # Where the agent writes, if it may not write the output itself.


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
    elif program := missing_program(settings.agent, workdir):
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
    draft = None
    if settings.agent is None:
        draft = logs / task.id / task.output.name if claude.is_protected(task.output) else None
        argv = claude.command_line(
            task.role,
            not any(t.edits for t in record.visit.tasks),
            draft or task.output,
            settings,
            budget,
        )
        env["CLAUDE_CODE_DISABLE_ATTACHMENTS"] = "1"  # Or `@path` in a quoted text inlines a file.
    else:
        argv = ["/bin/sh", "-c", settings.agent]
    log = logs / f"{task.id}.{len(list(logs.glob(f'{task.id}.*.log'))) + 1}.log"
    return Launch(task, argv, env, Path(record.workdir), log, settings.task_timeout, budget, draft)


def attempt(launch: Launch, *, cancel: threading.Event, holding: int) -> Attempt:
    with launch.log.open("w+b") as log, _drafting(launch) as prompt:
        try:
            exit_code = run_group(
                launch.argv,
                stdin=prompt.encode(errors="replace"),
                stdout=log,
                timeout=launch.timeout,
                cwd=launch.workdir,
                env=launch.env,
                cancel=cancel,
                holding=[holding],
            )
        except OSError as error:
            return Attempt(_NOT_FOUND, f"{launch.argv[0]}: command not found: {error}")
        log.seek(max(0, os.fstat(log.fileno()).st_size - _RESULT_BYTES))
        result = read_claude_result(log.read(_RESULT_BYTES).decode(errors="replace"))
    output = excerpt_of(launch.log)
    if result is None:
        return Attempt(exit_code or int(is_service_error(output)), output)
    return Attempt(
        exit_code or int(result.failed or is_service_error(result.message)),
        output,
        result.total_cost_usd,
        result.denied_tools,
        out_of_budget=result.subtype == "error_max_budget_usd" and exit_code != TIMED_OUT,
    )


@contextmanager
def _drafting(launch: Launch) -> Iterator[str]:
    """Give the prompt to send. With a draft, it names that, and the draft becomes the output."""
    task, draft = launch.task, launch.draft
    if draft is None:
        yield task.prompt
        return
    draft.parent.mkdir(exist_ok=True)
    draft.unlink(missing_ok=True)
    if task.output.exists():
        shutil.copyfile(task.output, draft)  # A plan under revision.
    yield task.prompt.replace(str(task.output), str(draft))
    if draft.is_file():
        write_atomically(task.output, draft.read_bytes())
