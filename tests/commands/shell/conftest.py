import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from commands.shell.install import install_shell
from tests.conftest import Outcome
from tests.support.programs import REPO, require


@dataclass
class Shell:
    """Runs bash with the drop-in of one flavour at hand, as $MACHINE and $SCOPE."""

    flavour: str
    folder: Path

    def raw(self, script, *arguments):
        variables = [
            f"MACHINE={self.folder / 'workflow-state-machine.sh'}",
            f"SCOPE={self.folder / 'workflow-scope-detection.sh'}",
            f"PERSISTENCE={REPO / 'tests/data/original/state-persistence.sh'}",
            f"STAND_IN_FLAVOUR={self.flavour}",
        ]
        argv = ["env", *variables, require("bash"), "-c", script, "bash", *map(str, arguments)]
        done = subprocess.run(argv, capture_output=True, encoding="utf-8", timeout=300)
        return Outcome(done.returncode, done.stdout, done.stderr)

    def alone(self, script, *arguments):
        """With the state machine and nothing else."""
        return self.raw(f'source "$MACHINE"\n{script}', *arguments)

    def step(self, script, *arguments):
        """As one step of a command: source both libraries, then load or begin the state file."""
        start = "load_workflow_state run false 2>/dev/null || init_workflow_state run >/dev/null"
        return self.alone(f'source "$PERSISTENCE"\n{start}\n{script}', *arguments)

    def scope(self, script, *arguments):
        """With the scope library and nothing else."""
        return self.raw(f'source "$SCOPE"\n{script}', *arguments)

    @property
    def entries(self):
        """What the state file holds after its first three lines."""
        return Path(".claude/tmp/workflow_run.sh").read_text().split("\n", 3)[3]


def _installed(flavour, folder):
    install_shell(folder)
    return Shell(flavour, folder)


@pytest.fixture
def november(tmp_path):
    return _installed("november", tmp_path / "lib")


@pytest.fixture
def december(tmp_path):
    return _installed("december", tmp_path / "lib/workflow")


@pytest.fixture(params=["november", "december"])
def shell(request):
    return request.getfixturevalue(request.param)
