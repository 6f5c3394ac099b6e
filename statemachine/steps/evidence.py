"""Checking a task's output. An agent's word is not evidence; a file that passes these checks is."""

import re
from pathlib import Path

from classifiers.base.errors import BadInput
from classifiers.base.text import one_line, read_text
from classifiers.judgments import is_service_error
from statemachine.record import Assignment, Record
from statemachine.steps.plan import find_phases, read_plan, read_plan_text

_UNDERLINE = re.compile(r"=+|-{2,}")
# Front matter and comments, which a template leaves behind.
_UNSEEN = re.compile(r"\A\s*+---\n(?:[\w-]+:.*\n)++---|<!--[^<>]*-->")


def problem_with(record: Record, task: Assignment) -> str | None:
    """Say what `task`'s output lacks, or None if it is evidence of the work."""
    output = Path(task.output)
    if not output.is_file():
        return f"{output} does not exist."
    try:
        text = read_text(output, lenient=True)
        if not has_substance(text):
            return f"{output} holds nothing but headings and white space."
        if is_service_error(text):
            return f"{output} holds only an error message: {one_line(text, 200)}"
        if task.role == "reviewer":
            from classifiers.judgments.review import check_review

            check_review(text)
        return _problem_with_plan(output, record.step.backup) if task.role == "planner" else None
    except BadInput as error:
        return str(error)


def has_substance(text: str) -> bool:
    lines = [line.strip() for line in _UNSEEN.sub("", text).split("\n")]
    return any(
        re.search(r"[^\W_]", line)
        and not re.match(r"#{1,6}(\s|$)", line)
        and not _UNDERLINE.fullmatch(below)
        for line, below in zip(lines, [*lines[1:], ""], strict=True)
    )


def _problem_with_plan(plan: Path, backup: str | None) -> str | None:
    if backup is None:
        done = all(phase.done for phase in read_plan(plan))
        return f"{plan} is new, yet every phase is marked complete." if done else None
    before = read_plan_text(Path(backup))
    if read_plan_text(plan).split() == before.split():
        return f"{plan} is unchanged: it does not differ from its backup, {backup}."
    if find_phases(before) or find_phases(read_plan_text(plan)):
        read_plan(plan)  # A spec or a backlog that never had phases need not gain them.
    return None
