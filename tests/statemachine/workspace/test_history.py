"""Others' commits do not pass in silence for a workflow's own work."""

import pytest

from statemachine import sm_load
from tests.support.programs import git
from tests.support.work import drive


@pytest.mark.parametrize(
    ("command", "notice"),
    [
        (["rebase", "--quiet", "main"], "rebased, merged or reset"),
        (["switch", "--quiet", "--create", "other"], "switched from refactor/rename to other"),
        (["commit", "--quiet", "--allow-empty", "--message", "The agent's own"], None),
    ],
)
def test_a_checkout_that_moves_under_a_workflow_is_named(repo, wfsm, commit, command, notice):
    """A commit of its own is no such move."""
    workflow = sm_load(wfsm("init", "rename it", "--quick", "--branch", "--json").json["id"])
    drive(workflow, until="implementer")
    git("switch", "--quiet", "main")
    commit({"theirs.py": "x"})
    git("switch", "--quiet", "-")

    git(*command)
    drive(workflow)

    moves = [each for each in workflow.notices if each.startswith("The checkout")]
    assert [notice in each for each in moves] == ([True] if notice else [])


def test_a_second_branch_names_the_workflow_under_it(repo, wfsm):
    """That one is driven by hand, so nothing is refused."""
    first = wfsm("init", "rename it", "--quick", "--branch", "--json").json["id"]

    assert f"{first} is unfinished here" in wfsm("init", "add a page", "--quick", "--branch").err
