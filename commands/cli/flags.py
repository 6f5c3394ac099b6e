"""The flags that `init`, `run` and `resume` share. Those that last are named for their settings."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from pathlib import Path
from typing import Any

from classifiers.base.errors import BadInput
from classifiers.base.project import project_root
from classifiers.base.text import MAX_REQUEST_BYTES, decode_verbatim, read_bytes
from commands.cli.command import read_file, read_request
from statemachine.config import Settings
from statemachine.draft import Request, draft
from statemachine.follow_ups import settings_after, workdir_after
from statemachine.record import Record
from statemachine.settings import load_settings

# An absent switch is None, which leaves its setting as it is.
_SWITCH: dict[str, Any] = {"action": "store_const", "const": True}


def add_request_flags(parser: ArgumentParser, *, text_is_optional: bool = False) -> None:
    add = parser.add_argument
    count = "?" if text_is_optional else None
    add("text", nargs=count, metavar="TEXT", help="the request; - reads it from stdin")
    add("--from-file", action="store_true", help="TEXT names a file that holds the request")
    add("--command", default="coordinate", metavar="NAME", help="the command that asked")
    add("--classification", metavar="JSON", help="a classification, @FILE, or - for stdin")
    add("--fallback", action="store_true", help="use the rules if that is invalid or unsure")
    add("--scope", metavar="S", help="name the scope, and call no classifier")
    add("--quick", action="store_true", help="a small change: implement, then test and debug")
    add("--size", metavar="SIZE", help="small takes the short route, large the full one; or auto")
    add("--workflow", metavar="NAME", help="follow a workflow of wfsm.toml, and call no classifier")
    add("--skip", action="append", metavar="STEP", help="leave STEP out; repeatable")
    add("--mode", metavar="M", help="the classification mode")
    add("--branch", help="work on a new branch", **_SWITCH)
    add("--worktree", help="work on a new branch in a checkout of its own", **_SWITCH)


def add_check_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--plan", metavar="FILE", help="an existing plan to carry out or revise")
    add("--test-command", metavar="CMD", help="how to run the tests (default: detected)")
    add("--test-timeout", type=float, metavar="S", help="seconds for one run of the tests")
    add("--require-tests", help="refuse to start without a test command", **_SWITCH)
    add("--max-rounds", type=int, metavar="N", help="rounds of tests and review (default: 3)")
    add(
        "--ask-before",
        action="append",
        metavar="STATE",
        help="pause before a state or step; repeatable",
    )
    add(
        "--may-change-tests",
        action="append",
        metavar="GLOB",
        help="approve changes to these tests in advance; repeatable",
    )
    add("--yes", help="approve the pauses `unsure` and `diagnosis` in advance", **_SWITCH)


def add_agent_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--agent", metavar="CMD", help="claude (default), codex, gemini, opencode or a command")
    add("--jobs", type=int, metavar="N", help="read-only tasks at a time (default: 4)")
    add("--task-timeout", type=float, metavar="S", help="seconds for one try at a task")
    add("--max-cost", type=float, metavar="USD", help="pause once this much is spent")


def settings_in(args: Namespace) -> dict[str, object]:
    return {each.name: getattr(args, each.name, None) for each in fields(Settings)}


def changes_settings(args: Namespace) -> bool:
    return any(value is not None for value in settings_in(args).values())


def settings_for(args: Namespace, earlier: Record | None = None) -> Settings:
    if earlier:
        return settings_after(earlier, settings_in(args), args.mode)
    root = Path(project_root())
    return load_settings(settings_in(args), root=root, start=Path.cwd(), mode=args.mode)


def request_in(args: Namespace, usual_size: str) -> Request:
    given = args.classification
    if args.text == "-" and given in ("-", "@-"):
        raise BadInput(
            "Only one of TEXT and --classification can come from stdin.",
            "Put the classification in a file, and pass @FILE.",
        )
    if given == "-" or (given or "").startswith("@"):
        given = read_file(given.removeprefix("@"))
    from_file = args.from_file and args.text != "-"
    text = _exact_text(Path(args.text)) if from_file else read_request(args.text)
    named = (args.scope, args.plan, args.quick, args.fallback, args.workflow, args.size)
    return Request(text, args.command, given, *named, usual_size)


def draft_for(
    request: Request, settings: Settings, *, traceless: bool = False, earlier: Record | None = None
) -> Record:
    root = workdir_after(earlier) if earlier else Path(project_root())
    return draft(request, settings, root, traceless=traceless, earlier=earlier)


def _exact_text(path: Path) -> str:
    """Read a request with its line ends as they are."""
    return decode_verbatim(read_bytes(path, limit=MAX_REQUEST_BYTES), str(path))
