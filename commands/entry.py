"""The `wfsm` command. It imports nothing until it knows what was asked."""

import gc
import sys


def main() -> int:
    # Nearly all that a short command allocates is its modules, which never become garbage.
    # Sparing the collector from walking them, at start-up and at exit, saves a tenth of a step.
    gc.set_threshold(100_000)
    try:
        return _dispatch(sys.argv[1:])
    finally:
        gc.freeze()


def _dispatch(arguments: list[str]) -> int:
    # These two are called by programs, and skip the argument parser: a hook must be quick and
    # must never exit 2, and the bash drop-in has its own messages and statuses.
    if arguments[:1] == ["hook"]:
        from commands.claude.hook import main as hook

        return hook()
    if arguments[:1] == ["shell-call"]:
        from commands.shell.bridge import main as bridge

        return bridge(arguments[1:])

    from commands.cli.main import run

    return run(arguments)
