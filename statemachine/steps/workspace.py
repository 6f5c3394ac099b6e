"""A workflow's view of the world outside its record: the working tree and the test command."""

from dataclasses import replace
from pathlib import Path

from classifiers.base.errors import WfsmError, warn
from classifiers.settings import ClassifierSettings
from statemachine.record import Record, TestStatus
from statemachine.steps.snapshot import Snapshots, name_files
from statemachine.steps.suite import Order, SuiteRun
from statemachine.storage.store import Store


class Workspace:
    def __init__(self, store: Store, record: Record) -> None:
        self._store, self._record = store, record
        self.snapshots = Snapshots(
            Path(record.workdir),
            store.home,
            specs=Path(record.folder).parent.resolve(),
            plan=Path(record.plan) if record.plan else None,
        )

    @property
    def judging(self) -> ClassifierSettings:
        """The settings for judgments, which are those that the workflow started with."""
        return replace(self._record.settings.classifier, home=self._store.home)

    def require_workdir(self) -> None:
        if not Path(self._record.workdir).is_dir():
            raise WfsmError(
                f"The workflow's checkout, {self._record.workdir}, is not there.",
                "Put it back, or give the workflow up with `wfsm abandon`.",
                code="no-workdir",
            )

    def suite_run(self, name: str) -> SuiteRun:
        return SuiteRun(self._store.run_folder(self._record.id) / name)

    def run_tests(
        self, *, waited_for: str | None, is_verdict: bool = True
    ) -> tuple[TestStatus, str]:
        """Start the tests or pick up their result, without waiting; also report any failure.

        A result that lay ready counts only if the files are still as it left them, unless it is
        the one that the caller has just `waited_for`.
        """
        record, step, settings = self._record, self._record.step, self._record.settings
        if not settings.test_command:
            step.test_run = None
            return "not-run", ""
        result = self.suite_run(step.test_run).result() if step.test_run else None
        if result and step.test_run != waited_for and self.snapshots.changed(result.tree):
            warn("Files changed after the tests ended, so they are being run again.")
            step.test_run = result = None
        name = step.test_run or self._new_run_name()
        run = self.suite_run(name)
        if result is None:
            run.ensure_started(
                Order(
                    stem=str(run.log.with_suffix("")),
                    command=settings.test_command,
                    workdir=record.workdir,
                    home=str(self._store.home),
                    timeout=settings.test_timeout,
                    retries=settings.test_retries,
                    may_rewrite=self._rewritten_by_last_run() if is_verdict else None,
                )
            )
            step.test_run = name
            return "running", ""
        step.test_run = None
        if result.exit_code != 0:
            return "failed", run.report(settings.test_command, result)
        if result.attempts > 1:
            warn(f"The tests passed only at try {result.attempts}; they may be flaky.")
        if is_verdict and result.rewritten:
            warn(
                f"Files changed while the tests ran: {name_files(result.rewritten)}. "
                "If the tests write them, have git ignore them."
            )
        return "passed", ""

    def _rewritten_by_last_run(self) -> list[str]:
        last = self.suite_run(f"tests-{self._record.serials.get('tests', 0) - 1}").result()
        return last.rewritten if last else []

    def _new_run_name(self) -> str:
        # A crash before the save may have left a run under the next name. One that is still
        # going is adopted; one that has ended may have seen other code, and is passed over.
        while True:
            name = f"tests-{self._record.next_serial('tests')}"
            if not self.suite_run(name).result_file.exists():
                return name
