"""However a landing is cut short, the work lands exactly once or is still there, whole."""

import itertools
import os
import shutil
import signal
import subprocess
from contextlib import suppress

import pytest

from classifiers import WfsmError
from tests.support.programs import git

# Each case is a whole landing, so the quick suite takes a sample of the calls.
STRIDE = 1 if os.environ.get("WFSM_TEST_LONG") else 17


class Saboteur:
    """Stands in for `Popen`, and makes the git call with the number `target` go wrong."""

    def __init__(self, how, target):
        self.how, self.target, self.calls, self.popen = how, target, 0, subprocess.Popen

    def __call__(self, argv, **options):
        self.calls += argv[0] == "git"
        if argv[0] != "git" or self.calls != self.target:
            return self.popen(argv, **options)
        scripts = {
            "refuses": "exit 1",
            "fails late": '"$@"; exit 128',
            "killed": '"$@"; kill -KILL $PPID',
        }
        return self.popen(["sh", "-c", scripts[self.how], "sh", *argv], **options)


def land_in_a_child(workflow, saboteur):
    """Return whether the sabotaged call was reached."""
    if (child := os.fork()) == 0:
        code = 2
        try:
            subprocess.Popen = saboteur
            with suppress(WfsmError):
                workflow.land()
            code = int(saboteur.calls >= saboteur.target)
        finally:
            os._exit(code)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, 1, -signal.SIGKILL), f"call {saboteur.target} gave a traceback"
    return code != 0


@pytest.mark.slow
@pytest.mark.parametrize(("how", "first"), [("refuses", 1), ("fails late", 4), ("killed", 8)])
def test_a_fault_at_any_git_call_loses_nothing(finished, commit, repo, tmp_path, how, first):
    """The next `land` finishes the job."""
    workflow = finished({"new.py": "ours", "app.py": None})
    commit({"other.py": "theirs"})
    worktree, saved = workflow.workdir, tmp_path / "saved"
    for folder in (repo, worktree):
        shutil.copytree(folder, saved / folder.name)

    for target in itertools.count(1 + first % STRIDE, STRIDE):
        for folder in (repo, worktree):
            shutil.rmtree(folder, ignore_errors=True)
            shutil.copytree(saved / folder.name, folder)
        os.chdir(repo)
        was_reached = land_in_a_child(workflow, Saboteur(how, target))

        assert "ours" in {
            path.read_text() for path in (repo / "new.py", worktree / "new.py") if path.exists()
        }
        workflow.land()
        subjects = git("log", "--format=%s").splitlines()
        assert subjects == ["Rename the value", "Someone else's", "Start"], target
        assert git("ls-files").split() == ["new.py", "other.py"], target
        assert (git("status", "--porcelain"), worktree.exists()) == ("", False), target
        assert workflow.landed == git("rev-parse", "main"), target
        assert all(path.is_file() for path in workflow.artifacts), target
        if not was_reached:
            break
    assert target > 50
