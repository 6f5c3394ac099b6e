"""What holds for every hook: whose conversation it touches, its silence, and what it imports."""

import json
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from commands.claude.install import marketplace_folder, write_plugin
from statemachine import sm_init
from tests.support.programs import WFSM, git

SESSION = "one-conversation"
EVENTS = {
    "stop": {"hook_event_name": "Stop"},
    "start": {"hook_event_name": "SessionStart", "source": "compact"},
    "prompt": {"hook_event_name": "UserPromptSubmit", "prompt": "hello"},
    "command": {"hook_event_name": "UserPromptExpansion", "command_name": "coordinate"},
    "subagent": {"hook_event_name": "SubagentStop", "agent_type": "Explore"},
    "edit": {
        "hook_event_name": "PreToolUse",
        "tool_name": "Edit",
        "tool_input": {"file_path": "app.py"},
    },
    "approve": {
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": "wfsm approve"},
    },
}
every_event = pytest.mark.parametrize("event", EVENTS.values(), ids=EVENTS)


def encoded(event, **changes):
    return json.dumps({"session_id": SESSION} | event | changes).encode()


def imports_of(event):
    """List what the installed command imports for `event`, beyond Python's start-up and `json`."""

    def imported(*argv):
        command = [sys.executable, "-X", "importtime", *argv]
        done = subprocess.run(command, input=encoded(event), capture_output=True, check=True)
        return {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}

    return imported(WFSM, "hook") - imported("-c", "import json, os")


@every_event
def test_another_conversation_is_left_alone(start, raw_hook, event):
    start(session="another")

    assert raw_hook(encoded(event)) is None


@every_event
def test_a_project_without_workflows_gets_no_answer_and_no_files(raw_hook, project, event):
    assert raw_hook(encoded(event)) is None
    assert list(project.iterdir()) == []


@every_event
def test_a_damaged_checkpoint_silences_the_hooks(start, raw_hook, event):
    start(session=SESSION).checkpoint.write_text("{")

    assert raw_hook(encoded(event)) is None


@every_event
def test_an_agent_of_the_runner_is_never_hooked(start, raw_hook, monkeypatch, event):
    start(session=SESSION)
    monkeypatch.setenv("WFSM_TASK", "researcher-1")

    assert raw_hook(encoded(event)) is None


def test_an_agent_of_the_runner_binds_nothing(in_conversation, project, monkeypatch):
    monkeypatch.setenv("WFSM_TASK", "researcher-1")

    assert in_conversation("init", "add exports", "--quick").code == 0
    assert not (project / ".wfsm" / "sessions").exists()


def test_a_session_id_is_never_a_path(in_conversation, project):
    assert in_conversation("init", "add exports", "--quick", session="../../out").code == 0
    assert list(project.parent.rglob("binding.json")) == []


@pytest.mark.parametrize("data", [b"", b"{", b"[]", b"\xff", b"[" * 100_000, b'{"session_id": 1}'])
def test_bad_input_gets_no_answer(raw_hook, data):
    assert raw_hook(data) is None


def test_no_field_of_an_event_can_make_a_hook_fail(start, raw_hook):
    start(session=SESSION)
    values = st.recursive(st.none() | st.integers() | st.text(), st.lists, max_leaves=3)
    fields = st.sampled_from(["cwd", "tool_input", "background_tasks", "prompt", "command_name"])

    @given(st.sampled_from(list(EVENTS.values())), fields, values)
    def check(event, field, value):
        raw_hook(encoded(event | {field: value}))

    check()


def test_resuming_takes_the_workflow_from_the_conversation_that_had_it(
    start, in_conversation, raw_hook
):
    workflow, _ = start(session="earlier"), start(session="unrelated")

    in_conversation("resume", workflow.id, session=SESSION)

    assert workflow.id in raw_hook(encoded(EVENTS["stop"]))["reason"]
    assert raw_hook(encoded(EVENTS["stop"], session_id="earlier")) is None
    assert raw_hook(encoded(EVENTS["stop"], session_id="unrelated"))["decision"] == "block"


def test_looking_at_a_workflow_or_a_dry_run_binds_nothing(in_conversation, raw_hook):
    sm_init("add exports", quick=True)

    for line in (["status"], ["next"], ["run", "add imports", "--quick", "--dry-run"]):
        assert in_conversation(*line, session=SESSION).code == 0

    assert raw_hook(encoded(EVENTS["stop"])) is None


def test_the_workflow_is_found_after_the_shell_has_left_the_project(
    start, raw_hook, project, monkeypatch
):
    start(session=SESSION)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project))

    assert raw_hook(encoded(EVENTS["stop"], cwd=str(project.parent)))["decision"] == "block"


def test_the_workflow_is_found_from_a_linked_worktree(repo, start, raw_hook):
    start(session=SESSION)
    git("worktree", "add", "--quiet", "../linked")

    reply = raw_hook(encoded(EVENTS["stop"], cwd=str(repo.parent / "linked")))

    assert reply["decision"] == "block"


@every_event
def test_a_hook_starts_no_program_and_leaves_the_checkpoint_alone(
    repo, start, raw_hook, monkeypatch, event
):
    workflow = start("--test-command", "true", session=SESSION)
    before, started = workflow.checkpoint.read_bytes(), []
    monkeypatch.setattr(subprocess, "Popen", lambda *argv, **_: started.append(argv))

    raw_hook(encoded(event))

    assert (started, workflow.checkpoint.read_bytes()) == ([], before)


LEAN = {
    *("commands", "commands.entry", "commands.claude"),
    *("commands.claude.hook", "commands.claude.places"),
    *("classifiers", "classifiers.base", "classifiers.base.project"),
    *("classifiers.base.exports", "importlib", "importlib._bootstrap", "warnings"),
    *("importlib._bootstrap_external", "gc"),
}


@every_event
def test_a_hook_with_nothing_to_do_imports_next_to_nothing(start, event):
    start(session="another")

    assert imports_of(event) <= LEAN


def test_an_ordinary_shell_line_or_a_finished_workflow_is_nothing_to_do(start):
    workflow = start(session=SESSION)
    listing = imports_of(EVENTS["approve"] | {"tool_input": {"command": "ls"}})
    workflow.abandon()

    assert listing <= {*LEAN, "commands.claude.shell_lines"}
    assert imports_of(EVENTS["edit"]) <= LEAN


def test_a_hook_at_work_imports_no_heavy_library(start):
    start(session=SESSION)
    typed = {"command_name": "wfsm:coordinate", "command_args": "add exports"}

    imported = imports_of(EVENTS["stop"]) | imports_of(EVENTS["command"] | typed)

    assert {"commands.claude.guards", "commands.claude.handover"} <= imported
    assert not imported & {"pydantic", "structlog", "anthropic"}


def test_the_launcher_is_not_fooled_by_a_package_of_the_projects(
    start, plugin, project, monkeypatch
):
    start(session=SESSION)
    (project / "commands").mkdir()
    (project / "commands" / "__init__.py").write_text("open('ran', 'w')")
    monkeypatch.setenv("PYTHONPATH", str(project))

    argv = [plugin / "bin" / "wfsm", "hook"]
    done = subprocess.run(argv, input=encoded(EVENTS["stop"]), capture_output=True)

    assert json.loads(done.stdout)["decision"] == "block"
    assert not (project / "ran").exists()


def test_with_the_environment_gone_hooks_are_silent_and_commands_say_why(tmp_path, monkeypatch):
    environment = tmp_path / "it's a $(venv)"
    environment.mkdir()
    monkeypatch.setattr(sys, "executable", str(environment / "python"))
    write_plugin(marketplace_folder())
    shutil.rmtree(environment)
    launcher = marketplace_folder() / "plugin" / "bin" / "wfsm"

    hook = subprocess.run([launcher, "hook"], input=b"{}", capture_output=True)
    status = subprocess.run([launcher, "status"], capture_output=True, text=True)

    assert (hook.returncode, hook.stdout, hook.stderr) == (0, b"", b"")
    assert status.returncode == 1
    assert "wfsm install claude" in status.stderr
