"""Running a suite, with a probe for each runner that wfsm knows."""

import json
import os
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from classifiers.base.errors import BadInput
from classifiers.base.process import run_group
from statemachine.suites import bytecode
from statemachine.suites.endings import CANNOT_EXECUTE, conclude
from statemachine.suites.junit import ReportFiles, read_junit
from statemachine.suites.launch import Launch
from statemachine.suites.log import capped_log
from statemachine.suites.project_files import text_of
from statemachine.suites.reports import Report, read_reports
from statemachine.suites.results import Ending, Suite, SuiteResult
from statemachine.suites.runners import RUNNERS


def run_suite(suite: Suite, log: Path, *, only: Sequence[str] | None = None) -> SuiteResult:
    """Run the suite's command, with its output in `log`.

    `only` names the files, relative to the suite's folder, whose tests are wanted. More may
    run, and tests that the command would not run by itself are not added.

    A probe must never break a command. So if one was at work in a run that failed, and no test's
    failure explains that, the command runs once more without any, and that exit code stands.
    """
    with tempfile.TemporaryDirectory(prefix="wfsm-suite-", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder).resolve()
        launch = _plain_launch(suite, scratch)
        launch.env["WFSM_PROBE"] = str(scratch)
        if only is not None:
            files = [os.path.normpath(launch.workdir / file) for file in only]
            launch.write("only.json", json.dumps(files))
        for attach in RUNNERS:
            attach(launch, suite)
        result = _run(launch, suite, log)
        if not _is_unexplained(result) or not _probe_was_at_work(scratch, log):
            return result
        plain = _run(_plain_launch(suite, scratch / "plain"), suite, log)
    if result.cases is not None and plain.ending is Ending.RAN and plain.cases is None:
        return replace(result, exit_code=plain.exit_code)
    return result if plain.exit_code == result.exit_code else plain


def _plain_launch(suite: Suite, scratch: Path) -> Launch:
    workdir = Path(suite.workdir).resolve()
    # `CI` keeps runners out of watch mode, and stops them from recording missing snapshots.
    env = {**os.environ, "CI": "true", "PYTHONDONTWRITEBYTECODE": "1", **suite.env}
    if bytecode.may_be_stale(workdir):
        env["PYTHONPYCACHEPREFIX"] = str(scratch / "bytecode")
    return Launch(suite.command, workdir, env, scratch)


def _run(launch: Launch, suite: Suite, log: Path) -> SuiteResult:
    report_files = ReportFiles(launch.workdir, suite.report)
    argv = ["/bin/sh", "-c", launch.command]
    with capped_log(log) as output:
        try:
            exit_code = run_group(
                argv, stdout=output, timeout=suite.timeout, cwd=launch.workdir, env=launch.env
            )
        except OSError as error:
            exit_code = CANNOT_EXECUTE
            output.write(f"Cannot start the tests: {error}\n".encode(errors="replace"))
        reports = read_reports(launch.scratch, launch.workdir)
        try:
            reports += report_files.read() or ([] if reports else _junit_from_probes(launch))
        except BadInput as error:
            output.write(f"\n[wfsm: {error}]\n".encode(errors="replace"))
    return conclude(exit_code, reports, text_of(log))


def _junit_from_probes(launch: Launch) -> list[Report]:
    return [read_junit(file, launch.workdir, file.stem) for file in launch.scratch.glob("*.xml")]


def _is_unexplained(result: SuiteResult) -> bool:
    # A narrowed run may fail for being narrow, as under a coverage floor.
    explained = result.failures or result.narrowed or result.ending is Ending.TIMED_OUT
    return result.exit_code != 0 and not explained


def _probe_was_at_work(scratch: Path, log: Path) -> bool:
    """Tell whether a probe left a trace: a report, a mark, or its folder's name in an error."""
    traces = any(file.suffix in (".jsonl", ".xml", ".tried") for file in scratch.glob("*"))
    return traces or str(scratch) in text_of(log)
