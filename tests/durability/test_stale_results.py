"""What was done, judged or approved for one job never stands in for another."""

from pathlib import Path

from tests.durability.journey import INIT, call, do_tasks, done
from tests.support.work import PLAN


def advance_to(task_id):
    while [task["id"] for task in done("next")["tasks"]][:1] != [task_id]:
        do_tasks()
        done("advance")


def test_a_phase_done_in_a_discarded_plan_is_still_open_in_the_new_one():
    done(*INIT)
    advance_to("implementer-2")
    done("correct", "research-only")
    done("correct", "full-implementation")
    advance_to("planner-2")
    Path(done("status")["plan"]).write_text(PLAN)

    (task,) = done("advance")["tasks"]

    assert "Carry out Phase 1" in task["prompt"]


def test_a_phase_that_an_agent_marked_itself_is_reopened_by_a_rewind():
    done(*INIT)
    advance_to("implementer-1")
    Path(done("status")["plan"]).write_text(PLAN.replace("First", "First [COMPLETE]"))

    done("rewind", "implement")

    assert "Carry out Phase 1" in done("next")["tasks"][0]["prompt"]


def test_an_approval_to_enter_one_state_does_not_open_the_gate_of_another():
    done(*INIT, "--ask-before", "implement", "--ask-before", "debug")
    advance_to("planner-1")
    do_tasks()
    assert call("advance").code == 3
    done("approve")
    done("correct", "debug-only")

    workflow = call("advance").data

    assert (workflow["state"], workflow["pause_kind"]) == ("plan", "asked")


def test_tests_that_passed_before_a_fix_do_not_verify_it_after_a_correction():
    workflow_id = done(*INIT, "--test-command", "test ! -e broken")["id"]
    advance_to("debugger-1")
    done("resume", "--ask-before", "test")
    do_tasks()
    Path("broken").touch()
    assert call("advance").code == 3
    done("correct", "debug-only")

    call("advance")

    assert not done("status", "--id", workflow_id)["verified"]


def test_a_state_that_was_passed_through_gets_its_tasks_after_a_correction():
    Path("plan.md").write_text(PLAN)
    done(*INIT, "--scope", "test-and-debug", "--plan", "plan.md", "--ask-before", "test")
    assert call("advance").data["state"] == "implement"

    done("correct", "implement-only")

    assert [task["role"] for task in done("next")["tasks"]] == ["implementer"]


def test_a_failure_that_the_work_caused_is_never_called_old():
    """After `transition` or an import, the work has begun with no record of how the tests stood."""
    done(*INIT, "--quick", "--test-command", "test ! -e broken")
    done("transition", "implement")
    Path("broken").touch()

    advance_to("debugger-1")

    assert "already failed" not in done("next")["tasks"][0]["prompt"]
    assert done("status")["tests"] == "failed"


def test_a_correction_to_test_and_debug_drops_the_phases_that_were_left():
    done(*INIT)
    advance_to("implementer-1")

    done("correct", "test-and-debug")

    assert done("advance")["state"] == "test"


def test_a_quick_task_does_not_stand_in_for_a_plan_after_a_correction():
    done(*INIT, "--quick")
    advance_to("implementer-1")

    assert call("correct", "implement-only").data["pause_kind"] == "needs-plan"
