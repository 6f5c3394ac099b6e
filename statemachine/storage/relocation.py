"""Following a project that was moved, copied or mounted elsewhere, with its store inside it."""

import os
import re
from dataclasses import replace
from pathlib import Path

from statemachine.record import Record


def relocate(record: Record, home: Path) -> None:
    """Point `record` at the project around `home`, if that is where its project has gone.

    Left alone, a copy would have its agents edit the original. If only the store has moved, the
    workflow's folder is not beside it, and the work folder is still right.
    """
    old_home, workdir = Path(record.home), Path(record.workdir)
    if workdir.is_relative_to(old_home.parent) and old_home.name == home.name:
        moved = home.parent / workdir.relative_to(old_home.parent)
        workdir = moved if (moved / record.folder).is_dir() or not workdir.is_dir() else workdir
    rehome(record, workdir, home)


def rehome(record: Record, workdir: Path, home: Path) -> None:
    """Give `record` another work folder and store, also where its prompts' text names them."""
    places = {record.home: str(home), record.workdir: str(workdir)}
    olds = "|".join(map(re.escape, sorted(filter(None, places), key=len, reverse=True)))
    old_place = re.compile(rf"(?<![\w./-])(?:{olds})(?![\w-])")

    def moved(text: str) -> str:
        return old_place.sub(lambda match: places[match[0]], text)

    record.home, record.workdir = str(home), os.fspath(workdir)
    record.folder = moved(record.folder)
    record.plan = record.plan and moved(record.plan)
    record.artifacts = [replace(each, path=moved(each.path)) for each in record.artifacts]
    for task in record.visit.tasks:
        task.brief, task.last_failure = moved(task.brief), moved(task.last_failure)
        task.reading = list(map(moved, task.reading))
    if record.failure:
        record.failure.brief = moved(record.failure.brief)
    if record.pause:
        record.pause.reason = moved(record.pause.reason)
