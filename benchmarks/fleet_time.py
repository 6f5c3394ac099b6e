"""Time a shared backlog: what sharing adds to each task, and what more workers gain.

Every worker is a process with its own clone and one slot, all on this host, as are the Temporal
development server and the bare remote. The agent is scripted. Times include the start of `work`.
"""

import argparse
import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from harness.timing import expect
from tests.support.fleet import Fleet, TemporalServer

SETTINGS = 'test_command = "true"\nno_test_needed = ["*"]\nskip = ["research", "plan", "document"]'
ROLES = ("implementer", "reviewer")  # The tasks of each request.
TOOLS = Path(__file__).parents[1] / ".tools" / "temporal" / "bin"


def measure(address: str, requests: int, workers: int, wait: float) -> float:
    """Return the seconds that the workers take for the requests. No address means no sharing."""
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
        started = time.perf_counter()
        running = [fleet.start(clone, "work", "--workers=1") for clone in clones]
        results = [fleet.finish(worker, patience=3600) for worker in running]
        seconds = time.perf_counter() - started
        expect(
            "Verified", [each["verified"] for each in results[0]["workflows"]], [True] * requests
        )
        expect("Tasks", len(fleet.calls), requests * len(ROLES))
    return seconds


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
    tasks = args.requests * len(ROLES)
    with tempfile.TemporaryDirectory() as scratch, TemporalServer(program, Path(scratch)) as server:
        pairs = [
            [measure(address, args.requests, 1, 0) / tasks for address in ("", server.address)]
            for _ in range(args.rounds)
        ]
        alone, shared = map(statistics.median, zip(*pairs, strict=True))
        print(f"Each task: {alone:.2f} s alone, {shared:.2f} s shared.")
        print(f"Overhead: {shared - alone:.2f} s (target: under 1).", flush=True)
        times = {n: measure(server.address, args.requests, n, args.wait) for n in (1, 2, 4)}
    for workers, seconds in times.items():
        print(f"{workers} at work: {seconds:.1f} s, {times[1] / seconds:.2f} times one worker.")
    print("Target: 3.2 times at 4. The workers shared one host.")


if __name__ == "__main__":
    main()
