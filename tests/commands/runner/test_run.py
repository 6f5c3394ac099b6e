"""`wfsm run`, with scripted agents that work, lie, hang, loop and fail."""

import json
import os
import pty
import subprocess

import pytest

from tests.support.programs import REPO, WFSM, eventually, is_alive
from tests.support.work import PLAN

pytestmark = pytest.mark.usefixtures("jobs_in_process")

FULL = ("--scope", "full-implementation")
THREE_TOPICS = json.dumps({"workflow_type": "research-only", "subtopics": ["A a", "B b", "C c"]})


def costing(dollars, **fields):
    return {"say": json.dumps({"type": "result", "total_cost_usd": dollars, **fields})}


def test_a_lying_implementer_is_caught_by_the_tests(run, agent, repo):
    agent.follow(
        implementer=[{"output": "All tests pass!"}], debugger=[{"files": {"app.py": "FIXED"}}]
    )

    outcome = run(*FULL, "--test-command", "grep FIXED app.py")

    assert (outcome.code, outcome.json["verified"]) == (0, True)
    assert agent.tasks[-4:] == ["implementer-2", "debugger-1", "reviewer-1", "documenter-1"]
    call = agent.calls[0]
    assert (call["cwd"], call["env"]["WFSM_HOME"]) == (str(repo), str(repo / ".wfsm"))
    assert (call["env"]["WFSM_ID"], call["env"]["WFSM_STATE"]) == (outcome.json["id"], "research")


def test_the_summary_says_what_was_made_and_the_log_is_kept(wfsm, agent, repo):
    agent.follow(implementer=[{"files": {"new.py": "x"}, "say": "Thinking aloud."}])
    (repo / "mine.py").write_text("Uncommitted before the run.")

    outcome = wfsm("run", "add a thing", "--quick", "--agent", agent.command)

    for part in ("summaries/001_change.md", "Changed   new.py\n", "tests not run", "not reported"):
        assert part in outcome.out
    assert "\r" not in outcome.err
    (log,) = repo.glob(".wfsm/runs/*/implementer-1.1.log")
    assert log.read_text() == "Thinking aloud.\n"


def test_a_terminal_gets_a_live_line(agent):
    agent.follow(researcher=[{"shell": "sleep .3"}])
    ours, theirs = pty.openpty()
    argv = [WFSM, "run", "x", "--scope", "research-only", "--agent", agent.command]

    subprocess.run(argv, stderr=theirs, env=os.environ | {"TERM": "xterm"}, check=True)

    assert b"research: researcher-1\r" in os.read(ours, 100_000)


def test_research_runs_in_parallel(run, agent):
    agent.follow(researcher=[{"await": 3}])

    assert run("--classification", THREE_TOPICS, "--task-timeout", "60").code == 0
    assert len(agent.calls) == 3


def test_jobs_bounds_how_many_run_at_once(run, agent, tmp_path):
    alone = f"mkdir {tmp_path}/turn || touch {tmp_path}/clash; sleep .2; rmdir {tmp_path}/turn"
    agent.follow(researcher=[{"shell": alone}])

    assert run("--classification", THREE_TOPICS, "--jobs", "1").code == 0
    assert not (tmp_path / "clash").exists()


@pytest.mark.parametrize(
    "act",
    [
        {"output": None, "say": "Done!"},
        {"exit": 1},
        {"say": '{"type": "result", "subtype": "success", "is_error": true, "result": "Oops"}'},
    ],
    ids=["no output", "bad exit", "is_error"],
)
def test_a_task_is_done_only_with_its_output_and_a_good_exit(run, agent, act):
    agent.follow(researcher=[act])

    outcome = run("--scope", "research-only")

    assert (outcome.code, outcome.json["pause_kind"]) == (3, "task-failed")
    assert agent.tasks == ["researcher-1"] * 3


def test_finished_tasks_are_never_run_again_however_often_it_is_resumed(run, wfsm, agent):
    agent.follow(researcher_3=[{"exit": 127, "say": "sh: 1: rg: command not found"}])
    run("--classification", THREE_TOPICS, "--jobs", "1")

    codes = [wfsm("resume").code for _ in range(3)]

    assert codes == [3, 3, 3]
    assert "researcher-3 failed" in wfsm("status").out
    assert wfsm("advance").code == 3
    agent.follow()
    assert wfsm("resume").code == 0
    assert agent.tasks == ["researcher-1", "researcher-2", *["researcher-3"] * 5]


def test_a_looping_agent_goes_to_a_person_at_once(run, agent):
    agent.follow(implementer=[{"exit": 1, "say": "$ pytest\nFAILED test_a.py::test_x\n" * 5}])

    assert "stuck_loop" in run("--quick").json["pause_reason"]
    assert len(agent.calls) == 1


@pytest.mark.slow
@pytest.mark.parametrize("channel", ["say", "output"])
def test_a_usage_limit_is_waited_out_and_costs_no_round(run, agent, repo, channel):
    (repo / "wfsm.toml").write_text("retry_wait = 0.1")
    agent.follow(reviewer=[{"output": None, channel: "API Error: 429 usage limit reached"}, {}])

    outcome = run("--quick", "--max-rounds", "1", "--test-command", "true")

    assert (outcome.json["verified"], outcome.json["rounds"]) == (True, 1)
    assert "waiting 0.1 s" in outcome.err


def test_a_hanging_agent_is_ended_with_its_children(run, agent, repo):
    (repo / "wfsm.toml").write_text("task_retries = 0")
    agent.follow(implementer=[{"hang": True}])

    outcome = run("--quick", "--task-timeout", "2")

    assert "(timeout)" in outcome.json["pause_reason"]
    assert eventually(lambda: not any(map(is_alive, agent.calls[0]["pids"])))


def test_stray_edits_pause_a_run_until_a_person_accepts_them(run, wfsm, agent, repo):
    agent.follow(researcher=[{"files": {"app.py": "Edited."}}])

    paused = run("--scope", "research-and-plan").json

    assert (paused["pause_kind"], "app.py" in paused["pause_reason"]) == ("stray-edits", True)
    assert (wfsm("approve").code, agent.tasks) == (0, ["researcher-1"])
    assert (wfsm("resume").code, agent.tasks) == (0, ["researcher-1", "planner-1"])
    assert (repo / "app.py").read_text() == "Edited."


def test_an_agent_cannot_move_its_own_workflow(run, agent, tmp_path):
    agent.follow(researcher=[{"shell": f"{WFSM} abandon 2> {tmp_path}/said"}])

    assert run("--scope", "research-only").json["verified"]
    assert "WFSM_TASK" in (tmp_path / "said").read_text()


def test_the_cost_cap_holds_across_resumes(run, wfsm, agent):
    agent.follow(**{role: [costing(0.6)] for role in ("researcher", "planner", "implementer")})

    first = run(*FULL, "--max-cost", "1")
    again = wfsm("resume", "--json")
    raised = wfsm("resume", "--max-cost", "9", "--json")

    assert "reports no cost" in first.err
    for paused in (first, again):
        assert (paused.code, paused.json["pause_kind"], paused.json["cost_usd"]) == (3, "cost", 1.2)
    assert (raised.code, raised.json["cost_usd"]) == (0, 2.4)


def test_a_dry_run_shows_the_tasks_and_creates_nothing(run, agent, repo):
    before = set(repo.rglob("*"))

    outcome = run("--dry-run", "--worktree", text="research caching and plan a move to redis")

    assert outcome.json["route"] == ["research", "plan", "complete"]
    assert outcome.json["tasks"][0]["role"] == "researcher"
    assert (set(repo.rglob("*")), agent.calls) == (before, [])


@pytest.mark.parametrize("flags", [(), ("--agent", "no-such-agent --flag")])
def test_a_missing_agent_is_bad_input(wfsm, project, flags):
    outcome = wfsm("run", "add a cache", *flags, "--json")

    assert (outcome.code, outcome.json["error"]["code"]) == (2, "no-agent")
    assert list(project.iterdir()) == []


def test_a_workflow_can_change_hands(wfsm, agent):
    wfsm("init", "the cache", "--scope", "research-only")
    assert wfsm("resume", "--agent", agent.command, "--json").json["status"] == "active"

    assert wfsm("resume", "--driver", "runner", "--json").json["verified"]


def test_the_example_runs_to_a_verified_end(tmp_path):
    example = REPO / "examples/scripted_run/run"
    env = os.environ | {"TMPDIR": str(tmp_path), "WFSM": WFSM}

    done = subprocess.run([example, "--json"], capture_output=True, env=env, check=True)

    assert (json.loads(done.stdout)["verified"], json.loads(done.stdout)["rounds"]) == (True, 2)


def test_a_failed_revision_is_undone_and_kept_and_is_no_evidence(run, agent, project):
    (project / "plan.md").write_text(PLAN)
    half = "### Phase 1: First\n- [ ] on"
    agent.follow(planner=[{"output": half, "exit": 1}, {"output": None}])

    workflow = run("--scope", "research-and-revise", "--plan", "plan.md").json

    assert workflow["pause_kind"] == "task-failed"
    assert (project / "plan.md").read_text() == PLAN
    assert [path.read_text() for path in project.glob("specs/*/plans/*.attempt*")] == [half]


def test_a_mistyped_agent_does_not_replace_the_one_that_works(run, wfsm):
    run("--quick", "--ask-before", "implement")
    wfsm("approve")

    assert wfsm("resume", "--agent", "no-such-agent").code == 2
    assert wfsm("resume", "--json").json["status"] == "complete"


def test_an_output_folder_that_was_cleaned_away_is_made_again(run, agent):
    agent.follow(implementer=[{"shell": "rm -r specs", "exit": 1}, {}])

    assert run("--quick").json["status"] == "complete"


@pytest.mark.parametrize("redirect", ["2>&-", "2>/dev/full"])
def test_a_run_goes_on_when_its_progress_cannot_be_shown(agent, redirect):
    line = f'"$0" run "add a page" --quick --json --agent "$1" {redirect}'

    done = subprocess.run(["sh", "-c", line, WFSM, agent.command], capture_output=True)

    assert (done.returncode, json.loads(done.stdout)["status"]) == (0, "complete")


def test_a_persons_edit_to_a_plan_under_revision_outlasts_failed_tries(run, wfsm, agent, project):
    plan = project / "plan.md"
    plan.write_text(PLAN)
    agent.follow(planner=[{"output": "Half", "exit": 1}])
    run("--scope", "research-and-revise", "--plan", "plan.md")
    plan.write_text(f"{PLAN}Mine.\n")

    outcome = wfsm("resume")

    assert plan.read_text() == f"{PLAN}Mine.\n"
    assert "is as it was before the failed try" in outcome.err


def test_a_specs_folder_that_is_a_link_holds_no_stray_edits(run, project):
    (project / "docs").mkdir()
    (project / "specs").symlink_to("docs")

    assert run("--scope", "research-only").json["verified"]
