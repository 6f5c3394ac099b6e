"""The pauses before code is changed, and those after a task fails."""

import pytest

from statemachine import BadInput, MissingEvidence, Refused, sm_init
from tests.support.work import PLAN, do, drive

pytestmark = pytest.mark.usefixtures("repo")

UNSURE = {"workflow_type": "full-implementation", "confidence": 0.5}


def test_a_guess_may_research_and_plan_but_not_edit():
    workflow = sm_init("the cache", classification=UNSURE)

    assert drive(workflow) == ["researcher", "planner"]
    assert (workflow.state, workflow.pause_kind) == ("plan", "unsure")
    assert f"wfsm approve --id {workflow.id}" in workflow.pause_reason
    workflow.resume()
    assert workflow.pause_kind == "unsure"
    workflow.approve()
    assert drive(workflow)[-1] == "documenter"


@pytest.mark.parametrize(
    ("text", "options", "pause"),
    [
        ("why does login fail?", {}, "diagnosis"),
        ("why does login fail?", {"yes": True}, None),
        ("find out why login fails and fix it", {}, None),
        ("why does login fail?", {"yes": True, "ask_before": ["debug"]}, "asked"),
    ],
)
def test_a_question_about_a_fault_stops_at_the_diagnosis(text, options, pause):
    workflow = sm_init(text, scope="debug-only", **options)

    drive(workflow)

    assert workflow.pause_kind == pause


def test_one_approval_answers_one_pause():
    workflow = sm_init("the cache", classification=UNSURE, ask_before=["implement"])
    kinds = []

    while drive(workflow, until="implement") is not None and workflow.status == "paused":
        kinds.append(workflow.pause_kind)
        workflow.approve()

    assert kinds == ["unsure", "asked"]


def test_a_hold_is_lifted_by_resume_and_not_by_approve():
    workflow = sm_init("the cache", scope="research-only")
    tasks = workflow.advance()
    workflow.pause()

    with pytest.raises(Refused, match="wfsm resume"):
        workflow.approve()
    assert (workflow.pause_kind, workflow.next()) == ("held", [])
    workflow.resume()

    assert workflow.next() == tasks


@pytest.mark.parametrize("scope", ["research-and-revise", "implement-only"])
def test_a_route_that_needs_a_plan_waits_for_one(repo, scope):
    workflow = sm_init("the cache", scope=scope)
    assert workflow.status == "active"
    drive(workflow)
    workflow.resume()
    assert workflow.pause_kind == "needs-plan"
    (repo / "plan.md").write_text(PLAN)

    workflow.resume(plan="plan.md")
    drive(workflow)

    assert workflow.status == "complete"


def test_a_failed_task_is_retried_a_bounded_number_of_times():
    workflow = sm_init("add a thing", quick=True)
    workflow.advance()

    statuses = []
    for _ in range(3):
        assert workflow.fail(exit_code=124).category == "timeout"
        statuses.append(workflow.status)

    assert statuses == ["active", "active", "paused"]
    assert "implementer-1 failed" in workflow.pause_reason
    workflow.resume()
    assert "It failed (timeout)" in workflow.next()[0].prompt


def test_a_failure_that_needs_a_person_pauses_at_once():
    workflow = sm_init("add a thing", quick=True)
    workflow.advance()

    workflow.fail(output="Invalid API key · Please run /login")

    assert workflow.pause_kind == "task-failed"


def test_what_a_failed_task_wrote_is_kept_but_is_no_evidence():
    workflow = sm_init("add a thing", quick=True)
    workflow.advance()
    (task,) = do(workflow, implementer="Half done.")

    workflow.fail()

    with pytest.raises(MissingEvidence):
        workflow.advance()
    assert [path.read_text() for path in task.output.parent.iterdir()] == ["Half done."]


def test_fail_does_not_guess_between_open_tasks():
    topics = {"workflow_type": "research-only", "subtopics": ["Keys", "Expiry"]}
    workflow = sm_init("the cache", classification=topics)
    workflow.advance()

    with pytest.raises(BadInput, match="researcher-1, researcher-2"):
        workflow.fail()
