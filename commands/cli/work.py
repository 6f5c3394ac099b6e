"""`work`: run the backlog."""

import math
from argparse import ArgumentParser, Namespace

from classifiers.base.errors import BadInput
from commands.backlog.board import Board
from commands.backlog.dispatcher import Dispatcher
from commands.backlog.inbox import render
from commands.backlog.options import CALLS_EACH, DEFAULT_WORKERS, MAX_WORKERS, Options
from commands.cli.command import Command, Result
from commands.cli.display import PAUSED
from commands.runner.signals import stoppable
from statemachine.storage.store import Store
from statemachine.workflow import Workflow

_EMPTY = 'Nothing is queued. Queue a request with `wfsm add "REQUEST"`.'


def _arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--workers",
        type=int,
        default=DEFAULT_WORKERS,
        metavar="N",
        help=f"workflows at a time (default: {DEFAULT_WORKERS})",
    )
    add("--max-cost", type=float, metavar="USD", help="stop once this much is spent in all")
    add(
        "--max-calls",
        type=int,
        metavar="N",
        help=f"stop after N tries of agents (default: {CALLS_EACH} for each workflow)",
    )
    add("--land", action="store_true", help="land each workflow that ends verified")
    add("--watch", action="store_true", help="stay, and run what is added or answered later")


def options_in(args: Namespace) -> Options:
    if not 1 <= args.workers <= MAX_WORKERS:
        raise BadInput(f"--workers cannot be {args.workers}.", f"Give 1 to {MAX_WORKERS}.")
    for flag, cap in (("--max-cost", args.max_cost), ("--max-calls", args.max_calls)):
        if cap is not None and not 0 <= cap < math.inf:
            raise BadInput(f"{flag} cannot be {cap}.", "Give 0 or more.")
    return Options(args.workers, args.max_cost, args.max_calls, args.land, args.watch)


def _work(args: Namespace) -> Result:
    store, board = Store.find(), Board()
    return work_with(Dispatcher(store, options_in(args), board), store, board)


def work_with(dispatcher: Dispatcher, store: Store, board: Board) -> Result:
    with stoppable("wfsm work"), board.in_use():
        entries = dispatcher.run()
    if stopped := dispatcher.reason_to_stop():
        board.say("", f"{stopped} Another `wfsm work` goes on with the rest.")
    needs_person = stopped or any(entry.standing.group == "needs-you" for entry in entries)
    data = {"workflows": [Workflow(store, entry.record).to_dict() for entry in entries]}
    return Result(data, render(entries) or _EMPTY, PAUSED if needs_person else 0)


COMMANDS = {
    "work": Command(
        _arguments, _work, "wfsm work --workers 4 --land --max-cost 20", "wfsm work --watch"
    )
}
