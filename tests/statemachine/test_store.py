"""Checkpoints on disk, and finding the workflow to act on."""

import json
from dataclasses import asdict, replace

import pytest

from classifiers import WfsmWarning
from statemachine import BadInput, sm_init, sm_load
from statemachine.storage.checkpoint import decode, encode
from statemachine.storage.legacy import read_old_run
from statemachine.storage.store import Store
from tests.support.programs import git
from tests.support.work import drive

AWKWARD = 'say "hi" $(echo RAN) `x` C:\\dir\ncafé 日本語 🚀 \u2028'


def start(text="study the cache"):
    return sm_init(text, scope="research-only")


def edit(workflow, change):
    document = json.loads(workflow.checkpoint.read_text())
    change(document)
    workflow.checkpoint.write_text(json.dumps(document))


def test_a_checkpoint_is_also_one_of_the_originals_wrappers():
    workflow = sm_init(AWKWARD, "/plan", scope="research-and-revise")
    workflow.transition("research")

    text = workflow.checkpoint.read_text()

    old = read_old_run(text, "ours")
    assert (old.state, old.scope, old.description) == ("research", "research-and-revise", AWKWARD)
    assert (
        json.loads(text)["state_machine"]["transition_table"]["plan"] == "implement,complete,debug"
    )
    assert "日本語" in text


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_the_quick_reader_and_the_validating_one_agree(repo, codec):
    (repo / "wfsm.toml").write_text("ask_before = ['document']\n[roles.planner]\nmodel = 'opus'")
    workflow = sm_init(AWKWARD, scope="full-implementation", test_command="true")
    drive(workflow)
    data, path = workflow.checkpoint.read_bytes(), workflow.checkpoint

    resaved = data.decode().replace("\n", "\r\n").encode(codec)

    assert repr(asdict(decode(resaved, path))) == repr(asdict(decode(data, path)))
    assert encode(decode(resaved, path)) == data


@pytest.mark.parametrize("content", ["", "{", "{}", "[]", "prose", '{"current_state": "bogus"}'])
def test_a_damaged_checkpoint_is_named_and_left_as_it_is(content):
    workflow = start()
    workflow.checkpoint.write_text(content)

    with pytest.raises(BadInput, match=workflow.checkpoint.name):
        workflow.transition("research")

    assert workflow.checkpoint.read_text() == content


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda d: d["state_machine"].update(current_state="bogus"), "state: Input should be"),
        (lambda d: d["state_machine"].pop("completed_states"), "completed_states is missing"),
        (lambda d: d["wfsm"]["flow"].update(route=["debug"]), "not one that can run"),
        (lambda d: d["wfsm"].update(status="paused"), "disagree"),
        (lambda d: d.update(checkpoint_id="../x"), "its id"),
        (lambda d: d.update(format_version=3), "Upgrade wfsm"),
    ],
)
def test_an_edited_checkpoint_is_validated(change, complaint):
    workflow = start()
    edit(workflow, change)

    with pytest.raises(BadInput, match=complaint):
        sm_load(workflow.id)


def test_a_damaged_checkpoint_does_not_break_the_others():
    broken, sound = start(), start()
    broken.checkpoint.write_text("{")

    with pytest.warns(WfsmWarning, match=broken.checkpoint.name):
        found = [record.id for record in Store.find().records()], sm_load().id

    assert found == ([sound.id], sound.id)


def test_finding_the_unfinished_workflow_reads_no_finished_one(recwarn):
    finished, unfinished = start(), start()
    finished.abandon()
    finished.checkpoint.write_text("reading this would warn")

    assert sm_load().id == unfinished.id
    assert not recwarn


def test_a_marker_left_by_a_crash_is_seen_through(project):
    finished, unfinished = start(), start()
    finished.abandon()
    for name in (finished.id, "never-saved"):
        (project / ".wfsm/active" / name).touch()

    assert sm_load().id == unfinished.id


def test_several_unfinished_workflows_are_listed_and_never_guessed_between(monkeypatch):
    first, second = start("study caches"), start("study queues")

    with pytest.raises(BadInput, match=f"{first.id}, {second.id}"):
        sm_load()
    with pytest.raises(BadInput, match="Several ids"):
        sm_load(first.id[:8])
    monkeypatch.setenv("WFSM_ID", second.id)

    assert (sm_load().id, sm_load(first.id[:-5]).id) == (second.id, first.id)


def test_a_checkpoint_in_a_store_opens_in_place_from_anywhere(tmp_path, monkeypatch):
    workflow = start()
    monkeypatch.chdir(tmp_path)

    sm_load(workflow.checkpoint).transition("research")

    workflow.refresh()
    assert workflow.state == "research"


def test_worktrees_and_subfolders_share_one_store_that_git_ignores(repo, tmp_path, monkeypatch):
    workflow = start()
    git("worktree", "add", "--quiet", str(tmp_path / "other"))
    (tmp_path / "other/deep").mkdir()
    monkeypatch.chdir(tmp_path / "other/deep")

    assert sm_load().checkpoint == workflow.checkpoint
    assert git("status", "--porcelain", cwd=repo) == ""


def test_an_id_is_found_by_its_end_unless_one_starts_so():
    """An end has four characters at least, and must be unique."""
    store = Store.find()
    record = store.load(start().id)
    for name in ("1999-a-x4cb1", "1999-b-zb30f", "1999-c-yb30f", "1999-d-zeta", "zeta-e-0000"):
        with store.lock(name):
            store.save(replace(record, id=name))

    found = [sm_load(typed).id for typed in ("X4CB1", "yb30f", "zeta")]

    assert found == ["1999-a-x4cb1", "1999-c-yb30f", "zeta-e-0000"]
    with pytest.raises(BadInput, match="Several ids end with 'b30f'"):
        sm_load("b30f")
    with pytest.raises(BadInput, match="No workflow has the id"):
        sm_load("eta")
