"""Working out a state's tasks. Each gets an id and an output that no earlier task had."""

import os
from dataclasses import replace
from pathlib import Path

from classifiers.base.errors import WfsmError, warn
from classifiers.base.files import write_atomically
from classifiers.base.text import read_bytes
from classifiers.scope import Scope
from statemachine.record import Artifact, Assignment, Record, Role, Step
from statemachine.states import DEBUG, DOCUMENT, IMPLEMENT, PLAN, RESEARCH, State
from statemachine.steps.prompts import quote

_FOLDERS: dict[Role, str] = {
    "researcher": "reports",
    "planner": "plans",
    "implementer": "summaries",
    "reviewer": "reviews",
    "debugger": "debug",
    "documenter": "docs",
}


def lacks_plan(record: Record, state: State) -> bool:
    """Tell whether `state` needs an existing plan and has none to go by."""
    if record.scope is Scope.RESEARCH_AND_REVISE:
        needed = state in (RESEARCH, PLAN)
    else:
        needed = state is IMPLEMENT and follows_plan(record)
    return needed and not (record.plan and os.path.isfile(record.plan))


def follows_plan(record: Record) -> bool:
    return not record.quick and record.scope is not Scope.TEST_AND_DEBUG


def settle(record: Record) -> None:
    """Give the current state its first tasks. The test state has none until the tests have run."""
    _assign_first(record)
    for task in record.step.tasks:
        Path(task.output).parent.mkdir(parents=True, exist_ok=True)
    record.step.settled = True


def preview(drafted: Record) -> list[Assignment]:
    """Return the tasks with which a drafted workflow would start, and write nothing."""
    record = replace(drafted, state=drafted.route[0], step=Step(), serials={})
    if not lacks_plan(record, record.state):
        _assign_first(record)
    return record.step.tasks


def settle_if_possible(record: Record) -> None:
    """Settle a state that was not entered by `advance`. If that fails, `advance` tries again."""
    if record.step.settled or not record.on_route or record.finished:
        return
    try:
        if not lacks_plan(record, record.state):
            settle(record)
    except (WfsmError, OSError) as error:
        record.step.tasks = []
        warn(f"{record.state} has no tasks yet. {error}")


def keep_outputs(record: Record) -> None:
    """Note the current tasks' outputs as work for later tasks to read."""
    for task in record.step.tasks:
        artifact = Artifact(record.state, task.output, task.subject)
        if os.path.isfile(task.output) and artifact not in record.artifacts:
            record.artifacts.append(artifact)


def assign_next_phase(record: Record) -> None:
    """Hand out the next open phase, if there is one.

    A phase that was open when the state began stays open until wfsm has seen its evidence,
    whatever an agent writes in the plan. Phases added to the plan since then join the queue.
    """
    from statemachine.steps.plan import BadPlan, read_plan
    from statemachine.steps.plan_search import phase_file

    plan, step = Path(record.plan or ""), record.step
    phases = read_plan(plan)
    if lost := set(step.phases) - {phase.number for phase in phases}:
        raise BadPlan(
            f"Phase {min(lost)} has gone from {plan}.",
            "Put it back, or take the plan as it now is with `wfsm rewind implement`.",
        )
    queue = [
        phase
        for phase in phases
        if phase.number in step.phases or not (phase.done or phase.number in record.marked_phases)
    ]
    step.phases, step.tasks = [phase.number for phase in queue], []
    for phase in queue[:1]:
        name = f"Phase {phase.number}: {phase.title}".removesuffix(": ")
        brief = (
            f"Carry out {name}\nThe plan is {plan}. Leave its other phases to others, and its "
            "headings as they are: wfsm marks the phase complete."
        )
        task = _assign(
            record, "implementer", f"phase_{phase.number.replace('.', '_')}", name, brief
        )
        if details := phase_file(plan, phase.number):
            task.reading.append(str(details))


def assign_review(record: Record, changed: list[str] | None, patch: bytes | None) -> None:
    """Hand out the review of what changed since the first edit. None means that is not known."""
    task = _assign(record, "reviewer", "review", "Review")
    Path(task.output).parent.mkdir(parents=True, exist_ok=True)
    if changed is None or patch is None:
        task.brief = "There is no record of what changed. Find it from the summaries and the code."
    elif not changed:
        task.brief = "No file has changed since the work began. Is the request met all the same?"
    else:
        diff = Path(task.output).with_suffix(".diff")
        write_atomically(diff, patch)
        task.brief = (
            f"Review the changes in {diff}. Anything else that is uncommitted was there before, "
            "and is not under review. The changed files are:\n" + quote("\n".join(changed[:100]))
        )
    ran = record.tests == "passed"
    task.brief += "\nThe tests pass." if ran else "\nNo tests were run, so read with extra care."


def _assign_first(record: Record) -> None:
    assigners = {
        RESEARCH: _assign_research,
        PLAN: _assign_plan,
        IMPLEMENT: _assign_implementation,
        DEBUG: _assign_debugging,
        DOCUMENT: _assign_documentation,
    }
    if assign := assigners.get(record.state):
        assign(record)


def _assign_research(record: Record) -> None:
    if any(artifact.state is RESEARCH for artifact in record.artifacts):
        return  # It was kept when the scope was corrected.
    for topic in record.classification.research_topics:
        brief = "Your topic:\n" + quote(f"{topic.short_name}: {topic.detailed_description}")
        _assign(record, "researcher", topic.filename_slug, topic.short_name, brief)


def _assign_plan(record: Record) -> None:
    if record.scope is Scope.RESEARCH_AND_REVISE:
        _assign_revision(record)
        return
    name = Path(record.folder).name.partition("_")[2]
    earlier = sorted(Path(record.folder, "plans").glob("*_plan.md"))
    task = _assign(record, "planner", f"{name}_plan", "Plan")
    if record.scope is Scope.DEBUG_ONLY:
        task.brief = "Start with the diagnosis: the cause, and the evidence. Then plan the fix."
    if record.step.note and earlier:
        task.brief += f"\nThe plan that was sent back is {earlier[-1]}."
    task.brief = task.brief.strip()
    record.plan, record.marked_phases = task.output, []


def _assign_revision(record: Record) -> None:
    plan = Path(record.plan or "")
    task = _assign(record, "planner", "before_revision", "Revised plan")
    Path(task.output).parent.mkdir(parents=True, exist_ok=True)
    write_atomically(Path(task.output), read_bytes(plan))
    record.step.backup, task.output = task.output, str(plan)
    task.brief = (
        "Revise the existing plan in place, as the request asks. Keep its layout, what is still "
        "right in it, and the status of finished phases."
    )


def _assign_implementation(record: Record) -> None:
    if record.quick:
        _assign(record, "implementer", "change", "The change", "Make the whole change requested.")
    elif follows_plan(record):
        assign_next_phase(record)


def _assign_debugging(record: Record) -> None:
    parts = []
    if record.findings:
        parts.append(f"The last round found:\n{quote(record.findings)}")
    baseline = record.baseline
    if baseline and baseline.tests == "failed":
        parts.append(
            "The tests already failed before this work began. Of those failures, fix only what "
            f"belongs to the request, and leave unrelated ones alone:\n{quote(baseline.report)}"
        )
    elif baseline and baseline.tests == "passed":
        parts.append("The tests passed before this work began.")
    _assign(record, "debugger", "debug_report", "Debugging", "\n\n".join(parts))


def _assign_documentation(record: Record) -> None:
    task = _assign(record, "documenter", "summary", "Documentation")
    if record.tests == "failed" and record.tested_tree:
        task.brief = f"Documenting broke the tests. Put that right:\n{quote(record.findings)}"


def _assign(record: Record, role: Role, slug: str, subject: str, brief: str = "") -> Assignment:
    folder = Path(record.folder, _FOLDERS[role])
    while True:
        serial = record.next_serial(role)
        output = folder / f"{serial:03}_{slug}.md"
        if not os.path.lexists(output):  # A file that is already there proves nothing.
            break
    earlier = [record.plan, *(artifact.path for artifact in record.artifacts)]
    reading = [path for path in dict.fromkeys(earlier) if path and os.path.exists(path)]
    task = Assignment(f"{role}-{serial}", role, str(output), subject, brief, reading)
    record.step.tasks.append(task)
    return task
