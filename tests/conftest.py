"""Every test runs in an empty project, with no model, credential or user setting in reach."""

import io
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

from statemachine.workspace import worker
from statemachine.workspace.jobs import Job
from tests.support.programs import WFSM, git, require

_QUIET = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", derandomize=True, **_QUIET)
settings.register_profile("long", max_examples=2000, **_QUIET)
settings.load_profile("long" if os.environ.get("WFSM_TEST_LONG") else "quick")

_AGENTS = {"claude", "codex", "gemini", "opencode"}
_FOREIGN = ("ANTHROPIC", "OPENAI", "GOOGLE", *map(str.upper, _AGENTS))
_FOREIGN += ("WORKFLOW_", "WFSM_", "GIT_", "XDG_", "TEMPORAL_")
for _name in list(os.environ):
    if _name.startswith(_FOREIGN) and not _name.startswith("WFSM_TEST_"):
        del os.environ[_name]


def pytest_runtest_setup(item):
    is_wanted = os.environ.get("WFSM_TEST_SLOW") or os.environ.get("WFSM_TEST_LONG")
    if item.get_closest_marker("slow") and not is_wanted:
        pytest.skip("it is slow; WFSM_TEST_SLOW=1 runs it, as .ci/run does")


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """The current folder: an empty project that is not in git."""
    root, home = tmp_path / "project", tmp_path / "home"
    root.mkdir()
    home.mkdir()
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
    )
    folders = [os.path.dirname(sys.executable), *os.environ["PATH"].split(os.pathsep)]
    kept = [_without_agents(folder, tmp_path / f"path{n}") for n, folder in enumerate(folders)]
    monkeypatch.setenv("PATH", os.pathsep.join(kept))
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
    monkeypatch.chdir(root)
    return root


def _without_agents(folder, stand_in):
    if not any(shutil.which(agent, path=folder) for agent in _AGENTS):
        return folder
    stand_in.mkdir()
    for name in set(os.listdir(folder)) - _AGENTS:
        (stand_in / name).symlink_to(os.path.join(folder, name))
    return str(stand_in)


@pytest.fixture
def repo(project):
    """The project, as a git repository with one commit."""
    (project / "app.py").write_text("VALUE = 1\n")
    git("init", "--quiet")
    git("add", ".")
    git("commit", "--quiet", "--message", "Start")
    return project


@pytest.fixture
def wfsm(capfd, monkeypatch):
    """Run a command line in this process."""
    from commands.cli.main import run

    def call(*arguments, stdin=""):
        data = stdin if isinstance(stdin, bytes) else stdin.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        capfd.readouterr()
        try:
            code = run([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return Outcome(code, *capfd.readouterr())

    return call


@pytest.fixture
def wfsm_process():
    """Run a command line with the installed command, in a process of its own."""

    def call(*arguments, stdin="", **options):
        argv = [WFSM, *map(str, arguments)]
        done = subprocess.run(
            argv, input=stdin, capture_output=True, text=True, timeout=300, **options
        )
        return Outcome(done.returncode, done.stdout, done.stderr)

    return call


@pytest.fixture
def jobs_in_process(monkeypatch):
    """Run the project's commands without the worker's own Python, which is most of their cost."""

    def do_now(job, spec):
        job.stem.with_suffix(".lock").touch()
        with mock.patch.dict(os.environ):
            job.finish(worker._do(spec, job.stem.name))

    monkeypatch.setattr(Job, "ensure_started", do_now)


@pytest.fixture
def use_api(monkeypatch):
    """Point the SDK and `claude` at a stand-in server: `use_api(api)`."""

    def point(api):
        monkeypatch.setenv("ANTHROPIC_BASE_URL", api.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant-dummy-key-for-tests")

    return point


@pytest.fixture
def claude(tmp_path, monkeypatch):
    """Put the real `claude` command on PATH, and return its path."""
    folder = tmp_path / "claude-bin"
    folder.mkdir()
    (folder / "claude").symlink_to(os.path.realpath(require("claude")))
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return str(folder / "claude")
