"""Workers, the server and the remote fail, and no work is lost or overwritten."""

import signal

import pytest

from commands.fleet.replica import Replica
from tests.support.fleet import HEARTBEAT, PASSING, SHORT_ROUTE, Fleet, TemporalServer
from tests.support.programs import eventually, is_alive, require


def until(path):
    return f"while [ ! -e {path} ]; do sleep 0.05; done"


def test_another_worker_redoes_only_the_task_of_one_that_was_killed(fleet, work, on):
    fleet.begin(f'{PASSING}skip = ["research", "document"]', heartbeat=HEARTBEAT)
    fleet.script({"implementer-2": [{"hang": True, "files": {"junk": ""}}, {"files": {"two": ""}}]})
    request = on(fleet.laptop, "add", "tidy", "--scope", "full-implementation")["id"]
    first = fleet.start(fleet.clone("a"), "work")
    doomed = eventually(lambda: fleet.calls[2:])[0]

    first.kill()
    ended = work(fleet.clone("b"), "--land")[request]

    tasks = ["planner-1", "implementer-1", "implementer-2", "implementer-2", "reviewer-1"]
    assert [call["task"] for call in fleet.calls] == tasks
    assert ended["verified"]
    assert fleet.git("diff", "--name-only", "main^", "main").split() == ["two", "work.txt"]
    assert not any(map(is_alive, doomed["pids"]))


def test_a_frozen_worker_that_comes_back_cannot_overwrite_newer_work(fleet, work, add):
    fleet.begin(PASSING, heartbeat=HEARTBEAT)
    thaw = fleet.folder / "thaw"
    fleet.script(
        {"implementer": [{"files": {"old": ""}, "shell": until(thaw)}, {"files": {"new": ""}}]}
    )
    ref, frozen = f"refs/wfsm/shared/{add()}", fleet.start(fleet.clone("a"), "work")
    eventually(lambda: fleet.calls)
    frozen.send_signal(signal.SIGSTOP)
    thaw.touch()
    work(fleet.clone("b"))
    newest = fleet.git("rev-parse", ref)

    frozen.send_signal(signal.SIGCONT)

    assert fleet.finish(frozen)["workflows"][0]["verified"]
    assert fleet.git("rev-parse", ref) == newest
    assert fleet.git("ls-tree", "--name-only", f"{ref}:files").split() == [
        "app.py",
        "new",
        "wfsm.toml",
    ]


def test_a_worker_that_is_stopped_hands_its_edits_on(fleet, work, add):
    fleet.begin(PASSING)
    fleet.script({"implementer": [{"hang": True, "files": {"one": ""}}, {"shell": "mv one two"}]})
    request, first = add(), fleet.start(fleet.clone("a"), "work")
    eventually(lambda: fleet.calls)

    first.terminate()

    assert fleet.finish(first, 143)["error"]["code"] == "interrupted"
    assert work(fleet.clone("b"), "--land")[request]["landed"]
    assert fleet.git("diff", "--name-only", "main^", "main") == "two"


@pytest.mark.parametrize("database", ["kept", "lost"])
def test_a_restart_of_the_server_loses_nothing(server, tmp_path, on, database):
    go = tmp_path / "go"
    with (
        TemporalServer(require("temporal"), tmp_path) as own,
        Fleet(tmp_path, own.address) as fleet,
    ):
        fleet.begin(PASSING, heartbeat=HEARTBEAT)
        fleet.script({"implementer": [{"files": {"one": ""}, "shell": until(go)}]})
        for request in ("make one", "make another"):
            on(fleet.laptop, "add", request, *SHORT_ROUTE)
        worker = fleet.start(fleet.clone("a"), "work", "--workers=1")
        eventually(lambda: fleet.calls)

        own.kill()
        go.touch()
        for file in tmp_path.glob("temporal.db*") if database == "lost" else ():
            file.unlink()
        own.start()

        assert [each["verified"] for each in fleet.finish(worker)["workflows"]] == [True, True]
        assert len(fleet.calls) == 2


def test_a_step_that_the_remote_could_not_take_is_not_paid_for_again(fleet, add):
    fleet.begin(PASSING)
    away = fleet.folder / "away"
    fleet.script({"implementer": [{"files": {"one": ""}, "shell": f"mv {fleet.remote} {away}"}]})
    add()
    worker = fleet.start(fleet.clone("a"), "work")
    eventually(lambda: list(fleet.folder.glob("a/.wfsm/replicas/*.unsent")))

    away.rename(fleet.remote)

    assert fleet.finish(worker)["workflows"][0]["verified"]
    assert len(fleet.calls) == 1


def test_a_worker_whose_disk_fails_leaves_the_request_to_others(fleet, work, add, monkeypatch):
    def fail(replica):
        raise OSError(28, "No space left on device")

    fleet.begin(PASSING, heartbeat=HEARTBEAT)
    request = add()

    with monkeypatch.context() as patch:
        patch.setattr(Replica, "changing", fail)
        left = work(fleet.clone("a"))[request]

    assert left["status"] == "queued"
    assert work(fleet.clone("b"))[request]["verified"]


def test_a_machine_that_cannot_set_up_pauses_the_request_with_its_work(fleet, work, on, add):
    broken = fleet.folder / "broken"
    fleet.begin(f'{PASSING}setup_command = "test ! -e {broken}"')
    fleet.script({"implementer": [{"files": {"one": ""}, "exit": 1}, {"shell": "mv one two"}]})
    request = add()
    work(fleet.clone("a"), "--max-calls=1", code=3)
    broken.touch()

    paused = work(fleet.clone("b"), code=3)[request]
    broken.unlink()
    on(fleet.laptop, "resume", request)

    assert "setup_command" in paused["pause_reason"]
    assert work(fleet.folder / "b")[request]["verified"]
    assert on(fleet.laptop, "diff")["files"] == ["two"]
