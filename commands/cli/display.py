"""A workflow and its tasks, as a person reads them."""

import os
from collections.abc import Sequence
from pathlib import Path

from classifiers.base.text import one_line, printable
from commands.cli.command import Result
from commands.cli.proof_rows import proof_rows
from statemachine.backlog.rules import is_in_backlog
from statemachine.prompts import Task
from statemachine.states import COMPLETE, INITIALIZE
from statemachine.view import record_of
from statemachine.workflow import Workflow

PAUSED = 3


def show(workflow: Workflow, tasks: Sequence[Task] | None = None, *, acted: bool = True) -> Result:
    """Give the workflow, with `tasks` if any. A command that `acted` exits 3 on a pause."""
    data = workflow.to_dict()
    if tasks is not None:
        data["tasks"] = [task.to_dict() for task in tasks]
    text = _tasks(workflow, tasks) if tasks else table(status_rows(workflow))
    return Result(data, text, PAUSED if acted and workflow.status == "paused" else 0)


def status_rows(workflow: Workflow) -> list[tuple[str, str]]:
    why = workflow.classification
    fallback = f", {why.fallback_reason}" if why.fallback_reason else ""
    checked = workflow.scope.changes_code or workflow.test_command
    return [
        ("Workflow", workflow.id),
        ("Request", one_line(workflow.description, 200)),
        ("Follows", _follows(workflow)),
        ("Scope", f"{workflow.scope} (confidence {why.confidence:.2f}; {why.source}{fallback})"),
        ("Why", one_line(why.reasoning, 300)),
        ("Route", route_line(workflow)),
        ("Steps", steps_line(workflow)),
        ("Status", _status(workflow)),
        ("Waiting", f"for {doing}" if (doing := waiting_for(workflow)) else workflow.waiting or ""),
        ("Plan", near(workflow.plan) if workflow.plan and os.path.isfile(workflow.plan) else ""),
        ("Tests", _tests(workflow) if checked else ""),
        ("Review", workflow.review or ""),
        *proof_rows(record_of(workflow)),
        ("Rounds", f"{workflow.rounds} of {workflow.max_rounds}" if workflow.rounds else ""),
        ("Cost", "" if workflow.cost_usd is None else f"${workflow.cost_usd:.2f}"),
        ("Branch", workflow.branch or ""),
        *_worktree(workflow),
        ("Folder", "" if record_of(workflow).is_queued else near(workflow.folder)),
        *(_findings(workflow) if workflow.status == "complete" else ()),
        ("Next", workflow.pause_reason or workflow.next_command or _follow_up(workflow)),
    ]


def waiting_for(workflow: Workflow) -> str | None:
    """Say which commands are running for a workflow, if any are."""
    return record_of(workflow).visit.waiting_for if workflow.status == "active" else None


def table(rows: Sequence[tuple[str, str]]) -> str:
    """Lay out labelled values, leaving out the empty ones."""
    indent = "\n" + " " * 10
    return printable(
        "\n".join(f"{label:<9} " + indent.join(value.split("\n")) for label, value in rows if value)
    )


def route_line(workflow: Workflow) -> str:
    """Draw the route with the current state in brackets: `initialize → [research] → complete`."""
    line = _chain(workflow, [INITIALIZE, *workflow.route], workflow.state)
    return line if "[" in line else f"{line} (off the route, in [{workflow.state}])"


def steps_line(workflow: Workflow) -> str:
    """Draw the steps likewise, unless the route has said it all."""
    is_plain = [*workflow.steps, COMPLETE] == workflow.route and workflow.workflow == workflow.scope
    name = "" if workflow.workflow == workflow.scope else f"{one_line(workflow.workflow)}: "
    return "" if is_plain else name + _chain(workflow, workflow.steps, workflow.step)


def near(path: Path) -> str:
    """Show a path from the current folder if it lies below it."""
    here = Path(os.getcwd())
    return str(path.relative_to(here) if here in path.parents else path)


def exports(workflow: Workflow) -> str:
    """Give lines for `eval`, in which every value stays text."""
    import json
    import shlex

    why = workflow.classification
    values = {
        "WFSM_ID": workflow.id,
        "WORKFLOW_DESCRIPTION": workflow.description,
        "WORKFLOW_SCOPE": workflow.scope,
        "WORKFLOW_SCOPE_CONFIDENCE": why.confidence,
        "WORKFLOW_SCOPE_REASONING": why.reasoning,
        "RESEARCH_COMPLEXITY": why.research_complexity,
        "RESEARCH_TOPICS_JSON": json.dumps(why.to_dict()["research_topics"]),
        "CURRENT_STATE": workflow.state,
        "TERMINAL_STATE": workflow.terminal_state,
    }
    return "\n".join(f"export {name}={shlex.quote(str(value))}" for name, value in values.items())


def _chain(workflow: Workflow, names: Sequence[str], current: str | None) -> str:
    loops = {step.name for step in record_of(workflow).flow.steps if step.on_demand}
    links = (
        (" ⇄ " if name in loops else " → ", f"[{name}]" if name == current else name)
        for name in names
    )
    return "".join(arrow + name for arrow, name in links)[3:]


def _follows(workflow: Workflow) -> str:
    """Name the workflow that this one continues, and at the start the steps that it is spared."""
    spared = ", ".join(record_of(workflow).done) if workflow.state is INITIALIZE else ""
    if workflow.continues and spared:
        return f"{workflow.continues} (already done: {spared})"
    return workflow.continues or ""


def _findings(workflow: Workflow) -> list[tuple[str, str]]:
    """List what a finished workflow has to tell. Work that was built on is no longer news."""
    record = record_of(workflow)
    spent = ("Answer", "Phases") if record.flow.edits else ()
    return [(label, text) for label, text in record.remarks.items() if label not in spent]


def _worktree(workflow: Workflow) -> list[tuple[str, str]]:
    record = record_of(workflow)
    state, is_waiting = record.worktree, record.awaits_landing
    failure = state.failure.partition("\n")[0] if state and state.failure else ""
    request = state.pull_request if state and is_waiting else None
    # A shared request whose worktree is on another machine has only its reports here.
    is_gone = state and (state.removed or not Path(record.workdir).is_relative_to(state.path))
    return [
        ("Worktree", record.workdir if record.has_worktree and not is_gone else ""),
        ("Landing", failure or ("" if request is None else f"a pull request is open {request}")),
        ("Landed", f"{record.landed[:10]} on {record.base}" if record.landed else ""),
    ]


def _follow_up(workflow: Workflow) -> str:
    if workflow.status != "complete":
        return ""
    if (record := record_of(workflow)).awaits_landing and record.flow.edits:
        if record.worktree and record.worktree.failure:
            return f"wfsm rewind debug --id {record.id}"
        return f"wfsm {'land' if record.verified else 'diff'} --id {record.id}"
    if record.shared:
        return f'wfsm add "REQUEST" --after {record.id}'
    next_stage = "now build it" if workflow.plan else "now plan that"
    request = "REQUEST" if workflow.scope.changes_code else next_stage
    return f'wfsm continue "{request}" --id {workflow.id}'


def _status(workflow: Workflow) -> str:
    if workflow.status == "complete":
        return "complete, verified" if workflow.verified else "complete, not verified"
    if workflow.pause_kind:
        return f"paused for a person ({workflow.pause_kind})"
    if workflow.runner == "live":
        return "active, with a live runner"
    if workflow.status == "active" and is_in_backlog(record_of(workflow)):
        return "active, waiting for a worker"
    return "stopped: no runner is alive" if workflow.runner else workflow.status


def _tests(workflow: Workflow) -> str:
    result: str = "tests not run" if workflow.tests == "not-run" else workflow.tests
    passed = [proof["check"] for proof in workflow.proof if proof["result"] == "passed"]
    if result == "failed" and "tests" in passed:
        result = "failed, but only as before the work"
    command = workflow.test_command
    return f"{result} ({one_line(command) if command else 'no test command: see --test-command'})"


def _tasks(workflow: Workflow, tasks: Sequence[Task]) -> str:
    together = f"{len(tasks)} tasks, which can be done at the same time" if tasks[1:] else "1 task"
    return "\n\n".join(
        [
            table(
                [("Workflow", workflow.id), ("Route", route_line(workflow)), ("To do", together)]
            ),
            *(f"===== {task.id} =====\n{task.prompt.rstrip()}" for task in tasks),
            f"===== Then: wfsm advance --from {tasks[0].id} --id {workflow.id}",
        ]
    )
