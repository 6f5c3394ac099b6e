"""The backlog's commands work from any clone."""

import json
import sys
from pathlib import Path

import pytest

from tests.support.fleet import HEARTBEAT, PASSING, free_ports
from tests.support.programs import eventually, is_alive

QUESTION = {"output": "Status: BLOCKED\nWhich colour?\n", "files": {"half.txt": "half\n"}}


def test_a_request_is_added_run_read_and_landed_on_four_machines(fleet, work, on, add):
    fleet.begin(PASSING)
    request, reader, lander = add(), fleet.clone("reader"), fleet.clone("lander")
    queued = on(reader, "list")["workflows"]

    work(fleet.clone("worker"))
    status, diff = on(reader, "status", "--id", request), on(reader, "diff", "--id", request)
    landed = on(lander, "land")["landed"]

    assert [(each["id"], each["status"]) for each in queued] == [(request, "queued")]
    assert (status["verified"], diff["files"]) == (True, ["work.txt"])
    assert Path(status["artifacts"][0]).read_text() == "The implementer's work.\n"
    assert landed == fleet.git("rev-parse", "main") == on(reader, "status")["landed"]
    assert fleet.git("diff", "--name-only", "main^", "main") == "work.txt"
    assert on(fleet.laptop, "diff", "--id", request)["files"] == ["work.txt"]
    assert len(fleet.git("worktree", "list", cwd=lander).splitlines()) == 1


def test_a_pause_holds_no_worker_and_is_answered_and_finished_elsewhere(fleet, work, on, add):
    told = fleet.folder / "told"
    fleet.begin(f'{PASSING}notify = "cat >> {told}"')
    fleet.script({"implementer": [QUESTION, {"shell": "cp half.txt whole.txt"}]})
    request = add()

    paused = work(fleet.clone("a"), code=3)[request]
    other = add("tidy up")
    on(fleet.laptop, "answer", "Blue.")
    on(fleet.laptop, "abandon", "--id", other)
    finished = work(fleet.clone("b"))[request]

    assert (paused["pause_kind"], finished["verified"]) == ("question", True)
    assert "Blue." in fleet.calls[1]["prompt"]
    assert on(fleet.laptop, "diff")["files"] == ["half.txt", "whole.txt"]
    assert [json.loads(line)["status"] for line in told.read_text().splitlines()] == [
        "paused",
        "abandoned",
        "complete",
    ]


def test_after_waits_for_the_landing_and_starts_from_it(fleet, work, add):
    fleet.begin(PASSING)
    fleet.script({"implementer": [{"files": {"one": "1"}}, {"shell": "cp one two"}]})
    first = add("make one")
    second = add("make two", "--after", first)

    ended = work(fleet.clone("a"), "--land")

    landings = fleet.git("rev-list", "-2", "main").split()
    assert [ended[second]["landed"], ended[first]["landed"]] == landings
    assert fleet.git("show", "main:two") == "1"


@pytest.mark.parametrize("cap", ["--max-cost=1", "--max-calls=1"])
def test_a_cap_stops_one_worker_and_leaves_the_rest_to_others(fleet, work, add, cap):
    fleet.begin(PASSING)
    fleet.script({"implementer": [{"say": '{"type": "result", "total_cost_usd": 1.0}'}]})
    requests = [add("make one"), add("make two")]

    work(fleet.clone("a"), "--workers=1", cap, code=3)
    calls = len(fleet.calls)
    ended = work(fleet.clone("b"))

    assert (calls, len(fleet.calls)) == (1, 2)
    assert [ended[each]["verified"] for each in requests] == [True, True]


@pytest.mark.parametrize("where", ["laptop", "worker"])
def test_abandon_ends_the_agent_wherever_it_runs(fleet, on, add, where):
    fleet.begin(PASSING, heartbeat=HEARTBEAT)
    fleet.script({"implementer": [{"hang": True}]})
    request, worker = add(), fleet.start(fleet.clone("worker"), "work")
    (call,) = eventually(lambda: fleet.calls)
    running = on(fleet.laptop, "status")

    on(fleet.folder / where, "abandon", "--id", request)

    assert (running["runner"], running["state"]) == ("live", "implement")
    assert fleet.finish(worker)["workflows"][0]["status"] == "abandoned"
    assert not any(map(is_alive, call["pids"]))


@pytest.mark.parametrize("where", ["laptop", "worker"])
def test_a_pause_takes_a_request_from_its_worker_and_is_no_death(fleet, work, on, add, wfsm, where):
    fleet.begin(PASSING, heartbeat=HEARTBEAT)
    fleet.script({"implementer": [{"hang": True}, {}]})
    request, worker = add(), fleet.start(fleet.clone("worker"), "work")
    eventually(lambda: fleet.calls)

    on(fleet.folder / where, "pause")
    held = fleet.finish(worker, 3)["workflows"][0]
    on(fleet.laptop, "resume")

    assert held["pause_kind"] == "held"
    assert "active, waiting for a worker" in wfsm("status").out
    assert work(fleet.laptop)[request]["verified"]


def test_a_resume_that_changes_nothing_leaves_the_worker_alone(fleet, on, add):
    fleet.begin(PASSING)
    ref = f"refs/wfsm/shared/{add()}"
    before = fleet.git("rev-parse", ref)

    on(fleet.laptop, "resume")

    assert fleet.git("rev-parse", ref) == before


def test_a_clone_shows_and_keeps_only_what_holds_there(fleet, work, on, add, wfsm):
    """It names no worktree of another machine, and `clean` drops one that landed elsewhere."""
    fleet.begin(PASSING)
    request, worker = add(), fleet.clone("worker")
    work(worker)
    on(fleet.laptop, "list")

    before, landed = wfsm("status").out, wfsm("land").out
    on(worker, "clean")

    assert "Worktree" not in before
    assert f'wfsm add "REQUEST" --after {request}' in landed
    assert len(fleet.git("worktree", "list", cwd=worker).splitlines()) == 1


def test_a_request_whose_ref_is_deleted_is_given_up(fleet, on, add):
    fleet.begin(PASSING)

    fleet.git("update-ref", "-d", f"refs/wfsm/shared/{add()}")

    assert on(fleet.laptop, "list")["workflows"][0]["status"] == "abandoned"


def test_a_replica_cannot_be_changed_behind_the_others_backs(fleet, on, add, monkeypatch):
    fleet.begin(PASSING)
    request = add()
    monkeypatch.setenv("WFSM_TEMPORAL_ADDRESS", "")

    assert on(fleet.laptop, "abandon", "--id", request, code=1)["error"]["code"] == "shared"
    assert (
        on(fleet.laptop, "continue", "more", "--id", request, code=1)["error"]["code"] == "shared"
    )
    assert (on(fleet.laptop, "work")["workflows"][0]["status"], fleet.calls) == ("queued", [])


def test_a_backlog_of_one_machine_is_shared_once_it_has_an_address(fleet, on, add, monkeypatch):
    fleet.begin(PASSING)
    monkeypatch.setenv("WFSM_TEMPORAL_ADDRESS", "")
    first = add()
    monkeypatch.delenv("WFSM_TEMPORAL_ADDRESS")

    second = add()

    assert {each["id"] for each in on(fleet.clone("a"), "list")["workflows"]} == {first, second}


def test_a_base_that_the_remote_lacks_is_refused(fleet, on):
    fleet.begin(PASSING)
    fleet.git("switch", "--create", "mine", cwd=fleet.laptop)

    assert on(fleet.laptop, "add", "add a cache", code=2)["error"]["code"] == "no-base"


@pytest.mark.parametrize("missing", ["server", "remote", "temporal"])
def test_what_is_out_of_reach_is_named_in_one_line(fleet, wfsm, monkeypatch, missing):
    fleet.begin(PASSING)
    monkeypatch.chdir(fleet.laptop)
    if missing == "server":
        monkeypatch.setenv("WFSM_TEMPORAL_ADDRESS", f"127.0.0.1:{free_ports(1)[0]}")
    elif missing == "remote":
        fleet.remote.rename(fleet.folder / "moved")
    else:
        monkeypatch.delitem(sys.modules, "commands.fleet.server", raising=False)
        monkeypatch.setitem(sys.modules, "temporalio", None)

    outcome = wfsm("add", "add a cache")

    assert (outcome.code, outcome.err.count("\n")) == (1, 1)
    assert missing in outcome.err
    assert not {"{", "…"} & {*outcome.err}
    assert not list(fleet.laptop.glob(".wfsm/checkpoints/*"))


def test_a_workflow_of_this_machine_needs_no_network(fleet, on):
    fleet.begin(PASSING)
    own = on(fleet.laptop, "init", "research caches")["id"]
    fleet.remote.rename(fleet.folder / "moved")

    assert on(fleet.laptop, "status")["id"] == own
    assert on(fleet.laptop, "abandon")["status"] == "abandoned"


@pytest.mark.parametrize("line", ["adress = 'x'", "address = 'no port'", "heartbeat_timeout = 0"])
def test_a_bad_setting_is_named(repo, wfsm, line):
    (repo / "wfsm.toml").write_text(f"[temporal]\n{line}\n")

    outcome = wfsm("list")

    assert (outcome.code, line.split()[0] in outcome.err) == (2, True)
