"""A copy runs its own code, on the dependencies of the checkout, and never writes to it."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from statemachine.config import Settings
from statemachine.workspace import ignored, scan
from statemachine.workspace.copies import copy_of
from statemachine.workspace.snapshots import Snapshots
from tests.support.programs import git, require

FINDER = """
import importlib.util, os, sys
MAPPING = {"shop": %r}
class Finder:
    def find_spec(name, path=None, target=None):
        top, _, rest = name.partition(".")
        file = top in MAPPING and f"{MAPPING[top]}/{rest or '__init__'}.py"
        if file and os.path.exists(file):
            return importlib.util.spec_from_file_location(name, file)
sys.meta_path.append(Finder)
"""


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def listing(copy):
    found = (path.relative_to(copy.top) for path in copy.top.rglob("*") if path.is_file())
    return sorted(str(path) for path in found if path.parts[0] != ".git")


def run(copy, *argv):
    env = {**os.environ, **copy.env}
    return subprocess.run(argv, cwd=copy.workdir, env=env, capture_output=True, text=True)


@pytest.fixture
def snapshots(project):
    return Snapshots(project, project / ".wfsm")


@pytest.mark.parametrize("style", ["path", "finder"])
@pytest.mark.parametrize("place", [".venv", "../elsewhere"])
def test_an_editable_install_imports_from_the_copy(repo, snapshots, style, place):
    """The old module is found, the new one does not leak in, and other packages are there."""
    write(repo, {".gitignore": ".venv\n", "src/shop/__init__.py": "AGE = 'old'"})
    venv.create(repo / place, symlinks=True)
    installs = {
        "path": {"shop.pth": f"{repo}/src"},
        "finder": {
            "__editable___shop_finder.py": FINDER % f"{repo}/src/shop",
            "shop.pth": "import __editable___shop_finder",
        },
    }
    write(next((repo / place).glob("lib/*/site-packages")), {"helper.py": "", **installs[style]})
    old = snapshots.take()
    write(repo, {"src/shop/__init__.py": "AGE = 'new'", "src/shop/new.py": ""})

    with copy_of(snapshots, old, Settings()) as copy:
        python = f"{place}/bin/python" if place == ".venv" else repo / place / "bin/python"
        done = run(copy, python, "-c", "import helper, shop; print(shop.AGE); import shop.new")

    assert done.stdout == "old\n"
    assert "No module named 'shop.new'" in done.stderr
    assert not copy.top.exists()


def test_a_virtual_environment_installs_into_itself(repo, snapshots):
    """Its scripts start the copy's interpreter, with no variable set."""
    write(repo, {".gitignore": ".venv\n"})
    venv.create(repo / ".venv", symlinks=True)
    write(repo, {".venv/bin/where": f"#!{repo}/.venv/bin/python\nimport sys; print(sys.prefix)"})
    (repo / ".venv/bin/where").chmod(0o755)

    with copy_of(snapshots, snapshots.take(), Settings()) as copy:
        prefix = subprocess.check_output([copy.top / ".venv/bin/where"], text=True)

    assert Path(prefix.strip()) == copy.top / ".venv"


@pytest.mark.parametrize("is_absolute", [False, True])
def test_workspace_links_lead_to_the_copy(repo, snapshots, is_absolute):
    """Node finds the old package, and an edit to a dependency stays in the copy."""
    write(repo, {".gitignore": "node_modules\n", "packages/a/index.js": "exports.age = 'old'"})
    write(repo, {"node_modules/left/index.js": "exports.pad = 1"})
    (repo / "node_modules/a").symlink_to(repo / "packages/a" if is_absolute else "../packages/a")
    old = snapshots.take()
    write(repo, {"packages/a/index.js": "exports.age = 'new'"})

    with copy_of(snapshots, old, Settings()) as copy:
        done = run(copy, require("node"), "-p", "require('a').age + require('left').pad")
        write(copy.top, {"node_modules/left/index.js": "spoilt"})

    assert done.stdout == "old1\n"
    assert (repo / "node_modules/left/index.js").read_text() == "exports.pad = 1"


@pytest.mark.parametrize("in_git", [True, False])
def test_generated_files_come_along_and_caches_and_secrets_do_not(project, snapshots, in_git):
    """`copy_files` lets a secret in."""
    if in_git:
        git("init", "--quiet")
    wanted = [".env.test", ".gitignore", "locale/de/app.mo", "pkg/_version.py", "pkg/core.py"]
    unwanted = [".env", ".env.local", "pkg/__pycache__/core.pyc", "target/debug/app", "a.log"]
    write(project, dict.fromkeys([*wanted, *unwanted], ""))
    write(project, {".gitignore": "_version.py\n*.mo\n.env.*\ntarget\n*.log\n__pycache__\n"})

    with copy_of(snapshots, snapshots.take(), Settings(copy_files=[".env.test"])) as copy:
        assert listing(copy) == wanted
        assert copy.doubt is None


def test_what_is_too_large_is_named(repo, snapshots, monkeypatch):
    """A file that the snapshot only watched is the real one in the copy."""
    monkeypatch.setattr(scan, "MAX_FILE_BYTES", 100)
    monkeypatch.setattr(ignored, "MAX_BYTES", 1000)
    write(repo, {".gitignore": "data\n", "data/set.csv": "x" * 2000, "model.bin": "x" * 200})

    with copy_of(snapshots, snapshots.take(), Settings()) as copy:
        assert copy.left_out == ["data"]
        assert (copy.top / "model.bin").read_text() == "x" * 200


def test_a_copy_has_history_and_submodules_of_its_own(repo, snapshots):
    """A commit there moves nothing here."""
    write(repo, {"lib/a.py": "committed"})
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        git(*arguments, cwd=repo / "lib")
    write(repo, {"lib/a.py": "edited"})
    git("tag", "v1.2")

    with copy_of(snapshots, snapshots.take(), Settings()) as copy:
        assert git("describe", "--tags", cwd=copy.top) == "v1.2"
        assert (copy.top / "lib/a.py").read_text() == "edited"
        git("commit", "--allow-empty", "-qm", "Elsewhere", cwd=copy.top)

    assert git("log", "--all", "--format=%s") == "Start"


@pytest.mark.parametrize(
    ("manifest", "command", "doubt"),
    [
        ('{"version": "2", "dependencies": {"a": "1"}}', None, None),
        ('{"dependencies": {"a": "2"}}', None, "no setup_command"),
        ('{"dependencies": {"a": "2"}}', "exit 4", "exited 4"),
        ('{"dependencies": {"a": "2"}}', "grep -q 1 package.json", None),
    ],
)
def test_other_dependencies_are_installed_or_doubted(repo, snapshots, manifest, command, doubt):
    """A manifest's other keys do not matter."""
    write(repo, {"package.json": '{"dependencies": {"a": "1"}}'})
    old = snapshots.take()
    write(repo, {"package.json": manifest})

    with copy_of(snapshots, old, Settings(setup_command=command)) as copy:
        assert doubt in copy.doubt if doubt else copy.doubt is None


def test_setup_cannot_install_into_the_active_environment(repo, snapshots, monkeypatch):
    """It gets a layer over it."""
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    write(repo, {"requirements.txt": "a==1"})
    old = snapshots.take()
    write(repo, {"requirements.txt": "a==2"})
    command = "python -c 'import sys, pytest; print(sys.prefix)' > prefix"

    with copy_of(snapshots, old, Settings(setup_command=command)) as copy:
        assert (copy.top / "prefix").read_text().strip() == copy.env["VIRTUAL_ENV"] != sys.prefix


def test_cargo_builds_in_the_copy(repo, snapshots, monkeypatch):
    """A shared folder could hold the other version's binary."""
    monkeypatch.setenv("CARGO_TARGET_DIR", "/shared")
    write(repo, {"Cargo.toml": ""})

    with copy_of(snapshots, snapshots.take(), Settings()) as copy:
        assert copy.env["CARGO_TARGET_DIR"] == str(copy.top / "target")


def test_a_lost_snapshot_gives_a_doubt(repo, snapshots):
    """Nothing is raised."""
    with copy_of(snapshots, "1" * 40, Settings()) as copy:
        assert "could not be copied" in copy.doubt
