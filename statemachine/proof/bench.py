"""Running the project's commands for a proof: on the working tree, or on a copy of a snapshot."""

import os
import posixpath
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from pathlib import Path

from classifiers.base.text import printable, strip_escapes
from statemachine.proof.cache import cached
from statemachine.proof.run import Run
from statemachine.proof.slots import take_slot
from statemachine.proof.terms import Ground
from statemachine.proof.words import digest
from statemachine.suites import Suite, run_suite
from statemachine.workspace.snapshots import Snapshots

_TAIL_BYTES = 6000


class Bench:
    """Runs the tests or, given its name, one of the user's checks."""

    def __init__(self, ground: Ground, check: str | None = None) -> None:
        self._ground, self._settings = ground, ground.settings
        self.snapshots = Snapshots(
            Path(ground.workdir),
            Path(ground.home),
            folder=Path(ground.folder) if ground.folder else None,
            plan=Path(ground.plan) if ground.plan else None,
        )
        if check is None:
            self.command, subfolder = self._settings.test_command or "", ground.subfolder
        else:
            self.command, subfolder = ground.settings.checks[check], ground.check_folders.get(check)
        self._report = None if check else self._settings.test_report
        self._stem = ground.name if check is None else f"{ground.name}-check-{digest(check)[:6]}"
        # Where the command runs, from the top of the checkout.
        self.folder = os.path.relpath(
            self.snapshots.workdir / (subfolder or ""), self.snapshots.top
        )
        self._copied: dict[str, Run | None] = {}
        self._runs = 0

    def run(self, tree: str | None, *, again: bool = False) -> Run:
        """Run on the working tree, whose snapshot is `tree`. `again` takes no stored result."""
        execute = partial(self._run_in_place, tree)
        return cached(self._key(tree), execute, again=again) if tree else execute()

    def run_copy(
        self, tree: str | None, files: Collection[str] | None = None, *, again: bool = False
    ) -> Run | None:
        """Run the tests in `files`, or all, on a copy of `tree`. None if none can be made."""
        return None

    def _key(self, tree: str, *more: object) -> str:
        return digest(self.command, self.folder, self._report, tree, *more)

    def _run_in_place(self, tree: str | None) -> Run:
        run = self._execute(self.snapshots.top, {}, None)
        return replace(run, rewritten=self.snapshots.changed(tree) or [])

    def _execute(self, top: Path, env: dict[str, str], files: Collection[str] | None) -> Run:
        self._runs += 1
        log = Path(self._ground.logs, f"{self._stem}{f'.{self._runs}' * (self._runs > 1)}.log")
        only = files and [posixpath.relpath(name, self.folder) for name in sorted(files)]
        with take_slot(Path(self._ground.home), self._settings.test_jobs) as slot:
            env = {**env, "WFSM_SLOT": str(slot)}
            timeout = self._settings.test_timeout
            suite = Suite(self.command, top / self.folder, timeout, env, self._report)
            result = run_suite(suite, log, only=list(only) if only else None)
        cases = result.cases and [
            replace(case, file=case.file and posixpath.normpath(f"{self.folder}/{case.file}"))
            for case in result.cases
        ]
        return Run(self.command, replace(result, cases=cases), str(log), _tail(log))


def _tail(log: Path) -> str:
    text = log.read_bytes()[-_TAIL_BYTES:].decode(errors="replace")
    return printable(strip_escapes(text.replace("\r\n", "\n"))).strip()
