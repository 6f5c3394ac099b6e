"""A workflow is verified only if the code that it leaves is the code that was checked."""

import shutil

import pytest

from classifiers import WfsmWarning
from statemachine import sm_init
from tests.support.programs import eventually
from tests.support.work import DISCUSS, PLAN, do, drive

pytestmark = pytest.mark.usefixtures("repo")

CHECK = "grep -q VALUE app.py"


@pytest.mark.parametrize(
    ("route", "gate"),
    [
        ({"quick": True}, "complete"),
        ({"scope": "debug-only"}, "complete"),
        ({"scope": "full-implementation"}, "document"),
        ({"scope": "full-implementation"}, "complete"),
    ],
)
def test_code_broken_during_a_pause_is_tested_again(repo, route, gate):
    workflow = sm_init("fix the page", **route, test_command=CHECK, ask_before=[gate], max_rounds=1)
    drive(workflow)
    (repo / "app.py").write_text("broken\n")
    workflow.approve()

    with pytest.warns(WfsmWarning, match="no longer what was tested"):
        drive(workflow)

    assert (workflow.tests, workflow.pause_kind) == ("failed", "rounds")


def test_a_sound_edit_during_a_pause_is_reviewed_and_asks_no_second_approval(repo):
    workflow = sm_init("add a page", quick=True, test_command=CHECK, ask_before=["complete"])
    drive(workflow)
    (repo / "app.py").write_text("VALUE = 2\n")
    workflow.approve()

    assert drive(workflow) == ["reviewer"]
    assert workflow.verified


@pytest.mark.detached_jobs
def test_code_broken_while_the_tests_run_is_tested_again(repo, tmp_path):
    checked, go_on = tmp_path / "checked", tmp_path / "go-on"
    slow = f"{CHECK} && touch {checked} && until test -e {go_on}; do sleep 0.02; done"
    workflow = sm_init("add a page", quick=True, test_command=slow, baseline_tests=False)
    drive(workflow, until="test")
    workflow.advance(wait=0)
    eventually(checked.exists)
    (repo / "app.py").write_text("broken\n")
    go_on.touch()

    workflow.advance()

    assert (workflow.state, workflow.tests) == ("debug", "failed")


def test_a_suite_that_always_rewrites_a_file_is_not_run_twice(repo):
    workflow = sm_init("add a page", quick=True, test_command="echo run >> runs.txt")

    drive(workflow)

    assert workflow.verified
    assert (repo / "runs.txt").read_text().split() == ["run", "run"]  # The baseline, and one round.


@pytest.mark.parametrize("old", ["true", ""])
@pytest.mark.parametrize("at", ["reviewer", "documenter"])
def test_a_new_test_command_does_not_inherit_the_old_ones_result(old, at):
    workflow = sm_init("add a page", scope="full-implementation", test_command=old, max_rounds=1)
    drive(workflow, until=at)

    workflow.resume(test_command="false")
    drive(workflow)

    assert (workflow.tests, workflow.verified) == ("failed", False)


def test_a_narrower_test_command_answers_the_last_rounds_pause():
    workflow = sm_init("add a page", quick=True, test_command="false", max_rounds=1)
    drive(workflow)
    assert "`false` exited 1. The logs are in" in workflow.pause_reason

    workflow.resume(test_command="true")

    assert drive(workflow) == ["reviewer"]
    assert workflow.verified


def test_the_projects_own_files_in_the_specs_folder_are_reviewed(repo):
    (repo / "specs").mkdir()
    (repo / "specs/app.spec.sh").write_text(CHECK)
    workflow = sm_init("add a page", quick=True, test_command="sh specs/app.spec.sh")
    drive(workflow, until="implementer")
    (repo / "specs/app.spec.sh").write_text("true")

    drive(workflow, until="reviewer", edits=False)

    (diff,) = repo.glob(".wfsm/runs/*/*.diff")
    assert diff.read_text().count("diff --git") == 1
    assert "specs/app.spec.sh" in workflow.next()[0].prompt


def documented(**options):
    workflow = sm_init("add a page", scope="full-implementation", test_command=CHECK, **options)
    drive(workflow, until="documenter")
    return workflow


def results(workflow):
    return {each["check"]: each["result"] for each in workflow.proof}


def test_code_that_a_documenter_changed_is_tested_and_reviewed_again(repo):
    workflow = documented()
    (repo / "app.py").write_text('"""A docstring."""\nVALUE = 1\n')

    assert drive(workflow) == ["documenter", "reviewer"]
    assert (workflow.verified, workflow.history()[-1]["from"]) == (True, "document")


def test_prose_that_a_documenter_changed_costs_nothing(repo):
    workflow = documented()
    (repo / "README.md").write_text("A page.\n")

    assert (drive(workflow), workflow.verified) == (["documenter"], True)


def test_a_check_that_reads_prose_sees_the_documenters_work(repo):
    workflow = documented(checks={"spelling": "! grep -rs teh README.md"})
    (repo / "README.md").write_text("teh page\n")

    drive(workflow, until="debugger")

    assert results(workflow)["spelling"] == "failed"


def test_when_snapshots_are_lost_the_tests_run_again(repo):
    workflow = documented(max_rounds=1)
    (repo / "app.py").write_text("broken\n")
    shutil.rmtree(repo / ".wfsm/objects")

    drive(workflow)

    assert (workflow.tests, workflow.verified) == ("failed", False)


def test_approving_a_documenters_failure_finishes_within_the_limit(repo):
    workflow = documented(max_rounds=2)
    (repo / "app.py").write_text("broken\n")
    drive(workflow)

    workflow.approve()
    drive(workflow)

    assert (workflow.status, workflow.verified, workflow.rounds) == ("complete", False, 2)


def test_failed_tests_stay_unverified_under_any_scope():
    workflow = sm_init(
        "add a page", scope="full-implementation", test_command="false", max_rounds=1
    )
    drive(workflow)
    workflow.approve()
    drive(workflow)

    workflow.correct("research-only")

    assert (workflow.scope, workflow.verified) == ("research-only", False)


def test_edits_made_before_a_correction_to_research_are_not_verified():
    workflow = sm_init("add a page", scope="full-implementation", test_command="true")
    drive(workflow, until="test")

    workflow.correct("research-only")
    drive(workflow)

    assert (workflow.status, workflow.verified) == ("complete", False)


def test_a_finished_workflow_stays_verified_and_says_of_which_files(repo, wfsm):
    drive(sm_init("add a page", quick=True, test_command=CHECK))

    (repo / "app.py").write_text("broken\n")

    shown = wfsm("status").out
    assert "complete, verified" in shown
    assert "1 file changed: work.txt" in shown


def test_without_the_test_step_a_change_is_never_verified():
    workflow = sm_init("add a page", quick=True, test_command="true", skip=["test"])

    assert drive(workflow) == ["implementer", "reviewer"]
    assert (results(workflow)["tests"], workflow.verified) == ("not-checked", False)


def test_work_that_changes_nothing_is_sent_back_once_and_never_verified():
    workflow = sm_init("add a page", quick=True, test_command="true")

    assert drive(workflow, edits=False) == ["implementer", "implementer", "reviewer"]
    assert (results(workflow)["changed"], workflow.verified) == ("failed", False)


def test_a_documenters_edit_does_not_make_up_for_an_idle_phase(repo):
    (repo / "plan.md").write_text(PLAN)
    workflow = sm_init("do plan.md", scope="full-implementation", test_command="true")
    workflow.advance()
    do(workflow)
    workflow.advance()
    drive(workflow, until="documenter", edits=False)
    (repo / "README.md").write_text("All done.\n")

    drive(workflow)

    assert (results(workflow)["changed"], workflow.verified) == ("failed", False)
    assert "- [x] one" in (repo / "plan.md").read_text()
    assert "- [ ] two" in (repo / "plan.md").read_text()


@pytest.mark.parametrize(
    "line", ["No-change: it only had to be started", "- **No-change:** it ran"]
)
def test_a_chore_that_changes_no_file_ends_after_one_call(line):
    workflow = sm_init("run the server", quick=True, test_command="true")

    assert drive(workflow, edits=False, implementer=f"It is up.\n\n{line}\n") == ["implementer"]
    assert (workflow.status, workflow.verified) == ("complete", False)
    assert results(workflow)["changed"] == "noted"


def test_a_person_can_ask_for_changes_that_a_review_left_open():
    workflow = sm_init("fix the tests", scope="test-and-debug", test_command="true")
    drive(workflow, reviewer=DISCUSS)
    assert "wfsm rewind debug --reason" in workflow.pause_reason

    workflow.rewind("debug", "Take the second design.")

    assert "Take the second design." in workflow.next()[0].prompt
    assert drive(workflow) == ["debugger", "reviewer"]


def test_a_rewinds_reason_reaches_the_first_task_after_it():
    workflow = sm_init("compare the caches", scope="research-only")
    drive(workflow, until="research")

    workflow.rewind("initialize", "Include Redis.")

    assert "Include Redis." in workflow.advance()[0].prompt


def test_a_plan_that_keeps_growing_pauses(repo):
    plan = repo / "plan.md"
    plan.write_text(PLAN)
    workflow = sm_init("carry it out", scope="implement-only", plan=plan)
    workflow.advance()

    for number in (3, 4, 5):
        plan.write_text(f"{plan.read_text()}\n### Phase {number}: More\n")
        do(workflow)
        workflow.advance()

    assert "keeps growing" in workflow.pause_reason
    workflow.resume()
    assert drive(workflow) == ["implementer"] * 2


def test_a_coverage_report_written_during_a_pause_costs_no_round(repo):
    workflow = sm_init("add a page", quick=True, test_command=CHECK, ask_before=["complete"])
    drive(workflow)
    (repo / ".coverage").write_text("data")
    workflow.approve()

    assert (drive(workflow), workflow.rounds, workflow.verified) == ([], 1, True)


def test_an_old_test_commands_failure_is_not_passed_on_as_an_old_failure():
    workflow = sm_init("add a page", quick=True, test_command="pytets")
    drive(workflow, until="implementer")

    workflow.resume(test_command="false")
    drive(workflow, until="debugger")

    assert "pytets" not in workflow.next()[0].prompt


def test_running_a_suite_that_writes_a_file_is_no_change(repo):
    """An agent that only runs the tests is sent back once, and is not verified."""
    workflow = sm_init("add a page", quick=True, test_command="echo run >> runs.txt")
    workflow.advance()
    (repo / "runs.txt").write_text("the agent's own run\n")

    assert drive(workflow, edits=False) == ["implementer", "implementer", "reviewer"]
    assert not workflow.verified


@pytest.mark.parametrize(
    ("scope", "step"), [("debug-only", "debug"), ("full-implementation", "implement")]
)
def test_skipping_the_step_that_makes_the_change_is_not_verified(scope, step):
    workflow = sm_init("fix the page", scope=scope, skip=[step, "document"], test_command="true")

    drive(workflow)

    assert (workflow.status, workflow.verified) == ("complete", False)


def test_a_refused_change_is_the_debuggers_task(repo):
    """`rewind debug` needs no reason to say what the person did not accept."""
    (repo / "wfsm.toml").write_text('test_command = "true"\n')
    workflow = sm_init("add a page", quick=True)
    workflow.advance()
    (repo / "wfsm.toml").write_text('test_command = "echo"\n')
    drive(workflow)

    workflow.rewind("debug")

    (task,) = workflow.next()
    assert "refused these changes" in task.prompt
    assert ('+test_command = "echo"' in task.prompt, "wfsm approve" in task.prompt) == (True, False)


def test_a_follow_up_of_unverified_work_says_that_it_does_not_cover_it():
    earlier = sm_init("add a page", quick=True)
    drive(earlier)

    assert "will not cover it" in earlier.continue_("add a link", quick=True).notices[-1]


def test_a_step_after_debug_joins_a_flow_that_debugs_on_demand():
    lessons = {"kind": "report", "prompt": "Note what went wrong.", "after": "debug"}

    assert "lessons" in sm_init("add a page", quick=True, steps={"lessons": lessons}).steps
