"""`run`, `continue` and `resume`: the commands that can drive an agent."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from classifiers.base.errors import BadInput
from classifiers.base.project import project_root
from commands.claude.sessions import bind
from commands.cli import flags
from commands.cli.command import Command, Result, read_file
from commands.cli.display import near, route_line, show, status_rows, table
from commands.cli.doubts import settled_draft
from commands.cli.dry_run import dry_run
from commands.cli.selection import add_id
from commands.runner.checkout import start_in_checkout
from commands.runner.jobs import require_agents
from commands.runner.progress import Progress, clock
from commands.runner.runner import Runner
from commands.runner.signals import stoppable
from statemachine.lease import DrivenWorkflow, driving
from statemachine.load import names_file
from statemachine.record import Record
from statemachine.settings import change_settings
from statemachine.storage.imports import import_checkpoint, import_text
from statemachine.storage.store import Store
from statemachine.view import record_of
from statemachine.workflow import Workflow
from statemachine.workspace.branches import require_workdir
from statemachine.workspace.names import name_files


def _run_arguments(parser: ArgumentParser) -> None:
    flags.add_request_flags(parser)
    flags.add_check_flags(parser)
    flags.add_agent_flags(parser)
    parser.add_argument(
        "--dry-run", action="store_true", help="show the scope, route and tasks; create nothing"
    )


def _run(args: Namespace) -> Result:
    settings = flags.settings_for(args)
    if args.dry_run:
        return dry_run(flags.draft_for(flags.request_in(args, "auto"), settings, traceless=True))
    require_agents(settings, Path(project_root()))
    return _start(settled_draft(args, settings))


def _continue_arguments(parser: ArgumentParser) -> None:
    _run_arguments(parser)
    parser.add_argument(
        "--id", help="the workflow to follow (default: the latest that is complete)"
    )
    _add_driver(parser)


def _add_driver(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--driver",
        choices=("runner", "caller"),
        help="from now on run an agent, or print the tasks (default: as before)",
    )


def _continue(args: Namespace) -> Result:
    store = Store.find()
    earlier = store.select(args.id) if args.id else store.latest_complete()
    settings = flags.settings_for(args, earlier)
    if args.dry_run:
        request = flags.request_in(args, "auto")
        return dry_run(flags.draft_for(request, settings, traceless=True, earlier=earlier))
    is_run = (args.driver or ("runner" if args.agent else earlier.driver)) == "runner"
    if is_run:
        require_agents(settings, Path(earlier.workdir))
    drafted = settled_draft(args, settings, earlier, may_ask=is_run)
    return _start(drafted) if is_run else _hand_back(start_in_checkout(store, drafted))


def _start(drafted: Record) -> Result:
    store = Store.find()
    with driving(store, start_in_checkout(store, drafted, driver="runner").id) as workflow:
        return _drive(workflow)


def _resume_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "target", nargs="?", metavar="ID|FILE", help="a workflow, or a checkpoint to import"
    )
    add_id(parser)
    flags.add_check_flags(parser)
    flags.add_agent_flags(parser)
    _add_driver(parser)


def _resume(args: Namespace) -> Result:
    if args.target and args.id:
        raise BadInput("The workflow is named twice.", "Leave out --id.")
    store, settings = Store.find(), flags.settings_in(args)
    from_file = args.target is not None and (args.target == "-" or names_file(args.target, store))
    if args.target == "-":
        workflow = import_text(read_file("-"), Path("standard input"), store)
    elif from_file:
        workflow = import_checkpoint(Path(args.target), store)
    else:
        workflow = Workflow(store, store.select(args.target or args.id, or_latest=True))
    changes = args.plan or args.driver or flags.changes_settings(args)
    if workflow.status == "complete" or (from_file and not changes):
        return _hand_back(workflow)
    if record_of(workflow).is_queued:  # Only `work` gives it a worktree.
        workflow.resume(plan=args.plan, **settings)
        return show(workflow)
    if not args.driver and (workflow.driver == "caller" or from_file):
        workflow.resume(plan=args.plan, **settings)
        return _hand_back(workflow)
    with driving(store, workflow.id) as driven:
        require_workdir(driven.record)
        if args.driver == "runner" or (args.agent and not args.driver):
            # Before anything is saved, so that a mistyped agent does not replace a working one.
            require_agents(change_settings(driven.record.settings, settings), driven.workdir)
        driven.resume(plan=args.plan, **settings)
        driven.hand_to(args.driver or "runner")
        if driven.driver == "caller" or driven.status != "active":
            return _hand_back(driven)
        require_agents(driven.record.settings, driven.workdir)
        return _drive(driven)


def _hand_back(workflow: Workflow) -> Result:
    _bind_if_unfinished(workflow)
    return show(workflow, workflow.next())


def _bind_if_unfinished(workflow: Workflow) -> None:
    if workflow.status in ("active", "paused"):
        bind(Store.find().home, workflow.id)


def _drive(workflow: DrivenWorkflow) -> Result:
    progress = Progress()
    progress.say(f"{workflow.id} is {workflow.scope}: {route_line(workflow)}")
    runner = Runner(workflow, progress)
    with stoppable(f"wfsm resume {workflow.id}"):
        runner.run()
    _bind_if_unfinished(workflow)
    denied = list(dict.fromkeys(runner.denied_tools))
    rows = [row for row in status_rows(workflow) if row[0] not in ("Why", "Plan", "Cost")]
    rows[-1:-1] = _summary(workflow, denied)
    exit_code = 1 if workflow.status == "abandoned" else show(workflow).exit_code
    return Result(workflow.to_dict() | {"denied_tools": denied}, table(rows), exit_code)


def _summary(workflow: DrivenWorkflow, denied: list[str]) -> list[tuple[str, str]]:
    changed = workflow.changed_files()
    unknown = "not known outside git" if workflow.record.baseline else ""
    return [
        ("Made", "\n".join(near(path) for path in workflow.artifacts)),
        ("Changed", unknown if changed is None else name_files(changed) or "nothing"),
        ("Denied", "\n".join(denied)),
        ("Time", clock(workflow.record.usage.seconds)),
        ("Cost", _cost(workflow.record)),
        ("Logs", near(workflow.logs)),
    ]


def _cost(record: Record) -> str:
    used, parts = record.usage, []
    if record.cost_usd is not None:
        parts.append(f"${record.cost_usd:.2f} at list prices")
    if used.input_tokens:
        parts.append(f"{used.input_tokens:,} tokens in, {used.output_tokens:,} out")
    return "; ".join(parts) or "not reported"


COMMANDS = {
    "run": Command(
        _run_arguments,
        _run,
        'wfsm run "add rate limiting to the upload route" --max-cost 5',
        'wfsm run "the export crashes on empty files" --worktree --require-tests',
        'wfsm run "compare our two caches" --agent codex',
    ),
    "continue": Command(
        _continue_arguments,
        _continue,
        'wfsm continue "now plan that"',
        'wfsm continue "now build it"',
    ),
    "resume": Command(
        _resume_arguments,
        _resume,
        "wfsm resume",
        "wfsm resume 20261225-token --max-rounds 5",
        "wfsm resume .claude/tmp/workflow_coordinate_1700000000.sh",
    ),
}
