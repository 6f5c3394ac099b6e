"""`wfsm shell-call CALL`: the Python that the bash libraries call. It is not public.

A call's arguments come NUL-terminated on stdin, which has no limit on length as a command line has.
It answers on stdout with NUL-terminated keys and values, which bash reads as data. The key
`error` is always there, and is empty after a success. Bash words the messages and sets the status.
"""

import os
import sys
import warnings
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout

from classifiers.base.errors import WfsmError, WfsmWarning, choose
from classifiers.base.text import printable
from commands.shell import checkpoints, classifications, titles

_CALLS: dict[str, Callable[..., Mapping[str, object]]] = {
    "classify": classifications.classify,
    "accept": classifications.accept,
    "guess": classifications.guess,
    "count-topics": classifications.count_topics,
    "titles-from-description": titles.from_description,
    "titles-from-plan": titles.from_plan,
    "save": checkpoints.save,
    "load": checkpoints.load,
}


def main(arguments: list[str]) -> int:
    try:
        reply = {"error": "", **_answer(" ".join(arguments))}
    except WfsmError as error:
        reply = {"error": printable(str(error))}
    except KeyboardInterrupt:
        return 130
    fields = (str(field).replace("\0", "") + "\0" for pair in reply.items() for field in pair)
    sys.stdout.buffer.write("".join(fields).encode(errors="replace"))
    return 0


def _answer(name: str) -> Mapping[str, object]:
    call = _CALLS[choose("shell call", name, _CALLS)]
    arguments = map(os.fsdecode, sys.stdin.buffer.read().split(b"\0")[:-1])
    # Callers capture stderr along with a result, so a warning would spoil it. A plug-in may print.
    with (
        warnings.catch_warnings(action="ignore", category=WfsmWarning),
        redirect_stdout(sys.stderr),
    ):
        return call(*arguments)
