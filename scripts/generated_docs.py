"""The parts of the docs that are drawn from the code, between `generated` and `end` comments."""

import argparse
import re
from pathlib import Path

from classifiers.scope import Scope
from commands.cli.catalog import COMMANDS
from commands.cli.main import load
from commands.cli.status import mermaid
from statemachine.config import Settings
from statemachine.flows import flow_for
from statemachine.states import TERMINALS

DOCS = Path(__file__).parents[1] / "docs"


def regenerate(page: str) -> str:
    parts = {"states": _states, "commands": _commands}
    return re.sub(
        r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)",
        lambda match: f"{match[1]}{parts[match[2]]()}\n{match[3]}",
        page,
        flags=re.DOTALL,
    )


def _states() -> str:
    def row(scope: Scope) -> str:
        flow = flow_for(scope, Settings())
        steps = ", ".join(step.name for step in flow.steps if not step.on_demand)
        route = ", ".join(flow.route).replace("test, debug", "test ⇄ debug")
        return f"| `{scope}` | {steps} | {route} | {TERMINALS[scope]} |"

    rows = map(row, Scope)
    head = ["| Scope | Steps | Route | Terminal state |", "|---|---|---|---|"]
    return "\n".join([f"```mermaid\n{mermaid()}\n```\n", *head, *rows])


def _commands() -> str:
    return "\n\n".join(map(_command, COMMANDS))


def _command(name: str) -> str:
    command, parser = load(name)
    rows = [
        "| `{}` | {} |".format(_spelling(action).replace("|", "\\|"), action.help or "")
        for action in parser._actions
        if action.dest not in ("help", "json") and action.help != argparse.SUPPRESS
    ]
    table = "\n".join(["| Argument | Meaning |", "|---|---|", *rows]) if rows else ""
    examples = "\n".join(["```sh", *command.examples, "```"])
    return "\n\n".join(filter(None, [f"## {name}", parser.description, table, examples]))


def _spelling(action: argparse.Action) -> str:
    value = "" if action.nargs == 0 else str(action.metavar or action.dest.upper())
    return " ".join([*action.option_strings[-1:], value]).strip()


if __name__ == "__main__":
    for path in DOCS.glob("*.md"):
        path.write_text(regenerate(path.read_text()))
