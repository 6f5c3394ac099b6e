"""`diff`, `land` and `clean`: seeing a workflow's work, merging it, and tidying up."""

import os
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from datetime import UTC, datetime

from classifiers.base.text import printable
from commands.cli.command import Command, Result
from commands.cli.display import show
from commands.cli.selection import add_id
from commands.insight.periods import parse_since
from statemachine.backlog.rules import standing_of
from statemachine.errors import ambiguous
from statemachine.record import Record
from statemachine.storage.store import Store
from statemachine.workflow import Workflow
from statemachine.workspace.cleanup import Cleaned, clean
from statemachine.workspace.diffs import difference


def _diff_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--stat", action="store_true", help="only the files, and how much of each")
    add_id(parser)


def _diff(args: Namespace) -> Result:
    store = Store.find()
    record = store.select(args.id, or_latest=True)
    found = difference(store, record, stat=args.stat)
    if args.json or sys.stdout is None or sys.stdout.isatty():
        data = {"id": record.id, "files": found.files, "diff": found.text}
        return Result(data, found.text.replace("\r\n", "\n").removesuffix("\n"))
    sys.stdout.buffer.write(found.patch)  # `git apply` needs the very bytes.
    sys.stdout.buffer.flush()
    return Result(None)


def _land_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--unverified", action="store_true", help="also if it is not verified")
    parser.add_argument("--pr", action="store_true", help="push the branch and run pr_command")
    add_id(parser, "the only one ready")


def _land(args: Namespace) -> Result:
    store = Store.find()
    workflow = Workflow(store, chosen_to_land(store, args.id, unverified=args.unverified))
    workflow.land(unverified=args.unverified, pr=args.pr)
    return show(workflow)


def chosen_to_land(store: Store, typed: str | None, *, unverified: bool = False) -> Record:
    ready = [] if typed or os.environ.get("WFSM_ID") else _ready(store, unverified)
    if len(ready) > 1:
        raise ambiguous("Several workflows are ready to land", ready)
    return store.load(ready[0]) if ready else store.select(typed, or_latest=True)


def _ready(store: Store, unverified: bool) -> list[str]:
    waiting = [record for record in store.records() if record.awaits_landing]
    continued = {record.continues for record in waiting}
    latest = [record for record in waiting if record.id not in continued]
    # What the inbox shows as ready goes before what needs a person, or has no code.
    shown = [r for r in latest if standing_of(r, store.get, is_driven=False).group == "ready"]
    return [record.id for record in (latest if unverified else shown or latest)]


def _clean_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--older-than", metavar="AGE", help="only those finished 12h, 7d, 2w… ago")
    parser.add_argument(
        "--abandoned", action="store_true", help="also abandoned work, which is saved under a ref"
    )
    parser.add_argument("--dry-run", action="store_true", help="say what would go; remove nothing")


def _clean(args: Namespace) -> Result:
    age = args.older_than
    before = None if age is None else parse_since(age, datetime.now(UTC), flag="--older-than")
    results = clean(Store.find(), before=before, abandoned=args.abandoned, dry_run=args.dry_run)
    lines = [f"{result.id}: {_outcome(result, args.dry_run)}" for result in results]
    data = {"workflows": [asdict(result) for result in results], "dry_run": args.dry_run}
    return Result(data, printable("\n".join(lines)) or "There is nothing to clean.")


def _outcome(result: Cleaned, dry_run: bool) -> str:
    if result.kept:
        return f"kept, since {result.kept}"
    saved = f"; its work is saved as {result.saved}" if result.saved else ""
    return f"{'would remove' if dry_run else 'removed'} {', '.join(result.removed)}{saved}"


COMMANDS = {
    "diff": Command(_diff_arguments, _diff, "wfsm diff", "wfsm diff --stat --id 20261225-token"),
    "land": Command(_land_arguments, _land, "wfsm land", "wfsm land --pr --id 20261225-token"),
    "clean": Command(
        _clean_arguments, _clean, "wfsm clean --dry-run", "wfsm clean --older-than 2w --abandoned"
    ),
}
