import os
import shlex
import subprocess
from pathlib import Path

import pytest

from classifiers.llm.definitions import INSTRUCTIONS
from commands.claude import install, plugin
from tests.support.models import install_claude


@pytest.fixture
def installed(wfsm):
    return Path(wfsm("install", "claude", "--json").json["path"])


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_without_claude_the_commands_to_type_are_printed(wfsm, project, monkeypatch):
    folder = project.parent / "my data" / "wfsm" / "claude"
    monkeypatch.setenv("XDG_DATA_HOME", str(folder.parents[1]))

    outcome = wfsm("install", "claude")

    assert outcome.code == 0
    assert outcome.out.splitlines()[-2:] == [
        f"claude plugin marketplace add {shlex.quote(str(folder))}",
        "claude plugin install wfsm@wfsm-local",
    ]
    assert list(project.iterdir()) == []


def test_the_launcher_needs_no_path(installed):
    argv = [installed / "bin" / "wfsm", "list", "--json"]

    done = subprocess.run(argv, env={"PATH": ""}, capture_output=True, text=True)

    assert done.stdout == '{"workflows": []}\n'


def test_the_subagent_has_the_definitions_that_the_api_is_given(installed):
    assert INSTRUCTIONS in (installed / "agents" / "workflow-classifier.md").read_text()


def test_no_command_runs_inline_shell_and_each_fits_on_a_page(installed):
    for command in (installed / "commands").iterdir():
        page = command.read_text()

        assert not any(mark in page for mark in ("!`", "```!", "$ARGUMENTS", "@"))
        assert len(page.splitlines()) < 60


def test_installing_again_changes_nothing(wfsm, installed):
    before = contents(installed.parent)

    assert wfsm("install", "claude").err == ""
    assert contents(installed.parent) == before


def test_an_upgrade_replaces_and_removes_its_own_files(wfsm, installed, monkeypatch):
    current = contents(installed.parent)
    older = plugin.render() | {"plugin/commands/status.md": b"old", "plugin/commands/gone.md": b""}
    with monkeypatch.context() as patch:
        patch.setattr(install, "render", lambda: older)
        wfsm("install", "claude")
    assert contents(installed.parent) != current

    assert wfsm("install", "claude").err == ""
    assert contents(installed.parent) == current


def test_the_users_files_edits_and_links_are_kept(wfsm, installed, project):
    commands = installed / "commands"
    (commands / "mine.md").write_text("mine")
    (commands / "coordinate.md").write_text("edited")
    (commands / "status.md").unlink()
    (commands / "status.md").symlink_to(project / "elsewhere.md")

    for _ in range(2):
        warnings = wfsm("install", "claude").err

    assert [(commands / name).read_text() for name in ("mine.md", "coordinate.md")] == [
        "mine",
        "edited",
    ]
    assert (commands / "status.md").is_symlink()
    assert f"{commands / 'coordinate.md'} has your edits" in warnings


def test_a_lost_file_a_lost_mode_and_a_damaged_receipt_are_repaired(wfsm, installed):
    before = contents(installed.parent)
    (installed / "hooks" / "hooks.json").unlink()
    (installed / "bin" / "wfsm").chmod(0o644)
    (installed.parent / "installed.json").write_text("[")

    assert wfsm("install", "claude").err == ""
    assert contents(installed.parent) == before
    assert os.access(installed / "bin" / "wfsm", os.X_OK)


def test_a_refusal_by_claude_is_passed_on(wfsm, tmp_path, monkeypatch):
    install_claude("echo 'Blocked by policy' >&2; exit 1", tmp_path, monkeypatch)

    outcome = wfsm("install", "claude")

    assert outcome.code == 1
    assert "exited 1: Blocked by policy" in outcome.err


def test_the_skill_is_one_page_with_the_plugins_loop(wfsm, installed, repo, monkeypatch):
    (repo / "web").mkdir()
    monkeypatch.chdir(repo / "web")

    path = Path(wfsm("install", "skill", "--json").json["path"])

    skill, command = path.read_text(), (installed / "commands" / "coordinate.md").read_text()
    assert path == repo / ".agents/skills/wfsm/SKILL.md"
    assert skill.partition("\n3. ")[2] == command.partition("\n3. ")[2] != ""
    assert len(skill.splitlines()) < 60
    assert not any(word in skill for word in ("@", "Claude", "general-purpose"))


def test_an_edited_skill_is_kept_as_a_backup(wfsm, project):
    path = Path(wfsm("install", "skill", "elsewhere", "--json").json["path"])
    assert wfsm("install", "skill", "elsewhere", "--json").json["backups"] == []
    path.write_text("mine")

    (backup,) = wfsm("install", "skill", "elsewhere", "--json").json["backups"]

    assert path.is_relative_to(project / "elsewhere")
    assert Path(backup).read_text() == "mine" != path.read_text()


def test_the_drop_in_names_its_folder_and_its_backups(wfsm, project):
    (project / "lib").mkdir()
    (project / "lib" / "workflow-state-machine.sh").write_text("old")

    assert wfsm("install", "shell", "lib", "--json").json == {
        "path": str(project / "lib"),
        "backups": [str(project / "lib" / "workflow-state-machine.sh.bak")],
    }


@pytest.mark.parametrize(
    ("arguments", "said"),
    [(["shell"], "needs a folder"), (["claude", "x"], "no folder"), (["cluade"], "'claude'?")],
)
def test_a_wrong_line_is_refused_with_the_cure(wfsm, arguments, said):
    outcome = wfsm("install", *arguments)

    assert outcome.code == 2
    assert said in outcome.err


def test_installing_beside_decembers_original_names_the_folder_that_was_meant(wfsm, project):
    (project / "lib/workflow").mkdir(parents=True)
    (project / "lib/workflow/workflow-state-machine.sh").write_text("# the original")

    assert f"wfsm install shell {project}/lib/workflow" in wfsm("install", "shell", "lib").err
    wfsm("install", "shell", "lib/workflow")
    assert wfsm("install", "shell", "lib").err == ""


@pytest.mark.parametrize("what", ["skill", "shell"])
def test_a_tilde_that_names_no_user_is_part_of_the_folders_name(wfsm, project, what):
    """A shell reads it the same way."""
    assert wfsm("install", what, "~no-such-user").code == 0
    assert (project / "~no-such-user").is_dir()
