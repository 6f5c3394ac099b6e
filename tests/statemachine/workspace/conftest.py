import json
from pathlib import Path

import pytest

from statemachine import sm_load
from tests.support.programs import git
from tests.support.work import drive

# The suite fails if a file holds BROKEN, or if both of two files are there.
SUITE = "! grep -q BROKEN *.py && ! { test -e left.py && test -e right.py; }"


@pytest.fixture
def commit(repo):
    """Commit files to the main checkout."""

    def make(files):
        for name, text in files.items():
            (repo / name).parent.mkdir(parents=True, exist_ok=True)
            (repo / name).write_text(text)
        git("add", "--", *files)
        git("commit", "--quiet", "--no-verify", "--message", "Someone else's")

    return make


@pytest.fixture
def start(repo, wfsm):
    """Start a workflow in a worktree, and take it as far as its first edit."""

    def begin(*flags, text="rename the value"):
        options = ("--quick", "--worktree", "--test-command", SUITE, "--json")
        outcome = wfsm("init", text, *options, *flags)
        assert outcome.code == 0, outcome.out
        workflow = sm_load(json.loads(outcome.out)["id"])
        drive(workflow, until="implementer")
        return workflow

    return begin


@pytest.fixture
def finished(start):
    """Complete a workflow whose work is to write `files`, or to delete those that are None."""

    def finish(files, *flags, **options):
        workflow = start(*flags, **options)
        for name, text in files.items():
            path = Path(workflow.workdir, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if text is None else path.write_text(text)
        drive(workflow, edits=False)
        return workflow

    return finish


@pytest.fixture
def hook(repo):
    def install(name, script):
        path = repo / ".git" / "hooks" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    return install
