"""Signals, kills and second drivers."""

import json
import signal

import pytest

from statemachine import sm_load
from statemachine.lease import driving
from statemachine.storage.store import Store
from statemachine.tries import Bill
from tests.support.programs import eventually, is_alive

PLANNING = ("--scope", "research-and-plan")


@pytest.fixture
def hanging(start, agent):
    """A live run whose planner has written its output and hangs."""
    agent.follow(planner=[{"hang": True}, {}])
    process = start(*PLANNING)
    eventually(lambda: "planner-1" in agent.tasks)
    return process


def agents_are_gone(agent):
    return not any(is_alive(pid) for call in agent.calls[:2] for pid in call["pids"])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_agents_and_says_how_to_go_on(hanging, agent, number):
    hanging.send_signal(number)

    said = json.loads(hanging.communicate()[0])

    assert hanging.returncode == 128 + number
    assert f"wfsm resume {sm_load().id}" in said["error"]["hint"]
    assert eventually(lambda: agents_are_gone(agent))


def test_after_a_kill_only_the_unfinished_task_is_redone_and_alone(hanging, agent, wfsm, tmp_path):
    assert wfsm("status", "--json").json["runner"] == "live"
    left_over = ",".join(map(str, agent.calls[-1]["pids"]))
    agent.follow(planner=[{"shell": f"ps -o stat= -p {left_over} > {tmp_path}/beside"}])
    hanging.kill()
    hanging.wait()

    assert wfsm("status", "--json").json["runner"] == "dead"
    assert "did not finish" in wfsm("advance").err
    assert wfsm("resume", "--json").json["verified"]
    assert agent.tasks == ["researcher-1", "planner-1", "planner-1"]
    assert all(state.startswith("Z") for state in (tmp_path / "beside").read_text().split())


def test_a_kill_between_a_result_and_the_move_repeats_neither(wfsm, agent):
    wfsm("init", "the cache", "--scope", "research-only")
    (task,) = sm_load().advance()
    with driving(Store.find(), sm_load().id) as dying:
        dying.hand_to("runner")
        dying.start_task(task.id).output.write_text("Findings.")
        dying.finish_task(task.id, Bill())

    wfsm("resume", "--agent", agent.command)

    assert [move["to"] for move in sm_load().history()] == ["research", "complete"]
    assert agent.calls == []


@pytest.mark.slow
@pytest.mark.parametrize("arguments", [["resume"], ["advance"], ["transition", "complete"]])
def test_a_second_driver_is_refused(hanging, wfsm, arguments):
    outcome = wfsm(*arguments, "--json")

    assert (outcome.code, outcome.json["error"]["code"]) == (1, "busy")


def test_abandoning_a_live_run_ends_it(hanging, wfsm, agent):
    assert wfsm("abandon").code == 0

    assert json.loads(hanging.communicate()[0])["status"] == "abandoned"
    assert eventually(lambda: agents_are_gone(agent))


def test_pausing_a_live_run_lets_its_task_finish(start, wfsm, agent, tmp_path):
    agent.follow(researcher=[{"shell": f"until [ -e {tmp_path}/go ]; do sleep .05; done"}])
    process = start(*PLANNING)
    eventually(lambda: agent.calls)

    wfsm("pause")
    (tmp_path / "go").touch()

    assert (process.wait(), wfsm("resume").code) == (3, 0)
    assert agent.tasks == ["researcher-1", "planner-1"]


def test_abandoning_a_run_during_its_tests_ends_it_with_a_summary(start, wfsm, project):
    process = start("--quick", "--test-command", "touch testing; sleep 600")
    eventually((project / "testing").exists)

    wfsm("abandon")

    assert json.loads(process.communicate()[0])["status"] == "abandoned"


def test_tests_that_were_interrupted_are_not_said_to_be_running(start, wfsm, project):
    process = start("--quick", "--test-command", "touch testing; sleep 600")
    eventually(lambda: (project / "testing").exists() and sm_load().tests == "running")

    process.terminate()
    process.wait()

    assert sm_load().tests == "not-run"
