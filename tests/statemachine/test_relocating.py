"""A workflow follows its project."""

import shutil

import pytest

from statemachine import sm_init, sm_load
from tests.support.work import drive


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_a_workflow_goes_on_where_its_project_now_is(repo, monkeypatch, carry):
    drive(sm_init("add a page", scope="full-implementation", test_command="true"), "implementer")
    new = repo.with_name("project 2")
    carry(repo, new)
    monkeypatch.chdir(new)

    workflow = sm_load()

    assert workflow.workdir == new
    assert f"{repo}/" not in workflow.next()[0].prompt
    drive(workflow)
    assert workflow.verified
    assert all(new in path.parents for path in workflow.artifacts)
    assert not list(repo.glob("specs/*/summaries/*"))


def test_a_store_that_moves_alone_leaves_the_paths_as_they_are(repo, tmp_path, monkeypatch):
    sm_init("add a page")
    shutil.move(repo / ".wfsm", tmp_path / ".wfsm")
    monkeypatch.setenv("WFSM_HOME", str(tmp_path / ".wfsm"))

    assert sm_load().workdir == repo
