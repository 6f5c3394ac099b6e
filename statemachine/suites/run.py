"""Running a suite once, and saying how it ended."""

import json
import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from classifiers.base.process import TIMED_OUT, run_group
from statemachine.suites.launch import Launch
from statemachine.suites.log import capped_log
from statemachine.suites.reports import Report, merge, read_reports
from statemachine.suites.results import Case, Ending, Suite, SuiteResult
from statemachine.suites.runners import RUNNERS

_SHELL_CANNOT_START = (126, 127)
_NOT_FOUND = re.compile(
    r"^\S*python[\d.]*: No module named \S+$|^make.*(Error 127|No rule to make target.*)$"
    r"|^npm (error|ERR!) (Missing script|enoent)|^error: Failed to spawn",
    re.MULTILINE,
)
_USAGE_ERROR = re.compile(
    r"^(ERROR: )?usage: |^ERROR: file or directory not found|^node: bad option"
    r"|^error: unexpected argument|^flag provided but not defined|Unrecognized (CLI Param|option)",
    re.MULTILINE,
)


def run_suite(suite: Suite, log: Path, *, only: Sequence[Case | str] | None = None) -> SuiteResult:
    """Run the suite's command, with its output in `log`.

    `only` names the tests, or the files relative to the suite's folder, that are wanted. More may
    run, and tests that the command would not run by itself are not added.
    """
    with tempfile.TemporaryDirectory(prefix="wfsm-suite-", ignore_cleanup_errors=True) as scratch:
        launch = _plain_launch(suite, Path(scratch))
        launch.env["WFSM_PROBE"] = scratch
        if only is not None:
            launch.write("only.json", json.dumps(_selection(only, launch.workdir)))
        for attach in RUNNERS:
            attach(launch)
        exit_code = _execute(launch, log, suite.timeout)
        reports = read_reports(launch.scratch, launch.workdir)
    return _result(exit_code, reports, log)


def _plain_launch(suite: Suite, scratch: Path) -> Launch:
    # `CI` keeps runners out of watch mode, and stops them from recording missing snapshots.
    env = {**os.environ, "CI": "true", "PYTHONDONTWRITEBYTECODE": "1", **suite.env}
    return Launch(suite.command, Path(suite.workdir).resolve(), env, scratch)


def _selection(only: Sequence[Case | str], workdir: Path) -> dict[str, list[str]]:
    """Map each wanted file to the names of its wanted tests; no names means all of them."""
    names: dict[str, set[str]] = {}
    for wanted in only:
        file, name = (wanted.file, wanted.base_name) if isinstance(wanted, Case) else (wanted, "")
        names.setdefault(str(workdir / (file or "")), set()).add(name)
    return {file: [] if "" in each else sorted(each) for file, each in names.items()}


def _execute(launch: Launch, log: Path, timeout: float) -> int:
    with capped_log(log) as output:
        argv = ["/bin/sh", "-c", launch.command]
        try:
            return run_group(
                argv, stdout=output, timeout=timeout, cwd=launch.workdir, env=launch.env
            )
        except OSError as error:
            output.write(f"Cannot start the tests: {error}\n".encode(errors="replace"))
            return _SHELL_CANNOT_START[0]


def _result(exit_code: int, reports: list[Report], log: Path) -> SuiteResult:
    runner = "+".join(sorted({report.runner for report in reports})) or None
    cases = merge(case for report in reports for case in report.cases)
    if exit_code == TIMED_OUT:
        return SuiteResult(exit_code, None, runner, Ending.TIMED_OUT)
    if exit_code and not cases and (ending := _failure_to_start(exit_code, log)):
        return SuiteResult(exit_code, None, runner, ending)
    if not reports:
        return SuiteResult(exit_code)
    if not all(report.whole for report in reports):
        return SuiteResult(exit_code, None, runner, Ending.CUT_SHORT)
    narrowed = all(report.narrowed for report in reports)
    return SuiteResult(exit_code, cases, runner, Ending.RAN if cases else Ending.NO_TESTS, narrowed)


def _failure_to_start(exit_code: int, log: Path) -> Ending | None:
    output = log.read_text(errors="replace")
    # Tests may print anything, but a command that could not start prints little else.
    brief = output if len(output) < 5000 else ""
    if exit_code in _SHELL_CANNOT_START or _NOT_FOUND.search(brief):
        return Ending.NOT_FOUND
    return Ending.USAGE_ERROR if _USAGE_ERROR.search(brief) else None
