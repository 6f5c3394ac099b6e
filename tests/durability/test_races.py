"""Processes that start at the same instant lose nothing, and do nothing twice."""

from pathlib import Path

import pytest

from tests.durability.children import command, race
from tests.durability.journey import (
    INIT,
    LONG,
    STATES,
    TASKS,
    agent_command,
    assert_reached_the_end,
    call,
    do_tasks,
    done,
    states_entered,
)
from tests.support.programs import REPO

EACH = 25 if LONG else 4  # What each of eight racing processes does.

pytestmark = [
    pytest.mark.usefixtures("warm"),
    pytest.mark.parametrize("repeat", range(10 if LONG else 1)),
]


def test_eight_processes_record_their_moves_and_every_one_is_there_once(repeat):
    done(*INIT)
    for state in ("implement", "test"):
        done("transition", state)

    def record(name):
        # Going to the current state records nothing, so each event tries until it is a move.
        def work():
            for number in range(EACH):
                reason = f"{name}-{number}"
                while reason not in [move["reason"] for move in done("history")["history"]]:
                    target = "debug" if done("status")["state"] == "test" else "test"
                    done("transition", target, "--reason", reason)

        return work

    race(record(name) for name in range(8))

    history = done("history")["history"][2:]
    assert [move["to"] for move in history] == ["debug", "test"] * 4 * EACH
    for name in range(8):
        own = [move["reason"] for move in history if move["reason"].startswith(f"{name}-")]
        assert own == [f"{name}-{number}" for number in range(EACH)]


def test_eight_processes_start_workflows_with_their_own_ids_and_numbers(repeat):
    children = race([lambda: max(command(*INIT)() for _ in range(EACH))] * 8)

    started = [reply for child in children for reply in child.replies]
    assert [child.code for child in children] == [0] * 8
    assert len({workflow["id"] for workflow in started}) == 8 * EACH
    assert sorted(done("list")["workflows"], key=str) == sorted(started, key=str)
    numbers = sorted(int(Path(each["folder"]).name[:3]) for each in started)
    assert numbers == list(range(1, 8 * EACH + 1))
    assert len(Path(".wfsm/log.jsonl").read_text().splitlines()) == 8 * EACH


def test_racing_inits_that_draw_the_same_id_do_not_overwrite_each_other(repeat, monkeypatch):
    def start_with_a_fixed_id():
        from statemachine import start

        create = start.create

        def same_id(drafted, store):
            drafted.id = "20260101-same-0000"
            return create(drafted, store)

        monkeypatch.setattr(start, "create", same_id)
        start.sm_init("add rate limiting", scope="research-only")

    race([start_with_a_fixed_id] * 6)

    assert len({workflow["folder"] for workflow in done("list")["workflows"]}) == 6


def test_racing_advances_take_each_step_once_and_run_the_tests_once(repeat, tmp_path):
    runs = tmp_path / "test-runs"
    selection = ("--id", done(*INIT, "--test-command", f"echo ran >> '{runs}'")["id"])

    while (workflow := done("next"))["status"] != "complete":
        do_tasks()
        source = workflow["tasks"][0]["id"] if workflow["tasks"] else workflow["state"]
        children = race([command("advance", "--from", source, *selection)] * 3)

        refusals = {reply["error"]["code"] for c in children for reply in c.replies if c.code}
        assert 0 in [child.code for child in children]
        # A state, unlike a task, is not left when its next task is handed out.
        assert refusals <= (set() if workflow["tasks"] else {"missing-evidence"})
        assert states_entered() == STATES[: len(states_entered())]

    assert_reached_the_end(tests="passed")
    assert runs.read_text().split() == ["ran"] * 3  # Before the first edit, and once a round.


def test_of_racing_approvals_one_answers_the_pause(repeat):
    done(*INIT, "--ask-before", "research")
    assert call("advance").code == 3

    children = race([command("approve")] * 6)

    assert sorted(child.code for child in children) == [0, 1, 1, 1, 1, 1]


@pytest.mark.usefixtures("light_snapshots")
def test_racing_resumes_give_each_task_to_one_agent(repeat, tmp_path):
    calls = tmp_path / "calls"
    held = call("run", *INIT[1:], "--agent", agent_command(calls), "--ask-before", "research")
    done("approve")

    children = race([command("resume", held.data["id"])] * 4)

    endings = {
        reply.get("status") or reply["error"]["code"] for c in children for reply in c.replies
    }
    assert endings - {"busy"} == {"complete"}
    assert sorted(calls.read_text().split()) == sorted(TASKS)
    assert_reached_the_end(tests="not-run")


def test_racing_imports_of_one_file_make_one_workflow(repeat):
    original = REPO / "tests/data/original/08_wrapper_v2_0_research.json"

    children = race([command("resume", original)] * 6)

    (workflow,) = done("list")["workflows"]
    assert [child.replies[0]["id"] for child in children] == [workflow["id"]] * 6
    assert list(Path("specs").absolute().iterdir()) == [Path(workflow["folder"])]
