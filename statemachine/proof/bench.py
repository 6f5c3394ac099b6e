"""Running the project's commands for a proof: on the working tree, or on a copy of a snapshot."""

import math
import os
import posixpath
import time
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from pathlib import Path

from classifiers.base.text import printable, strip_escapes
from statemachine.proof.cache import cached, stored_run
from statemachine.proof.run import Run
from statemachine.proof.slots import take_slot
from statemachine.proof.terms import Ground
from statemachine.proof.words import digest
from statemachine.suites import Suite, run_suite
from statemachine.workspace.copies import copy_of
from statemachine.workspace.environments import environment_in
from statemachine.workspace.snapshots import Snapshots

_TAIL_BYTES, _TAIL_LINES = 6000, 60


class Bench:
    """Runs the tests or, given its name, one of the user's checks."""

    def __init__(self, ground: Ground, check: str | None = None) -> None:
        settings = ground.settings
        self._ground, self._settings = ground, settings
        self.snapshots = Snapshots(
            Path(ground.workdir),
            Path(ground.home),
            folder=Path(ground.folder) if ground.folder else None,
            plan=Path(ground.plan) if ground.plan else None,
        )
        is_tests = check is None
        self.command = (settings.test_command if check is None else settings.checks[check]) or ""
        subfolder = ground.subfolder if check is None else ground.check_folders.get(check, "")
        # Where the command runs, from the top of the checkout.
        self.folder = os.path.relpath(self.snapshots.workdir / subfolder, self.snapshots.top)
        self.doubt = "what changed is not known"  # Why the last copy that was wanted is of no use.
        self._report = settings.test_report if is_tests else None
        self._stem = ground.name if is_tests else f"{ground.name}-check-{digest(check)[:6]}"
        self._copied: dict[str, Run | None] = {}
        self._logs = 0

    def run(self, tree: str | None, *, again: bool = False) -> Run:
        """Run on the working tree, whose snapshot is `tree`. `again` takes no stored result."""
        execute = partial(self._run_in_place, tree)
        return cached(self._key(tree), execute, again=again) if tree else execute()

    def recall(self, tree: str | None) -> Run | None:
        """Return the shared result of a run on any checkout whose snapshot was `tree`."""
        return cached(self._key(tree), lambda: None) if tree else None

    def peek(self, tree: str) -> Run | None:
        """Like `recall`, but without waiting for a run that is under way."""
        return stored_run(self._key(tree))

    def run_copy(
        self,
        tree: str | None,
        files: Collection[str] | None = None,
        *,
        again: bool = False,
        limit: float = math.inf,
    ) -> Run | None:
        """Run the tests in `files`, or all, on a copy of `tree`. None if that proves nothing.

        `limit` is in seconds, and can only shorten `test_timeout`.
        """
        if tree is None:
            return None
        only = sorted(files) if files else None
        key = self._key(tree, "copy", only)
        if again or key not in self._copied:
            execute = partial(self._run_in_copy, tree, only, limit)
            self._copied[key] = cached(key, execute, again=again)
        return self._copied[key]

    def _key(self, tree: str, *more: object) -> str:
        return digest(self.command, self.folder, self._report, tree, *more)

    def _run_in_place(self, tree: str | None) -> Run:
        run = self._execute(
            self.snapshots.top, environment_in(self.snapshots.workdir), None, math.inf
        )
        return replace(run, rewritten=self.snapshots.changed(tree) or [])

    def _run_in_copy(self, tree: str, files: list[str] | None, limit: float) -> Run | None:
        log = Path(self._ground.logs, f"{self._stem}.setup.log")
        with copy_of(self.snapshots, tree, self._settings, log=log) as copy:
            if copy.doubt:
                self.doubt = copy.doubt
                return None
            return replace(self._execute(copy.top, copy.env, files, limit), in_copy=True)

    def _execute(
        self, top: Path, env: dict[str, str], files: list[str] | None, limit: float
    ) -> Run:
        self._logs += 1
        serial = f".{self._logs}" if self._logs > 1 else ""
        log = Path(self._ground.logs, f"{self._stem}{serial}.log")
        only = files and [posixpath.relpath(name, self.folder) for name in files]
        with take_slot(Path(self._ground.home), self._settings.test_jobs) as slot:
            env = {**env, "WFSM_SLOT": str(slot)}
            timeout = min(self._settings.test_timeout, limit)
            suite = Suite(self.command, top / self.folder, timeout, env, self._report)
            start = time.monotonic()
            result = run_suite(suite, log, only=only)
            seconds = time.monotonic() - start
        cases = result.cases and [
            replace(case, file=case.file and posixpath.normpath(f"{self.folder}/{case.file}"))
            for case in result.cases
        ]
        return Run(
            self.command, replace(result, cases=cases), str(log), _tail(log), seconds=seconds
        )


def _tail(log: Path) -> str:
    text = log.read_bytes()[-_TAIL_BYTES:].decode(errors="replace")
    lines = printable(strip_escapes(text.replace("\r\n", "\n"))).strip().split("\n")
    return "\n".join(lines[-_TAIL_LINES:])
