"""`clean` gives back disk, and never work or reports."""

import os

import pytest

from statemachine import Refused, sm_init
from statemachine.workspace import retirement
from tests.support.programs import git
from tests.support.work import drive


def test_work_that_has_not_landed_is_never_cleaned(finished, start, wfsm):
    """Not even `--abandoned` takes what is waiting to land, or still under way."""
    waiting, busy = finished({"new.py": "x"}), start()

    outcome = wfsm("clean", "--abandoned")

    assert outcome.out == f"{waiting.id}: kept, since its work has not landed\n"
    assert busy.workdir.exists()
    waiting.land()
    assert waiting.landed


def test_abandoned_work_is_saved_under_a_ref_first(start, wfsm):
    """A dry run, a plain `clean` and one for older work leave it."""
    workflow = start()
    worktree = workflow.workdir
    (worktree / "new.py").write_text("half done")
    workflow.abandon()

    for flags in ([], ["--abandoned", "--dry-run"], ["--abandoned", "--older-than", "1h"]):
        assert (wfsm("clean", *flags).code, worktree.exists()) == (0, True)
    (result,) = wfsm("clean", "--abandoned", "--json").json["workflows"]

    assert (git("show", f"{result['saved']}:new.py"), worktree.exists()) == ("half done", False)
    assert git("branch", "--format=%(refname:short)") == "main"
    assert "+half done" in workflow.diff()


def test_saved_work_survives_a_clean_that_is_interrupted_and_repeated(start, monkeypatch):
    """The second run finds no worktree, and must not take that for having nothing to keep."""
    workflow = start()
    (workflow.workdir / "new.py").write_text("half done")
    workflow.abandon()
    remove_worktree = retirement.remove_worktree

    def interrupted(*arguments):
        remove_worktree(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(retirement, "remove_worktree", interrupted)
        with pytest.raises(KeyboardInterrupt):
            workflow.clean(abandoned=True)

    assert workflow.clean(abandoned=True)
    assert git("show", f"refs/wfsm/kept/{workflow.id}:new.py") == "half done"


def test_a_worktree_stays_while_any_workflow_in_it_is_unfinished(finished):
    """That one need not be a follow-up of the one that is cleaned or landed."""
    first = finished({})
    busy = first.continue_("rename another", quick=True)
    sibling = first.continue_("how does it work?", scope="research-only")
    drive(sibling)

    assert not sibling.clean()
    with pytest.raises(Refused, match=busy.id):
        sibling.land(unverified=True)
    assert busy.workdir.exists()


def test_complete_work_can_be_abandoned_instead_of_landed(finished, wfsm):
    """It is then cleaned like any other."""
    workflow = finished({"new.py": "x"})
    worktree = workflow.workdir

    workflow.abandon()
    wfsm("clean", "--abandoned")

    assert (workflow.status, worktree.exists()) == ("abandoned", False)


def test_an_edit_made_during_the_landing_keeps_the_worktree(finished, hook, wfsm):
    """Both `land` and `clean` say so."""
    workflow = finished({"new.py": "x"})
    hook("post-merge", f"echo mine > '{workflow.workdir}/later.py'")

    assert "later.py changed after the commit" in wfsm("land").err
    assert "later.py changed after the commit" in wfsm("clean").out
    assert (workflow.workdir / "later.py").exists()


def test_work_that_was_merged_by_hand_is_cleaned(finished, commit, wfsm):
    """Its reports stay."""
    workflow = finished({"new.py": "x"})
    worktree = workflow.workdir
    commit({"new.py": "x", "more.py": "y"})

    wfsm("clean")
    workflow.refresh()

    assert not worktree.exists()
    assert workflow.artifacts[0].is_file()


def test_snapshots_and_logs_go_but_not_those_still_needed(repo, wfsm):
    """A snapshot that an unfinished workflow has used again is spared."""
    old = sm_init("rename it", quick=True, test_command="true")
    drive(old, until="implementer")
    (repo / "new.py").write_text("first")
    drive(old, edits=False)
    (repo / "new.py").write_text("second")
    old_objects = set((repo / ".wfsm/objects").glob("*/*"))
    for path in old_objects:
        os.utime(path, (0, 0))
    busy = sm_init("rename it again", quick=True)
    drive(busy, until="implementer")
    (repo / "new.py").write_text("third")

    wfsm("clean")

    assert "-second" in busy.diff()
    assert not all(path.exists() for path in old_objects)
    assert not list((repo / ".wfsm/runs" / old.id).glob("*.log"))
    assert old.artifacts[0].is_file()


def test_a_bad_age_names_its_flag(wfsm):
    """Nothing is cleaned."""
    outcome = wfsm("clean", "--older-than", "soon")

    assert (outcome.code, "--older-than cannot be" in outcome.err) == (2, True)
