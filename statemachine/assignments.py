"""Handing out a step's work. Each task gets an id and an output that no earlier task had."""

import os
from collections.abc import Sequence
from pathlib import Path

from classifiers.base.errors import WfsmError
from classifiers.base.files import write_atomically
from classifiers.base.text import read_bytes
from statemachine import steps
from statemachine.record import Artifact, Assignment, FlowStep, Record
from statemachine.steps.step import Role, Work

_HOUSE_RULES = (
    "AGENTS.md",
    "CLAUDE.md",
    "CONTRIBUTING.md",
    "CONTRIBUTING.rst",
    ".github/CONTRIBUTING.md",
)


def lacks_plan(record: Record, step: FlowStep) -> bool:
    """Tell whether `step` needs an existing plan and has none to go by."""
    has_plan = record.plan is not None and record.path(record.plan).is_file()
    return not has_plan and steps.load(step.kind).needs_plan(record)


def settle(record: Record, step: FlowStep) -> None:
    """Give the current visit its first tasks."""
    hand_out(record, steps.load(step.kind).tasks(record))
    record.visit.settled = True


def settle_if_possible(record: Record) -> None:
    """Settle a step that was not entered by `advance`. If that fails, `advance` tries again."""
    if (step := record.step) is None or record.visit.settled or record.finished:
        return
    try:
        if not lacks_plan(record, step):
            settle(record, step)
    except (WfsmError, OSError) as error:
        record.visit.tasks = []
        record.notices.append(f"{step.name} has no tasks yet. {error}")


def hand_out(record: Record, work: Sequence[Work]) -> None:
    """Make `work` the visit's tasks, in place of those that it had."""
    keep_outputs(record)
    record.visit.tasks = [assign(record, each) for each in work]
    for each, task in zip(work, record.visit.tasks, strict=True):
        record.visit.phases = list(each.phases or record.visit.phases)
        record.path(task.backup or task.output).parent.mkdir(parents=True, exist_ok=True)
        if each.notice and each.notice not in record.notices:
            record.notices.append(each.notice)
        if task.backup:
            write_atomically(record.path(task.backup), read_bytes(record.path(task.output)))
        if each.attachment:
            kept = Path(record.home, "runs", record.id, f"{task.id}.diff")
            write_atomically(kept, each.attachment)
            task.reading.insert(0, record.relative(kept))


def keep_outputs(record: Record) -> None:
    """Note the current tasks' outputs as work for later tasks to read."""
    for task in record.visit.tasks:
        artifact = Artifact(task.step, task.output, task.subject)
        if record.path(task.output).is_file() and artifact not in record.artifacts:
            record.artifacts.append(artifact)


def role_of(record: Record, step: FlowStep) -> Role:
    """Return a step's role. A custom step's has that step's name, and its prompt first."""
    role, own = steps.load(step.kind).role, record.settings.steps.get(step.name)
    assert role is not None, f"{step.name} has no role to give work to"
    if own is None:
        return role
    instructions = f"{own.prompt.strip()}\n\n{role.instructions}"
    return Role(step.name, role.folder, instructions, role.form, role.edits)


def assign(record: Record, work: Work) -> Assignment:
    """Make a task of `work`. This writes no file."""
    step = record.flow.find(work.step or record.visit.step)
    assert step is not None, "work belongs to a step of the flow"
    role = role_of(record, step)
    while True:
        serial = record.next_serial(role.name)
        fresh = os.path.join(record.folder, role.folder, f"{serial:03}_{work.slug}.md")
        if not os.path.lexists(record.path(fresh)):  # A file that is already there proves nothing.
            break
    earlier = [record.plan, *(artifact.path for artifact in record.artifacts), *work.reading]
    known = (record.relative(path) for path in (*_HOUSE_RULES, *earlier) if path)
    failure = None if work.step else record.failure_to_mend
    task = Assignment(
        id=f"{role.name}-{serial}",
        step=step.name,
        role=role.name,
        edits=role.edits,
        output=work.revises or fresh,
        subject=work.subject,
        instructions=role.instructions,
        form=role.form,
        brief="\n\n".join(filter(None, (failure.brief if failure else "", work.brief))),
        reading=[path for path in dict.fromkeys(known) if record.path(path).exists()],
        backup=fresh if work.revises else None,
        redoes=work.redoes,
    )
    if steps.load(step.kind).writes_plan and not work.revises:
        record.plan, record.phases = task.output, {}
    return task
