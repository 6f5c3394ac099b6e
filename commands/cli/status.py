"""`status`, `history` and `graph`: the commands that only read."""

from argparse import ArgumentParser, Namespace

from classifiers.base.errors import BadInput, choose
from classifiers.base.text import one_line
from commands.cli.command import Command, Result
from commands.cli.display import exports, route_line, show, steps_line
from commands.cli.selection import add_id, selected
from statemachine.states import INITIALIZE, TABLE
from statemachine.view import record_of
from statemachine.workflow import Workflow


def _status_arguments(parser: ArgumentParser) -> None:
    add_id(parser)
    parser.add_argument("--env", action="store_true", help="print `export` lines for `eval`")


def _status(args: Namespace) -> Result:
    workflow = selected(args, or_latest=True)
    return (
        Result(workflow.to_dict(), exports(workflow)) if args.env else show(workflow, acted=False)
    )


def _history(args: Namespace) -> Result:
    history = selected(args, or_latest=True).history()
    lines = (
        f"{move['at']}  {move['from']:<10} → {move['to']:<10} {one_line(move['reason'] or '', 300)}"
        for move in history
    )
    return Result({"history": history}, "\n".join(map(str.rstrip, lines)) or "No moves yet.")


def _graph_arguments(parser: ArgumentParser) -> None:
    add_id(parser)
    parser.add_argument("--format", default="text", help="text (the default) or mermaid")
    parser.add_argument(
        "--mermaid", dest="format", action="store_const", const="mermaid", help="--format mermaid"
    )


def _graph(args: Namespace) -> Result:
    style = choose("format", args.format, ("text", "mermaid"))
    workflow = None
    try:
        workflow = selected(args, or_latest=True)
    except BadInput as error:
        if error.code != "no-workflow" or args.id:  # With no workflow, there is still the table.
            raise
    drawings = {"text": _text_graph(workflow), "mermaid": mermaid(workflow)}
    table = {str(state): list(targets) for state, targets in TABLE.items()}
    return Result({"table": table, **drawings}, drawings[style])


def _text_graph(workflow: Workflow | None) -> str:
    lines = [
        f"{'>' if workflow and state is workflow.state else ' '} {state:<10}"
        + (f" → {', '.join(targets)}" if targets else "")
        for state, targets in TABLE.items()
    ]
    route = [f"\nRoute of {workflow.scope}: {route_line(workflow)}"] if workflow else []
    route += [f"Steps: {steps_line(workflow)}"] if workflow and steps_line(workflow) else []
    return "\n".join(map(str.rstrip, lines + route))


def mermaid(workflow: Workflow | None = None) -> str:
    """Draw the table, and mark a workflow's route, steps and state."""
    lines = ["stateDiagram-v2", f"    [*] --> {INITIALIZE}"]
    lines += [f"    {state} --> {target}" for state in TABLE for target in TABLE[state] or ["[*]"]]
    if workflow:
        rest = [state for state in (INITIALIZE, *workflow.route) if state is not workflow.state]
        lines += [
            "    classDef route stroke-width:3px",
            "    classDef current fill:#fc3,color:#000,stroke-width:3px",
            f"    class {','.join(rest)} route",
            f"    class {workflow.state} current",
        ]
        for state in workflow.route:
            # The settings allow only lower-case letters, digits, - and _ in a step's name.
            names = [step.name for step in record_of(workflow).flow.steps if step.state is state]
            if names not in ([], [state]):
                lines.append(f"    note right of {state}: {', '.join(names)}")
    return "\n".join(lines)


COMMANDS = {
    "status": Command(_status_arguments, _status, "wfsm status", 'eval "$(wfsm status --env)"'),
    "history": Command(add_id, _history, "wfsm history --id 20261225-token"),
    "graph": Command(_graph_arguments, _graph, "wfsm graph", "wfsm graph --mermaid > route.mmd"),
}
