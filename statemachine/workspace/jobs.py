"""Running the project's commands in a process that outlives the `advance` that started it.

That process (worker.py) holds the job's lock, and writes the result before it lets go. So a job
is finished if it has a result, going if its lock is held, and otherwise lost: start it again.
"""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from classifiers.base.errors import WfsmError
from classifiers.base.files import acquire, is_locked, write_atomically
from statemachine.proof.terms import Claim, Ground, Report
from statemachine.record import Baseline
from statemachine.storage.revival import revive

# The project may have a package with one of our names, so ours go first on the path.
# Importing makes many objects and no garbage, so the collector runs seldom.
_BOOT = (
    "import gc, sys; gc.set_threshold(100_000); sys.path.insert(0, sys.argv[1]); "
    "from statemachine.workspace.worker import main; main(sys.argv[2])"
)


@dataclass(frozen=True)
class JobSpec:
    """What to run: a custom step's `check`, else the proof of `claim`, else the baseline."""

    ground: Ground
    claim: Claim | None = None
    deep: bool = True
    check: str | None = None
    variables: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class JobResult:
    report: Report
    baseline: Baseline | None = None


class Job:
    """One run of commands, known by the stem of its files."""

    def __init__(self, stem: Path) -> None:
        self.stem = stem
        self._lock, self._errors = stem.with_suffix(".lock"), stem.with_suffix(".errors")
        self._spec, self._result = stem.with_suffix(".job"), stem.with_suffix(".json")

    def spec(self) -> JobSpec:
        return revive(JobSpec, json.loads(self._spec.read_bytes()))

    def result(self) -> JobResult | None:
        try:
            return revive(JobResult, json.loads(self._result.read_bytes()))
        except (OSError, ValueError, TypeError, KeyError):
            return None

    def finish(self, result: JobResult) -> None:
        write_atomically(self._result, _encode(result))

    def is_free_for(self, spec: JobSpec) -> bool:
        """Tell whether this name is unused, or in use by a job that is doing just that."""
        if not self._lock.exists():
            return True
        with suppress(OSError):
            return is_locked(self._lock) and self._spec.read_bytes() == _encode(spec)
        return False

    def ensure_started(self, spec: JobSpec) -> None:
        descriptor = acquire(self._lock)
        if descriptor is None:
            return
        try:
            if self.result() is None:
                write_atomically(self._spec, _encode(spec), durable=False)
                packages = str(Path(__file__).parents[2])
                with self._errors.open("wb") as errors:
                    subprocess.run(
                        [sys.executable, "-P", "-c", _BOOT, packages, str(self.stem)],
                        stdin=subprocess.DEVNULL,
                        stdout=descriptor,  # The worker inherits the lock, and writes its pid.
                        stderr=errors,
                        start_new_session=True,
                        check=False,  # `wait` reports a worker that left no result.
                    )
        finally:
            os.close(descriptor)

    def wait(self, deadline: float) -> bool:
        """Wait until the monotonic clock reads `deadline`, and say whether there is a result."""
        while is_locked(self._lock):
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.02)
        if self.result() is None:
            raise WfsmError(
                f"The test run ended without a result (see {self._errors}).",
                "Repeat the command to run the tests again.",
                code="tests-lost",
            )
        return True

    def stop(self) -> None:
        with suppress(OSError, ValueError, IndexError):
            if is_locked(self._lock):
                os.kill(int(self._lock.read_text().split()[0]), signal.SIGTERM)


def _encode(value: JobSpec | JobResult) -> bytes:
    return json.dumps(value, default=vars).encode()
