"""The `wfsm` command. It imports nothing until it knows what was asked."""

import sys


def main() -> int:
    arguments = sys.argv[1:]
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
