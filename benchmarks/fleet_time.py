"""Time a shared backlog: what sharing adds to each task, and what more workers gain.

Every worker is a process with its own clone and one slot, all on this host, as are the Temporal
development server and the bare remote. The agent is scripted. Times include the start of `work`.
"""

import argparse
import os
import shutil
import statistics
import tempfile
from pathlib import Path

from harness.timing import expect
from tests.support.fleet import PASSING, Fleet, TemporalServer

SETTINGS = PASSING + 'skip = ["research", "plan", "document"]'
ROLES = ("implementer", "reviewer")  # The tasks of each request.
TOOLS = Path(__file__).parents[1] / ".tools" / "temporal" / "bin"


def measure(address: str, requests: int, workers: int, wait: float) -> tuple[float, float]:
    """Return the seconds for each task, by the clock and of CPU. No address means no sharing."""
    with tempfile.TemporaryDirectory() as scratch, Fleet(Path(scratch), address) as fleet:
        fleet.begin(SETTINGS)
        os.environ["XDG_DATA_HOME"] = scratch
        pause = {"shell": f"sleep {wait}"}
        fleet.script({"implementer": [pause | {"files": {"new.py": ""}}], "reviewer": [pause]})
        batch = fleet.folder / "requests.txt"
        batch.write_text("".join(f"tidy part {number}\n" for number in range(requests)))
        fleet.finish(
            fleet.start(
                fleet.laptop, "add", "--batch", batch, "--scope=full-implementation", "--size=large"
            )
        )
        clones = [fleet.laptop, *(fleet.clone(f"worker-{n}") for n in range(1, workers))]
        before = os.times()
        running = [fleet.start(clone, "work", "--workers=1") for clone in clones]
        results = [fleet.finish(worker, patience=3600) for worker in running]
        after = os.times()
        expect(
            "Verified", [each["verified"] for each in results[0]["workflows"]], [True] * requests
        )
        expect("Tasks", len(fleet.calls), requests * len(ROLES))
    cpu = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return (after.elapsed - before.elapsed) / len(ROLES) / requests, cpu / len(ROLES) / requests


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=12)
    parser.add_argument("--wait", type=float, default=5, help="seconds that each agent waits")
    parser.add_argument("--rounds", type=int, default=3, help="for the overhead")
    args = parser.parse_args()
    program = shutil.which("temporal", path=f"{TOOLS}{os.pathsep}{os.environ['PATH']}")
    if program is None:
        raise SystemExit("`temporal` is not installed; .ci/run shows how to install it.")
    for who in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{who}_NAME": "wfsm", f"GIT_{who}_EMAIL": "wfsm@localhost"}
    os.environ.pop("WFSM_TEMPORAL_ADDRESS", None)
    with tempfile.TemporaryDirectory() as scratch, TemporalServer(program, Path(scratch)) as server:
        overheads = []
        for _ in range(args.rounds):
            alone, shared = (
                measure(address, args.requests, 1, 0) for address in ("", server.address)
            )
            overheads.append((*alone, shared[0] - alone[0], shared[1] - alone[1]))
        wall, cpu, more_wall, more_cpu = map(statistics.median, zip(*overheads, strict=True))
        print(f"Each task takes {wall:.2f} s on one machine, with {cpu:.2f} s of CPU.")
        print(f"Sharing adds {more_wall:.2f} s (target: under 1), with {more_cpu:.2f} s of CPU.")
        times = {n: measure(server.address, args.requests, n, args.wait)[0] for n in (1, 2, 4)}
    for workers, seconds in times.items():
        gain = times[1] / seconds
        print(f"{workers} at work: {60 / seconds:.1f} tasks a minute, {gain:.2f} times one worker.")
    print(f"Target: 3.2 times at 4. The workers shared one host, at load {os.getloadavg()[1]:.1f}.")


if __name__ == "__main__":
    main()
