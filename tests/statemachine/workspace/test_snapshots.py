"""A snapshot sees every change to the project, and nothing else."""

import shutil

import pytest

from classifiers.base.files import make_home
from classifiers.base.project import git_root
from statemachine.workspace import patches, scan
from statemachine.workspace.snapshots import Snapshots
from tests.support.programs import git


def write(root, name, text="x\n"):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text)


def commit(*options):
    git(*options, "add", "--all")
    git(*options, "commit", "--quiet", "--message", "More")


@pytest.fixture
def snapshots(project):
    folder = project / "specs" / "002_work"
    return Snapshots(project, project / ".wfsm", folder=folder, plan=project / "PLAN.md")


def test_the_same_files_have_the_same_id_once_committed(repo, snapshots):
    """Products are in neither tree, and the repository is not written."""
    for name in ("new.py", "PLAN.md", "specs/002_work/a.txt", "specs/001_other/plans/plan.md"):
        write(repo, name)
    index = (repo / ".git" / "index").read_bytes()
    tree = snapshots.take()

    assert (repo / ".git" / "index").read_bytes() == index
    assert snapshots.files(tree) == ["app.py", "new.py"]
    commit()
    assert snapshots.of_commit("HEAD") == tree == snapshots.take()
    assert snapshots.of_commit("no-such-branch") is None


@pytest.mark.parametrize("name", ["specs/001-login/spec.md", "specs/001_login/test_it.py"])
def test_the_projects_own_specs_are_seen(repo, snapshots, name):
    """Only what workflows write is a product."""
    before = snapshots.take()
    write(repo, name)

    assert snapshots.changed(before) == [name]
    assert snapshots.changed(before, with_new=False) == []


def no_repository(repo, monkeypatch):
    shutil.rmtree(repo / ".git")


def untrusted(repo, monkeypatch):
    write(repo, ".gitignore", "app.py\n")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")


def missing_filter(repo, monkeypatch):
    write(repo, ".gitattributes", "*.py filter=big\n")
    git("config", "filter.big.process", "no-such-program")
    git("config", "filter.big.required", "true")


def assumed_unchanged(repo, monkeypatch):
    git("update-index", "--assume-unchanged", "app.py")


def skipped(repo, monkeypatch):
    git("update-index", "--skip-worktree", "app.py")


def sparse(repo, monkeypatch):
    write(repo, "far/old.py")
    commit()
    git("sparse-checkout", "set", "--sparse-index", "near")


def in_a_hook(repo, monkeypatch):
    monkeypatch.setenv("GIT_DIR", "elsewhere")


@pytest.mark.parametrize(
    "prepare",
    [no_repository, untrusted, missing_filter, assumed_unchanged, skipped, sparse, in_a_hook],
)
def test_changes_are_seen_where_git_add_is_blind(repo, snapshots, monkeypatch, prepare):
    """An edit and a new file are seen, whatever state the repository is in."""
    prepare(repo, monkeypatch)
    before = snapshots.take()
    assert snapshots.changed(before) == []
    write(repo, "app.py", "VALUE = 2\n")
    write(repo, "far/new.py")

    assert snapshots.changed(before) == ["app.py", "far/new.py"]


def test_files_folders_and_links_may_trade_places(repo, snapshots):
    """A file that became a folder, and a folder that became a link, are changes like any other."""
    write(repo, "lib/a.py")
    commit()
    before = snapshots.take()
    (repo / "app.py").unlink()
    write(repo, "app.py/inner.py")
    (repo / "lib").rename(repo / "moved")
    (repo / "lib").symlink_to("moved")

    names = ["app.py", "app.py/inner.py", "lib", "lib/a.py", "moved/a.py"]
    assert sorted(snapshots.changed(before)) == names


def test_each_edit_in_a_submodule_is_seen(repo, snapshots):
    """A clean submodule is its commit, and an edited one differs with each edit."""
    write(repo, "lib/a.py")
    git("-C", "lib", "init", "--quiet")
    commit("-C", "lib")
    commit()
    clean = snapshots.take()
    write(repo, "lib/a.py", "one\n")
    edited = snapshots.take()
    write(repo, "lib/a.py", "two\n")

    assert clean == snapshots.of_commit("HEAD")
    assert snapshots.changed(clean, edited) == snapshots.changed(edited) == ["lib"]


def test_a_snapshot_outlives_garbage_collection(repo, snapshots):
    """What was only staged is kept in the store."""
    write(repo, "app.py", "VALUE = 2\n")
    git("add", "app.py")
    before = snapshots.take()
    write(repo, "app.py", "VALUE = 3\n")
    git("add", "app.py")
    git("gc", "--quiet", "--prune=now")

    assert b"-VALUE = 2\n+VALUE = 3" in snapshots.patch(before)


def test_a_lost_snapshot_is_not_known(repo, snapshots):
    """Deleted objects give None, never an empty list."""
    write(repo, "app.py", "VALUE = 2\n")
    before = snapshots.take()
    shutil.rmtree(repo / ".wfsm" / "objects")
    write(repo, "app.py", "VALUE = 3\n")

    assert snapshots.changed(before) is None
    assert snapshots.patch(before) is None


def test_a_huge_file_is_watched_but_not_stored(repo, snapshots, monkeypatch):
    """Its size and time stand for it."""
    monkeypatch.setattr(scan, "MAX_FILE_BYTES", 100)
    write(repo, "data.bin", "a" * 200)
    before = snapshots.take()
    write(repo, "data.bin", "b" * 201)

    assert snapshots.changed(before) == ["data.bin"]
    assert snapshots.read(before, "data.bin").startswith(scan.STAND_IN)


def test_becoming_ignored_is_no_change(repo, snapshots):
    """But a file cannot hide an edit that way."""
    write(repo, "same.out")
    write(repo, "edited.out")
    before = snapshots.take()
    write(repo, ".gitignore", "*.out\n")
    write(repo, "edited.out", "y\n")

    assert snapshots.changed(before) == [".gitignore", "edited.out"]


def test_a_patch_is_capped_and_keeps_secrets(repo, snapshots, monkeypatch):
    """Both are said in it."""
    monkeypatch.setattr(patches, "MAX_PATCH_BYTES", 1000)
    before = snapshots.take()
    write(repo, ".env", "TOKEN=hunter2\n")
    write(repo, "long.txt", "line\n" * 50_000)
    patch = snapshots.patch(before)

    assert len(patch) < 1200
    assert b"hunter2" not in patch
    assert b"cut here" in patch
    assert b"not shown: .env" in patch


def test_a_stored_tree_that_holds_products_still_compares(repo, snapshots):
    """Earlier versions left reports in the tree."""
    write(repo, "specs/002_work/report.md")
    commit()

    assert snapshots.changed("HEAD^{tree}") == []
    assert snapshots.patch("HEAD^{tree}") == b""


def test_mixing_takes_named_files_from_another_snapshot(repo, snapshots):
    """A name that the other lacks is removed."""
    before = snapshots.take()
    (repo / "app.py").unlink()
    write(repo, "a.py")
    write(repo, "b.py")
    mixed = snapshots.mix(before, snapshots.take(), ["app.py", "a.py"])

    assert snapshots.files(mixed) == ["a.py"]
    assert snapshots.read(mixed, "app.py") is None


def test_prose_that_code_names_is_found(repo, snapshots):
    """A mention in other prose does not count."""
    write(repo, "test_docs.py", "doctest.testfile('README.md')\n")
    write(repo, "README.md", "See GUIDE.md\n")
    tree = snapshots.take()

    assert snapshots.is_named_in_code(tree, ["README.md"])
    assert not snapshots.is_named_in_code(tree, ["docs/GUIDE.md"])


def test_the_store_is_private_and_survives_git_clean(repo):
    """Git shows nothing of it, in this repository or in one that replaces it."""
    home = repo / ".wfsm"
    make_home(home)
    write(home, "workflows/a.json")
    git("clean", "-fdxq")

    assert (home / "workflows" / "a.json").exists()
    assert home.stat().st_mode & 0o777 == 0o700
    assert git_root(str(home / "workflows")) == str(repo)
    assert not git("status", "--porcelain")
    shutil.rmtree(repo / ".git")
    git("init", "--quiet")
    assert git("status", "--porcelain").split() == ["??", "app.py"]


def test_an_interrupted_git_is_no_answer(repo, tmp_path, monkeypatch):
    """Taken for "not known", a Ctrl-C would leave the work unverified for good."""
    (program := tmp_path / "bin/git").parent.mkdir(exist_ok=True)
    program.write_text("#!/bin/sh\nkill -TERM $$\n")
    program.chmod(0o755)
    snapshots = Snapshots(repo, repo / ".wfsm")
    assert snapshots.take()
    monkeypatch.setenv("PATH", str(program.parent))

    with pytest.raises(KeyboardInterrupt):
        snapshots.take()
