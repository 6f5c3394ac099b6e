"""All that the checks of a proof read: the four runs, the change and the request.

A copy can mislead in two ways. It may lack something, so that sound tests fail in it; and it may
load the working tree's code in place of its own, as under an editable install. `holds_in_copy`
and `copy_runs_own_code` rule these out, and are asked only when a verdict depends on them.
"""

import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from statemachine.proof.bench import Bench
from statemachine.proof.change import Change
from statemachine.proof.request import Request
from statemachine.proof.run import Run, error_of, module_name
from statemachine.proof.terms import Claim, Ground
from statemachine.suites import Case, Ending, FileKind, Outcome, kind_of_file

_HANG_SECONDS = 30
_SPOILED = ")( This file was spoiled, to see whether the tests load it.\n"


@dataclass
class Evidence:
    """The suite's runs before and after the work."""

    ground: Ground
    claim: Claim
    bench: Bench
    before: Run | None  # None: not known.
    after: Run
    # The ids of tests that passed in an earlier try on the same files as `after`.
    passed_once: frozenset[str] = field(default=frozenset(), kw_only=True)

    @cached_property
    def request(self) -> Request:
        return Request("\n\n".join([self.claim.request, *self.claim.earlier]))


@dataclass
class Comparison(Evidence):
    """The evidence where the change is known, so that each side can be run against the other."""

    change: Change

    def old_tests_on_new_code(
        self, files: Collection[str] | None, *, again: bool = False
    ) -> Run | None:
        if not (self.change.tests or self.change.aids):
            return self.after
        if not self.change.source:
            return self.before
        return self.bench.run_copy(self.change.old_tests_on_new_code, files, again=again)

    def new_tests_on_old_code(self, files: Collection[str] | None) -> Run | None:
        if not self.change.source:
            return self.after
        if not (self.change.tests or self.change.aids):
            return self.before
        # The test of a fix for a hang would take the whole of `test_timeout` to say so.
        tree, limit = self.change.new_tests_on_old_code, _HANG_SECONDS + 5 * self.after.seconds
        run = self.bench.run_copy(tree, files, limit=limit)
        if run and run.result.ending is Ending.TIMED_OUT and run.seconds < 2 * limit:
            control = self.bench.run_copy(self.change.new.tree, files)
            if control and control.seconds > limit / 2:  # Any copy is slow, as in a first build.
                return self.bench.run_copy(tree, files, again=True)
        return run

    def holds_in_copy(self, tree: str, cases: list[Case]) -> list[Case]:
        """Return those of the tests, which passed on `tree`, that pass on a copy of it too."""
        run = self.bench.run_copy(tree, files_of(cases)) if cases else None
        return [case for case in cases if run and run.outcome(case) is Outcome.PASSED]

    def copy_runs_own_code(self, files: Collection[str] | None) -> bool:
        """Tell whether the old tests notice, in a copy, that the changed packages are spoiled."""
        if not (spoiled := dict.fromkeys(self._changed_packages(), _SPOILED)):
            return True
        tree = self.change.edit(self.change.old.tree, spoiled)
        old_files = self.change.old.files.intersection(files or ())
        runs = (self.bench.run_copy(tree, only) for only in [*filter(None, [old_files]), None])
        return any(run and self._is_worse_than_before(run) for run in runs)

    def may_load_new_module(self, files: Collection[str]) -> bool:
        """Tell whether tests import a new module, which they could only find outside a copy."""
        added = [name for name in self.change.source if name not in self.change.old.files]
        stems = {module_name(name) for name in added}
        lines = [line for name in files for line in self.change.new.text(name).splitlines()]
        imports = " ".join(line for line in lines if re.search(r"\b(import|require)\b", line))
        return not stems.isdisjoint(re.findall(r"[\w-]+", imports))

    def _is_worse_than_before(self, run: Run) -> bool:
        if not (self.before and self.before.has_report and run.has_report):
            return not run.succeeded
        known = {(case.id, error_of(case)) for case in self.before.failures}
        return any((case.id, error_of(case)) not in known for case in run.failures)

    def _changed_packages(self) -> list[str]:
        """List the old source files that share a type and a manifest with a changed one."""
        kinds = {name: kind_of_file(name) for name in self.change.old.files}
        roots = {posixpath.dirname(n) for n, kind in kinds.items() if kind is FileKind.MANIFEST}

        def package(name: str) -> tuple[str, str]:
            above = [root for root in roots if name.startswith(f"{root}/")]
            return max(above, key=len, default=""), posixpath.splitext(name)[1]

        changed = set(map(package, self.change.source))
        tests = {case.file for case in self.after.cases if "test" in (case.file or "")}
        sources = (name for name, kind in kinds.items() if kind is FileKind.SOURCE)
        started = set(re.findall(r"[\w./-]+", self.bench.command))  # Such as manage.py.
        return [
            name for name in sources if package(name) in changed and name not in tests | started
        ]


def files_of(cases: Collection[Case]) -> set[str] | None:
    """Return the files that hold these tests, or None if only the whole suite is sure to."""
    return {case.file for case in cases if case.file} if all(c.file for c in cases) else None
