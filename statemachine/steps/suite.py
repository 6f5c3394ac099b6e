"""Running the project's test command in a process that outlives the `advance` that started it.

That process (supervisor.py) holds the run's lock, and writes the result before it lets go. So a
run is finished if it has a result, going if its lock is held, and otherwise lost: start it again.
"""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from classifiers.base.errors import WfsmError
from classifiers.base.files import acquire, is_locked
from classifiers.base.process import TIMED_OUT
from classifiers.base.text import one_line, printable

_TAIL_BYTES = 6000
_ENDINGS = {
    TIMED_OUT: "timed out (see --test-timeout)",
    127: "exited 127, as when a program is not found (see --test-command)",
}
# The project may have a package with one of our names, so ours go first on the path.
_BOOT = (
    "import sys; sys.path.insert(0, sys.argv[1]); "
    "from statemachine.steps.supervisor import main; main(sys.argv[2])"
)


@dataclass
class Order:
    """What the supervisor is to do."""

    stem: str
    command: str
    workdir: str
    home: str
    timeout: float
    retries: int
    # The files that the suite itself is known to write. If another changes under a run that
    # passes, the run is repeated once. None: any file may.
    may_rewrite: list[str] | None


@dataclass
class SuiteResult:
    exit_code: int
    attempts: int
    tree: str | None  # The snapshot from the moment it ended.
    rewritten: list[str]  # The files that changed while it ran.


class SuiteRun:
    """One run of the test command, known by the stem of its files."""

    def __init__(self, stem: Path) -> None:
        self.log = stem.with_suffix(".log")
        self.lock = stem.with_suffix(".lock")
        self.result_file = stem.with_suffix(".json")

    def result(self) -> SuiteResult | None:
        try:
            return SuiteResult(**json.loads(self.result_file.read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def ensure_started(self, order: Order) -> None:
        descriptor = acquire(self.lock)
        if descriptor is None:
            return
        try:
            if self.result() is None:
                packages = str(Path(__file__).parents[2])
                subprocess.run(
                    [sys.executable, "-P", "-c", _BOOT, packages, json.dumps(vars(order))],
                    stdin=subprocess.DEVNULL,
                    stdout=descriptor,  # The supervisor inherits the lock, and writes its pid.
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                    check=False,  # `wait` reports a supervisor that left no result.
                )
        finally:
            os.close(descriptor)

    def wait(self, deadline: float) -> bool:
        """Wait until the monotonic clock reads `deadline`, and say whether there is a result."""
        while is_locked(self.lock):
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.02)
        if self.result() is None:
            raise WfsmError(
                f"The test run ended without a result (see {self.log}).",
                "Repeat the command to run the tests again.",
                code="tests-lost",
            )
        return True

    def stop(self) -> None:
        with suppress(OSError, ValueError, IndexError):
            if is_locked(self.lock):
                os.kill(int(self.lock.read_text().split()[0]), signal.SIGTERM)

    def report(self, command: str, result: SuiteResult) -> str:
        """Describe a failed run for the agent who must fix it. The first line can stand alone."""
        ending = _ENDINGS.get(result.exit_code, f"exited {result.exit_code}")
        tail = b""
        with suppress(OSError), self.log.open("rb") as log:
            log.seek(max(0, self.log.stat().st_size - _TAIL_BYTES))
            tail = log.read(_TAIL_BYTES)
        output = printable(tail.decode(errors="replace").replace("\r\n", "\n")).strip()
        return f"`{one_line(command)}` {ending}. Its output is in {self.log}.\nIt ends:\n{output}"
