"""Results from the real pytest."""

import pytest

from statemachine.suites import Ending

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


@pytest.mark.parametrize("command", ["pytest tests/test_c.py && pytest tests/test_[ab].py"])
def test_a_run_is_narrowed_although_the_command_names_paths(write, run, outcomes, command):
    write(FILES)
    from statemachine.suites import Case

    result = run(command, only=[Case("tests/test_a.py", "test_rows[1]", "passed")])

    assert set(outcomes(result)) == {f"tests/test_a.py::test_rows[{n}]" for n in (1, 2)}
    assert result.narrowed
