"""`--dry-run`: what a request would do, shown without creating anything."""

from dataclasses import replace
from pathlib import Path

from commands.cli.command import Result
from commands.cli.display import status_rows, table
from statemachine import steps
from statemachine.assignments import assign, lacks_plan
from statemachine.folders import next_folder
from statemachine.plans import Unit, read_plan
from statemachine.prompts import render
from statemachine.record import Assignment, Record, Visit
from statemachine.storage.store import Store
from statemachine.workflow import Workflow
from statemachine.workspace import placement


def dry_run(drafted: Record) -> Result:
    record, unnumbered = replace(drafted), drafted.path(drafted.folder)
    if not record.continues:
        record.folder = record.relative(next_folder(unnumbered.parent, unnumbered.name))
    if (record.settings.branch or record.settings.worktree) and not record.branch:
        placement.require_repository(Path(record.workdir))
        record.branch = placement.branch_name(record, None)
    workflow, first, units = Workflow(Store.find(), record), _first_tasks(record), _units(record)
    rows = [row for row in status_rows(workflow) if row[0] not in ("Workflow", "Status", "Next")]
    rows += [
        ("Phases", "\n".join(unit.name for unit in units if not unit.skipped)),
        ("Skipped", "\n".join(f"{unit.name} ({unit.skipped})" for unit in units if unit.skipped)),
        ("Agent", record.settings.agent or "claude"),
        ("First", "\n".join(f"{task.id}: {task.subject}" for task in first)),
        ("Dry run", "nothing was created"),
    ]
    unborn = {
        "checkpoint": None,
        "next_command": None,
        "dry_run": True,
        "tasks": [render(replace(record, visit=Visit(t.step)), t).to_dict() for t in first],
        "units": [{"name": unit.name, "skipped": unit.skipped} for unit in units],
    }
    return Result(workflow.to_dict() | unborn, table(rows))


def _first_tasks(drafted: Record) -> list[Assignment]:
    step = next(each for each in drafted.flow.steps if each.name not in drafted.done)
    record = replace(drafted, visit=Visit(step.name), serials=dict(drafted.serials))
    work = [] if lacks_plan(record, step) else steps.load(step.kind).tasks(record)
    return [assign(record, each) for each in work]


def _units(record: Record) -> list[Unit]:
    is_built = record.flow.has("implement") and not record.flow.has("plan")
    follows_it = record.plan and is_built and record.size != "small"
    return read_plan(record.path(record.plan or "")).units if follows_it else []
