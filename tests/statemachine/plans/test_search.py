"""Finding the plan that a flag or a request names."""

import pytest

from classifiers.base.errors import BadInput, WfsmWarning
from statemachine.plans.search import plan_at, plan_named_in
from tests.support.programs import git

TASKS = "## 1. Parser\n- [ ] 1.1 Accept a comma\n"


@pytest.fixture
def named_in(tmp_path):
    def find(request, *, any_document=False):
        return plan_named_in(request, tmp_path, tmp_path / "specs", any_document=any_document)

    return find


@pytest.mark.parametrize(
    ("file", "typed"),
    [
        ("specs/001-comma/tasks.md", "specs/001-comma"),
        (".kiro/specs/comma/tasks.md", ".kiro/specs/comma/"),
        ("openspec/changes/add-comma/tasks.md", "openspec/changes/add-comma"),
        ("specs/7_a/plans/big/big.md", "specs/7_a/plans/big"),
    ],
)
def test_a_folder_stands_for_its_plan(write, named_in, tmp_path, file, typed):
    """A tool's folder can be named in a flag or in a request."""
    plan = write(TASKS, file)

    assert plan_at(typed, tmp_path) == named_in(f"implement {typed}.") == plan


def test_a_missing_plan_is_named(tmp_path):
    """A wrong path is refused, with the path."""
    with pytest.raises(BadInput, match="no plan at nowhere"):
        plan_at("nowhere", tmp_path)


def test_a_document_with_no_units_is_taken_only_when_any_will_do(write, named_in):
    """A README that a request mentions is no plan to follow, but can be revised."""
    readme = write("# Tool\nIt sorts.\n", "README.md")

    assert named_in("fix the typo in README.md") is None
    assert named_in("revise README.md", any_document=True) == readme


def test_two_plans_are_not_guessed_between(write, named_in):
    """The user is told to choose."""
    write(TASKS, "a.md")
    write(TASKS, "b.md")

    with pytest.warns(WfsmWarning, match="several plans"):
        assert named_in("do a.md and b.md") is None


def test_from_another_checkout_a_path_means_the_worktrees_copy(repo, write, tmp_path, monkeypatch):
    """It is relative to where it was typed. A file that the worktree lacks is taken where it is."""
    tree = tmp_path / "tree"
    git("worktree", "add", "--quiet", str(tree))
    write(TASKS, "tree/plan.md")
    copy, own = write(TASKS, "tree/docs/plan.md"), write(TASKS, "project/docs/plan.md")
    uncommitted = write(TASKS, "project/docs/new.md")
    monkeypatch.chdir(repo / "docs")

    assert plan_at("plan.md", tree) == copy
    assert plan_named_in("do plan.md", tree, tree / "specs", any_document=False) == copy
    assert (plan_at(own, tree), plan_at("new.md", tree)) == (own, uncommitted)


def test_from_another_project_a_request_means_its_own_plan(write, tmp_path):
    """A flag's path is still relative to where it was typed."""
    here, there = write(TASKS, "project/plan.md"), write(TASKS, "other/plan.md")
    root = there.parent

    assert plan_named_in("do plan.md", root, root / "specs", any_document=False) == there
    assert plan_at("plan.md", root) == here
