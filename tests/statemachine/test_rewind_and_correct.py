"""Going back, and changing the scope."""

import pytest

from classifiers.base.log import read_log
from statemachine import Refused, sm_init, sm_load
from tests.support.work import PLAN, do, drive

pytestmark = pytest.mark.usefixtures("repo")


def test_each_answer_at_a_gate_is_used_once():
    started = sm_init("add a cache", scope="full-implementation", ask_before=["implement"])
    roles = drive(started)

    for reason in ("too broad", "keep the API"):
        sm_load().rewind("plan", reason)
        assert reason in sm_load().next()[0].prompt
        roles += drive(sm_load())
        assert sm_load().pause_kind == "asked"
    sm_load().approve()

    with pytest.raises(Refused, match="nothing to approve"):
        sm_load().approve()
    assert roles.count("planner") == 3
    assert [task.role for task in sm_load().advance()] == ["implementer"]
    assert len(list(started.folder.glob("plans/*.md"))) == 3


def test_a_new_request_is_a_separate_run_and_the_first_still_waits():
    first = sm_init("add a cache", scope="full-implementation", ask_before=["implement"])
    drive(first)
    first.rewind("plan", "again")
    drive(first)

    second = sm_init("add a queue", scope="full-implementation", ask_before=["implement"])
    first.resume()

    assert (first.pause_kind, second.state) == ("asked", "initialize")
    assert first.folder != second.folder


def test_an_approval_does_not_outlive_a_rewind():
    workflow = sm_init("x", classification={"workflow_type": "debug-only", "confidence": 0.3})
    drive(workflow)
    workflow.approve()

    workflow.rewind("plan")
    drive(workflow)

    assert workflow.pause_kind == "unsure"


def test_after_rework_tests_and_review_run_again_and_only_our_phases_reopen(repo, tmp_path):
    (repo / "plan.md").write_text("### Phase 0: Old [COMPLETE]\n" + PLAN)
    count = tmp_path / "count"
    workflow = sm_init(
        "do plan.md",
        scope="full-implementation",
        test_command=f"echo >> {count}",
        baseline_tests=False,
    )
    drive(workflow)
    assert workflow.verified

    workflow.rewind("implement", "use a dict")

    assert (workflow.tests, workflow.review, workflow.verified) == ("not-run", None, False)
    assert (repo / "plan.md").read_text() == "### Phase 0: Old [COMPLETE]\n" + PLAN
    assert drive(sm_load()) == ["implementer", "implementer", "reviewer", "documenter"]
    assert (count.read_text(), sm_load().verified) == ("\n\n", True)


def test_rewind_cannot_jump_ahead():
    workflow = sm_init("add a cache", scope="full-implementation")
    drive(workflow, until="plan")

    with pytest.raises(Refused, match="Choose from: initialize, research, plan"):
        workflow.rewind("implement")


def test_a_correction_keeps_a_state_that_the_new_route_has_and_is_logged(repo):
    unsure = {"workflow_type": "full-implementation", "confidence": 0.4}
    workflow = sm_init("the cache", classification=unsure)
    drive(workflow)

    workflow.correct("research-and-plan")

    assert (workflow.state, workflow.classification.confidence) == ("plan", 1.0)
    assert (drive(workflow), workflow.verified) == ([], True)
    (event,) = (each for each in read_log(repo / ".wfsm") if each["event"] == "corrected")
    assert (event["was"], event["label"]) == ("full-implementation", "research-and-plan")


def test_a_correction_that_starts_over_keeps_finished_research():
    workflow = sm_init("the cache", scope="full-implementation")
    drive(workflow, until="implement")
    (report,) = workflow.folder.glob("reports/*")

    workflow.correct("debug-only")
    (task,) = workflow.advance()

    assert task.role == "planner"
    assert str(report) in task.prompt


def test_a_correction_leaves_tasks_in_hand_alone():
    workflow = sm_init("the cache", scope="research-only")
    workflow.advance()
    do(workflow)

    workflow.correct("research-and-plan")

    assert [task.role for task in workflow.advance()] == ["planner"]


def test_a_finished_workflow_is_not_corrected_to_a_scope_with_more_steps():
    workflow = sm_init("the cache", scope="research-only")
    drive(workflow)

    with pytest.raises(Refused, match="wfsm continue"):
        workflow.correct("research-and-plan")


@pytest.mark.parametrize("scope", ["full-implementation", "research-and-plan", "implement-only"])
def test_a_correction_leaves_a_hold_in_place(scope):
    workflow = sm_init("the cache", scope="full-implementation")
    workflow.advance()
    workflow.pause()

    workflow.correct(scope)

    assert workflow.pause_kind == "held"


def test_rewinding_to_a_step_repeats_it_and_not_the_rest_of_its_state(tmp_path):
    workflow = sm_init("add a cache", quick=True, test_command=f"echo >> {tmp_path}/runs")
    drive(workflow)
    runs = (tmp_path / "runs").read_text()

    workflow.rewind("review", "Look at the locking.")

    assert "Look at the locking." in workflow.next()[0].prompt
    assert (drive(workflow), workflow.verified) == (["reviewer"], True)
    assert (tmp_path / "runs").read_text() == runs
