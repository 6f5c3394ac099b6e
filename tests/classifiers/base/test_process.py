"""Child processes that leave nothing behind."""

import os
import subprocess
import sys

import pytest

from classifiers.base.process import NEEDS_TERMINAL, STOPPED, TIMED_OUT, run_group
from tests.support.programs import eventually, is_alive


@pytest.mark.parametrize(
    ("ending", "exit_code"),
    [("exit 3", 3), ("kill -9 $$", 137), ("trap '' TERM; sleep 600", TIMED_OUT)],
)
def test_however_a_command_ends_its_children_end_too(project, ending, exit_code):
    command = ["sh", "-c", f"sleep 600 & echo $!; {ending}"]

    with (project / "out").open("wb") as out:
        assert run_group(command, stdout=out, timeout=2, grace=0.1) == exit_code

    assert eventually(lambda: not is_alive(int((project / "out").read_text())))


def test_a_child_that_ignores_sigterm_does_not_outlive_a_killed_parent(project):
    program = (
        "import sys; from classifiers.base.process import run_group; "
        "run_group(['sh', '-c', sys.argv[1]], stdout=sys.stdout.buffer, timeout=600)"
    )
    stubborn = "trap '' TERM; echo $$; exec sleep 600"

    with subprocess.Popen([sys.executable, "-c", program, stubborn], stdout=subprocess.PIPE) as us:
        child = int(us.stdout.readline())
        us.kill()

    assert eventually(lambda: not is_alive(child))


def test_a_watch_ends_a_child_that_does_not_exit(project):
    path = project / "out"

    with path.open("wb") as out:
        command = ["sh", "-c", "echo $$; exec sleep 600"]
        code = run_group(command, stdout=out, timeout=60, watch=lambda: bool(path.read_text()))

    assert code == STOPPED
    assert not is_alive(int(path.read_text()))


@pytest.mark.parametrize("question", ["read answer </dev/tty", "stty -echo </dev/tty; true"])
def test_a_question_on_the_terminal_ends_the_child_with_its_own_code(question):
    program = (
        "import os, sys; from classifiers.base.process import run_group; os.login_tty(0); "
        "sys.exit(run_group(['sh', '-c', sys.argv[1]], stdout=sys.stdout.buffer, timeout=60))"
    )
    ours, theirs = os.openpty()

    with open(ours, "rb"), open(theirs, "rb") as terminal:
        done = subprocess.run([sys.executable, "-c", program, question], stdin=terminal)

    assert done.returncode == NEEDS_TERMINAL
