import os
import subprocess
import sys
from pathlib import Path

import pytest

from commands.shell.install import install_shell
from tests.support.programs import require

MACHINE, SCOPE = "workflow-state-machine.sh", "workflow-scope-detection.sh"


def test_a_first_install_writes_two_files_and_no_backup(project):
    backups = install_shell(project / "a/lib")

    assert (backups, sorted(os.listdir("a/lib"))) == ([], [SCOPE, MACHINE])


def test_every_replaced_version_keeps_its_own_backup(project):
    backups = []
    for version in ("first", "second"):
        (project / MACHINE).write_text(version)
        backups += install_shell(project)

    assert [(path.name, path.read_text()) for path in backups] == [
        (f"{MACHINE}.bak", "first"),
        (f"{MACHINE}.bak.2", "second"),
    ]
    assert install_shell(project) == []


def test_a_linked_library_is_replaced_and_its_target_is_left(project):
    (project / "shared.sh").write_text("old")
    (project / MACHINE).symlink_to("shared.sh")

    (backup,) = install_shell(project)

    assert (backup.read_text(), (project / "shared.sh").read_text()) == ("old", "old")


def test_the_folders_own_name_picks_the_flavour(project, monkeypatch):
    (project / "workflow").mkdir()
    monkeypatch.chdir("workflow")

    install_shell(Path("."))

    assert '[initialize]="research,implement"' in Path(MACHINE).read_text()


@pytest.mark.parametrize("name", [MACHINE, SCOPE])
def test_each_file_is_clean_under_shellcheck(shell, name):
    done = subprocess.run([require("shellcheck"), shell.folder / name], capture_output=True)

    assert done.stdout.decode() == ""


def test_it_needs_nothing_on_path_and_ignores_the_projects_own_packages(november, project):
    (project / "commands").mkdir()
    (project / "commands/__init__.py").write_text("raise SystemExit('the wrong package')")

    done = november.raw(
        'export PATH=/nowhere PYTHONPATH=.; source "$MACHINE"\n'
        'sm_init "why is login slow?" c; sm_save a; sm_load a'
    )

    assert done.err.endswith("loaded: current=initialize, scope=debug-only\n")


def test_an_awkward_path_to_python_stays_text(november, tmp_path, monkeypatch):
    python = tmp_path / "it's $(touch ran) @TABLE@"
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    install_shell(november.folder)

    done = november.alone("PATH=/nowhere; sm_save a")

    assert (done.code, os.listdir()) == (0, ["a"])


def test_a_wfsm_that_has_moved_is_found_on_path_or_named_as_the_cause(november, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/nowhere/python")
    install_shell(november.folder)

    done = november.alone("sm_save a; PATH=/nowhere; sm_save b")

    assert done.code == 1
    assert done.err == (
        "State machine saved: a\n"
        "ERROR: wfsm did not answer. If it has moved, run 'wfsm install shell' again.\n"
    )
