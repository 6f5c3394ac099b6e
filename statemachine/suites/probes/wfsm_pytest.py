"""The pytest plug-in that reports each test to wfsm. It needs pytest 7 or later to narrow a run."""

from __future__ import annotations

import os
import shlex
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from statemachine.suites.probes import wfsm_report
else:
    import wfsm_report

_NO_TESTS = 5


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: Any, args: list[str]) -> Generator[None, Any, None]:
    early_config.wfsm_is_wanted = wfsm_report.is_wanted()  # A conftest may clear the environment.
    # The flags that stand in for this plug-in would displace the project's own JUnit report.
    if spare := os.environ.pop("WFSM_PYTEST_FLAGS", ""):
        os.environ["PYTEST_ADDOPTS"] = os.environ.get("PYTEST_ADDOPTS", "").replace(spare, "")
        args[:] = [argument for argument in args if argument not in shlex.split(spare)]
    result = yield
    # A conftest.py that cannot be imported ends pytest before its session starts.
    error = result.excinfo and result.excinfo[1]
    if type(error).__name__ == "ConftestImportFailure" and early_config.wfsm_is_wanted:
        writer = wfsm_report.Writer("pytest")
        writer.add(str(error.path), "", "failed", str(error))
        writer.finish(narrowed=wfsm_report.selection() is not None)


def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    if not getattr(config, "wfsm_is_wanted", False):
        return
    wfsm_report.show_again()  # For xdist's workers.
    config.option.continue_on_collection_errors = True
    config.option.maxfail = 0
    if hasattr(config, "cache"):
        config.cache._cachedir = Path(wfsm_report.FOLDER, "pytest-cache")
    config.pluginmanager.register(Witness())
    only = wfsm_report.selection()
    if only is not None:
        config.pluginmanager.register(Narrower(only))
    if not hasattr(config, "workerinput"):  # An xdist worker's results reach its controller.
        config.pluginmanager.register(Recorder(config.rootpath, only))


class Witness:
    """Notes on each report what pytest itself saw, before the project's hooks can rewrite it."""

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        result = yield
        if not result.excinfo:
            report = result.get_result()
            report.wfsm_file = str(item.path)
            report.wfsm_failure = _message(report) if report.failed else None

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self) -> None:
        wfsm_report.hide_from_tests()


class Narrower:
    def __init__(self, only: set[str]) -> None:
        self.only = only

    def pytest_collection(self, session: pytest.Session) -> None:
        """Drop the unwanted files that the command names, which pytest would never ignore."""
        files = {word: word.partition("::")[0] for word in session.config.args}
        session.config.args = [
            word
            for word, file in files.items()
            if not file.endswith(".py") or os.path.abspath(file) in self.only
        ]

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        is_module = collection_path.is_file() and collection_path.name != "__init__.py"
        return (is_module and str(collection_path) not in self.only) or None

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if str(item.path) in self.only]

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if session.exitstatus == _NO_TESTS:
            session.exitstatus = 0  # The wanted tests may belong to the command's next runner.


class Recorder:
    def __init__(self, root: Path, only: set[str] | None) -> None:
        self.root, self.only = root, only
        self.writer = wfsm_report.Writer("pytest")
        self.cases: dict[str, tuple[str, str, str, str]] = {}

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self._record(report, report.outcome, _message(report))

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for item in session.items:
            self.cases[item.nodeid] = (str(item.path), _name(item.nodeid), "skipped", "Not run.")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        hidden = getattr(report, "wfsm_failure", None) if report.passed else None
        # A test that is run again starts afresh; otherwise a failure in any phase stands.
        if report.when == "setup":
            self.cases.pop(report.nodeid, None)
        if self.cases.get(report.nodeid, ("",) * 4)[2] == "failed":
            return
        if report.failed or hidden is not None:
            self._record(report, "failed", hidden or _message(report))
        elif report.skipped:
            self._record(report, "skipped", getattr(report, "wasxfail", "") or _message(report))
        elif report.when == "setup":
            self._record(report, "skipped", "Not run.")
        elif report.when == "call" and report.passed:
            self._record(report, "passed", "")

    def pytest_unconfigure(self) -> None:
        for case in self.cases.values():
            self.writer.add(*case)
        self.writer.finish(narrowed=self.only is not None)

    def _record(self, report: Any, outcome: str, message: str) -> None:
        self.cases[report.nodeid] = (self._file(report), _name(report.nodeid), outcome, message)

    def _file(self, report: Any) -> str:
        return getattr(report, "wfsm_file", "") or str(self.root / report.nodeid.partition("::")[0])


def _name(node_id: str) -> str:
    return node_id.partition("::")[2]


def _message(report: Any) -> str:
    if isinstance(report.longrepr, (tuple, list)):  # A skip: its file, line and reason.
        return str(report.longrepr[2])
    crash = getattr(report.longrepr, "reprcrash", None)
    return str(crash.message if crash else report.longreprtext[-1500:])
