import json
import sys
from pathlib import Path

import pytest

from statemachine import sm_init
from tests.support.mock_api import MockAPI, fault
from tests.support.models import install_program


@pytest.fixture
def finding(wfsm):
    """Return one check as "status: detail"."""

    def call(name):
        outcome = wfsm("doctor", "--json")
        checks = {check["name"]: check for check in outcome.json["checks"]}
        problems = any(check["status"] == "problem" for check in checks.values())
        assert (outcome.code, outcome.json["ok"]) == (int(problems), not problems)
        return f"{checks[name]['status']}: {checks[name]['detail']}"

    return call


def test_a_fresh_project_has_no_problem_and_nothing_is_created(wfsm, tmp_path):
    before = sorted(tmp_path.rglob("*"))

    outcome = wfsm("doctor")

    assert outcome.code == 0
    assert [line[:23].split(maxsplit=1) for line in outcome.out.splitlines()] == [
        ["ok", "mode          "],
        ["warning", "backend       "],
        ["warning", "plugin        "],
        ["ok", "store         "],
        ["warning", "test command  "],
        ["warning", "agents        "],
    ]
    assert sorted(tmp_path.rglob("*")) == before


def test_neither_the_model_nor_the_tests_are_run(finding, use_api, project):
    (project / "wfsm.toml").write_text('test_command = "touch ran"')
    with MockAPI([fault(500)]) as api:
        use_api(api)

        assert finding("backend") == "ok: api, for claude-haiku-4-5-20251001 (not called)"
        assert finding("test_command") == "ok: touch ran (not run)"

    assert api.requests == api.others == []
    assert not (project / "ran").exists()


@pytest.mark.parametrize(
    ("settings", "name", "start"),
    [
        ('classifier.mode = "hybird"', "mode", "problem: Unknown mode 'hybird'. Did you mean"),
        ('classifier.mode = "llm-only"', "backend", "problem: none, and llm-only needs one"),
        ('classifier.mode = "regex-only"', "backend", "ok: none is needed"),
        ('test_command = "no-such-tool -q"', "test_command", "problem: no-such-tool -q: `no-such"),
        ('test_command = "cd web && X=1 make"', "test_command", "ok: cd web"),
        ('agent = "codex"', "agents", "problem: `codex` is not on PATH."),
        ('roles.reviewer.agent = "no-such -x"', "agents", "problem: The agent `no-such` was not"),
        ('classifier.backend = "gemini"', "backend", "warning: none, so the rules will"),
        ("require_tests = true", "test_command", "problem: Tests are required"),
        ("max_round = 3", "test_command", "problem: Unknown setting 'max_round'"),
    ],
)
def test_settings_are_checked(finding, project, settings, name, start):
    (project / "wfsm.toml").write_text(settings)

    assert finding(name).startswith(start)


def test_each_agent_on_path_is_reported_with_its_version(finding, tmp_path, monkeypatch):
    """An agent that does not answer is still named."""
    install_program("codex", "echo codex-cli 0.177.3", tmp_path, monkeypatch)
    install_program("gemini", "exit 1", tmp_path, monkeypatch)

    assert finding("agents").startswith("warning: codex 0.177.3, gemini (version unknown). `wfsm")


def test_a_shell_agent_is_named_and_not_run(finding, project):
    (project / "wfsm.toml").write_text('agent = "touch ran"\nroles.reviewer.agent = "cat"')

    assert finding("agents") == "ok: `touch ran` (not run), `cat` (not run)"
    assert not (project / "ran").exists()


def test_a_damaged_checkpoint_is_named(finding):
    workflow = sm_init("add exports", quick=True)
    assert finding("store").endswith("(1 unfinished, 0 finished)")

    workflow.checkpoint.write_text("")

    assert finding("store").startswith(f"problem: The checkpoint {workflow.checkpoint} is damaged")


def test_a_store_that_cannot_be_made_is_a_problem(finding, project):
    (project / ".wfsm").write_text("")

    assert finding("store").startswith(f"problem: {project / '.wfsm'} is not a folder")


def test_each_fault_of_the_plugin_is_told_apart(finding, wfsm, project, monkeypatch):
    assert finding("plugin").startswith("warning: not installed")
    plugin = wfsm("install", "claude", "--json").json["path"]
    assert "is not enabled" in finding("plugin")

    settings = Path.home() / ".claude" / "settings.json"
    settings.parent.mkdir()
    settings.write_text(json.dumps({"enabledPlugins": {"wfsm@wfsm-local": True}}))
    assert finding("plugin") == f"ok: {plugin}"

    (project / ".claude/commands").mkdir(parents=True)
    (project / ".claude/commands/coordinate.md").write_text("The bash original's.")
    assert "Type /wfsm:coordinate" in finding("plugin")

    monkeypatch.setattr(sys, "executable", "/another/python")
    assert "another wfsm installed it" in finding("plugin")


def test_a_subfolders_test_command_is_looked_for_in_that_folder(finding, repo, monkeypatch):
    folder = repo / "web"
    folder.mkdir()
    (folder / "wfsm.toml").write_text('test_command = "./check"')
    (folder / "check").touch(0o755)
    monkeypatch.chdir(folder)

    assert finding("test_command") == "ok: ./check (not run)"
