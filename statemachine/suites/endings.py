"""Telling from a command's exit code, reports and output how it ended."""

import re

from classifiers.base.process import TIMED_OUT
from statemachine.suites.reports import Report, merge
from statemachine.suites.results import Ending, SuiteResult

CANNOT_EXECUTE, NOT_FOUND = 126, 127  # As the shell reports them.

# Tests may print anything, so these signs count only in output as short as a refusal to start.
_BRIEF = 5000
_SIGNS = {
    Ending.NOT_FOUND: (
        r"^\S*python[\d.]*: (No module named \S+$|can't open file)",
        r"^make\S*: \*\*\* (.*Error 12[67]$|No rule to make target)",
        r"^npm (error|ERR!) (Missing script|enoent)",
        r"^error: (Failed to spawn|no such command)",
    ),
    Ending.USAGE_ERROR: (
        r"^ERROR: usage: ",
        r"^usage: .*(-m unittest|manage\.py test) ",
        r"^ERROR: file or directory not found",
        r"^\S*node: bad option",
        r"^error: unexpected argument",
        r"^flag provided but not defined",
        r"Unrecognized CLI Parameter|Unknown option `",
    ),
    Ending.NO_TESTS: (r"^No test(s| files) found", r"^no tests ran in "),
}


def conclude(exit_code: int, reports: list[Report], output: str) -> SuiteResult:
    runner = "+".join(sorted({report.runner for report in reports})) or None
    cases = merge(case for report in reports for case in report.cases)
    if exit_code == TIMED_OUT:
        return SuiteResult(exit_code, None, runner, Ending.TIMED_OUT)
    if exit_code and not cases and (ending := _refusal(exit_code, output)):
        return SuiteResult(exit_code, [] if ending is Ending.NO_TESTS else None, runner, ending)
    if not reports:
        return SuiteResult(exit_code)
    if not all(report.whole for report in reports):
        return SuiteResult(exit_code, None, runner, Ending.CUT_SHORT)
    narrowed = all(report.narrowed for report in reports)
    return SuiteResult(exit_code, cases, runner, Ending.RAN if cases else Ending.NO_TESTS, narrowed)


def _refusal(exit_code: int, output: str) -> Ending | None:
    if exit_code in (CANNOT_EXECUTE, NOT_FOUND):
        return Ending.NOT_FOUND
    for ending, signs in _SIGNS.items():
        if len(output) < _BRIEF and re.search("|".join(signs), output, re.MULTILINE):
            return ending
    return None
