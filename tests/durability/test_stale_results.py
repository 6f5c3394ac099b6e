"""What was done, judged or approved for one job never stands in for another."""

import json
from pathlib import Path

import pytest

from statemachine import sm_init, sm_load
from statemachine.workspace.snapshots import Snapshots
from tests.durability.journey import APPROVED, INIT, call, do_tasks, done
from tests.support.programs import REPO
from tests.support.work import CHANGES, PLAN, do, drive

pytestmark = pytest.mark.usefixtures("jobs_in_process")


def advance_to(task_id):
    while [task["id"] for task in done("next")["tasks"]][:1] != [task_id]:
        do_tasks()
        done("advance")


@pytest.mark.usefixtures("light_snapshots")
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
    assert call("advance").code == 3

    done("correct", "implement-only")

    assert [task["role"] for task in done("advance")["tasks"]] == ["implementer"]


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

    done("correct", "implement-only")

    assert call("advance").data["pause_kind"] == "needs-plan"


def own_step(name, kind, after, check=None):
    with Path("wfsm.toml").open("a") as file:
        file.write(f'[steps.{name}]\nkind = "{kind}"\nprompt = "Do it."\nafter = "{after}"\n')
        file.write(f'check = "{check}"\n' if check else "")


def test_work_that_began_without_a_baseline_is_not_shown_to_the_reviewer_as_no_change():
    done(*INIT, "--quick")
    done("transition", "implement")

    advance_to("reviewer-1")

    assert "There is no record of what changed" in done("next")["tasks"][0]["prompt"]


def test_a_rewind_cannot_jump_ahead_to_an_edit_past_its_gates():
    done(*INIT, "--quick", "--ask-before", "implement")

    assert call("rewind", "implement").error["code"] == "invalid-rewind"


def test_a_rewind_to_implement_starts_the_rounds_again_even_where_it_has_no_step():
    done(*INIT, "--scope", "test-and-debug", "--test-command", "false")
    advance_to("debugger-1")

    assert done("rewind", "implement")["rounds"] == 0


def test_a_plan_that_its_second_review_rejects_is_made_again_and_read_by_both():
    own_step("risks", "review", "plan")
    own_step("costs", "review", "risks")
    workflow = sm_init("add rate limiting", scope="research-and-plan")
    drive(workflow, until="costs", risks=APPROVED)
    do(workflow, costs=CHANGES)
    workflow.advance()

    assert drive(workflow, risks=APPROVED, costs=APPROVED) == ["planner", "risks", "costs"]


def test_checks_that_outdate_each_other_end_in_a_pause():
    own_step("first", "report", "research", "echo 1 >> app.py")
    own_step("second", "report", "first", "echo 2 >> app.py")
    workflow = sm_init("how are uploads limited?", scope="research-only", max_rounds=1)

    drive(workflow)

    assert workflow.pause_kind == "rounds"


def test_a_repeated_check_does_not_bring_back_the_review_of_its_step():
    own_step("notes", "report", "research", "true")
    own_step("second", "review", "notes", "echo 2 >> app.py")
    workflow = sm_init("how are uploads limited?", scope="research-only")

    assert drive(workflow, second=APPROVED) == ["researcher", "notes", "second"]


def test_honest_work_does_not_run_out_of_rounds_for_want_of_snapshots(monkeypatch):
    monkeypatch.setattr(Snapshots, "take", lambda _: None)
    workflow = sm_init("add a page", scope="full-implementation", test_command="true", max_rounds=1)

    drive(workflow)

    assert workflow.status == "complete"


def test_tests_that_a_documenter_broke_under_format_1_run_again_once_they_are_mended():
    document = json.loads((REPO / "tests/data/checkpoints/format_1/document.json").read_text())
    passing = Snapshots(Path.cwd(), Path(".wfsm").absolute()).take()
    document["wfsm"] |= {"tests": "failed", "tested_tree": passing}
    checkpoint = Path(".wfsm/checkpoints", f"{document['checkpoint_id']}.json")
    checkpoint.parent.mkdir(exist_ok=True)
    checkpoint.write_text(json.dumps(document))
    workflow = sm_load(document["checkpoint_id"])
    workflow.next()[0].output.parent.mkdir(parents=True)

    assert drive(workflow) == ["documenter"]
    assert workflow.verified


@pytest.mark.parametrize("name", ["../../notes", "notes"])
def test_a_strangers_checkpoint_names_no_worktree_and_no_path_by_a_step(name):
    own_step("notes", "report", "research")
    checkpoint = Path(done(*INIT)["checkpoint"])
    document = json.loads(checkpoint.read_text().replace('"notes"', f'"{name}"'))
    document["checkpoint_id"] = "theirs"
    document["wfsm"]["worktree"] = {"path": "elsewhere", "origin": ".", "start": "HEAD"}
    Path("given.json").write_text(json.dumps(document))

    reply = call("resume", "given.json")

    assert bool(reply.error) == (name != "notes")
    assert reply.error or "elsewhere" not in Path(reply.data["checkpoint"]).read_text()
