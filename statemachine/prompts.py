"""Turning a stored assignment into the task that an agent is given."""

import re
from pathlib import Path
from typing import NamedTuple

from classifiers.base.text import strip_escapes
from statemachine.record import Assignment, Record

# No offer begins a line with its keyword, so that an echo of the prompt takes up none of them.
_BLOCKED = (
    "If you cannot go on without a person, or the request and the tests conflict, do not guess: "
    "end the file with the line `Status: BLOCKED`, and your question below it."
)
_TOO_BIG = (
    "This was taken for a small change. If it needs research or a plan, stop early: write what "
    "you have learnt, and end the file with the line `Status: TOO_BIG`."
)
_TIDY_UP = "Remove the scratch files that you made, such as backups and saved test output."
_NO_CHANGE = "If no file needs to change, add a line that begins `No-change:` and gives the reason."
_NEEDS_TEST = (
    "A fix or a feature needs a test that fails without it; if none can, add a line that begins "
    "`No-test:` to your output, with the reason. Old tests are run on your code too, and a test "
    "that you skip, remove or rewrite is noticed."
)


class _Fields(NamedTuple):
    id: str
    role: str
    prompt: str
    output: Path


class Task(_Fields):
    """One piece of work, of the step `step`. It is done when `output` holds what `prompt` asks."""

    step = ""  # Not a field, so that a task still unpacks to four values.

    def to_dict(self) -> dict[str, str]:
        """Return the JSON form."""
        return {name: str(value) for name, value in self._asdict().items()} | {"step": self.step}


def open_assignments(record: Record) -> list[Assignment]:
    """List what is still to be done now, which is nothing while the workflow waits."""
    visit = record.visit
    if record.status != "active" or visit.outcome is not None or visit.job or visit.answered:
        return []
    return [task for task in visit.tasks if task.agent != "finished"]


def may_be_too_big(record: Record, task: Assignment) -> bool:
    """Tell whether `task` may refuse the short route, as any that edits there can."""
    return record.size == "small" and not record.quick and task.edits


def render(record: Record, task: Assignment) -> Task:
    output, note = record.path(task.output), record.visit.note
    earlier = "\n".join(map(quote, record.earlier_requests))
    sections = [
        _instructions(record, task),
        earlier and f"## What was asked before\nThe request follows on from:\n{earlier}",
        f"## The request\n{quote(record.description)}",
        record.answers and "## Questions answered\n" + "\n".join(map(quote, record.answers)),
        task.brief and f"## Your task\n{task.brief}",
        note and f"## Why this is being done again\n{quote(note)}",
        task.last_failure and f"## Your last attempt\n{task.last_failure}",
        task.reading and "## Read first\n" + "\n".join(f"- {record.path(p)}" for p in task.reading),
        task.edits and _checks(record, task),
        f"## Output\nThe project is in {record.workdir}. When the work is done, write this file:\n"
        f"{output}\n\n{task.form}",
        "\n".join(_ways_out(record, task)),
        _TIDY_UP if task.edits else "Change no other file.",
    ]
    prompt = "\n\n".join(section for section in sections if isinstance(section, str) and section)
    rendered = Task(task.id, task.role, strip_escapes(prompt) + "\n", output)
    rendered.step = task.step
    return rendered


def quote(text: str) -> str:
    """Fence `text` so that nothing in it can end the fence."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def _instructions(record: Record, task: Assignment) -> str:
    own = record.settings.roles.get(task.role)
    if own is None or own.prompt is None:
        return task.instructions
    values = {
        "request": record.description,
        "output": str(record.path(task.output)),
        "default": task.instructions,
    }
    # One pass, so that braces in the request stay as they are.
    return re.sub(
        r"\{(request|output|default)\}", lambda match: values[match[1]], own.prompt.strip()
    )


def _checks(record: Record, task: Assignment) -> str:
    settings, folders = record.settings, record.settings.folders
    own = settings.steps.get(task.step)
    named = {"tests": settings.test_command, **settings.checks, task.step: own and own.check}
    lines = []
    for name, command in named.items():
        if command and name in folders:
            lines.append(f"In {record.path(folders[name])}:")
        if command:
            lines.append(quote(command))
    if settings.test_command and _is_author(record, task):
        lines.append(_NEEDS_TEST)
    return "\n".join(["## Tests", "The work is checked by running:", *lines]) if lines else ""


def _ways_out(record: Record, task: Assignment) -> list[str]:
    offers = {
        _NO_CHANGE: _is_author(record, task),
        _TOO_BIG: may_be_too_big(record, task),
        _BLOCKED: True,
    }
    return [offer for offer, applies in offers.items() if applies]


def _is_author(record: Record, task: Assignment) -> bool:
    """Tell the step that makes the change, and the one that mends it, from those that add to it."""
    step = record.flow.find(task.step)
    return bool(step and record.flow.deep and (step is record.flow.author or step.on_demand))
