"""The programs that tests start."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

REPO = Path(__file__).parents[2]
WFSM = str(Path(sys.executable).with_name("wfsm"))
_TOOLS = [f"{REPO}/.tools/{prefix}node_modules/.bin" for prefix in ("", "agents/", "runners/")]
_TOOLS += [f"{REPO}/.tools/temporal/bin"]
# The PATH before the fixtures took the agents off it.
_PATH = os.pathsep.join([*_TOOLS, os.environ["PATH"]])


def require(program):
    """Return a program's path, or skip the test and say why. CI allows no such skip."""
    if found := shutil.which(program, path=_PATH):
        return found
    stop = pytest.fail if os.environ.get("WFSM_TEST_REQUIRE_PROGRAMS") else pytest.skip
    return stop(f"`{program}` is not installed; .ci/run shows how to install it")


def git(*arguments, cwd=None):
    done = subprocess.run(["git", *arguments], cwd=cwd, check=True, capture_output=True, text=True)
    return done.stdout.strip()


def is_alive(pid):
    """A zombie counts as gone: in a container, nothing may be there to collect it."""
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def processes_in(folder):
    """List the command lines of the processes that work in `folder`."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "cwd").readlink() == folder:
                found.append((process / "cmdline").read_text().replace("\0", " ").strip())
    return found


def eventually(condition, patience=60):
    """Wait until `condition()` holds, and return its value."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value
