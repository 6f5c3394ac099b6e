"""Git calls that start the user's programs: hooks, signing, ssh. Nobody is there to answer them."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from typing import IO

from classifiers.base.process import NEEDS_TERMINAL, NEEDS_TERMINAL_CAUSE, TIMED_OUT, run_group
from classifiers.base.text import one_line
from statemachine.workspace.git import Git, GitError

_MAX_OUTPUT_BYTES = 20_000


class HookError(GitError):
    """A git command failed, perhaps because a hook refused. `output` is the end of what it said."""

    exit_status = 0
    output = ""


def run_hooked(git: Git, *arguments: str, timeout: float, stdin: bytes = b"") -> str:
    """Run a command that ends when this process does. Return the end of what it said."""
    with tempfile.TemporaryFile() as output:
        code = run_group(
            git.argv(*arguments),
            stdout=output,
            stdin=stdin,
            timeout=timeout,
            cwd=git.folder,
            env=_environment(git),
        )
        return _require_success(git, arguments[0], code, output, timeout)


def run_to_the_end(git: Git, *arguments: str, timeout: float, holding: Sequence[int]) -> None:
    """Run a command that finishes even if this process is killed, and keeps its locks till then.

    It is for changes to the user's own checkout, which must not be left half made.
    """
    with tempfile.TemporaryFile() as output:
        child = subprocess.Popen(
            git.argv(*arguments),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=git.folder,
            env=_environment(git),
            start_new_session=True,
            pass_fds=holding,
        )
        try:
            code = child.wait(timeout)
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            child.wait()
            code = TIMED_OUT
        _require_success(git, arguments[0], code, output, timeout)


def describe_exit(code: int, timeout: float) -> str:
    """Say how a command failed, as the rest of a sentence that names it."""
    causes = {TIMED_OUT: f"did not end within {timeout:g} s", NEEDS_TERMINAL: NEEDS_TERMINAL_CAUSE}
    return causes.get(code, f"exited {code}")


def _environment(git: Git) -> dict[str, str]:
    environment = {**git.environment(), "GIT_TERMINAL_PROMPT": "0", "GIT_EDITOR": "true"}
    environment.pop("GPG_TTY", None)  # With it, gpg's agent would ask there for a passphrase.
    return environment


def _require_success(git: Git, name: str, code: int, output: IO[bytes], timeout: float) -> str:
    output.seek(max(0, output.seek(0, os.SEEK_END) - _MAX_OUTPUT_BYTES))
    said = output.read().decode(errors="replace").strip()
    if code == 0:
        return said
    error = HookError(
        f"`git {name}` {describe_exit(code, timeout)} in {git.folder}: "
        f"{one_line(said[-300:], 300) or 'it said nothing'}",
        "Fix that and try again.",
    )
    error.exit_status, error.output = code, said
    raise error
