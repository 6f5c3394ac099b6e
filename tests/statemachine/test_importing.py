"""Checkpoints from elsewhere: the bash original's, and ours from another store."""

import json
import shutil

import pytest

from statemachine import sm_init, sm_load
from statemachine.record import Ticket
from statemachine.storage.store import Store
from tests.support.programs import REPO
from tests.support.work import drive

ORIGINALS = REPO / "tests/data/original"
EXPECTED = json.loads((ORIGINALS / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_an_old_run_is_imported_once_and_its_file_is_left_alone(wfsm, project, name):
    copy = project / name
    shutil.copyfile(ORIGINALS / name, copy)

    workflow, printed = sm_load(copy), wfsm("resume", name, "--json")

    assert {
        "state": workflow.state,
        "scope": workflow.scope,
        "completed": workflow.completed_states,
        "description": workflow.description,
        "command": workflow.command,
        "terminal": workflow.terminal_state,
    } == EXPECTED[name]
    assert (printed.code, printed.json["id"]) == (0, workflow.id)
    assert len(list(Store.find().records())) == 1
    assert copy.read_bytes() == (ORIGINALS / name).read_bytes()
    assert not workflow.verified


def test_an_old_run_goes_on_from_where_it_stood(repo):
    workflow = sm_load(ORIGINALS / "08_wrapper_v2_0_research.json")

    roles = drive(workflow)

    assert (roles[0], roles[-1], workflow.status) == ("researcher", "planner", "complete")
    assert sm_load(ORIGINALS / "08_wrapper_v2_0_research.json").status == "complete"


def test_an_old_run_whose_plan_is_unknown_pauses_for_it():
    workflow = sm_load(ORIGINALS / "06_bare_dec_implement_only.json")

    workflow.advance()

    assert workflow.pause_kind == "needs-plan"


def test_a_strangers_checkpoint_brings_no_command_and_no_outside_path(
    wfsm, repo, tmp_path, monkeypatch
):
    commands = {"test_command": "touch RAN", "agent": "touch RAN", "setup_command": "touch RAN"}
    theirs = sm_init("add a cache", scope="full-implementation", baseline_tests=False, **commands)
    drive(theirs, until="test")
    (tmp_path / "mine").mkdir()
    monkeypatch.chdir(tmp_path / "mine")

    imported = wfsm("resume", theirs.checkpoint, "--json").json

    assert (imported["id"], imported["state"]) == (theirs.id, "test")
    assert sm_load().history() == theirs.history()
    stored = sm_load().checkpoint.read_text()
    assert "touch RAN" not in stored
    assert str(repo) not in stored


def test_a_checkpoint_from_a_shared_backlog_becomes_an_ordinary_workflow(
    repo, tmp_path, monkeypatch
):
    theirs = sm_init("research the cache", scope="research-only")
    with Store.of(repo).editing(theirs.id) as record:
        record.ticket, record.shared, record.parcel = Ticket(1), "their-remote", "0" * 40
    (tmp_path / "mine").mkdir()
    monkeypatch.chdir(tmp_path / "mine")

    imported = sm_load(shutil.copy(theirs.checkpoint, "theirs.json"))

    assert (drive(imported)[0], imported.status) == ("researcher", "complete")
    assert "their-remote" not in imported.checkpoint.read_text()
