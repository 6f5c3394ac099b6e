"""`fail`: what becomes of a task that did not work out."""

import filecmp
import itertools
from pathlib import Path

from classifiers.base.errors import BadInput, choose
from classifiers.base.files import write_atomically
from classifiers.judgments.failure import analyze_failure
from classifiers.judgments.failure.record import FailureAnalysis
from statemachine import pauses
from statemachine.errors import Refused
from statemachine.prompts import open_assignments, quote
from statemachine.record import Assignment, Record
from statemachine.workspace.workspace import Workspace

MAX_WAIT = 3600.0  # A limit that lasts longer than this is for a person to sit out.
_RESUMED = ".resumed.txt"


def find_task(record: Record, space: Workspace, task_id: str | None) -> Assignment:
    """Return the open task with this id; without one, the only task that can be meant."""
    tasks = {task.id: task for task in open_assignments(record)}
    if not tasks:
        raise Refused(
            f"There is no open task in {record.state}.",
            "`wfsm status` shows what comes next.",
            code="no-task",
        )
    if task_id is not None:
        return tasks[choose("task", task_id, tasks)]
    meant = [task for task in tasks.values() if space.problem_with(task)] or [*tasks.values()]
    if len(meant) > 1:
        names = ", ".join(task.id for task in meant)
        raise BadInput(f"Several tasks are open: {names}.", "Name one with --task.")
    return meant[0]


def analyse(
    record: Record, task: Assignment, space: Workspace, output: str | bytes | Path, exit_code: int
) -> FailureAnalysis:
    wrote = task.backup is None and record.path(task.output).exists()
    has_changes = wrote or bool(space.changes_since(record.visit.tree).names)
    return analyze_failure(output, exit_code, has_changes, settings=space.judging)


def note_failure(record: Record, task: Assignment, analysis: FailureAnalysis, detail: str) -> None:
    """Count the failure and brief the next attempt, or pause if there is to be none."""
    task.failures += 1
    going_on = "Its changes are still there: check them and carry on from where it stopped."
    lines = [
        f"It failed ({analysis.category}):\n{quote(f'{analysis.summary} {detail}'.strip())}",
        going_on if analysis.suggestion in ("resume", "split") else "",
        set_aside(record, task),
    ]
    task.last_failure = "\n".join(filter(None, lines))
    if analysis.suggestion == "escalate":
        why = "Another try would not help."
    elif analysis.suggestion == "split":
        why = "It is too large for one task: split its phase, or narrow the request."
    elif (analysis.wait_seconds or 0) > MAX_WAIT:
        why = "The wait is over an hour."
    elif task.failures > record.settings.task_retries:
        why = f"That was try {task.failures}, the last allowed."
    else:
        return
    summary = analysis.summary.removesuffix(".")
    what = f"{task.id} failed in {record.state} ({analysis.category}): {summary}."
    pauses.pause(record, "task-failed", " ".join(filter(None, (what, detail, why))))


def set_aside(record: Record, task: Assignment) -> str:
    """Put away what a try has just left, so that it is not taken for the next one's evidence."""
    output = record.path(task.output)
    if not output.is_file():
        return ""
    if task.backup is None:
        return f"What it had written is now in {output.rename(_unused_beside(output))}."
    # A plan under revision is the user's own file, and must never be missing.
    backup = record.path(task.backup)
    before = next(filter(Path.is_file, (backup.with_suffix(_RESUMED), backup)), None)
    if before is None or filecmp.cmp(before, output, shallow=False):
        return ""
    aside = _unused_beside(backup)
    write_atomically(aside, output.read_bytes())
    write_atomically(output, before.read_bytes())
    undone = f"{output} is as it was before the failed try, whose version is in {aside}."
    record.notices.append(undone)
    return undone


def clear_for_retry(record: Record, task: Assignment) -> str:
    """Get ready for another try, some time after the last, and say what became of its output."""
    if task.backup is None:
        return set_aside(record, task)
    # A person may have edited the plan since, so it stays, and a failure goes back only to here.
    plan, backup = record.path(task.output), record.path(task.backup)
    if not (plan.is_file() and backup.is_file()) or filecmp.cmp(backup, plan, shallow=False):
        backup.with_suffix(_RESUMED).unlink(missing_ok=True)
        return ""
    write_atomically(backup.with_suffix(_RESUMED), plan.read_bytes())
    return f"The plan has been edited, perhaps only in part. The original is {backup}."


def _unused_beside(path: Path) -> Path:
    names = (path.with_suffix(f".attempt{number}.txt") for number in itertools.count(1))
    return next(name for name in names if not name.exists())
