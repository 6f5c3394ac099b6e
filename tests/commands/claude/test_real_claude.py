"""The plugin inside the real `claude` command, whose model is a scripted stand-in."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from classifiers.llm.definitions import INSTRUCTIONS
from statemachine import sm_init, sm_load
from statemachine.storage.store import Store
from tests.commands.claude.obedient import Obedient, bash, said, subagent
from tests.support.mock_api import text, tool
from tests.support.programs import git

ALLOW_WFSM = ("--allowedTools", "Bash(wfsm *)")
INIT = "wfsm init 'add exports' --scope full-implementation && wfsm advance"
AWKWARD = (
    'add the user\'s "export" $(touch M1) `touch M2` !`touch M3` $HOME $ARGUMENTS $0'
    " ${CLAUDE_SESSION_ID}"
    "\r\n```!\ntouch M4\n```\nEOF\nEND_OF_REQUEST\n\t'; touch M5; ' \\n !bang --quick é 日本語 🙂"
)


def only_workflow():
    (record,) = Store.find().records()
    return sm_load(record.id)


@pytest.fixture(autouse=True)
def wfsm_off_path(project, monkeypatch):
    """Only the plugin's launcher finds wfsm."""
    folders = os.environ["PATH"].split(os.pathsep)
    kept = [folder for folder in folders if folder != os.path.dirname(sys.executable)]
    monkeypatch.setenv("PATH", os.pathsep.join(kept))


def test_the_plugin_and_its_marketplace_pass_strict_validation(claude, plugin):
    for folder in (plugin, plugin.parent):
        argv = [claude, "plugin", "validate", "--strict", str(folder)]
        done = subprocess.run(argv, capture_output=True, text=True, timeout=120)

        assert done.returncode == 0, done.stdout + done.stderr


def test_coordinate_takes_a_request_to_a_verified_end(chat, repo):
    sm_init("another unfinished workflow", scope="research-only")
    model = Obedient()

    result, requests = chat("/coordinate --test-command 'test -f app.py' add exports", model)

    (record,) = [each for each in Store.find().records() if each.description == "add exports"]
    assert (record.verified, record.classification.source) == (True, "precomputed")
    assert model.batches == [
        *(("research", 2), ("plan", 1), ("implement", 1), ("implement", 1)),
        *(("test", 1), ("document", 1)),
    ]
    assert (result["permission_denials"], result["result"]) == ([], "Over to you.")
    (asked,) = [body for body in requests if INSTRUCTIONS in said(body["system"])]
    assert "haiku" in asked["model"]
    assert [each["name"] for each in asked["tools"]] == ["Read"]


def test_no_step_needs_a_permission_when_subagents_work_in_the_background(chat, repo, monkeypatch):
    """Subagents are then run as in a terminal, and the worktree lies outside the project."""
    monkeypatch.setenv("CLAUDE_CODE_FORK_SUBAGENT", "1")
    model = Obedient()

    result, _ = chat("/coordinate --worktree --quick --test-command true add exports", model)

    assert (result["permission_denials"], only_workflow().verified) == ([], True)
    assert model.waits


def test_continue_builds_on_the_conversations_finished_workflow(chat, repo):
    chat("/coordinate --scope research-only explain exports", Obedient())
    model = Obedient()

    result, _ = chat("/wfsm:continue --mode regex-only now plan that", model)

    assert (result["permission_denials"], model.batches) == ([], [("plan", 1)])


def test_awkward_text_arrives_unchanged_and_is_never_run(chat, project):
    model = Obedient(classification="Sorry: $(touch M6)\nEOF")

    chat(f"/supervise {AWKWARD}", model, "--allowedTools", "Bash")

    workflow = only_workflow()
    assert workflow.description == AWKWARD
    assert workflow.classification.fallback_reason == "invalid-reply"
    assert (workflow.command, workflow.pause_kind) == ("supervise", "asked")
    assert list(project.rglob("M?")) == []


def test_a_workflow_starts_without_a_permission_prompt_in_the_default_mode(chat):
    prompt = "/supervise --test-command 'make check' add exports"

    result, _ = chat(prompt, Obedient(), "--permission-mode", "default")

    assert result["permission_denials"] == []
    assert only_workflow().test_command == "make check"


def test_orchestrate_works_on_its_own_branch_and_regex_only_asks_no_subagent(chat, repo):
    (repo / "wfsm.toml").write_text('[classifier]\nmode = "regex-only"\n')

    _, requests = chat("/orchestrate explain how exports work", Obedient())

    workflow = only_workflow()
    assert (workflow.status, workflow.classification.source) == ("complete", "rules")
    assert git("branch", "--show-current") == workflow.branch != "main"
    assert "git status --short" in said(requests[0])
    assert not any(INSTRUCTIONS in said(body) for body in requests)


def test_a_command_started_by_the_model_hands_the_text_over_in_a_here_document(chat, monkeypatch):
    monkeypatch.setenv("WORKFLOW_CLASSIFICATION_MODE", "regex-only")
    request = "explain the user's $(touch M) `export`"
    init = "wfsm init - --command=coordinate --default-size=auto"
    line = f"{init} <<'END_OF_REQUEST'\n{request}\nEND_OF_REQUEST"
    script = [tool("Skill", skill="wfsm:coordinate", args=request), bash(line), text("Done.")]

    _, requests = chat("use wfsm", script, "--allowedTools", "Skill", "Bash(wfsm *)")

    assert line.split("\n")[0] in said(requests[1])
    assert only_workflow().description == request
    assert not Path("M").exists()


def test_status_and_resume_leave_the_bare_names_to_claude_code(chat):
    workflow = sm_init("add exports", scope="research-only")
    sm_init("add imports", scope="research-only")

    _, bare = chat("/status", [text("Done.")])
    _, status = chat("/wfsm:status", [text("Done.")])
    resuming = [bash(f"wfsm resume '{workflow.id}' --driver caller"), text("Done.")]
    _, resumed = chat(f"/wfsm:resume {workflow.id}", resuming)

    assert "Run `wfsm status`" not in said(bare)
    assert "Run `wfsm status`" in said(status)
    assert f"{workflow.id} is not finished" in said(resumed[-1])


def test_stop_sends_the_agent_back_three_times_even_from_a_subfolder(chat, repo, monkeypatch):
    (repo / "web").mkdir()
    monkeypatch.chdir(repo / "web")

    result, requests = chat("go", [bash(INIT), text("Done.")], *ALLOW_WFSM)

    assert len(requests) == 5
    assert "is not finished; it is in research" in said(requests[-1])
    assert result["result"] == "Done."


def test_the_agent_may_wait_for_a_subagent_whose_report_is_no_prompt_of_the_users(chat):
    turns = iter([bash(INIT), subagent("take your time", background=True)])

    def model(request):
        if "take your time" in said(request.body["messages"][0]):
            return text("Reported.", delay=3)
        return next(turns, text("Waiting."))

    _, requests = chat("go", model, *ALLOW_WFSM)

    assert "is not finished" not in said(requests[-1]).partition("<task-notification>")[0]
    assert "is not finished" in said(requests[-1])


def test_a_stray_edit_is_denied_until_the_user_speaks(chat, project):
    stray = tool("Write", file_path=str(project / "new.py"), content="X = 1\n")

    result, _ = chat("go", [bash(INIT), stray, text("Done.")], *ALLOW_WFSM)

    assert [denial["tool_name"] for denial in result["permission_denials"]] == ["Write"]
    assert not (project / "new.py").exists()

    _, requests = chat("never mind that, write new.py", [stray, text("Done.")])

    assert (project / "new.py").exists()
    assert len(requests) == 2


def test_approval_is_put_to_the_user_although_wfsm_is_allowed(chat):
    script = [bash(INIT.replace("&&", "--ask-before research &&")), bash("wfsm approve"), text("?")]

    result, requests = chat("go", script, *ALLOW_WFSM)

    assert [each["tool_input"] for each in result["permission_denials"]] == [
        {"command": "wfsm approve"}
    ]
    assert only_workflow().pause_kind == "asked"
    assert len(requests) == 3


def test_after_compaction_the_agent_is_told_where_the_workflow_stands(chat):
    chat("go", [bash(INIT), text("Done.")], *ALLOW_WFSM)
    chat("/compact", [text("A summary.")])

    _, requests = chat("where were we?", [text("Done.")])

    assert f"workflow is {only_workflow().id}" in said(requests[0])
    assert "in the state research" in said(requests[0])


def test_one_install_makes_coordinate_work_and_keeps_the_users_settings(chat, wfsm):
    settings = Path.home() / ".claude" / "settings.json"
    settings.parent.mkdir()
    settings.write_text('{"env": {"MINE": "1"}}')

    first, again = wfsm("install", "claude", "--json"), wfsm("install", "claude", "--json")
    chat("/coordinate --scope research-only exports", Obedient(), with_plugin=False)

    assert first.json == again.json
    assert first.json["registered"]
    assert json.loads(settings.read_text())["env"] == {"MINE": "1"}
    assert only_workflow().verified
    assert {"name": "plugin", "status": "ok", "detail": first.json["path"]} in (
        wfsm("doctor", "--json").json["checks"]
    )
