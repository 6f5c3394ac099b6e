"""Turning a stored assignment into the task that an agent is given."""

import re
from pathlib import Path
from typing import NamedTuple

from statemachine.record import Assignment, Record, Role
from statemachine.steps.instructions import FORMATS, INSTRUCTIONS, READ_ONLY_ROLES


class Task(NamedTuple):
    """One piece of work. It is done when `output` holds what `prompt` asks for."""

    id: str
    role: Role
    prompt: str
    output: Path

    def to_dict(self) -> dict[str, str]:
        """Return the JSON form."""
        return {name: str(value) for name, value in self._asdict().items()}


def open_assignments(record: Record) -> list[Assignment]:
    """List what is still to be done now, which is nothing while the workflow waits."""
    if record.status != "active" or record.step.outcome is not None or record.step.test_run:
        return []
    return [task for task in record.step.tasks if task.agent != "finished"]


def render(record: Record, task: Assignment) -> Task:
    test_command = record.settings.test_command
    read_only = task.role in READ_ONLY_ROLES
    sections = [
        _instructions(record, task),
        f"## The request\n{quote(record.description)}",
        task.brief and f"## Your task\n{task.brief}",
        record.step.note and f"## Why this is being done again\n{quote(record.step.note)}",
        task.last_failure and f"## Your last attempt\n{task.last_failure}",
        task.reading and "## Read first\n" + "\n".join(f"- {path}" for path in task.reading),
        test_command
        and not read_only
        and f"## Tests\nThe work is checked by running:\n{quote(test_command)}",
        f"## Output\nThe project is in {record.workdir}. When the work is done, write this file:\n"
        f"{task.output}\n\n{FORMATS[task.role]}",
        read_only and "Change no other file.",
    ]
    prompt = "\n\n".join(section for section in sections if isinstance(section, str) and section)
    return Task(task.id, task.role, prompt + "\n", Path(task.output))


def quote(text: str) -> str:
    """Fence `text` so that nothing in it can end the fence."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def _instructions(record: Record, task: Assignment) -> str:
    own = record.settings.roles.get(task.role)
    if own is None or own.prompt is None:
        return INSTRUCTIONS[task.role]
    values = {
        "request": record.description,
        "output": task.output,
        "default": INSTRUCTIONS[task.role],
    }
    # One pass, so that braces in the request stay as they are.
    return re.sub(
        r"\{(request|output|default)\}", lambda match: values[match[1]], own.prompt.strip()
    )
