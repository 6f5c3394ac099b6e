"""Running real test runners on small projects."""

import os
from pathlib import Path
from textwrap import dedent

import pytest

from statemachine.suites import Suite, run_suite
from tests.support.programs import require


@pytest.fixture
def write(project):
    """Create files in the project: `write({"tests/test_a.py": "..."})`."""

    def create(files):
        for name, text in files.items():
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            (project / name).write_text(dedent(text))

    return create


@pytest.fixture
def log(tmp_path):
    return tmp_path / "suite.log"


@pytest.fixture
def run(project, log):
    def call(command, *, only=None, timeout=120, **options):
        return run_suite(Suite(command, project, timeout, **options), log, only=only)

    return call


@pytest.fixture
def outcomes(log):
    """Map a result's ids to their outcomes, showing the log if there is no report."""

    def by_id(result):
        assert result.cases is not None, log.read_text()
        return {case.id: case.outcome for case in result.cases}

    return by_id


@pytest.fixture
def use(monkeypatch):
    """Put a program's folder on PATH and return the program, or skip the test."""

    def put_on_path(program):
        found = Path(require(program))
        monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{found.parent}")
        return found

    return put_on_path
