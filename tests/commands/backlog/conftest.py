import json
import os
import subprocess
import sys

import pytest

from tests.support.programs import REPO, git
from tests.support.work import Agent


class Backlog:
    """A repository whose tests are check.sh, and whose implementer adds a file named for its id."""

    def __init__(self, wfsm, root, folder):
        self.wfsm, self.root, self.folder, self.agent = wfsm, root, folder, Agent(folder)
        self.processes = []
        self.implement()
        self.commit({"check.sh": f"echo run >> {folder}/runs\n"})
        self.configure()

    def configure(self, **keys):
        keys = {"agent": self.agent.command, "test_command": "sh check.sh", **keys}
        self.commit({"wfsm.toml": "".join(f"{k} = {json.dumps(v)}\n" for k, v in keys.items())})

    def commit(self, files):
        for name, content in files.items():
            (self.root / name).write_text(content)
        git("add", *files)
        git("commit", "--quiet", "--message", "Set up")

    def implement(self, *acts, **others):
        acts = [{"shell": 'echo 1 > "$WFSM_ID.py"', **act} for act in acts or [{}]]
        self.agent.follow(implementer=acts, **others)

    def add(self, text="add a cache", *flags):
        added = self.wfsm("add", text, "--quick", "--json", *flags)
        assert added.code == 0, added.out
        return added.json["id"]

    def work(self, *flags):
        return self.wfsm("work", "--json", *flags)

    def start_work(self, *flags, **streams):
        argv = [sys.executable, "-m", "commands", "work", "--json", *flags]
        streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **streams}
        environment = {**os.environ, "PYTHONPATH": str(REPO), "TERM": "xterm"}
        self.processes.append(subprocess.Popen(argv, env=environment, **streams))
        return self.processes[-1]

    def status(self, workflow_id):
        return self.wfsm("status", "--json", "--id", workflow_id).json

    def landings(self):
        """List the workflows whose commits are on the branch, oldest first."""
        trailers = "--format=%(trailers:key=Workflow,valueonly)"
        return git("log", "--reverse", trailers).split()

    def calls_for(self, role):
        return [call["env"]["WFSM_ID"] for call in self.agent.calls if call["role"] == role]


@pytest.fixture
def backlog(wfsm, repo, tmp_path):
    made = Backlog(wfsm, repo, tmp_path)
    yield made
    for process in made.processes:
        with process:
            process.kill()
