"""Each task's output: an agent's word is only a claim, but it must at least have given it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from statemachine.checks.outcomes import Ask, Missing, More, Outcome, Passed, TooBig
from statemachine.prompts import may_be_too_big
from statemachine.record import Assignment, Record
from statemachine.steps.step import Work

if TYPE_CHECKING:
    from statemachine.workspace.workspace import Workspace


def written(record: Record, space: Workspace) -> Outcome:
    """Every task has an output that is evidence of work, and no agent is blocked."""
    tasks = record.visit.tasks
    problems = {
        task.id: problem for task in tasks if (problem := _problem_with(record, space, task))
    }
    if problems:
        return Missing(problems)
    if blocked := [task for task in tasks if space.output(task).question]:
        if record.visit.answered:
            again = "You were blocked. The answer is above: carry on from where you stopped."
            return More([redo(task, again) for task in blocked])
        asked = (f"{task.id} asks: {space.output(task).question}" for task in blocked)
        return Ask("question", "\n".join(asked))
    if any(may_be_too_big(record, task) and space.output(task).too_big for task in tasks):
        return TooBig("the change is too big for the short route")
    return Passed()


def redo(task: Assignment, why: str) -> Work:
    """Ask for a task again, as a new one that has the old one's brief."""
    return Work(
        slug=Path(task.backup or task.output).stem.partition("_")[2],
        subject=task.subject,
        brief=f"{why}\n\n{task.brief}".strip(),
        reading=[*task.reading, task.output],
        revises=task.output if task.backup else None,
        step=task.step,
        redoes=task.redoes or task.id,
    )


def _problem_with(record: Record, space: Workspace, task: Assignment) -> str | None:
    if task.agent == "started":
        return f"its agent did not finish; `wfsm resume {record.id}` redoes it."
    return space.problem_with(task)
