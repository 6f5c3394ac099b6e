"""Time a backlog of scripted requests against its agents and tests alone, and a long queue.

The agent waits, then adds a module and its test. Alone, each request is its agents' calls and two
runs of the suite, on as many threads as `work` has workers.
"""

import argparse
import compileall
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.timing import expect

SUITE = f"{shlex.quote(sys.executable)} -m unittest"
AGENT = """\
name=$(grep -o 'helper_[0-9]*' | head -n 1)
echo "$WFSM_ROLE" >> {scratch}/calls
sleep {seconds}
if [ "$WFSM_ROLE" = implementer ]; then
  echo 'VALUE = 1' > "$name.py"
  cat > "test_$name.py" <<END
import unittest


class Test(unittest.TestCase):
    def test_value(self):
        import $name

        self.assertEqual($name.VALUE, 1)
END
fi
printf 'Done.\\n\\nVerdict: APPROVED\\n' > "$WFSM_OUTPUT"
"""
SLOW_TEST = """\
import time
import unittest


class Test(unittest.TestCase):
    def test_slow(self):
        time.sleep({seconds})
        with open({log!r}, "a") as log:
            self.assertTrue(log.write("run\\n"))
"""


class Project:
    """A repository whose slow test counts the full runs of its suite."""

    def __init__(self, scratch: Path, requests: int, agent_seconds: float) -> None:
        self.scratch, self.root = scratch, scratch / "project"
        self.root.mkdir(parents=True)
        self.agent = f"sh {scratch}/agent.sh"
        (scratch / "agent.sh").write_text(AGENT.format(scratch=scratch, seconds=agent_seconds))
        # Starting Python and unittest takes the rest of the half second.
        slow = SLOW_TEST.format(seconds=0.45, log=str(scratch / "runs"))
        (self.root / "test_slow.py").write_text(slow)
        settings = {"test_command": SUITE, "agent": self.agent, "worktree_dir": "../worktrees"}
        lines = (f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
        (self.root / "wfsm.toml").write_text("".join(lines))
        self.shell(
            "git init -q && git config user.name wfsm && git config user.email wfsm@localhost"
            " && git add . && git commit -qm Start"
        )
        batch = "".join(f"add the module helper_{number}\n" for number in range(requests))
        self.wfsm("add", "--batch", "-", "--quick", "--mode", "regex-only", stdin=batch)

    def shell(self, line: str, stdin: str = "", **variables: str) -> None:
        options = {"cwd": self.root, "env": os.environ | variables, "input": stdin.encode()}
        subprocess.run(line, shell=True, check=True, capture_output=True, **options)

    def wfsm(self, *arguments: str, stdin: str = "") -> list[dict[str, object]]:
        argv = [sys.executable, "-m", "commands", *arguments, "--json"]
        done = subprocess.run(argv, cwd=self.root, input=stdin, capture_output=True, text=True)
        return json.loads(done.stdout)["workflows"]

    def count(self, log: str) -> int:
        return len((self.scratch / log).read_text().splitlines())


def seconds_for(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def throughput(scratch: Path, requests: int, workers: int, agent_seconds: float) -> None:
    project = Project(scratch, requests, agent_seconds)
    taken = seconds_for(lambda: project.wfsm("work", "--land", "--workers", str(workers)))
    expect("Landed", sum(bool(each["landed"]) for each in project.wfsm("list")), requests)
    calls, runs = project.count("calls") // requests, project.count("runs") / requests

    def alone(_: int) -> None:
        for line in (*[project.agent] * calls, SUITE, SUITE):
            project.shell(line, WFSM_ROLE="reviewer", WFSM_OUTPUT=os.devnull)

    with ThreadPoolExecutor(workers) as pool:
        needed = seconds_for(lambda: list(pool.map(alone, range(requests))))
    print(
        f"{requests} requests of {calls} calls landed in {taken:.1f} s. Alone: {needed:.1f} s. "
        f"Ratio: {taken / needed:.2f} (target: 1.3). Full runs each: {runs:.2f} (target: 2.3)."
    )


def long_queue(scratch: Path, lengths: tuple[int, int], idle_seconds: float) -> None:
    for length in lengths:
        project = Project(scratch / str(length), length, 0)
        listing = min(seconds_for(lambda it=project: it.wfsm("list")) for _ in range(3))
        work = ("work", "--land", "--workers", "1", "--max-calls", "20")
        working = seconds_for(lambda it=project, work=work: it.wfsm(*work))
        print(f"{length} queued: list takes {listing:.2f} s, work for 20 calls {working:.1f} s.")
    # With the next in line on hold and all others behind it, there is nothing to run.
    project = Project(scratch / "idle", 1, 0)
    first = str(project.wfsm("list")[0]["id"])
    project.shell(f"{shlex.quote(sys.executable)} -m commands pause --id {first}")
    batch = "add a module\n" * lengths[-1]
    project.wfsm("add", "--batch", "-", "--quick", "--after", first, stdin=batch)
    print(f"An idle --watch uses {idle_share(project, idle_seconds):.2%} of a core (target: 1%).")


def idle_share(project: Project, seconds: float) -> float:
    argv = [sys.executable, "-m", "commands", "work", "--watch"]
    with subprocess.Popen(argv, cwd=project.root, stderr=subprocess.DEVNULL) as watch:

        def used() -> float:
            time.sleep(seconds)
            return int(Path(f"/proc/{watch.pid}/schedstat").read_text().split()[0]) / 1e9

        before, after = used(), used()
        watch.terminate()
    return (after - before) / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=("throughput", "queue"), help="default: both")
    parser.add_argument("--requests", type=int, default=20)
    parser.add_argument("--workers", type=int, default=4)
    parser.add_argument("--agent-seconds", type=float, default=5.0)
    args = parser.parse_args()
    for package in ("classifiers", "commands", "statemachine"):  # As an installation has them.
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    print(f"Load before: {os.getloadavg()[0]:.1f}, on {os.cpu_count()} cores.")
    with tempfile.TemporaryDirectory() as scratch:
        if args.part != "queue":
            throughput(Path(scratch, "throughput"), args.requests, args.workers, args.agent_seconds)
        if args.part != "throughput":
            long_queue(Path(scratch), (100, 1000), idle_seconds=10)


if __name__ == "__main__":
    main()
