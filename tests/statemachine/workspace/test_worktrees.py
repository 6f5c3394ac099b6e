"""A worktree lies outside the checkout, and tests its own code with no setting."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from statemachine import sm_init
from statemachine.storage.store import Store
from statemachine.workspace.placement import branch_name
from tests.durability.children import Child, command
from tests.support.models import install_program
from tests.support.programs import REPO, git, require
from tests.support.work import drive


def test_the_checkouts_own_tests_do_not_find_a_worktree(start, commit, repo):
    """Node would follow even a link to it."""
    commit({"test/a.test.js": "require('node:test')('only', () => {})"})
    workflow = start()

    output = subprocess.check_output([require("node"), "--test", "--test-reporter=tap"], text=True)

    assert "# tests 1\n" in output
    assert repo not in workflow.workdir.parents


def test_a_broken_workspace_package_fails_in_the_worktree(start, commit, repo):
    """Its link leads to the worktree's package, not the checkout's."""
    commit({".gitignore": "node_modules\n", "packages/a/index.js": ""})
    (repo / "node_modules").mkdir()
    (repo / "node_modules/a").symlink_to("../packages/a")
    workflow = start("--test-command", f"{require('node')} -e \"require('a')\"")
    (workflow.workdir / "packages/a/index.js").write_text("throw 1")

    drive(workflow, until="debugger", edits=False)

    assert "Before the work, the tests passed" in workflow.next()[0].prompt


@pytest.mark.parametrize("place", [".venv", "../elsewhere"])
def test_an_editable_install_and_a_generated_file_work(finished, commit, repo, place):
    """The new module is imported beside the ignored `_version.py`."""
    commit({".gitignore": ".venv\n_version.py\n", "src/shop/__init__.py": "from . import _version"})
    (repo / "src/shop/_version.py").touch()
    venv.create(repo / place, symlinks=True)
    (next((repo / place).glob("lib/*/site-packages")) / "shop.pth").write_text(f"{repo}/src")
    python = Path(place if place == ".venv" else repo / place, "bin/python")

    workflow = finished({"src/shop/new.py": ""}, "--test-command", f"{python} -c 'import shop.new'")

    assert (workflow.status, workflow.tests) == ("complete", "passed")


def test_submodules_are_filled_and_removed_again(finished, repo, tmp_path):
    """An edit inside one cannot land, and is kept."""
    git("clone", "--quiet", str(repo), str(tmp_path / "library"))
    git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", "../library", "lib")
    git("commit", "--quiet", "--message", "Use a library")
    plain = finished({"new.py": "x"}, "--test-command", "test -f lib/app.py")
    edited = finished({"lib/app.py": "mine"})
    worktree = plain.workdir

    plain.land()

    assert (worktree.exists(), (repo / "lib/app.py").exists()) == (False, True)
    with pytest.raises(Exception, match="a repository of its own"):
        edited.land()


@pytest.mark.parametrize("setup", ["exit 3", "kill -INT $PPID; sleep 9"])
def test_a_setup_that_does_not_end_well_leaves_nothing(wfsm_process, repo, setup):
    """Neither a failure nor Ctrl-C leaves a branch or a worktree without a workflow."""
    (repo / "wfsm.toml").write_text(f"setup_command = '{setup}'\nworktree_dir = '../trees'")

    outcome = wfsm_process("init", "rename it", "--quick", "--worktree")

    assert outcome.code != 0
    assert "Traceback" not in outcome.err
    assert git("branch", "--format=%(refname:short)") == "main"
    assert list((repo.parent / "trees").iterdir()) == []


@pytest.mark.parametrize("then", [["clean"], ["init", "rename another", "--quick", "--worktree"]])
def test_a_setup_that_is_killed_is_cleared_away(wfsm, repo, then):
    """`clean` does it, and so does whatever makes the next worktree."""
    settings = "worktree_dir = '../trees'\n"
    (repo / "wfsm.toml").write_text(f"{settings}setup_command = 'kill -KILL $PPID'")
    assert Child(command("init", "rename it", "--quick", "--worktree")).wait().killed
    (orphan,) = (repo.parent / "trees").iterdir()
    (repo / "wfsm.toml").write_text(settings)
    assert (orphan.name in wfsm("clean", "--dry-run").out, orphan.exists()) == (True, True)

    assert wfsm(*then).code == 0

    left = len(wfsm("list", "--json").json["workflows"])
    assert (orphan.exists(), len(git("branch").splitlines())) == (False, 1 + left)
    assert len(git("worktree", "list").splitlines()) == 1 + left


def test_a_setup_that_is_under_way_is_left_alone(start, repo):
    """Here it is the setup itself that runs `clean`."""
    clean = f"cd {repo} && PYTHONPATH={REPO} {sys.executable} -m commands clean"
    (repo / "wfsm.toml").write_text(f"setup_command = '{clean}'")

    assert (start().workdir / "app.py").exists()


def test_worktrees_inside_the_checkout_are_refused(wfsm, repo):
    """Its tests would find them."""
    (repo / "wfsm.toml").write_text("worktree_dir = 'trees'")

    outcome = wfsm("init", "rename it", "--quick", "--worktree")

    assert (outcome.code, "inside the checkout" in outcome.err) == (2, True)


@pytest.mark.parametrize(
    "arguments", [["advance"], ["diff"], ["resume", "--driver", "runner", "--agent", "true"]]
)
def test_a_deleted_worktree_is_named_with_the_way_on(start, wfsm, arguments):
    """Abandoning it then frees its branch."""
    workflow = start()
    shutil.rmtree(workflow.workdir)

    assert "wfsm abandon" in wfsm(*arguments).err
    workflow.abandon()
    wfsm("clean")
    assert git("branch", "--format=%(refname:short)") == "main"


def test_a_worktree_inside_the_store_lands_on_the_current_branch(finished, commit, repo):
    """A checkpoint of format 1 names neither its base nor where its work began."""
    workflow, store = finished({"new.py": "x"}), Store.of(repo)
    inside = store.worktrees / workflow.id
    inside.parent.mkdir()
    git("worktree", "move", str(workflow.workdir), str(inside))
    with store.editing(workflow.id) as record:
        record.workdir, record.worktree, record.base = str(inside), None, None
    commit({"other.py": "x"})

    workflow.land()

    assert (workflow.base, inside.exists()) == ("main", False)
    assert git("ls-files").split() == ["app.py", "new.py", "other.py"]


def test_a_new_workflow_never_takes_the_id_and_so_the_worktree_of_another(start, monkeypatch):
    """The same request on the same day differs only in two random bytes."""
    first = start()
    (first.workdir / "new.py").write_text("half done")
    urandom, repeated = os.urandom, [bytes.fromhex(first.id[-4:])]
    monkeypatch.setattr(
        os, "urandom", lambda size: repeated.pop() if size == 2 and repeated else urandom(size)
    )

    second = start()

    assert not repeated
    assert second.workdir != first.workdir
    assert (first.workdir / "new.py").read_text() == "half done"


def test_copy_files_takes_nothing_from_outside_the_checkout(start, repo):
    """The worktree is made all the same."""
    (repo.parent / "outside.env").touch()
    (repo / "wfsm.toml").write_text('copy_files = ["../outside.env"]')

    assert not list(start().workdir.parent.rglob("outside.env"))


@pytest.mark.parametrize("pattern", ["**.env", "."])
def test_a_faulty_glob_in_copy_files_is_named(repo, wfsm, pattern):
    """It is bad input, and leaves no branch behind."""
    (repo / "wfsm.toml").write_text(f'copy_files = ["{pattern}"]')

    outcome = wfsm("init", "rename the value", "--quick", "--worktree")

    assert (outcome.code, f"copy_files cannot have '{pattern}'" in outcome.err) == (2, True)
    assert git("branch", "--format=%(refname:short)") == "main"


def test_a_runs_own_agent_is_asked_for_the_branchs_type(repo, tmp_path, monkeypatch):
    """It stands in for a missing back end, as for every other judgment."""
    install_program("codex", f"touch {tmp_path}/asked; exit 1", tmp_path, monkeypatch)
    workflow = sm_init("the cache", scope="full-implementation", mode="hybrid")
    record = Store.find().load(workflow.id)
    record.settings.agent = "codex"

    branch_name(record, None)

    assert (tmp_path / "asked").exists()
