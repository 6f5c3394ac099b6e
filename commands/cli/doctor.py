"""`wfsm doctor`: what is wrong with the set-up."""

from argparse import Namespace

from commands.cli.command import Command, Result
from commands.doctor import examine


def _run(args: Namespace) -> Result:
    checks = examine()
    sound = all(check.status != "problem" for check in checks)
    lines = [f"{each.status:<9}{each.name.replace('_', ' '):<14}{each.detail}" for each in checks]
    data = {"ok": sound, "checks": [check._asdict() for check in checks]}
    return Result(data, "\n".join(lines), 0 if sound else 1)


COMMANDS = {"doctor": Command(lambda parser: None, _run, "wfsm doctor")}
