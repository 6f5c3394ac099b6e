import json
import threading
import time
from pathlib import Path

import pytest

from commands.backlog.shift import Shift
from statemachine.workspace import retirement
from tests.support.programs import git

BLOCKED = {"output": "Status: BLOCKED\nWhich cache?\n"}


def test_nothing_queued_is_no_fault(wfsm, project):
    """`work` says so, and creates nothing."""
    worked = wfsm("work")

    assert (worked.code, list(project.iterdir())) == (0, [])
    assert "Nothing is queued" in worked.out


@pytest.mark.parametrize("flags", [["--workers", 0], ["--max-calls", -1], ["--max-cost", "nan"]])
def test_bad_caps_are_refused(wfsm, flags):
    """Each exits 2."""
    assert wfsm("work", *flags).code == 2


def test_work_alone_lands_nothing(backlog, wfsm):
    """Verified work waits until `--land`. So does what comes after it, which then has its code."""
    backlog.implement({}, {"shell": 'cat 2*.py > copy; mv copy "$WFSM_ID.py"'})
    first = backlog.add()
    second = backlog.add("add a log", "--after", first)

    worked = backlog.work()

    assert [each["status"] for each in worked.json["workflows"]] == ["complete", "queued"]
    assert (worked.code, backlog.landings(), git("status", "--porcelain")) == (0, [], "")
    assert f"Ready to land (1)\n  {first}  complete, verified" in wfsm("list").out
    assert (backlog.work("--land").code, backlog.landings()) == (0, [first, second])
    assert ((backlog.root / f"{second}.py").read_text(), git("branch")) == ("1\n", "* main")


def test_no_run_is_repeated(backlog):
    """Two requests in a row need one baseline, and one run each."""
    backlog.configure(no_test_needed=["*.py"])
    ids = [backlog.add() for _ in range(2)]

    backlog.work("--land", "--workers", 1)

    assert backlog.landings() == ids
    assert len((backlog.folder / "runs").read_text().split()) == 3


@pytest.mark.slow
def test_workers_run_side_by_side(backlog):
    """No agent ends until all three have started."""
    backlog.implement({"await": 3})
    ids = [backlog.add() for _ in range(3)]

    assert backlog.work("--land", "--workers", 3).code == 0
    assert sorted(backlog.landings()) == sorted(ids)


def test_a_pause_frees_its_slot_and_an_answer_is_picked_up(backlog, wfsm):
    """The inbox leads with the question and the command that answers it."""
    backlog.implement(BLOCKED, {})
    asking, other = backlog.add(), backlog.add("add a log")

    assert (backlog.work("--land", "--workers", 1).code, backlog.landings()) == (3, [other])
    inbox = wfsm("list").out
    wfsm("answer", "The small one.", "--id", asking)

    assert inbox.startswith(f"Needs you (1)\n  {asking}  paused (question)")
    assert "Which cache?" in inbox
    assert f"wfsm answer TEXT --id {asking}" in inbox
    assert (backlog.work("--land").code, backlog.landings()) == (0, [other, asking])


def test_waiting_on_the_abandoned_says_so(backlog, wfsm):
    """It stays queued, and needs a person."""
    first = backlog.add()
    second = backlog.add("add a log", "--after", first)
    wfsm("abandon", "--id", first)

    assert backlog.work().code == 3
    assert backlog.status(second)["waiting"] == f"It waits for {first}, which was abandoned."
    assert "which was abandoned" in wfsm("status", "--id", second).out


def test_unverified_work_does_not_land(backlog):
    """What waits on it says so."""
    first = backlog.add("add a cache", "--skip", "test")
    second = backlog.add("add a log", "--after", first)

    assert (backlog.work("--land").code, backlog.landings()) == (3, [])
    assert backlog.status(second)["waiting"] == f"It waits for {first}, which is not verified."


def test_research_needs_no_landing(backlog, wfsm):
    """What comes after it starts once it is complete, and the inbox names its report."""
    first = wfsm("add", "explain the cache", "--json").json["id"]
    second = backlog.add("add a log", "--after", first)

    assert (backlog.work("--land").code, backlog.landings()) == (0, [second])
    research = backlog.status(first)
    assert (research["landed"], git("branch")) == (None, "* main")
    assert Path(research["artifacts"][-1]).is_file()
    assert research["artifacts"][-1] in wfsm("list").out


def test_max_calls_caps_all_workflows(backlog):
    """The rest is left for another `work`, and nothing is done twice."""
    ids = [backlog.add() for _ in range(2)]

    capped = backlog.work("--max-calls", 1, "--workers", 1)

    assert (capped.code, len(backlog.agent.calls)) == (3, 1)
    assert "--max-calls" in capped.err
    assert backlog.status(ids[1])["status"] == "queued"
    assert (backlog.work().code, sorted(backlog.calls_for("implementer"))) == (0, sorted(ids))


def test_max_cost_caps_all_workflows(backlog):
    """No try starts once the money is spent."""
    priced = {"say": json.dumps({"type": "result", "total_cost_usd": 1.0})}
    backlog.implement(priced, reviewer=[priced])
    for _ in range(3):
        backlog.add()

    capped = backlog.work("--max-cost", 2.5, "--workers", 1)

    assert (capped.code, len(backlog.agent.calls)) == (3, 3)
    assert "$3.00 is spent" in capped.err


def test_three_failing_alike_stop_the_queue(backlog):
    """There is one notice, and the others stay queued."""
    backlog.configure(task_retries=0)
    backlog.implement({"say": "Invalid API key. Please run /login", "exit": 1})
    for name in ("cache", "log", "flag", "page", "route"):
        backlog.add(f"add a {name}")

    stopped = backlog.work("--workers", 1)

    statuses = [each["status"] for each in stopped.json["workflows"]]
    assert (stopped.code, statuses) == (3, ["paused"] * 3 + ["queued"] * 2)
    assert stopped.err.count("The queue has stopped") == 1


@pytest.mark.slow
def test_a_failed_set_up_pauses_only_its_workflow(backlog, wfsm):
    """It leaves no worktree, and `resume` puts it back in the queue."""
    backlog.configure(setup_command=f"test -e {backlog.folder}/mended")
    queued = backlog.add()

    assert (backlog.work().code, git("branch")) == (3, "* main")
    assert "setup_command exited 1" in backlog.status(queued)["pause_reason"]
    (backlog.folder / "mended").touch()
    wfsm("resume", queued)
    assert (backlog.work("--land").code, backlog.landings()) == (0, [queued])


@pytest.mark.slow
def test_a_usage_limit_rests_only_that_agent(backlog):
    """Another agent's work takes the slot, and the rest goes on after the reset."""
    limit = {"say": "Usage limit reached. Try again in 3 seconds.", "exit": 1, "output": None}
    backlog.configure(retry_wait=0)
    backlog.implement(limit, {})
    first, second = backlog.add(), backlog.add("add a log")
    other = backlog.add("add a flag", "--agent", f"{backlog.agent.command} other")
    started = time.monotonic()

    worked = backlog.work("--workers", 1)

    assert (worked.code, backlog.calls_for("implementer")) == (0, [first, other, first, second])
    assert time.monotonic() - started > 3


@pytest.mark.slow
def test_failed_landings_go_back_to_the_agent_in_turn(backlog):
    """Each conflict is resolved on a base that stays still meanwhile, so one try is enough."""
    edit = {"shell": 'echo "# $WFSM_ID" >> app.py', "await": 3}
    backlog.implement(edit, debugger=[{"shell": "sed -i '/^[<=>]/d' app.py"}])
    ids = [backlog.add() for _ in range(3)]

    assert backlog.work("--land", "--workers", "3").code == 0
    assert (sorted(backlog.landings()), len(backlog.calls_for("debugger"))) == (sorted(ids), 2)
    assert all(each in (backlog.root / "app.py").read_text() for each in ids)


@pytest.mark.slow
def test_changes_that_fail_together_do_not_both_land(backlog):
    """The second goes to the agent, and then waits whole for a person."""
    backlog.commit({"check.sh": "test $(ls *.py | wc -l) -lt 3\n"})
    backlog.implement({"await": 2})
    ids = {backlog.add(), backlog.add("add a log")}

    worked = backlog.work("--land")

    (left,) = ids - set(backlog.landings())
    assert (worked.code, set(backlog.calls_for("debugger"))) == (3, {left})
    assert f"{left}.py" in backlog.wfsm("diff", "--id", left).out


@pytest.mark.slow
def test_a_landing_is_handed_back_only_once(backlog):
    """No later `work` pays for it again."""
    hook = backlog.root / ".git/hooks/pre-commit"
    queued = backlog.add()
    hook.write_text("#!/bin/sh\necho no\nexit 1\n")
    hook.chmod(0o755)

    codes = [backlog.work("--land").code for _ in range(2)]

    assert (codes, backlog.calls_for("debugger")) == ([3, 3], [queued])
    assert backlog.status(queued)["next_command"] == f"wfsm rewind debug --id {queued}"


def test_uncommitted_work_calls_no_agent(backlog):
    """The person's file is left alone, and a later `work` lands the work."""
    backlog.implement({"shell": "echo 'VALUE = 2' > app.py"})
    backlog.configure(notify=f"cat >> {backlog.folder}/told")
    queued = backlog.add()
    (backlog.root / "app.py").write_text("MINE = 1\n")

    assert (backlog.work("--land").code, backlog.calls_for("debugger")) == (3, [])
    complete, refused = map(json.loads, (backlog.folder / "told").read_text().splitlines())
    assert (complete["waiting"], refused["next_command"]) == (None, f"wfsm land --id {queued}")
    assert "uncommitted app.py" in refused["waiting"]
    git("checkout", "app.py")
    assert (backlog.work("--land").code, backlog.landings()) == (0, [queued])


@pytest.mark.slow
def test_new_failures_in_a_baseline_hold_work_back(backlog, wfsm):
    """A database dies during the backlog. Only a person lands what was proved without it."""
    dead = backlog.folder / "dead"
    test = "import os, unittest\nclass T(unittest.TestCase):\n  def test_a(self): assert 1\n"
    test += f"  def test_db(self): assert not os.path.exists({str(dead)!r})\n"
    backlog.commit({"test_app.py": test})
    backlog.configure(test_command="python -m unittest", no_test_needed=["*.py"])
    outage = f"touch {dead}; git -C {backlog.root} rm -q app.py; git -C {backlog.root} commit -m x"
    backlog.implement(reviewer=[{"shell": outage}, {}])
    backlog.add()
    second = backlog.add("add a log")

    codes = [backlog.work("--land", "--workers", 1).code for _ in range(2)]

    assert (codes, backlog.status(second)["landed"]) == ([3, 3], None)
    assert "test_db failed before its first edit" in backlog.status(second)["waiting"]
    assert wfsm("land", "--id", second).code == 0


def test_stats_count_calls_and_catches(backlog, wfsm):
    """A failure that was mended still counts as caught."""
    backlog.commit({"check.sh": "test ! -e broken.py\n"})
    backlog.implement({"files": {"broken.py": ""}}, debugger=[{"shell": "rm broken.py"}])
    backlog.add()
    backlog.work("--land")

    stats = wfsm("stats", "--json").json["workflows"]

    assert (stats["calls_per_request"], stats["landed"]["count"]) == (len(backlog.agent.calls), 1)
    assert stats["caught"]["tests"]["count"] == stats["verified"]["count"] == 1
    assert "Caught by tests" in wfsm("stats").out
    assert "What the proof caught" in wfsm("stats", "--html", "-").out


def test_a_worktree_that_a_landing_is_removing_is_not_read(backlog, wfsm, monkeypatch):
    """A conflict has `work` compare files with the landing before, which is still tidying up."""
    backlog.implement(
        {"shell": 'echo "$WFSM_ID" > same.py'}, debugger=[{"shell": "echo both > same.py"}]
    )
    first, second = backlog.add(), backlog.add("add a log")
    backlog.work()
    gone, handed_back = threading.Event(), threading.Event()
    remove, land, hand_back = retirement.remove_worktree, Shift._land, Shift._hand_back

    def remove_slowly(*arguments):
        remove(*arguments)
        gone.set()
        assert handed_back.wait(60)

    def land_in_turn(shift, workflow, progress):
        assert workflow.id == first or gone.wait(60)
        land(shift, workflow, progress)

    monkeypatch.setattr(retirement, "remove_worktree", remove_slowly)
    monkeypatch.setattr(Shift, "_land", land_in_turn)
    monkeypatch.setattr(Shift, "_hand_back", lambda *a: (handed_back.set(), hand_back(*a)))

    worked = wfsm("work", "--land")

    assert "warning" not in worked.err
    assert backlog.landings() == [first, second]


@pytest.mark.parametrize("land", ["pr", None])
def test_work_never_starts_without_the_merged_request_that_it_follows(backlog, wfsm, land):
    """If it is to land on the local base, it waits for a pull."""
    backlog.configure(pr_command="true", **({"land": land} if land else {}))
    remote = str(backlog.folder / "remote.git")
    git("clone", "--quiet", "--bare", ".", remote)
    git("remote", "add", "origin", remote)
    first = backlog.add()
    second = backlog.add("add a flag", "--after", first)
    backlog.work()
    branch = wfsm("land", "--pr", "--json", "--id", first).json["branch"]
    git("-C", remote, "update-ref", "refs/heads/main", branch)
    backlog.commit({"mine.txt": "x"})

    backlog.work()
    if not land:
        assert "your main lacks it" in backlog.status(second)["pause_reason"]
        git("pull", "--quiet", "--rebase", "origin", "main")
        wfsm("resume", second)
        backlog.work()

    assert Path(backlog.status(second)["workdir"], f"{first}.py").exists()


def test_a_landing_that_was_held_up_is_tried_again_before_the_end(backlog, monkeypatch):
    """The person has moved their file meanwhile, and the minute has not passed."""
    monkeypatch.setattr("commands.backlog.shift._BUSY_AGAIN", 0.0)
    backlog.configure(notify=f"grep -q 'would overwrite' && rm {backlog.root}/mine.py; true")
    backlog.implement({"shell": "echo 1 > mine.py"})
    added = backlog.add()
    (backlog.root / "mine.py").write_text("mine")

    assert (backlog.work("--land").code, backlog.landings()) == (0, [added])
