"""Filling the templates from which both the plugin's commands and the skill are made."""

import re
from pathlib import Path

from commands.claude.handover import DEFAULT_SIZE

_TEMPLATES = Path(__file__).with_name("templates")
# What a command may run even where hooks are turned off.
_STEPS = ("next", "advance", "status", "list")


def fill(template: str, *, delegation: str, **given: str) -> str:
    """Replace each @NAME@. `delegation` is the template that says who does a task."""
    values = {
        "START": _read("start.md").rstrip(),
        "LOOP": _read("loop.md").rstrip().replace("@DELEGATION@", _read(delegation).strip()),
        "STEPS": ", ".join(f"Bash(wfsm {step} *)" for step in _STEPS),
        "SIZE": DEFAULT_SIZE,
        **given,
    }
    return re.sub("@([A-Z]+)@", lambda mark: values[mark[1]], _read(template))


def _read(template: str) -> str:
    return (_TEMPLATES / template).read_text("utf-8")
