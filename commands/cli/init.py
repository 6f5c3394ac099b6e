"""`init`: start a workflow that its caller will drive."""

from argparse import ArgumentParser, Namespace

from commands.claude.sessions import bind
from commands.cli.command import Command, Result
from commands.cli.display import exports, show
from commands.cli.flags import (
    add_check_flags,
    add_request_flags,
    draft_for,
    request_in,
    settings_for,
)
from commands.runner.checkout import start_in_checkout
from statemachine.storage.store import Store


def _arguments(parser: ArgumentParser) -> None:
    add_request_flags(parser)
    add_check_flags(parser)
    parser.add_argument(
        "--default-size",
        choices=("auto", "large"),
        default="large",
        help="the size where neither --size nor wfsm.toml gives one (default: large)",
    )
    parser.add_argument("--env", action="store_true", help="print `export` lines for `eval`")


def _init(args: Namespace) -> Result:
    store, settings = Store.find(), settings_for(args)
    workflow = start_in_checkout(store, draft_for(request_in(args, args.default_size), settings))
    bind(store.home, workflow.id)
    return Result(workflow.to_dict(), exports(workflow)) if args.env else show(workflow)


COMMANDS = {
    "init": Command(
        _arguments,
        _init,
        'wfsm init "research how sessions expire and plan a move to refresh tokens"',
        'wfsm init "rename the --out flag to --output" --quick --test-command "make check"',
        'wfsm init "add rate limiting" --classification @reply.json --fallback',
    )
}
