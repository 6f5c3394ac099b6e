"""The detached process that runs the test command and records how it ended. See suite.py."""

import json
import os
from pathlib import Path

from classifiers.base.files import write_atomically
from classifiers.base.process import TIMED_OUT, run_group
from statemachine.steps.snapshot import Snapshots, code_among
from statemachine.steps.suite import Order, SuiteResult, SuiteRun

_MOST_NAMES = 200  # They are passed to the next run on its command line.


def main(encoded_order: str) -> None:
    if child := os.fork():
        print(child, flush=True)  # Into the lock file, for `SuiteRun.stop`.
        return
    order = Order(**json.loads(encoded_order))
    run = SuiteRun(Path(order.stem))
    snapshots = Snapshots(Path(order.workdir), Path(order.home))
    before = snapshots.take()
    result = _run(order, run.log, snapshots, before)
    if result.exit_code == 0 and order.may_rewrite is not None:
        edited = code_among(snapshots.changed(before, result.tree, with_new=False))
        if set(edited) - set(order.may_rewrite):
            result = _run(order, run.log, snapshots, result.tree)
    write_atomically(run.result_file, json.dumps(vars(result)).encode())


def _run(order: Order, log: Path, snapshots: Snapshots, before: str | None) -> SuiteResult:
    attempts = 1
    while (exit_code := _attempt(order, log)) not in (0, TIMED_OUT) and attempts <= order.retries:
        attempts += 1
    after = snapshots.take()
    rewritten = code_among(snapshots.changed(before, after))
    return SuiteResult(exit_code, attempts, after, rewritten[:_MOST_NAMES])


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
