"""Doing a workflow's tasks, in this process or with the scripted agent."""

import json
import shlex
import sys

from tests.support import scripted_agent
from tests.support.scripted_agent import PLAN, calls_in, edit, good_output

__all__ = ["CHANGES", "DISCUSS", "PLAN", "Agent", "do", "drive"]

CHANGES = "## Blocking issues\n- app.py leaks the handle\n\nVerdict: CHANGES_REQUESTED\n"
DISCUSS = "Two designs would do, and the owner must pick one.\n\nVerdict: NEEDS_DISCUSSION\n"


def do(workflow, edits=True, **outputs):
    """Do each open task: write a good output or the text given for its role, and make an edit."""
    tasks = workflow.next()
    for task in tasks:
        task.output.write_text(outputs.get(task.role) or good_output(task.role, task.output))
        if edits:
            edit(task.role, task.id, workflow.workdir)
    return tasks


def drive(workflow, until=None, **outputs):
    """Do tasks and advance, to a pause, the end, or a state or role. Return the roles done."""
    roles = []
    for _ in range(100):
        waiting = [task.role for task in workflow.next()]
        if workflow.status != "active" or until in (workflow.state, *waiting):
            return roles
        roles += [task.role for task in do(workflow, **outputs)]
        workflow.advance()
    raise AssertionError("the workflow never stopped")


class Agent:
    """The scripted agent, with its script and its record of calls kept outside the project."""

    def __init__(self, folder, **script):
        self.folder = folder / "agent"
        self.folder.mkdir(exist_ok=True)
        self.command = shlex.join([sys.executable, "-S", scripted_agent.__file__, str(self.folder)])
        self.follow(**script)

    def follow(self, **script):
        named = {key.replace("_", "-"): acts for key, acts in script.items()}
        (self.folder / "script.json").write_text(json.dumps(named))

    @property
    def calls(self):
        return calls_in(self.folder)

    @property
    def tasks(self):
        return [call["task"] for call in self.calls]
