"""The detached process that runs the test command and records how it ended. See suite.py."""

import json
import os
from pathlib import Path

from classifiers.base.files import write_atomically
from classifiers.base.process import TIMED_OUT, run_group
from statemachine.steps.snapshot import Snapshots
from statemachine.steps.suite import Order, SuiteResult, SuiteRun


def main(encoded_order: str) -> None:
    if child := os.fork():
        print(child, flush=True)  # Into the lock file, for `SuiteRun.stop`.
        return
    order = Order(**json.loads(encoded_order))
    run = SuiteRun(Path(order.stem))
    attempts = 1
    while (exit_code := _attempt(order, run.log)) not in (0, TIMED_OUT) and (
        attempts <= order.retries
    ):
        attempts += 1
    tree = Snapshots(Path(order.workdir), Path(order.home)).take()
    result = SuiteResult(exit_code, attempts, tree)
    write_atomically(run.result_file, json.dumps(vars(result)).encode())


def _attempt(order: Order, log: Path) -> int:
    # Python takes bytecode as current if the source has the same size and second, so without
    # this a quick small fix could be tested as the code that it replaced.
    environment = {"PYTHONDONTWRITEBYTECODE": "1", **os.environ}
    with log.open("wb") as output:
        return run_group(
            ["/bin/sh", "-c", order.command],
            stdout=output,
            timeout=order.timeout,
            cwd=Path(order.workdir),
            env=environment,
        )
