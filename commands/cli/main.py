"""Parse a command line, run the command, and print its result or its error."""

import argparse
import io
import json
import os
import sys
import warnings
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from classifiers.base.errors import BadInput, WfsmError, WfsmWarning, unknown
from classifiers.base.project import project_root
from classifiers.base.text import printable
from commands.cli.catalog import COMMANDS, GROUPS
from commands.cli.command import Command, Result, error_fields
from commands.streams import discard, tell

# The commands that act on the shared backlog, if there is one.
_SHAREABLE = (
    *("add", "work", "list", "status", "history", "diff", "land", "clean"),
    *("approve", "answer", "abandon", "pause", "resume", "rewind", "correct"),
)
_READER_LEFT = 141  # As after SIGPIPE: the reader of our output has gone, as `head` does.
_EXAMPLES = (
    'wfsm run "add rate limiting to the upload route"',
    "wfsm add --batch todo.md && wfsm work --land",
    'wfsm verify --request "fix the rounding of totals"',
    "wfsm run --help",
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        hint = f"See `{self.prog} --help`."
        if message.startswith("unrecognized arguments") and " -" not in message:
            hint = f"Put text of several words in quotes. {hint}"
        raise BadInput(f"{message[:1].upper()}{message[1:300]}.", hint, code="usage")


def _formatter(prog: str) -> argparse.HelpFormatter:
    # A fixed width spares every command the import of shutil, and keeps the generated docs stable.
    return argparse.RawDescriptionHelpFormatter(prog, max_help_position=30, width=96)


def run(arguments: list[str]) -> int:
    """Run one command line and return its exit code."""
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    as_json = "--json" in options
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings():
        warnings.simplefilter("default", WfsmWarning)
        warnings.showwarning = lambda message, *_, **__: _tell(f"warning: {message}")
        return _print(_outcome(arguments, as_json), as_json)


def load(name: str) -> tuple[Command, argparse.ArgumentParser]:
    """Import the command called `name` and build its parser."""
    if name not in COMMANDS:
        raise unknown("command", name, COMMANDS)
    module, summary = COMMANDS[name]
    command: Command = import_module(f"commands.cli.{module}").COMMANDS[name]
    parser = _Parser(
        prog=f"wfsm {name}",
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog=_examples(command.examples),
        formatter_class=_formatter,
        allow_abbrev=False,
    )
    command.configure(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    return command, parser


def overview() -> str:
    lines = []
    for heading, group in GROUPS.items():
        lines += [f"{heading}:", *(f"  {name:<12}{what}" for name, (_, what) in group.items()), ""]
    groups = "\n".join(lines)
    return (
        "usage: wfsm COMMAND [--json] ...\n\n"
        "The referee of coding agents: it picks the workflow that a request needs, says what\n"
        "comes next, proves the result, and remembers everything on disk.\n\n"
        f"{groups}\n{_examples(_EXAMPLES)}\n\n"
        "exit codes: 0 done, 1 refused or failed, 2 bad input, 3 paused for a person"
    )


def _outcome(arguments: list[str], as_json: bool) -> Result:
    try:
        return _dispatch(arguments)
    except WfsmError as error:
        return _report(error, as_json)
    except BrokenPipeError:
        return Result(None, exit_code=_drop_output(_READER_LEFT))
    except OSError as error:
        cause = f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}."
        hint = "Check the path, its permissions and the free space, then try again."
        return _report(WfsmError(cause, hint, code="os-error"), as_json)
    except KeyboardInterrupt:
        hint = "`wfsm status` shows where things stand."
        return _report(WfsmError("Interrupted.", hint, code="interrupted"), as_json, 130)


def _dispatch(arguments: list[str]) -> Result:
    if arguments[:1] == ["--json"] and arguments[1:]:
        arguments = [arguments[1], "--json", *arguments[2:]]
    if arguments[:1] == ["help"] and arguments[1:] not in ([], ["--json"]):
        arguments = [arguments[1], "--help"]
    if arguments[:1] in ([], ["-h"], ["--help"], ["help"]):
        return Result({"commands": list(COMMANDS)}, overview())
    if arguments[0] == "--version":
        from importlib.metadata import version

        return Result({"version": version("wfsm")}, f"wfsm {version('wfsm')}")
    command, parser = load(arguments[0])
    args = parser.parse_args(arguments[1:])
    if arguments[0] in _SHAREABLE and _may_be_shared():
        from commands.fleet.cli import run_shared

        return run_shared(arguments[0], command, args)
    return command.run(args)


def _may_be_shared() -> bool:
    """Look for a sign of `[temporal]` without reading TOML, which `status` cannot afford."""
    if "WFSM_TASK" in os.environ:  # An agent reads its own machine's replica.
        return False
    with suppress(OSError), open(os.path.join(project_root(), "wfsm.toml"), "rb") as file:
        if b"temporal" in file.read().replace(b"\0", b""):
            return True
    return "WFSM_TEMPORAL_ADDRESS" in os.environ


def _examples(lines: tuple[str, ...]) -> str:
    return "examples:\n" + "\n".join(f"  {line}" for line in lines)


def _report(error: WfsmError, as_json: bool, exit_code: int | None = None) -> Result:
    if not as_json:
        _tell(str(error))
    return Result({"error": error_fields(error)}, exit_code=exit_code or error.exit_code)


def _print(result: Result, as_json: bool) -> int:
    try:
        if as_json and result.data is not None:
            print(json.dumps(result.data), flush=True)
        elif result.text and sys.stdout is not None:
            # A pipe gets the text exactly, as `eval` needs; a terminal obeys control characters.
            print(printable(result.text) if sys.stdout.isatty() else result.text, flush=True)
    except BrokenPipeError:
        return _drop_output(_READER_LEFT)
    except OSError as error:
        _tell(f"The command ran, but its output could not be written: {error.strerror}.")
        return _drop_output(1)
    return result.exit_code


def _drop_output(exit_code: int) -> int:
    discard(sys.stdout)
    return exit_code


def _tell(message: str) -> None:
    tell(f"wfsm: {printable(' '.join(message.splitlines()))}\n")
