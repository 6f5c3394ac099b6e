"""Makes unittest's text runner report each test to wfsm."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any
from unittest import TestSuite

if TYPE_CHECKING:
    from statemachine.suites.probes import wfsm_report
else:
    import wfsm_report

_MODULE_ENDS = (".py", "/__init__.py")


def instrument(runner_class: Any) -> None:
    plain_run = runner_class.run

    def run(runner: Any, suite: Any) -> Any:
        if not wfsm_report.is_wanted():
            return plain_run(runner, suite)
        only = wfsm_report.selection()
        if only is not None:
            _narrow(suite, only)
        places = {test.id(): _place(test) for test in _tests(suite)}
        writer = wfsm_report.Writer("unittest")
        runner.failfast = False
        started = _watch_starts(runner)
        wfsm_report.hide_from_tests()
        result = plain_run(runner, suite)
        wfsm_report.show_again()  # A script may run a second suite.
        outcomes = _outcomes(result, list(places), started)
        for test_id, outcome in outcomes.items():
            writer.add(*places.get(test_id, (None, test_id)), *outcome)
        writer.finish(narrowed=only is not None)
        return result

    runner_class.run = run


def _tests(suite: Any) -> Iterator[Any]:
    if isinstance(suite, TestSuite):
        for member in suite:
            yield from _tests(member)
    elif hasattr(suite, "id"):
        yield suite


def _narrow(suite: Any, only: set[str]) -> bool:
    """Drop the unwanted tests from a suite. For one test, tell whether it is wanted."""
    if not isinstance(suite, TestSuite):
        file, _ = _place(suite)
        return file is None or file in only
    members: list[Any] = list(suite)  # Django's parallel suite keeps them outside `_tests`.
    suite._tests = [member for member in members if _narrow(member, only)]
    return True


def _place(test: Any) -> tuple[str | None, str]:
    """Return a test's file and name. A module that could not be loaded has no name."""
    module = type(test).__module__
    if module == "unittest.loader":
        stem = test._testMethodName.replace(".", "/")
        files = (os.path.join(root, stem + end) for root in sys.path for end in _MODULE_ENDS)
        file = next(filter(os.path.isfile, files), None)
        return (os.path.abspath(file), "") if file else (None, test._testMethodName)
    file = getattr(sys.modules.get(module), "__file__", None)
    if not file or module in ("doctest", "unittest.case"):
        return None, test.id()
    return os.path.abspath(file), f"{type(test).__qualname__}::{test._testMethodName}"


def _watch_starts(runner: Any) -> set[str]:
    """Return a set that will hold the id of each test that starts."""
    started: set[str] = set()
    make_result = runner._makeResult

    def make_watched_result() -> Any:
        result = make_result()
        start = result.startTest

        def note_start(test: Any) -> None:
            started.add(test.id())
            start(test)

        result.startTest = note_start
        return result

    runner._makeResult = make_watched_result
    return started


def _outcomes(result: Any, ids: list[str], started: set[str]) -> dict[str, tuple[str, str]]:
    outcomes = {
        each: ("passed", "") if each in started else ("skipped", "Not run.") for each in ids
    }
    surprises = [(test, "Unexpected success.") for test in result.unexpectedSuccesses]
    skips = [entry for entry in result.skipped if not hasattr(entry[0], "test_case")]
    for outcome, entries in (
        ("skipped", skips + result.expectedFailures),
        ("failed", result.failures + result.errors + surprises),
    ):
        for test, message, *_ in entries:
            test_id = getattr(test, "test_case", test).id()  # A subtest counts for its test.
            # A fixture, such as "setUpClass (shop.CartTest)", counts for all the tests under it.
            fixture = re.fullmatch(r"\w+ \((.+)\)", test_id)
            under = [each for each in ids if each.startswith(f"{fixture[1]}.")] if fixture else []
            for each in under or [test_id]:
                outcomes[each] = (outcome, message[-1500:])
    return outcomes
