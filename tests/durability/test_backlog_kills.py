"""`kill -9` of `work --land` at a random moment loses nothing, and lands each request once.

It makes a tenth as many kills as test_kills.py. Half of them come at a random time. The others
come just after a random git command has started, since that is when branches and files change.
"""

import itertools
import os
import random
import signal
import subprocess
import threading
from pathlib import Path

import pytest

from tests.durability.children import Child, command
from tests.durability.journey import KILLS, done
from tests.support.programs import git

# The two requests of a round conflict, and the debugger keeps both sides.
AGENT = """\
case $WFSM_ROLE in
implementer) echo 1 > "$WFSM_ID.py"; grep -q "$WFSM_ID" app.py || echo "# $WFSM_ID" >> app.py;;
debugger) sed -i '/^[<=>]/d' app.py;;
esac
printf 'Done.\\n\\nVerdict: APPROVED\\n' > "$WFSM_OUTPUT"
"""
LONGEST_LIFE, MOST_GIT_CALLS = 2.0, 150


@pytest.fixture(autouse=True)
def own_repository(repo):
    """Worktrees need a commit to start from."""


def doomed_work(moments):
    """Return the work of a `work --land` that kills itself, unless it ends first."""
    seconds, calls = moments.uniform(0, LONGEST_LIFE), moments.randrange(MOST_GIT_CALLS)
    is_timed, started, popen = moments.random() < 0.5, itertools.count(), subprocess.Popen

    def die():
        os.kill(os.getpid(), signal.SIGKILL)

    def start_and_count(argv, **options):
        process = popen(argv, **options)
        if argv[0] == "git" and next(started) == calls:
            die()
        return process

    def work():
        if is_timed:
            threading.Timer(seconds, die).start()
        else:
            subprocess.Popen = start_and_count
        return command("work", "--land")()

    return work


def landings():
    return git("log", "--format=%(trailers:key=Workflow,valueonly)").split()


def assert_nothing_is_lost(ids):
    """No request has landed twice, and what was finished is on the base or in its worktree."""
    workflows = {each["id"]: each for each in done("list")["workflows"]}
    landed = landings()
    assert sorted(workflows) == sorted(ids)
    assert len(landed) == len({*landed})
    for workflow_id, workflow in workflows.items():
        assert workflow_id in landed or not workflow["landed"]
        if workflow["status"] == "complete" and workflow_id not in landed:
            assert Path(workflow["workdir"], f"{workflow_id}.py").read_text() == "1\n"
        if "died 3 times" in (workflow["pause_reason"] or ""):
            done("resume", workflow_id)


def test_a_killed_backlog_lands_each_request_exactly_once(repo):
    moments, ids, kills = random.Random(KILLS), [], 0
    add = ("add", "add a cache", "--quick", "--agent", AGENT, "--test-command", "true")

    while kills < max(KILLS // 10, 1):
        if len(landings()) == len(ids):
            ids += [done(*add)["id"] for _ in range(2)]
        child = Child(doomed_work(moments)).wait()
        kills += child.killed
        assert child.killed or child.code == 0 or "died 3 times" in child.err, child.err
        assert_nothing_is_lost(ids)
    done("work", "--land")

    assert sorted(landings()) == sorted(ids)
    assert all((repo / f"{each}.py").read_text() == "1\n" for each in ids)
    assert sorted((repo / "app.py").read_text().split("# ")[1:]) == sorted(f"{id}\n" for id in ids)
    assert git("for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert git("status", "--porcelain") == ""
    assert len(git("worktree", "list").splitlines()) == 1
