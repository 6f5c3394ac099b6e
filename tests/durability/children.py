"""Running wfsm in a fork of this process, which has already imported it.

A fork starts work at once, so a kill or a race falls inside wfsm and not in Python's start-up.
"""

import json
import os
import signal
import sys
import tempfile
import traceback
import warnings
from contextlib import suppress

from commands.cli.main import run

CRASHED = 70


class Child:
    """Calls `work` in a fork. What it returns is the exit code."""

    def __init__(self, work):
        self._reader, writer = os.pipe()  # Not a file, so that a limit on their size spares it.
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `wait`)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # About xdist's idle thread.
            self.pid = os.fork()
        if self.pid == 0:
            self._live(work, writer)
        os.close(writer)

    def _live(self, work, writer):
        code = CRASHED
        try:
            os.dup2(writer, 1)
            os.dup2(self._errors.fileno(), 2)
            sys.stdout, sys.stderr = os.fdopen(1, "w"), os.fdopen(2, "w", buffering=1)
            code = work() or 0
            sys.stdout.flush()
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(code)

    def kill(self):
        with suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGKILL)

    def wait(self):
        """Collect `code`, `err` and `replies`, which is each whole line of JSON that it printed."""
        with os.fdopen(self._reader) as reader, self._errors as errors:
            self.replies = [json.loads(line) for line in reader if line.endswith("\n")]
            self.code = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
            errors.seek(0)
            self.err = errors.read().decode()
        assert self.code != CRASHED, self.err
        return self

    @property
    def killed(self):
        return self.code == -signal.SIGKILL


def command(*arguments):
    """Return the work of one command line."""
    return lambda: run([*map(str, arguments), "--json"])


def race(works):
    """Start all of `works` at the same instant, and return their finished children."""
    gate, opener = os.pipe()

    def held(work):
        def go():
            os.close(opener)
            os.read(gate, 1)
            return work()

        return go

    children = [Child(held(work)) for work in works]
    os.close(opener)
    os.close(gate)
    return [child.wait() for child in children]
