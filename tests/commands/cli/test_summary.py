"""What `status`, and the end of a run, say of the proof."""

import re
import shlex

import pytest

from statemachine import sm_init
from tests.support.work import Agent, drive

pytestmark = pytest.mark.usefixtures("repo", "jobs_in_process")


@pytest.fixture
def rows(wfsm):
    """Return the lines of each row of `status`, by its label."""

    def read():
        found = re.findall(r"(?m)^(\S.{8}) (.*(?:\n {10}.*)*)", wfsm("status").out)
        return {label.strip(): re.split(r"\n +", text) for label, text in found}

    return read


@pytest.fixture
def old_lint(repo):
    """A workflow whose check failed before the work, and still does."""
    (repo / "wfsm.toml").write_text('test_command = "true"\nchecks.lint = "test -e tidy"')
    workflow = sm_init("rename the value", quick=True)
    drive(workflow)
    return workflow


def test_what_stands_in_the_way_has_a_row_of_its_own(rows, old_lint):
    shown = rows()

    assert shown["Unproved"] == ["lint (noted): lint fails, as it already did before the work"]
    assert "lint" not in shown["Proof"][0]
    assert shown["Proof"][1].endswith("later edits are not covered")


def follow(wfsm, advice, workflow):
    """Type each wfsm command in `advice`, and do the tasks that are left."""
    for line in re.findall("`wfsm (.*?)`", " ".join(advice)):
        assert wfsm(*shlex.split(line.replace("CMD", "true"))).code == 0
    drive(workflow)


def test_a_check_that_failed_before_is_to_be_mended_first(wfsm, rows, repo, old_lint):
    advice = rows()["To verify"]
    assert advice[0].startswith("First mend what `test -e tidy` reports")

    (repo / "tidy").touch()
    follow(wfsm, advice, old_lint)

    assert old_lint.verified
    assert {"Unproved", "To verify"}.isdisjoint(rows())


def test_the_advice_for_a_missing_test_command_gets_the_work_verified(wfsm, rows):
    workflow = sm_init("rename the value", quick=True)
    drive(workflow)
    assert not workflow.verified

    follow(wfsm, rows()["To verify"], workflow)

    assert workflow.verified


def test_the_advice_for_skipped_evidence_gets_the_work_verified(wfsm, rows):
    workflow = sm_init("study the cache", scope="research-and-plan")
    for state in ("research", "plan", "complete"):
        workflow.transition(state)
    assert not workflow.verified

    follow(wfsm, rows()["To verify"], workflow)

    assert workflow.verified


def test_the_advice_after_giving_up_gets_the_work_verified(wfsm, rows, repo):
    workflow = sm_init("rename the value", quick=True, test_command="test -e ok", max_rounds=1)
    drive(workflow)
    workflow.approve()
    drive(workflow)
    assert (workflow.status, workflow.verified) == ("complete", False)

    (repo / "ok").touch()
    follow(wfsm, rows()["To verify"], workflow)

    assert workflow.verified


def test_a_route_with_no_tests_is_pointed_to_verify(rows, repo):
    drive(sm_init("rename the value", quick=True, test_command="true", skip=["test"]))

    assert rows()["To verify"] == [f"This route runs no tests. Run `wfsm verify` in {repo}."]


def test_a_run_that_ends_unverified_exits_0_and_says_what_to_do(wfsm, tmp_path):
    ended = wfsm("run", "rename the value", "--quick", "--agent", Agent(tmp_path).command)

    assert ended.code == 0
    assert re.search("(?s)complete, not verified.*To verify .*--test-command CMD", ended.out)
