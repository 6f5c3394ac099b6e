"""The backlog's commands, when it is shared: each is the usual one, between a fetch and a push."""

from argparse import Namespace
from contextlib import nullcontext, suppress
from pathlib import Path

from classifiers.base.errors import BadInput, warn
from classifiers.base.project import project_root
from commands.backlog.board import Board
from commands.cli import flags
from commands.cli.command import Command, Result
from commands.cli.decisions import chosen_to_answer
from commands.cli.display import show
from commands.cli.land import chosen_to_land
from commands.cli.work import options_in, work_with
from commands.fleet.backlog import SharedBacklog
from commands.fleet.errors import Unreachable
from statemachine.backlog.rules import awaited
from statemachine.load import names_file
from statemachine.record import Record
from statemachine.storage.store import Store
from statemachine.workflow import Workflow
from statemachine.workspace.branches import tip_of
from statemachine.workspace.candidate import NotLanded
from statemachine.workspace.git import Git
from statemachine.workspace.placement import choose_base

_ONLY_FETCH = ("list", "status", "diff", "history", "clean")
_INTERRUPT = ("abandon", "pause", "rewind", "correct", "resume")  # These end a try under way.
_NEED_FILES = ("land", "rewind", "correct")


def run_shared(name: str, command: Command, args: Namespace) -> Result:
    backlog = SharedBacklog.of(Path(project_root()))
    if backlog is None or _is_local(backlog.store, name, args):
        return command.run(args)
    if name not in _ONLY_FETCH:
        _ = backlog.server  # Refuse before anything is changed that no worker would hear of.
    backlog.remote.look_up("HEAD")  # A fetch would wait far longer for a remote that is silent.
    backlog.pull()
    if name in _ONLY_FETCH:
        return command.run(args)
    if name == "add":
        return _add(backlog, command, args)
    if name == "work":
        return _work(backlog, args)
    return _decide(backlog, name, command, args)


def _is_local(store: Store, name: str, args: Namespace) -> bool:
    """Tell whether the command is about this machine's own workflow, which needs no network."""
    if name in ("add", "work", "list", "clean"):
        return bool(getattr(args, "dry_run", False))
    target = getattr(args, "target", None)
    if target and (target == "-" or names_file(target, store)):
        return True
    with suppress(BadInput):
        if name != "land":
            return not store.select(target or args.id).shared
        record = chosen_to_land(store, args.id)
        return bool(args.id or record.awaits_landing) and not record.shared
    return False


def _add(backlog: SharedBacklog, command: Command, args: Namespace) -> Result:
    base = choose_base(backlog.root, args.base) if args.base else choose_base(Path(project_root()))
    there, git = backlog.require_base(base), Git(backlog.root)
    here = str(tip_of(git, str(base)))
    if git.resolve(f"{there}^{{commit}}") and not git.is_ancestor(here, there):
        warn(
            f"The work starts from {base} on {backlog.remote.name}, without your unpushed commits."
        )
    result = command.run(args)
    try:
        for request_id in backlog.share_the_rest():
            backlog.server.wake(backlog.queue, request_id)
    except Unreachable as error:
        hint = "What was added is kept. `wfsm work` here passes it on."
        raise Unreachable(error.message, hint, code=error.code) from None
    return result


def _work(backlog: SharedBacklog, args: Namespace) -> Result:
    from commands.fleet.worker import SharedDispatcher

    options, board = options_in(args), Board()
    backlog.share_the_rest()
    return work_with(SharedDispatcher(backlog, options, board), backlog.store, board)


def _decide(backlog: SharedBacklog, name: str, command: Command, args: Namespace) -> Result:
    store, record = backlog.store, _chosen(backlog.store, name, args)
    if not record.shared:
        return command.run(args)
    args.id, replica = record.id, backlog.replica(record.id)
    if name == "resume" and args.driver:
        raise BadInput("Only `wfsm work` drives a shared request.", "Leave out --driver.")
    if name == "resume" and not (record.pause or args.plan or flags.changes_settings(args)):
        return show(Workflow(store, record))  # A push would cost its worker the try under way.
    with replica.wanting() if name in _INTERRUPT else nullcontext(), replica.changing():
        if name in _NEED_FILES or getattr(args, "plan", None):
            replica.set_up_worktree()
        replica.drop_claim()
        try:
            result = _resume(store, args) if name == "resume" else command.run(args)
        except NotLanded:
            replica.publish()  # The cause is for `rewind debug`, from any machine.
            raise
        replica.publish()
    try:
        _wake_after(backlog, record.id)
    except Unreachable as error:
        warn(f"{error.message} The change is on the remote, and the next `wfsm work` acts on it.")
    return result


def _chosen(store: Store, name: str, args: Namespace) -> Record:
    if name == "land":
        return chosen_to_land(store, args.id)
    if name == "answer":
        return chosen_to_answer(store, args.id)
    typed = getattr(args, "target", None) or args.id
    return store.select(typed, or_latest=name in ("approve", "resume", "rewind"))


def _resume(store: Store, args: Namespace) -> Result:
    """Lift the pause and leave the work to the workers, where the usual command would drive it."""
    workflow = Workflow(store, store.load(args.id))
    workflow.resume(plan=args.plan, **flags.settings_in(args))
    return show(workflow)


def _wake_after(backlog: SharedBacklog, request_id: str) -> None:
    """Tell the workers of a changed request, and of those that need wait for it no longer."""
    store = backlog.store
    backlog.server.wake(backlog.queue, request_id, interrupt=True)
    for other in store.records():
        follows = other.is_queued and other.ticket and request_id in other.ticket.after
        if follows and other.shared and not awaited(other, store.get):
            backlog.server.wake(backlog.queue, other.id)
