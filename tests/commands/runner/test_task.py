"""One try at one task, and what is recorded of it."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from commands.runner import progress
from commands.runner.runner import Runner
from commands.runner.task import run_task
from statemachine import sm_init, sm_load, tries
from statemachine.lease import driving
from statemachine.storage.store import Store
from tests.support.models import install_program
from tests.support.programs import eventually, is_alive

THREE_TOPICS = {"workflow_type": "research-only", "subtopics": ["A a", "B b", "C c"]}
RESEARCH = ("--scope", "research-only")


def limited(when):
    return {"output": None, "exit": 1, "say": f"You've hit your usage limit. Try again {when}."}


@pytest.fixture
def workflow(agent, repo, tmp_path, monkeypatch):
    """A driven workflow with three open tasks, whose project is not the current folder."""
    started = sm_init("the cache", classification=THREE_TOPICS, agent=agent.command)
    started.advance()
    store = Store.find()
    monkeypatch.chdir(tmp_path)
    with driving(store, started.id) as driven:
        yield driven


def test_tasks_run_from_several_threads_are_all_recorded(workflow, agent):
    """No thread's tokens, cost or call is lost to another's."""
    result = {"type": "result", "total_cost_usd": 0.5, "usage": {"input_tokens": 7}}
    agent.follow(researcher=[{"await": 3, "say": json.dumps(result)}])

    with ThreadPoolExecutor() as pool:
        ends = list(pool.map(lambda task: run_task(workflow, task.id), workflow.open_tasks()))

    used = workflow.record.usage
    assert [end.outcome for end in ends] == ["done"] * 3
    assert (used.calls, used.input_tokens, workflow.cost_usd) == (3, 21, 1.5)


def test_a_task_that_is_done_is_not_done_again(workflow, agent):
    """A caller may repeat itself after a crash."""
    outcomes = [run_task(workflow, "researcher-1").outcome for _ in range(2)]

    assert (outcomes, len(agent.calls)) == (["done", "skipped"], 1)


def test_a_cancelled_run_ends_its_agents_and_counts_their_calls_but_no_failure(workflow, agent):
    """The workflow stays active, for whoever drives it next."""
    agent.follow(researcher=[{"hang": True}])
    cancel = threading.Event()

    with ThreadPoolExecutor() as pool:
        running = pool.submit(Runner(workflow, progress.Progress(), cancel=cancel).run)
        eventually(lambda: len(agent.calls) == 3)
        cancel.set()
        running.result()

    assert (workflow.status, workflow.record.usage.calls) == ("active", 3)
    assert [task.failures for task in workflow.open_tasks()] == [0, 0, 0]
    assert eventually(lambda: not any(is_alive(call["pids"][1]) for call in agent.calls))


def test_a_runner_starts_no_try_that_its_caller_refuses(workflow, agent):
    """It lets those under way finish."""
    Runner(workflow, progress.Progress(), may_call=iter([True, False]).__next__).run()

    assert (agent.tasks, len(workflow.open_tasks())) == (["researcher-1"], 2)


def test_a_limit_that_lifts_soon_is_waited_for_and_costs_no_try(run, agent, repo):
    """Even a run that allows no retry goes on."""
    (repo / "wfsm.toml").write_text("task_retries = 0\nretry_wait = 0")
    agent.follow(researcher=[limited("in 0.2 seconds"), {}])

    outcome = run(*RESEARCH)

    assert outcome.json["verified"]
    assert "met a usage limit, which lifts at" in outcome.err


def test_a_limit_over_an_hour_away_pauses_and_its_end_is_kept(run, wfsm, agent):
    """A person may resume earlier, and then it is simply tried."""
    agent.follow(researcher=[limited("in 3 hours"), {}])

    outcome = run(*RESEARCH)

    lifts = tries.retry_at(Store.find().load(sm_load().id))
    assert abs(lifts - datetime.now(UTC) - timedelta(hours=3)) < timedelta(minutes=5)
    assert (outcome.code, "which lifts at" in outcome.json["pause_reason"]) == (3, True)
    assert wfsm("resume").code == 0


def test_a_limit_that_never_lifts_is_not_tried_for_ever(run, agent, repo):
    """In the end it counts as a failure."""
    (repo / "wfsm.toml").write_text("task_retries = 0\nretry_wait = 0")
    agent.follow(researcher=[limited("in 0.01 seconds")])

    assert run(*RESEARCH).json["pause_kind"] == "task-failed"
    assert len(agent.calls) == tries.MAX_LIMITS + 1


def test_the_time_covers_the_whole_of_a_resumed_run(run, wfsm, agent):
    """The first part took a second, and the last next to nothing."""
    agent.follow(researcher=[{"shell": "sleep 1"}])
    run("--scope", "research-and-plan", "--ask-before", "plan")
    first = Store.find().load(sm_load().id).usage.seconds
    wfsm("approve")

    outcome = wfsm("resume")

    assert 1 <= first < Store.find().load(sm_load().id).usage.seconds
    assert "Time      0:00" not in outcome.out


def test_without_a_terminal_a_long_task_still_shows_what_it_last_did(run, agent, monkeypatch):
    """Secrets in that line are hidden."""
    monkeypatch.setattr(progress, "_QUIET", 0.1)
    agent.follow(researcher=[{"say": "curl https://me:hunter2@host", "shell": "sleep .5"}])

    assert "research: researcher-1 curl https://me:***@host" in run(*RESEARCH).err


def test_the_cost_cap_names_the_agents_that_it_cannot_cap(wfsm, repo, tmp_path, monkeypatch):
    """Those that report their cost are not named."""
    for name in ("codex", "claude"):
        install_program(name, 'echo Findings > "$WFSM_OUTPUT"', tmp_path, monkeypatch)
    (repo / "wfsm.toml").write_text("[roles.researcher]\nagent = 'codex'\n")

    outcome = wfsm("run", "the cache", *RESEARCH, "--max-cost", "1")

    assert "reports no cost: `codex`. " in outcome.err


def test_a_roles_missing_agent_is_refused_before_any_work(run, agent, repo):
    """The message says where it was named."""
    (repo / "wfsm.toml").write_text("[roles.reviewer]\nagent = 'gemini'\n")

    outcome = run("--quick")

    assert (outcome.code, agent.calls) == (2, [])
    assert "[roles.reviewer]" in outcome.json["error"]["hint"]


def test_an_agent_that_edits_the_main_checkout_from_a_worktree_is_named(run, agent, repo):
    """Earlier edits there, and what was committed meanwhile, are not."""
    (repo / "mine.py").write_text("Uncommitted before the run.")
    landing = f"cd '{repo}'; touch landed.py; git add landed.py; git commit -qm Land"
    agent.follow(implementer=[{"files": {"new.py": "x", f"{repo}/app.py": "x"}, "shell": landing}])

    assert "while implementer-1 was at work: app.py. " in run("--quick", "--worktree").err
