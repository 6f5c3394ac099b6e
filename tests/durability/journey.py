"""One workflow that enters every state, for the tests that disturb it on its way."""

import io
import json
import os
import shlex
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from commands.cli.main import run
from tests.support.work import CHANGES, PLAN

LONG = bool(os.environ.get("WFSM_TEST_LONG"))
KILLS = int(os.environ.get("WFSM_TEST_KILLS", 1000 if LONG else 30))
APPROVED = "Fine.\n\nVerdict: APPROVED\n"
CLASSIFICATION = {"workflow_type": "full-implementation", "research_topics": ["Limits", "Uploads"]}
INIT = ("init", "add rate limiting", "--classification", json.dumps(CLASSIFICATION))
# The first review asks for changes, and the second approves.
STATES = ["research", "plan", "implement", "test", "debug", "test", "document", "complete"]
OUTPUTS = {"planner-1": PLAN, "reviewer-1": CHANGES, "reviewer-2": APPROVED}
TASKS = [
    *("researcher-1", "researcher-2", "planner-1", "implementer-1", "implementer-2"),
    *("reviewer-1", "debugger-1", "reviewer-2", "documenter-1"),
]


class Reply(NamedTuple):
    code: int
    data: dict

    @property
    def error(self):
        return self.data.get("error")


def call(*arguments):
    """Run a command line here. Unlike the `wfsm` fixture, it can serve many examples of a test."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()):
        code = run([*map(str, arguments), "--json"])
    return Reply(code, json.loads(out.getvalue()))


def done(*arguments):
    """Run a command line that must succeed, and return what it printed."""
    reply = call(*arguments)
    assert reply.code == 0, reply.data
    return reply.data


def start_repository():
    """Make the least that git takes for a repository, which is quicker than `git init`."""
    for folder in ("objects", "refs"):
        Path(".git", folder).mkdir(parents=True)
    Path(".git/HEAD").write_text("ref: refs/heads/main\n")


@contextmanager
def new_project():
    """Work in an empty repository, beside the test's own project."""
    before = Path.cwd()
    with TemporaryDirectory(dir=before.parent, ignore_cleanup_errors=True) as folder:
        os.chdir(folder)
        try:
            start_repository()
            yield Path.cwd()
        finally:
            os.chdir(before)


def do_tasks():
    for task in done("next")["tasks"]:
        Path(task["output"]).write_text(OUTPUTS.get(task["id"], "The work.\n"))
        if task["role"] in ("implementer", "debugger"):
            Path("work.txt").write_text(task["id"])


def finish():
    """Take the workflow from wherever it is to its end."""
    for _ in range(30):
        if done("status")["status"] == "complete":
            return
        do_tasks()
        done("advance")
    raise AssertionError("the workflow never ended")


def agent_command(calls):
    """Return an agent that does what `do_tasks` does, and appends each task's id to `calls`."""
    cases = "".join(f"{task}) text={shlex.quote(text)};; " for task, text in OUTPUTS.items())
    return (
        f'echo "$WFSM_TASK" >> {shlex.quote(str(calls))}; text="The work.\n"; '
        "case $WFSM_ROLE in implementer | debugger) echo $WFSM_TASK > work.txt; esac; "
        f'case $WFSM_TASK in {cases}esac; printf %s "$text" > "$WFSM_OUTPUT"'
    )


def states_entered(*selection):
    return [move["to"] for move in done("history", *selection)["history"]]


def assert_reached_the_end(*, tests):
    """The workflow ended exactly as one does that nothing disturbs."""
    workflow = done("status")
    assert states_entered() == STATES
    assert (workflow["status"], workflow["rounds"]) == ("complete", 2)
    assert (workflow["tests"], workflow["review"]) == (tests, "APPROVED")
    assert workflow["verified"] == (tests == "passed")
    assert len(workflow["artifacts"]) == len(TASKS)
    assert all(Path(path).read_text() for path in workflow["artifacts"])
    assert Path(workflow["plan"]).read_text() == PLAN.replace("[ ]", "[x]")
