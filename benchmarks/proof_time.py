"""Time the proof's two extra runs against one run of the suite, and print the ratio.

The suite has 20 equally slow pytest files, and the change edits one of them and the source.
The extra time is all that a proof takes beyond its one whole run: copies and snapshots included.
"""

import argparse
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness.timing import Sample, expect, interleave
from statemachine.config import Settings
from statemachine.proof.baseline import take_baseline
from statemachine.proof.prove import prove
from statemachine.proof.terms import Claim, Ground
from statemachine.suites import Suite, run_suite

FILES = 20
COMMAND = f"{shlex.quote(sys.executable)} -m pytest -q"
TEST = "import time\n\nimport shop\n\n\ndef test_slow():\n    time.sleep({})\n    assert shop.A\n"
EDIT = "    assert shop.A == 1\n"  # If tests were only added, the old ones would need no run.
NEW_TEST = "\n\ndef test_new():\n    assert shop.B == 2\n"


def measure(scratch: Path, seconds: float, rounds: int) -> tuple[float, float]:
    """Return the median seconds of one run of the suite, and of a whole proof."""
    project = scratch / "project"
    project.mkdir()
    (project / "shop.py").write_text("A = 1\n")
    for number in range(FILES):
        (project / f"test_{number}.py").write_text(TEST.format(seconds))
    subprocess.run(["git", "init", "--quiet"], cwd=project, check=True)
    settings = Settings(test_command=COMMAND)
    ground = Ground(str(project), str(scratch / "store"), str(scratch / "logs"), "tests", settings)
    claim = Claim("add B", take_baseline(ground), needs_test=True)
    (project / "shop.py").write_text("A = 1\nB = 2\n")
    (project / "test_0.py").write_text(TEST.format(seconds) + EDIT + NEW_TEST)

    def suite() -> Sample:
        started = time.perf_counter()
        result = run_suite(Suite(COMMAND, project, settings.test_timeout), scratch / "suite.log")
        expect("The suite's exit code", result.exit_code, 0)
        return Sample(time.perf_counter() - started)

    def proof() -> Sample:
        started = time.perf_counter()
        results = {finding.result for finding in prove(ground, claim).findings}
        expect("The proof's results", results, {"passed"})
        return Sample(time.perf_counter() - started)

    timings = interleave({"suite": suite, "proof": proof}, rounds, warm_up=False)
    return timings["suite"].median, timings["proof"].median


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=0.5, help="that each file takes")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        suite, proof = measure(Path(scratch), args.seconds, args.rounds)
    extra = proof - suite
    print(f"One run: {suite:.1f} s. Extra: {extra:.1f} s, or {extra / suite:.2f} (target: 0.5).")


if __name__ == "__main__":
    main()
