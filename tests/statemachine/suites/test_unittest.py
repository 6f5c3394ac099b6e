"""Results from the real unittest."""

import pytest

from statemachine.suites import Ending

FILES = {
    "tests/__init__.py": "",
    "tests/test_a.py": """
        import unittest
        class A(unittest.TestCase):
            def test_bad(self): self.assertEqual(1, 2)
            def test_good(self): pass
            @unittest.skip("later")
            def test_later(self): pass
            @unittest.expectedFailure
            def test_known(self): self.fail()
            def test_rows(self):
                for n in (0, 1):
                    with self.subTest(n): self.assertTrue(n)
        class B(unittest.TestCase):
            @classmethod
            def setUpClass(cls): raise OSError
            def test_it(self): pass
        """,
    "tests/test_b.py": "import missing",
    "Makefile": "test:\n\tpython3 -m unittest discover -s tests\n",
}


@pytest.mark.parametrize("command", ["python3 -m unittest --failfast", "make test"])
def test_every_test_is_reported(write, run, outcomes, command):
    write(FILES)

    result = run(command)

    assert result.runner == "unittest"
    assert outcomes(result) == {
        "tests/test_a.py::A::test_bad": "failed",
        "tests/test_a.py::A::test_good": "passed",
        "tests/test_a.py::A::test_later": "skipped",
        "tests/test_a.py::A::test_known": "skipped",
        "tests/test_a.py::A::test_rows": "failed",
        "tests/test_a.py::B::test_it": "failed",
        "tests/test_b.py": "failed",
    }


def test_a_run_is_narrowed(write, run):
    write(FILES)

    result = run("make test", only=["tests/test_b.py"])

    assert ([case.id for case in result.cases], result.narrowed) == (["tests/test_b.py"], True)


def test_leaving_midway_with_exit_code_0_gives_no_report(write, run):
    test = "import os, unittest\nclass A(unittest.TestCase):\n def test_a(self): os._exit(0)"
    write({"test_a.py": test})

    assert run("python3 -m unittest").ending is Ending.CUT_SHORT


def test_the_projects_own_sitecustomize_still_runs(write, run):
    write({"lib/sitecustomize.py": "MARK = 1"})

    result = run("PYTHONPATH=lib python3 -c 'from sitecustomize import MARK'")

    assert result.exit_code == 0
