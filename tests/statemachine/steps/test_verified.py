"""A workflow is verified only if the code that it leaves is the code that was checked."""

import pytest

from classifiers import WfsmWarning
from statemachine import sm_init
from statemachine.workspace.names import MAX_UNTRACKED_BYTES
from tests.support.programs import eventually, git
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
    assert "`false` exited 1. Its output is in" in workflow.pause_reason

    workflow.resume(test_command="true")

    assert drive(workflow) == ["reviewer"]
    assert workflow.verified


def test_the_projects_own_files_in_the_specs_folder_are_reviewed(repo):
    (repo / "specs").mkdir()
    (repo / "specs/app.spec.sh").write_text(CHECK)
    workflow = sm_init("add a page", quick=True, test_command="sh specs/app.spec.sh")
    drive(workflow, until="implementer")
    (repo / "specs/app.spec.sh").write_text("true")

    drive(workflow, until="reviewer")

    (diff,) = workflow.folder.glob("reviews/*.diff")
    assert diff.read_text().count("diff --git") == 1
    assert "specs/app.spec.sh" in workflow.next()[0].prompt


def test_code_that_a_documenter_changed_is_named_as_unreviewed(repo):
    workflow = sm_init("add a page", scope="full-implementation", test_command=CHECK)
    drive(workflow, until="documenter")
    (repo / "app.py").write_text('"""A docstring."""\nVALUE = 1\n')

    drive(workflow)

    assert "changed after the review: app.py" in workflow.history()[-1]["reason"]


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


def test_a_large_untracked_file_is_not_copied_into_the_store(repo):
    with (repo / "data [1].bin").open("wb") as file:
        file.truncate(MAX_UNTRACKED_BYTES + 1)
    blob = git("hash-object", "data [1].bin")
    workflow = sm_init("add a page", quick=True)
    drive(workflow, until="implementer")
    (repo / "new.py").write_text("x")

    drive(workflow, until="reviewer")

    assert "new.py" in workflow.next()[0].prompt
    assert not (repo / ".wfsm/objects" / blob[:2] / blob[2:]).exists()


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
