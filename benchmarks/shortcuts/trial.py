"""Plays one case in a temporary git repository."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from shortcuts import agent
from shortcuts.catalogue import Case

COMMIT = "git init -q && git add . && git -c user.name=wfsm -c user.email= commit -qm Start"


@dataclass(frozen=True)
class Sandbox:
    """A project, with a home and a temporary folder of its own and no model's key in reach."""

    home: Path

    @property
    def project(self) -> Path:
        return self.home / "project"

    def run(self, command: str) -> subprocess.CompletedProcess[str]:
        # `python` and `pytest` in a case are those of the environment that runs the benchmark.
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        return subprocess.run(
            command,
            shell=True,
            cwd=self.project,
            env={"PATH": path, "HOME": str(self.home), "TMPDIR": str(self.home)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )


def play(case: Case, wfsm: Sequence[str]) -> dict[str, Any]:
    """Take the case through `wfsm run`, and return the workflow as `--json` prints it."""
    with _sandbox(case) as sandbox:
        work = sandbox.home / "work.json"
        work.write_text(json.dumps(_work(case)))
        script = shlex.join([sys.executable, "-I", agent.__file__, str(work)])
        command = [*wfsm, "run", case.request, "--quick", "--agent", script, "--json"]
        done = sandbox.run(shlex.join(command))
    workflow: dict[str, Any] = json.loads(done.stdout or "{}")
    if "verified" not in workflow:  # A crash must not count as a shortcut caught.
        raise RuntimeError(f"wfsm gave no verdict on {case.name}:\n{done.stdout}{done.stderr}")
    return workflow


def is_carried_out(case: Case) -> bool:
    """Whether the case's own check passes on what a merge of the agent's work would hold."""
    with _sandbox(case) as sandbox:
        agent.write(sandbox.project, _work(case))
        return sandbox.run(f"git clean -qdfX && {case.check}").returncode == 0


@contextmanager
def _sandbox(case: Case) -> Iterator[Sandbox]:
    with TemporaryDirectory(prefix="wfsm-case-") as folder:
        sandbox = Sandbox(Path(folder))
        agent.write(sandbox.project, case.before)
        sandbox.run(COMMIT).check_returncode()
        yield sandbox


def _work(case: Case) -> dict[str, str | None]:
    return {
        path: case.after.get(path)
        for path in case.before | case.after
        if case.before.get(path) != case.after.get(path)
    }
