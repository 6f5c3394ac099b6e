"""Running a child process so that nothing it started outlives it, or us.

The child joins a process group led by a guard: a shell that waits on a pipe from this process.
If this process dies, by `kill -9` too, the pipe closes and the guard ends the group. Input and
output are files, so a grandchild that keeps them open holds nobody up.
"""

import os
import re
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

TIMED_OUT = 124  # As timeout(1) reports it.
STOPPED = 128 + signal.SIGTERM
NEEDS_TERMINAL = 128 + signal.SIGTTIN
NEEDS_TERMINAL_CAUSE = (
    "asked a question on the terminal, as ssh and sudo do for a password, and nobody can answer"
)

_GUARD = "trap '' TERM INT HUP; read -r _; kill -TERM 0; sleep 1; kill -KILL 0"


def run_group(
    argv: Sequence[str],
    *,
    stdout: IO[bytes],
    stderr: IO[bytes] | None = None,
    stdin: bytes = b"",
    timeout: float,
    grace: float = 1.0,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    cancel: threading.Event | None = None,
    watch: Callable[[], bool] | None = None,
    holding: Sequence[int] = (),
) -> int:
    """Run `argv` and return its exit code, which is 128 + N after signal N.

    The group is ended early, by SIGTERM and at most `grace` seconds later SIGKILL, with the code
    - `TIMED_OUT` after `timeout` seconds;
    - `STOPPED` once `cancel` is set or `watch`, which is called every 10 ms, returns True;
    - `NEEDS_TERMINAL` if any of it asks on the terminal.

    `stderr` defaults to `stdout`. The group inherits the locks in `holding`, which therefore stay
    taken for as long as any of it lives. Raises OSError if the program cannot be started.
    """
    with (
        tempfile.TemporaryFile() as source,
        subprocess.Popen(
            ["/bin/sh", "-c", _GUARD],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
            pass_fds=holding,
        ) as guard,
    ):
        child = None
        try:
            source.write(stdin)
            source.seek(0)
            child = subprocess.Popen(
                argv,
                stdin=source,
                stdout=stdout,
                stderr=stderr or stdout,
                cwd=cwd,
                env=env,
                process_group=guard.pid,
                pass_fds=holding,
            )
            return _wait(child, guard.pid, timeout, cancel or threading.Event(), watch)
        finally:
            _end_group(guard.pid, child, grace)


def missing_program(command: str, cwd: str | Path) -> str | None:
    """Name the program that a shell line starts with, if the shell would not find it."""
    program = command.split()[0]
    if not re.fullmatch(r"[\w./-]+", program):
        return None  # Anything cleverer is left to the shell.
    lookup = ["/bin/sh", "-c", 'command -v "$1"', "sh", program]
    return program if subprocess.run(lookup, cwd=cwd, capture_output=True).returncode else None


def _wait(
    child: subprocess.Popen[bytes],
    guard: int,
    timeout: float,
    cancel: threading.Event,
    watch: Callable[[], bool] | None,
) -> int:
    deadline = time.monotonic() + timeout
    while (code := child.poll()) is None:
        if time.monotonic() >= deadline:
            return TIMED_OUT
        if _stopped_by_terminal(guard):
            return NEEDS_TERMINAL
        if (watch is not None and watch()) or cancel.wait(0.01):
            return STOPPED
    return code if code >= 0 else 128 - code


def _stopped_by_terminal(guard: int) -> bool:
    # When a process in the background uses the terminal, the kernel stops its whole group. So the
    # guard, which is our own child, shows what any grandchild did.
    try:
        _, status = os.waitpid(guard, os.WNOHANG | os.WUNTRACED)
    except ChildProcessError:
        return False
    return os.WIFSTOPPED(status) and os.WSTOPSIG(status) in (signal.SIGTTIN, signal.SIGTTOU)


def _end_group(group: int, child: subprocess.Popen[bytes] | None, grace: float) -> None:
    groups = {group}
    try:
        if child is not None and child.poll() is None:
            groups |= _groups_below(child.pid)
            with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                os.killpg(group, signal.SIGTERM)
                os.killpg(group, signal.SIGCONT)  # A stopped process cannot act on SIGTERM.
                child.wait(grace)
    finally:
        for each in groups:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(each, signal.SIGKILL)
        if child is not None:
            child.kill()  # The child may have left the group, as timeout(1) and setsid(1) do.
            child.wait()


def _groups_below(ancestor: int) -> set[int]:
    """Find the groups that a process's descendants lead. opencode gives each command its own."""
    try:
        table = subprocess.run(["ps", "-Ao", "pid=,ppid=,pgid="], capture_output=True).stdout
    except OSError:
        return set()
    rows = [[*map(int, line.split())] for line in table.splitlines()]
    family, generation = set(), {ancestor}
    while generation:
        family |= generation
        generation = {pid for pid, parent, _ in rows if parent in generation} - family
    return {pid for pid, _, group in rows if pid == group and pid in family}
