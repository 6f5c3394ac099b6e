"""The parts of the docs that are drawn from the code, between `generated` and `end` comments."""

import argparse
import re
from pathlib import Path

from commands.cli.inspecting import mermaid
from commands.cli.main import COMMANDS, load
from statemachine.states import ROUTES, TERMINALS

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
    rows = [
        f"| `{scope}` | {', '.join(route).replace('test, debug', 'test ⇄ debug')} "
        f"| {TERMINALS[scope]} | {'yes' if scope.changes_code else 'no'} |"
        for scope, route in ROUTES.items()
    ]
    head = ["| Scope | Route | Terminal state | Changes code |", "|---|---|---|---|"]
    return "\n".join([f"```mermaid\n{mermaid()}\n```\n", *head, *rows])


def _commands() -> str:
    return "\n\n".join(map(_command, COMMANDS))


def _command(name: str) -> str:
    command, parser = load(name)
    rows = [
        f"| `{_spelling(action)}` | {action.help or ''} |".replace("|FILE", "\\|FILE")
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
