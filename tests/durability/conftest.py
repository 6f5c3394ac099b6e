import json
from functools import cache

import pytest

from statemachine.workspace.snapshots import Snapshots
from tests.durability.journey import INIT, LONG, done, finish, new_project, start_repository


@pytest.fixture(autouse=True)
def own_repository(project):
    """Without one, wfsm would take a repository above the temporary folder for the project."""
    start_repository()


@pytest.fixture
def warm(project):
    """Go through a workflow once, so that forks of this process have nothing left to import."""
    _go_through_once()


@cache
def _go_through_once():
    with new_project():
        done(*INIT)
        finish()
        done("resume")


@pytest.fixture
def light_snapshots(monkeypatch):
    """Spare the quick form git, for workflows that run no tests and edit only `work.txt`."""

    def take(snapshots):
        work = snapshots.top / "work.txt"
        return json.dumps(work.exists() and work.read_text())

    def changed(_snapshots, before, after):
        return ["work.txt"] * (before != after)

    if not LONG:
        monkeypatch.setattr(Snapshots, "take", take)
        monkeypatch.setattr(Snapshots, "changed", changed)
        monkeypatch.setattr(Snapshots, "patch", lambda *_: b"A diff.\n")
