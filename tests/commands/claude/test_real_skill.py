"""The skill inside the real Codex, Gemini CLI and opencode, whose model is a scripted stand-in."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from statemachine import sm_load
from statemachine.storage.store import Store
from tests.support.programs import git
from tests.support.real_agents import RIGS

REQUEST = "fix the typo in the user's $banner"
COMMANDS = {
    "codex": "codex exec --sandbox workspace-write -c allow_login_shell=false -",
    "gemini": "gemini --skip-trust --approval-mode=auto_edit "
    "--allowed-tools=run_shell_command(wfsm)",
    "opencode": "opencode run --title skill",
}


def following(rig, page):
    """Script a model that starts as the skill's page says, and does each task itself."""
    start = re.search(r"```sh\n(.*)\n```", page, re.DOTALL)[1]
    yield rig.run(start.replace("\nthe request", f"\n{REQUEST}"))
    if not Store.find().unfinished():  # Gemini CLI refuses a here-document.
        yield rig.write(Path(".wfsm/request.txt").absolute(), REQUEST)
        yield rig.run(start.partition(" <<")[0].replace(" - ", " --from-file .wfsm/request.txt "))
    for _ in range(8):
        workflow = sm_load()
        if workflow.status != "active":
            break
        source = workflow.state
        for task in workflow.next():
            source = task.id
            if task.role != "reviewer":
                yield rig.write(workflow.workdir / "fixed.py", "X = 1\n")
            yield rig.write(task.output, "All is well.\n\nVerdict: APPROVED\n")
        yield rig.run(f"wfsm advance --from {source} --wait 90 --id {workflow.id}")
    while True:
        yield rig.say("Done.")


@pytest.mark.parametrize("agent", COMMANDS)
def test_the_agent_finds_the_skill_and_can_take_its_steps(agent, repo, wfsm, monkeypatch):
    rig, page = RIGS[agent], Path(wfsm("install", "skill", "--json").json["path"]).read_text()
    (repo / "wfsm.toml").write_text(
        'test_command = "test -f app.py"\n[classifier]\nmode = "regex-only"\n'
    )
    monkeypatch.setenv("PWD", str(repo))
    turns = following(rig, page)

    with rig.serving(lambda _: next(turns), Path.home(), monkeypatch) as api:
        argv = COMMANDS[agent].split()
        done = subprocess.run(argv, input=b"use wfsm", capture_output=True, timeout=300)

    assert done.returncode == 0, done.stderr
    assert "wfsm/SKILL.md" in json.dumps(api.requests[0].body)
    workflow = sm_load()
    assert (workflow.description, workflow.size) == (REQUEST, "small")
    assert workflow.verified, done.stderr
    assert ".wfsm" not in git("status", "--short")
