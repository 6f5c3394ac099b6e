"""What `status`, and the end of a run, say of the proof."""

import re

import pytest

from statemachine import sm_init
from tests.support.work import drive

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
