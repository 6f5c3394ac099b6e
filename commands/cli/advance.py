"""`next`, `advance` and `fail`: the step protocol."""

import math
from argparse import ArgumentParser, Namespace
from pathlib import Path

from commands.cli.command import Command, Result, standard_input
from commands.cli.display import show, table, waiting_for
from commands.cli.selection import add_id, selected
from commands.streams import tell
from statemachine.errors import Paused

_SILENT_WAIT = 3.0  # Seconds after which `advance` says what it is waiting for.


def _next(args: Namespace) -> Result:
    workflow = selected(args, or_latest=True)
    return show(workflow, workflow.next(), acted=False)


def _advance_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--from",
        dest="source",
        metavar="STATE|TASK",
        help="the state or task to leave; once it is left, a repeat only prints the tasks",
    )
    parser.add_argument(
        "--wait", type=float, metavar="S", help="return after S seconds if the tests still run"
    )
    add_id(parser)


def _advance(args: Namespace) -> Result:
    # A repeat of the last step finds the workflow complete, and must still succeed.
    workflow = selected(args, or_latest=args.source is not None)
    patience = math.inf if args.wait is None else args.wait
    tasks = workflow.advance(from_state=args.source, wait=min(patience, _SILENT_WAIT))
    if patience > _SILENT_WAIT and (doing := waiting_for(workflow)):
        tell(f"wfsm: waiting for {doing}\n")
        tasks = workflow.advance(from_state=workflow.state, wait=patience - _SILENT_WAIT)
    return show(workflow, tasks)


def _fail_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--task", metavar="ID", help="the task, if several are open")
    parser.add_argument("--exit-code", type=int, default=1, metavar="N", help="default: 1")
    parser.add_argument("--output", metavar="FILE", help="what the agent printed; - for stdin")
    add_id(parser)


def _fail(args: Namespace) -> Result:
    workflow = selected(args)
    try:
        analysis = workflow.fail(args.task, exit_code=args.exit_code, output=_output(args.output))
    except Paused:
        return show(workflow)
    wait = "" if analysis.wait_seconds is None else f"wait {analysis.wait_seconds or 60:g} s, then "
    rows = [
        ("Failure", f"{analysis.category}: {analysis.summary}"),
        ("Advice", f"{wait}{analysis.suggestion}"),
        ("Next", workflow.pause_reason or workflow.next_command or ""),
    ]
    shown = show(workflow, workflow.next())
    return Result({**(shown.data or {}), **analysis.to_dict()}, table(rows), shown.exit_code)


def _output(name: str | None) -> str | Path:
    if name == "-":
        from classifiers.judgments.failure.excerpt import read_excerpt

        return read_excerpt(standard_input())
    return Path(name) if name else ""


COMMANDS = {
    "next": Command(add_id, _next, "wfsm next", "wfsm next --json"),
    "advance": Command(_advance_arguments, _advance, "wfsm advance --from research --wait 60"),
    "fail": Command(_fail_arguments, _fail, "wfsm fail --exit-code 124 --output agent.log"),
}
