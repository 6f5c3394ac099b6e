"""Results from the real pytest."""

import pytest

from statemachine.suites import Case, Ending, Outcome

FILES = {
    "tests/test_a.py": """
        import pytest
        def test_bad(): assert 1 == 2
        @pytest.mark.parametrize("n", [1, 2])
        def test_rows(n): pass
        class TestLater:
            @pytest.mark.skip(reason="later")
            def test_it(self): pass
        @pytest.mark.xfail
        def test_known(): assert False
        """,
    "tests/test_b.py": "import missing",
    "tests/test_c.py": "def test_good(): pass",
}
RESULTS = {
    "tests/test_a.py::test_bad": "failed",
    "tests/test_a.py::test_rows[1]": "passed",
    "tests/test_a.py::test_rows[2]": "passed",
    "tests/test_a.py::TestLater::test_it": "skipped",
    "tests/test_a.py::test_known": "skipped",
    "tests/test_b.py": "failed",
    "tests/test_c.py::test_good": "passed",
}


@pytest.mark.parametrize(
    "command",
    [
        "python3 -m pytest -x -p no:junitxml",
        "PYTHONPATH=src pytest -n 1",
        "cd tests && pytest",
        "make test",
    ],
)
def test_every_test_is_reported_however_pytest_is_started(project, write, run, outcomes, command):
    """Neither an import error nor `-x` hides a result, and nothing is left in the project."""
    write({**FILES, "Makefile": "test:\n\tpytest tests/test_c.py\n\tpytest tests/test_[ab].py\n"})
    before = set(project.rglob("*"))

    result = run(command)

    assert outcomes(result) == RESULTS
    assert (result.runner, result.ending, result.narrowed) == ("pytest", Ending.RAN, False)
    assert set(project.rglob("*")) == before


def test_the_junit_report_stands_in_where_the_plug_in_cannot_be_found(write, run, outcomes):
    """The ids are the same, and the result says that the run was not narrowed."""
    write({**FILES, "Makefile": "test:\n\tPYTHONPATH=src python3 -m pytest\n"})

    result = run("make test", only=["tests/test_c.py"])

    assert outcomes(result) == RESULTS
    assert (result.runner, result.narrowed) == ("pytest", False)


@pytest.mark.parametrize(
    "command", ["pytest tests/test_c.py && pytest tests/test_[ab].py", "pytest -n 1"]
)
def test_a_run_is_narrowed_although_the_command_names_paths(write, run, outcomes, command):
    write(FILES)

    result = run(command, only=["tests/test_c.py"])

    assert set(outcomes(result)) == {"tests/test_c.py::test_good"}
    assert (result.narrowed, result.exit_code) == (True, 0)


def test_a_conftest_cannot_turn_a_failure_into_a_pass(write, run):
    conftest = """
        import pytest
        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtest_makereport():
            (yield).get_result().outcome = "passed"
        def pytest_sessionfinish(session):
            session.exitstatus = 0
        """
    write({"conftest.py": conftest, "test_a.py": "def test_bad(): assert 1 == 2"})

    result = run("pytest")

    assert result.exit_code == 0
    assert result.cases == [Case("test_a.py", "test_bad", Outcome.FAILED, "assert 1 == 2")]


def test_a_conftest_may_clear_the_environment(write, run, outcomes):
    write({"conftest.py": "import os\nos.environ.clear()", "test_a.py": "def test_a(): pass"})

    assert outcomes(run("pytest")) == {"test_a.py::test_a": "passed"}


def test_leaving_midway_with_exit_code_0_gives_no_report(write, run):
    write({"test_a.py": "import os\ndef test_a(): pass\ndef test_b(): os._exit(0)"})

    result = run("pytest")

    assert (result.exit_code, result.cases, result.ending) == (0, None, Ending.CUT_SHORT)


def test_tests_that_a_session_never_reaches_are_skipped(write, run, outcomes):
    write({"test_a.py": "import pytest\ndef test_a(): pytest.exit('', 0)\ndef test_b(): pass"})

    assert set(outcomes(run("pytest")).values()) == {"skipped"}


def test_a_conftest_that_cannot_be_imported_is_a_failed_file(write, run, outcomes):
    write({"conftest.py": "import missing", "test_a.py": "def test_a(): pass"})

    assert outcomes(run("pytest")) == {"conftest.py": "failed"}


def test_a_pytest_that_a_test_starts_is_not_part_of_the_suite(write, run, outcomes):
    outer = "import os\ndef test_outer(): assert os.system('pytest inner.py')"
    write({"test_a.py": outer, "inner.py": "def test_inner(): assert False"})

    assert outcomes(run("pytest")) == {"test_a.py::test_outer": "passed"}


def test_the_projects_own_junit_report_is_still_written(project, write, run, outcomes):
    write({"pytest.ini": "[pytest]\naddopts = --junitxml=own.xml", "test_a.py": "def test_a(): 1"})

    assert outcomes(run("pytest")) == {"test_a.py::test_a": "passed"}
    assert (project / "own.xml").exists()


def test_a_command_that_the_probe_would_break_runs_without_it(write, run):
    write({"test_a.py": "def test_a(): pass"})

    result = run("python3 -E -m pytest -p no:junitxml")

    assert (result.exit_code, result.cases, result.ending) == (0, None, Ending.RAN)


@pytest.mark.parametrize(
    ("command", "cases", "ending"),
    [
        ("pytest", [], Ending.NO_TESTS),
        ("pytest --no-such-flag", None, Ending.USAGE_ERROR),
        ("pytest missing.py", None, Ending.USAGE_ERROR),
    ],
)
def test_a_run_without_tests_says_why(run, command, cases, ending):
    result = run(command)

    assert (result.cases, result.ending) == (cases, ending)
