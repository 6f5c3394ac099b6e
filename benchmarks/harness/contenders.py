"""wfsm and its peers, each taking the same workflow from start to end, a process a step."""

import json
import subprocess
import sys
import tempfile
import venv
from abc import ABC, abstractmethod
from pathlib import Path

from harness.project import Project
from harness.timing import Sample, execute, expect
from peers import flow

PEERS = {
    "Burr": ("apache-burr==0.43.0",),
    "LangGraph": ("langgraph==1.3.6", "langgraph-checkpoint-sqlite==3.1.2"),
    "DBOS": ("dbos==3.9.0",),
}


class Contender(ABC):
    """Walks the workflow again and again. Only the steps are timed, not the start of a walk."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._taken: list[str] = []

    def step(self) -> Sample:
        if not self._taken:
            self._start()
        state = flow.STEPS[len(self._taken)]
        sample = self._move(state)
        self._taken.append(state)
        if state == flow.STEPS[-1]:
            self.end_walk()
        return sample

    def end_walk(self) -> None:
        """Check from a new process that every step of this walk was kept."""
        if self._taken:
            expect(f"The stored history of {self.name}", self._history(), self._taken)
        self._taken = []

    @abstractmethod
    def _start(self) -> None: ...

    @abstractmethod
    def _move(self, state: str) -> Sample: ...

    @abstractmethod
    def _history(self) -> list[str]: ...


class Wfsm(Contender):
    def __init__(self, name: str, project: Project) -> None:
        super().__init__(name)
        self._project = project
        self._id: str | None = None

    def _start(self) -> None:
        if self._id:
            self._project.store.path(self._id).unlink()  # The store keeps its size.
        self._id = self._project.start()

    def _move(self, state: str) -> Sample:
        # With no --id, finding the one unfinished workflow is part of the step.
        return self._project.wfsm("transition", state)

    def _history(self) -> list[str]:
        return [move["to"] for move in self._project.ask("history", f"--id={self._id}")["history"]]


class Peer(Contender):
    def __init__(self, name: str, scratch: Path) -> None:
        super().__init__(name)
        self._command = (_install(name), Path(flow.__file__).with_name(f"with_{name.lower()}.py"))
        self._scratch = self._folder = scratch

    def _start(self) -> None:
        self._folder = Path(tempfile.mkdtemp(dir=self._scratch))
        execute(*self._command, "start", cwd=self._folder)

    def _move(self, state: str) -> Sample:
        return execute(*self._command, "step", cwd=self._folder)

    def _history(self) -> list[str]:
        return list(json.loads(execute(*self._command, "history", cwd=self._folder).output))


def _install(peer: str) -> Path:
    """Return the Python of the peer's own environment, where no other library slows its imports."""
    home = Path(sys.prefix).with_name(peer.lower())
    if not (home / "bin" / "pip").exists():
        print(f"Installing {peer} in {home}...", file=sys.stderr)
        venv.create(home, clear=True, symlinks=True, with_pip=True)
    python = home / "bin" / "python"
    install = ("-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    subprocess.run([python, *install, *PEERS[peer]], stdout=sys.stderr, check=True)
    return python
