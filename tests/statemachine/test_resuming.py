"""What `resume` takes, and what it refuses."""

import pytest

from classifiers import BadInput
from statemachine import sm_init
from tests.support.work import drive


def test_yes_answers_a_pause_that_it_would_have_spared():
    unsure = {"workflow_type": "full-implementation", "confidence": 0.3}
    workflow = sm_init("add a page", classification=unsure)
    drive(workflow)
    assert workflow.pause_kind == "unsure"

    workflow.resume(yes=True)

    assert [task.role for task in workflow.advance()] == ["implementer"]


def test_an_empty_plan_is_refused_and_the_pause_stays(project):
    (project / "notes.md").write_text("\n")
    workflow = sm_init("carry it out", scope="implement-only")
    workflow.advance()

    with pytest.raises(BadInput, match="empty"):
        workflow.resume(plan="notes.md")

    workflow.refresh()
    assert (workflow.pause_kind, workflow.plan) == ("needs-plan", None)


@pytest.mark.parametrize("setting", [{"worktree": True}, {"specs_dir": "elsewhere"}])
def test_a_setting_that_placed_the_workflow_cannot_change(setting):
    with pytest.raises(BadInput, match="fixed once a workflow has started"):
        sm_init("add a page").resume(**setting)
