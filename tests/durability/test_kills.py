"""`kill -9` at a random moment loses no acknowledged step, and changes no ending.

WFSM_TEST_LONG=1 makes 1,000 kills, and WFSM_TEST_KILLS any other number. A kill counts only if the
command had not yet exited.
"""

import itertools
import json
import random
import re
import time
from collections import Counter
from pathlib import Path

import pytest

from tests.durability.children import Child, command
from tests.durability.journey import (
    INIT,
    KILLS,
    TASKS,
    agent_command,
    assert_reached_the_end,
    call,
    do_tasks,
    done,
    finish,
    new_project,
    states_entered,
)

pytestmark = pytest.mark.usefixtures("warm")


def share(part):
    return round(KILLS * part)


class Killer:
    """Kills commands at random within the time that they take, until `quota` have died."""

    def __init__(self, quota):
        self.left = quota
        self._random = random.Random(quota)
        self._spans = {}

    def run(self, work, kind=None):
        """Run `work`. The first of each `kind` is spared, to learn how long it takes."""
        child, started = Child(work), time.monotonic()
        if kind not in self._spans or not self.left:
            child.wait()
            self._spans[kind] = time.monotonic() - started
            return child
        time.sleep(self._random.uniform(0, self._spans[kind]))
        child.kill()
        self.left -= child.wait().killed
        # Follow the machine's load, so that some kills come too late and most do not.
        self._spans[kind] *= 1.05 if child.killed else 0.85
        return child


def test_a_killed_transition_keeps_every_acknowledged_move_and_at_most_one_more():
    done(*INIT)
    for state in ("implement", "test"):
        done("transition", state)
    killer, history = Killer(share(0.4)), done("history")["history"]

    while killer.left:
        loop = ("debug", "test") if history[-1]["to"] == "test" else ("test", "debug")
        planned = [(state, f"move {len(history) + n}") for n, state in enumerate(loop)]
        works = [command("transition", state, "--reason", reason) for state, reason in planned]
        child = killer.run(lambda works=works: max(work() for work in works))

        before, history = history, done("history")["history"]
        made = [(move["to"], move["reason"]) for move in history[len(before) :]]
        assert child.killed or child.code == 0
        assert history[: len(before)] == before
        assert made == planned[: len(made)]
        assert len(made) - len(child.replies) in (0, 1)
        assert done("status")["state"] == history[-1]["to"]


@pytest.mark.usefixtures("light_snapshots")
def test_a_killed_init_leaves_a_whole_workflow_or_none():
    killer = Killer(share(0.2))

    while killer.left:
        with new_project():
            child = killer.run(command(*INIT))
            survivors = done("list")["workflows"]

            assert len(survivors) == len(list(Path().glob(".wfsm/checkpoints/*.json"))) <= 1
            assert child.replies in ([], survivors)
            if not survivors:
                done(*INIT)
            finish()
            assert_reached_the_end(tests="not-run")
            assert Path(".wfsm/.gitignore").read_text() == "*\n"


def test_a_workflow_whose_advances_are_killed_reaches_the_same_end():
    killer = Killer(share(0.3))

    while killer.left:
        with new_project():
            done(*INIT, "--test-command", "true")
            while (workflow := done("next"))["status"] != "complete":
                do_tasks()
                before = done("history")["history"]
                child = killer.run(command("advance"), kind=bool(workflow["tasks"]))

                history = done("history")["history"]
                assert child.killed or child.code == 0, child.replies
                assert history[: len(before)] == before
                assert len(history) - len(before) in (0, 1)
                assert child.replies in ([], [done("next")])
            assert_reached_the_end(tests="passed")


def finished_tasks():
    """List the tasks whose end is on disk."""
    workflow = done("status")
    stored = json.loads(Path(workflow["checkpoint"]).read_text())["wfsm"]["visit"]["tasks"]
    if workflow["status"] == "complete":
        return TASKS
    if not stored:
        return TASKS[: len(workflow["artifacts"])]
    earlier = TASKS[: TASKS.index(stored[0]["id"])]
    return earlier + [task["id"] for task in stored if task["agent"] == "finished"]


def test_a_killed_run_resumes_to_the_same_end_and_repeats_no_finished_task(tmp_path):
    killer, numbers = Killer(share(0.1)), itertools.count()

    while killer.left:
        calls = tmp_path / f"calls-{next(numbers)}"
        calls.touch()
        start = ("run", *INIT[1:], "--test-command", "true", "--agent", agent_command(calls))
        calls_when_finished = {}
        with new_project():
            moves_before, work = 0, command(*start)
            while (child := killer.run(work)).killed:
                if call("status").error:
                    continue  # It died before there was a workflow.
                finished, entered = finished_tasks(), states_entered()
                announced = re.findall(r"\] \w+ → (\w+):", child.err)
                assert entered[moves_before:][: len(announced)] == announced
                assert set(re.findall(r"\] (\S+) done", child.err)) <= set(finished)
                for task in finished:
                    calls_when_finished.setdefault(task, calls.read_text().split().count(task))
                moves_before, work = len(entered), command("resume")

            assert child.code == 0, child.replies
            assert_reached_the_end(tests="passed")
        counts = Counter(calls.read_text().split())
        assert set(counts) == set(TASKS)
        assert {task: counts[task] for task in calls_when_finished} == calls_when_finished


def test_a_test_run_that_is_killed_is_no_verdict_and_runs_again():
    kill_once = "if [ -e doomed ]; then rm doomed; kill -9 $PPID; fi"
    done(*INIT, "--scope", "test-and-debug", "--test-command", kill_once)
    done("advance")
    Path("doomed").touch()

    lost = call("advance")
    repeated = done("advance")

    assert lost.error["code"] == "tests-lost"
    assert (repeated["tests"], repeated["rounds"]) == ("passed", 0)
