"""Following a project that was moved, copied or mounted elsewhere, with its store inside it."""

import os
import re
from pathlib import Path

from statemachine.record import Record


def relocate(record: Record, home: Path) -> None:
    """Point `record` at the project around `home`, if that is where its project has gone.

    Left alone, a copy would have its agents edit the original. If only the store has moved, the
    workflow's folder is not beside it, and the paths are still right.
    """
    old_home = Path(record.home)
    old_root = re.compile(rf"(?<![\w./-]){re.escape(str(old_home.parent))}(?=/|\Z)")

    def moved(text: str) -> str:
        return old_root.sub(lambda _: str(home.parent), text)

    came_along = os.path.isdir(moved(record.folder)) or not os.path.isdir(record.workdir)
    if old_home.name != home.name or not came_along:
        return
    step = record.step
    record.home = str(home)
    record.workdir, record.folder = moved(record.workdir), moved(record.folder)
    record.plan = record.plan and moved(record.plan)
    record.given_plan = record.given_plan and moved(record.given_plan)
    record.findings, step.backup = moved(record.findings), step.backup and moved(step.backup)
    for artifact in record.artifacts:
        artifact.path = moved(artifact.path)
    for task in step.tasks:
        task.output, task.reading = moved(task.output), list(map(moved, task.reading))
        task.brief, task.last_failure = moved(task.brief), moved(task.last_failure)
    if record.pause:
        record.pause.reason = moved(record.pause.reason)
