"""`--branch` and `--worktree`."""

import json
from pathlib import Path

import pytest

from tests.support.programs import eventually, git
from tests.support.work import PLAN


def test_a_branch_is_named_for_the_request_and_keeps_uncommitted_work(run, repo):
    (repo / "app.py").write_text("Mine.")

    outcome = run("--quick", "--branch", text="Optimize database query for 1M records")

    assert outcome.json["branch"] == git("branch", "--show-current")
    assert outcome.json["branch"].startswith("perf/optimize-database-query")
    assert (repo / "app.py").read_text() == "Mine."
    assert "uncommitted changes have come along" in outcome.err


@pytest.mark.slow
def test_simultaneous_runs_get_their_own_ids_branches_and_checkouts(start, repo):
    texts = ["add a cache", "add a cache", "fix the ~^: crash..lock", "日本語"]

    processes = [start("--quick", "--worktree", text=text) for text in texts]

    runs = [json.loads(process.communicate()[0]) for process in processes]
    assert [each["status"] for each in runs] == ["complete"] * 4
    for field in ("id", "branch", "workdir"):
        assert len({each[field] for each in runs}) == 4
    assert sorted(Path(each["folder"]).name[:3] for each in runs) == ["001", "002", "003", "004"]
    for each in runs:
        assert git("check-ref-format", "--branch", each["branch"]) == each["branch"]
        assert Path(each["workdir"]) in Path(each["folder"]).parents
    assert (git("branch", "--show-current"), git("status", "--porcelain")) == ("main", "")


def test_a_worktrees_summary_gives_the_command_that_lands_it(wfsm, agent, repo):
    (repo / "wfsm.toml").write_text("setup_command = 'echo ready > set-up'")
    flags = ("--quick", "--worktree", "--test-command", "cat set-up", "--agent", agent.command)

    summary = wfsm("run", "rename $(touch RAN) it's", *flags).out

    assert (git("log", "--format=%s"), (repo / "work.txt").exists()) == ("Start", False)
    assert wfsm(*summary.partition("Next")[2].split()[1:]).code == 0
    assert git("log", "-1", "--format=%s") == "Rename $(touch RAN) it's"
    assert ((repo / "work.txt").exists(), (repo / "RAN").exists()) == (True, False)


def test_an_uncommitted_plan_is_copied_into_the_worktree(run, repo):
    (repo / "plan.md").write_text(PLAN)

    outcome = run("--scope", "implement-only", "--plan", "plan.md", "--worktree")

    assert Path(outcome.json["workdir"], "plan.md").read_text().count("[x]") == 2
    assert (repo / "plan.md").read_text() == PLAN


def test_a_run_is_not_resumed_on_another_branch(run, wfsm, agent):
    branch = run("--quick", "--branch", "--ask-before", "implement").json["branch"]
    git("switch", "--quiet", "main")
    wfsm("approve")

    outcome = wfsm("resume")

    assert (outcome.code, agent.calls) == (1, [])
    assert f"git switch {branch}" in outcome.err


def test_an_unfinished_run_is_not_offered_for_merging(wfsm, agent, repo):
    flags = ("--quick", "--worktree", "--ask-before", "test", "--agent", agent.command)

    outcome = wfsm("run", "add a page", *flags)

    assert (outcome.code, "wfsm land" in outcome.out) == (3, False)


def test_a_branch_is_not_switched_under_a_live_run(start, run, agent, repo):
    agent.follow(implementer=[{"hang": True}])
    start("--quick")
    eventually(lambda: agent.calls)

    error = run("--quick", "--branch").json["error"]

    assert (error["code"], git("branch", "--show-current")) == ("busy", "main")
    assert "--worktree" in error["hint"]


def test_a_worktree_needs_a_commit(run):
    git("switch", "--quiet", "--orphan", "unborn")

    outcome = run("--quick", "--worktree")

    assert (outcome.code, "Commit first" in outcome.json["error"]["hint"]) == (2, True)


def test_a_pasted_key_gets_into_no_name(run):
    workflow = run("--branch", "--dry-run", text="rotate task-ant-hill sk-ant-api03-Secret99").json

    names = [workflow["id"], workflow["branch"], *(task["output"] for task in workflow["tasks"])]
    assert "secret99" not in " ".join(names).lower()
    assert "task-ant-hill" in workflow["branch"]
