"""The test command, the review, and the bounded loop between them and the debugger."""

import pytest

from classifiers import WfsmWarning
from statemachine import MissingEvidence, sm_init, sm_load
from tests.support.programs import eventually, is_alive
from tests.support.work import CHANGES, DISCUSS, do, drive

pytestmark = pytest.mark.usefixtures("repo")

CHECK = "cat app.py; grep -q FIXED app.py"


def quick(test_command="true", **options):
    return sm_init("add a thing", quick=True, test_command=test_command, **options)


def test_failing_tests_go_to_debug_whatever_the_agent_claims(repo):
    workflow = quick(CHECK)
    drive(workflow, until="debug", implementer="All tests pass!")
    (task,) = workflow.next()
    assert "VALUE = 1" in task.prompt
    assert "Before the work, the tests failed too" in task.prompt

    (repo / "app.py").write_text("FIXED\n")

    assert drive(workflow) == ["debugger", "reviewer"]
    assert (workflow.tests, workflow.rounds, workflow.verified) == ("passed", 2, True)


@pytest.mark.parametrize(("limit", "approving_round"), [(5, 2), (3, 3)])
def test_the_loop_ends_with_the_round_that_approves(limit, approving_round):
    workflow = quick(max_rounds=limit)
    for _ in range(approving_round - 1):
        drive(workflow, until="debug", reviewer=CHANGES)
        assert "app.py leaks the handle" in do(workflow)[0].prompt
        workflow.advance()

    drive(workflow)

    assert (workflow.rounds, workflow.verified) == (approving_round, True)


def test_rounds_are_bounded_by_default_and_a_restart_does_not_reset_them():
    roles = drive(quick(), reviewer=CHANGES)

    workflow = sm_load()
    workflow.resume()

    assert (roles.count("reviewer"), workflow.pause_kind) == (3, "rounds")
    assert "--max-rounds" in workflow.pause_reason
    workflow.resume(max_rounds=4)
    assert drive(workflow, reviewer=CHANGES) == ["debugger", "reviewer"]


def test_approving_the_last_round_has_the_change_reviewed_once_and_finishes_unverified():
    workflow = quick("false", max_rounds=1)
    drive(workflow)

    workflow.approve()

    assert drive(workflow) == ["reviewer"]
    assert (workflow.status, workflow.tests, workflow.verified) == ("complete", "failed", False)


def test_a_review_that_needs_discussion_offers_no_later_step():
    drive(quick(), reviewer=DISCUSS)

    workflow = sm_load()

    assert (workflow.pause_kind, workflow.next(), workflow.advance()) == ("review", [], [])
    assert "A person must decide" in workflow.pause_reason
    workflow.approve()
    drive(workflow)
    assert (workflow.status, workflow.verified) == ("complete", False)


def test_a_quoted_approval_does_not_advance():
    workflow = quick()

    drive(workflow, reviewer="I am to end with:\n```\nVerdict: APPROVED\n```\n")

    assert (workflow.state, workflow.pause_kind) == ("test", "review")


def test_a_usage_limit_message_is_no_verdict_and_costs_no_round():
    workflow = quick()
    drive(workflow, until="reviewer")
    do(workflow, reviewer="Claude AI usage limit reached. Your limit will reset at 5pm.")

    with pytest.raises(MissingEvidence, match="only an error message"):
        workflow.advance()

    assert (workflow.rounds, workflow.review) == (0, None)


def test_code_changed_after_the_tests_is_tested_and_reviewed_again(repo):
    workflow = quick("! grep -q BROKEN app.py")
    drive(workflow, until="reviewer")
    do(workflow)
    (repo / "app.py").write_text("BROKEN\n")

    with pytest.warns(WfsmWarning) as warnings:
        drive(workflow, until="debug")

    assert "its checks run again" in str(warnings[-1].message)
    assert (workflow.state, workflow.tests) == ("debug", "failed")


def test_what_a_documenter_breaks_is_debugged_inside_its_state(repo):
    workflow = sm_init("x", scope="full-implementation", test_command="! grep BROKEN app.py")
    drive(workflow, until="document")
    do(workflow)
    (repo / "app.py").write_text("BROKEN\n")

    (again,) = workflow.advance()
    (repo / "app.py").write_text("VALUE = 1\n")
    drive(workflow)

    assert (again.role, workflow.history()[-1]["from"]) == ("debugger", "document")
    assert workflow.verified


def test_with_no_test_command_nothing_says_passed(wfsm):
    workflow = sm_init("add a thing", quick=True)

    drive(workflow)

    assert (workflow.status, workflow.tests, workflow.verified) == ("complete", "not-run", False)
    assert "tests not run" in wfsm("status").out
    assert "passed" not in wfsm("status").out + wfsm("history").out


def test_debug_only_goes_round_until_the_tests_pass():
    workflow = sm_init("fix the export", scope="debug-only", test_command=CHECK, max_rounds=2)

    roles = drive(workflow)

    assert (roles.count("debugger"), workflow.pause_kind, workflow.state) == (2, "rounds", "debug")


def test_a_debugger_that_changes_nothing_against_the_same_failure_pauses_at_once():
    workflow = quick(CHECK, max_rounds=9)
    drive(workflow, until="debugger")

    assert drive(workflow, edits=False) == ["debugger"]
    assert (workflow.pause_kind, workflow.rounds) == ("rounds", 2)
    assert "The debug step changed nothing." in workflow.notices
    workflow.resume()
    assert [task.role for task in workflow.advance()] == ["debugger"]


def test_a_review_with_no_verdict_goes_back_to_its_reviewer_once():
    workflow = quick()
    drive(workflow, until="reviewer")

    roles = drive(workflow, reviewer="I read the diff, which touches one file.")

    assert (roles, workflow.pause_kind, workflow.rounds) == (["reviewer"] * 2, "review", 1)


def test_a_reviewer_that_always_edits_the_code_is_not_asked_for_ever(repo):
    workflow = quick(max_rounds=2)
    drive(workflow, until="reviewer")

    for number in range(3):
        do(workflow)
        (repo / "app.py").write_text(f"VALUE = {number + 2}\n")
        workflow.advance()

    assert (workflow.pause_kind, workflow.rounds) == ("rounds", 2)


@pytest.mark.detached_jobs
def test_a_test_run_survives_the_advance_that_started_it(wfsm_process, tmp_path):
    runs, go = tmp_path / "runs", tmp_path / "go"
    workflow = quick(f"echo >> {runs}; until [ -e {go} ]; do sleep .05; done", baseline_tests=False)
    drive(workflow, until="test")

    waiting = [wfsm_process("advance", "--wait", "0.1", "--json").json for _ in range(2)]
    go.touch()

    assert [(each["tests"], each["tasks"]) for each in waiting] == [("running", [])] * 2
    assert [task.role for task in workflow.advance()] == ["reviewer"]
    assert runs.read_text() == "\n"


@pytest.mark.detached_jobs
def test_a_result_from_before_an_edit_does_not_count(repo, tmp_path):
    go = tmp_path / "go"
    check = f"until [ -e {go} ]; do sleep .05; done; ! grep -q BROKEN app.py"
    workflow = quick(check, baseline_tests=False)
    drive(workflow, until="test")
    workflow.advance(wait=0)
    go.touch()
    eventually(lambda: list(repo.glob(".wfsm/runs/*/tests-1.json")))
    (repo / "app.py").write_text("BROKEN\n")

    with pytest.warns(WfsmWarning, match="run again"):
        workflow.advance()

    assert workflow.tests == "failed"


@pytest.mark.parametrize("ending", ["timeout", "abandon"])
@pytest.mark.detached_jobs
def test_a_hanging_suite_is_ended_with_its_children(tmp_path, ending):
    pid = tmp_path / "pid"
    limit = 1 if ending == "timeout" else 600
    workflow = quick(f"sleep 600 & echo $! > {pid}; wait", baseline_tests=False, test_timeout=limit)
    drive(workflow, until="test")

    if ending == "timeout":
        assert "timed out" in workflow.advance()[0].prompt
    else:
        workflow.advance(wait=0)
        eventually(lambda: pid.exists() and pid.read_text())
        workflow.abandon()

    assert eventually(lambda: not is_alive(int(pid.read_text())))


def test_a_flaky_suite_is_retried_if_the_settings_allow(tmp_path):
    flaky = f"[ -e {tmp_path}/seen ] || ! touch {tmp_path}/seen"
    workflow = quick(flaky, baseline_tests=False, test_retries=1)

    with pytest.warns(WfsmWarning, match="try 2"):
        drive(workflow)

    assert workflow.verified


@pytest.mark.detached_jobs
def test_the_projects_own_packages_do_not_shadow_ours(repo):
    (repo / "statemachine.py").write_text("raise SystemExit('not wfsm')\n")
    workflow = quick()

    drive(workflow)

    assert workflow.verified
