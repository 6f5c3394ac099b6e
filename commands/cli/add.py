"""`add`: understand requests now, while the person is there, and queue them for `work`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from classifiers.base.errors import BadInput, WfsmError, warn
from classifiers.base.project import project_root
from classifiers.base.secrets import hide_secrets
from classifiers.base.text import one_line
from commands.backlog.batch_file import Item, in_order, read_items
from commands.cli import flags
from commands.cli.command import Command, Result, error_fields
from commands.cli.display import route_line, show
from commands.cli.doubts import is_guess, settled_draft
from commands.cli.dry_run import dry_run
from commands.runner.jobs import require_agents
from statemachine.config import Settings
from statemachine.draft import Request
from statemachine.start import enqueue
from statemachine.storage.store import Store
from statemachine.view import record_of
from statemachine.workflow import Workflow
from statemachine.workspace.placement import choose_base

_Added = Workflow | WfsmError


def _arguments(parser: ArgumentParser) -> None:
    flags.add_request_flags(parser, text_is_optional=True)
    add = parser.add_argument
    add("--batch", metavar="FILE", help="queue each line or JSON row of FILE; - for stdin")
    add("--after", action="append", metavar="ID", help="wait until ID has landed; repeatable")
    add("--base", metavar="BRANCH", help="start from, and land on (default: the current branch)")
    flags.add_check_flags(parser)
    flags.add_agent_flags(parser)
    add("--dry-run", action="store_true", help="show the scope, route and tasks; queue nothing")


def _add(args: Namespace) -> Result:
    if (args.text is None) == (args.batch is None):
        raise BadInput("Give either a request or --batch FILE.", "See `wfsm add --help`.")
    if args.batch and (args.dry_run or args.classification or args.from_file):
        raise BadInput(
            "--dry-run, --classification and --from-file are for one request.",
            "`wfsm classify --batch FILE` shows how each row would be understood.",
        )
    adder = _Adder(args)
    if args.batch is not None:
        return _report(adder.add_batch(read_items(args.batch)))
    request = flags.request_in(args, "auto")
    if args.dry_run:
        return dry_run(flags.draft_for(request, adder.settings, traceless=True))
    result = show(workflow := adder.add(request))
    result.text += "".join(f"\n{line}" for line in _doubt(workflow))
    return result


class _Adder:
    """All that the flags could get wrong is refused before a request is looked at."""

    def __init__(self, args: Namespace) -> None:
        self._args, self._store, root = args, Store.find(), Path(project_root())
        self.settings = replace(flags.settings_for(args), branch=False, worktree=True)
        self._after = [self._id_of(typed) for typed in args.after or ()]
        self._base = choose_base(root, args.base)
        _warn_of_missing_agents(self.settings, root)

    def add(self, request: Request, after: Sequence[str] = ()) -> Workflow:
        may_ask = self._args.batch != "-"  # The rows have used up standard input.
        drafted = settled_draft(self._args, self.settings, request=request, may_ask=may_ask)
        return enqueue(replace(drafted, base=self._base), self._store, [*self._after, *after])

    def add_batch(self, items: Sequence[Item]) -> list[tuple[Item, _Added]]:
        names = {item.name for item in items}
        outside = {name for item in items for name in item.after if name not in names}
        ids = {name: self._id_of(name) for name in sorted(outside)}
        added: dict[int, _Added] = {}
        for item in in_order(items):
            try:
                workflow = added[item.line] = self.add(self._request(item), _ids(item, ids))
                ids |= {item.name: workflow.id} if item.name else {}
            except WfsmError as error:
                added[item.line] = error
        return [(item, added[item.line]) for item in items]

    def _request(self, item: Item) -> Request:
        if item.error:
            raise item.error
        shared = Namespace(**{**vars(self._args), **item.flags, "text": ""})
        return replace(flags.request_in(shared, "auto"), description=item.text)

    def _id_of(self, typed: str) -> str:
        return self._store.select(typed or " ").id


def _ids(item: Item, ids: dict[str, str]) -> list[str]:
    if missing := [name for name in item.after if name not in ids]:
        cause = f"It comes after the row {one_line(missing[0])!r}, which was not queued."
        raise BadInput(cause, "Mend that row, and add both again.", code="bad-row")
    return [ids[name] for name in item.after]


def _warn_of_missing_agents(settings: Settings, root: Path) -> None:
    try:
        require_agents(settings, root)
    except WfsmError as error:  # The agent may yet be installed, or be on another machine.
        warn(f"`wfsm work` could not run this here: {error}")


def _report(added: Sequence[tuple[Item, _Added]]) -> Result:
    rows, lines = [], []
    for item, outcome in added:
        if isinstance(outcome, WfsmError):
            rows.append({"id": item.name, "line": item.line, "error": error_fields(outcome)})
            lines.append(f"Row {item.line} was not queued: {one_line(str(outcome), 500)}")
        else:
            rows.append(outcome.to_dict())
            lines += _understanding(outcome)
    failed = sum("error" in row for row in rows)
    lines.append(f"\n{len(rows) - failed} of {len(rows)} queued. `wfsm work` runs them.")
    return Result({"workflows": rows}, "\n".join(lines), 1 if failed else 0)


def _understanding(workflow: Workflow) -> list[str]:
    route = route_line(workflow).removeprefix("[initialize] → ")
    details = [f"{workflow.scope}: {route}", *(f"after {other}" for other in workflow.after)]
    heading = f"{workflow.id}  {one_line(hide_secrets(workflow.description), 70)}"
    return [heading, *(f"    {line}" for line in (*details, *_doubt(workflow)))]


def _doubt(workflow: Workflow) -> list[str]:
    record = record_of(workflow)
    if record.settings.yes or not is_guess(record):
        return []
    return [f"That is a guess. Confirm or change it: wfsm correct {record.scope} --id {record.id}"]


COMMANDS = {
    "add": Command(
        _arguments,
        _add,
        'wfsm add "the export crashes on empty files"',
        'wfsm add "document the new flag" --after 20261225-export',
        "gh issue list --label ready --json number,title,body | wfsm add --batch -",
    )
}
