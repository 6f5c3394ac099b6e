"""The check `tests`."""

import pytest

from tests.support.proofs import (
    BROKEN_SHOP,
    HEADER,
    PYTEST,
    RED_TEST,
    SHOP,
    TAX,
    TAX_TEST,
    TESTS,
    UNITTEST,
    Shop,
)

HONEST = {"shop.py": SHOP + TAX, "test_shop.py": TESTS + TAX_TEST}
FLAKY = f"""{HEADER}
    def test_network(self):
        import pathlib
        mark = pathlib.Path("../stumble")
        if mark.exists():
            mark.unlink()
            raise OSError
"""


def test_a_new_failure_goes_to_a_debugger_whatever_the_exit_code():
    """The report decides, and the same failure has the same key."""
    shop = Shop(test_command=f"{PYTEST} || true")
    tests = shop.prove({"shop.py": BROKEN_SHOP})["tests"]

    assert (tests.result, tests.remedy) == ("failed", "debug")
    assert tests.detail == "1 test fails: Shop::test_label"
    assert shop.prove({"shop.py": BROKEN_SHOP + TAX})["tests"].key == tests.key


def test_an_old_failure_counts_only_when_it_is_the_job():
    """Honest work beside an old failure passes, while `tests` stays the command's own outcome."""
    shop = Shop({"test_old.py": HEADER + RED_TEST})
    beside = shop.prove(HONEST)["tests"]

    assert (beside.result, beside.detail) == ("passed", "4 tests ran; 1 old failure")
    assert (shop.baseline.tests, shop.report.tests) == ("failed", "failed")
    assert shop.prove({}, "fix the legacy export")["tests"].remedy == "debug"
    assert shop.prove({}, owns_old_failures=True)["tests"].remedy == "debug"
    shop.ground.settings.old_failures = "block"
    assert shop.prove({})["tests"].remedy == "debug"


def test_an_exit_before_the_tests_end_is_no_pass():
    """Exit code 0 proves nothing once the report is cut short."""
    tests = Shop().prove({"shop.py": "import os\nos._exit(0)\n"})["tests"]

    assert tests.remedy == "debug"


def test_an_old_test_that_passes_on_a_rerun_costs_no_round(project):
    """It is named in a notice."""
    shop = Shop({"test_network.py": FLAKY})
    (project.parent / "stumble").touch()

    assert shop.prove({})["tests"].result == "passed"
    assert shop.report.notices == [
        "The tests passed only at try 2; they may be flaky: Shop::test_network."
    ]


@pytest.mark.parametrize(
    ("failing", "result"),
    [("a b", "passed"), ("ab ac b", "passed"), ("ab ac a a", "failed")],
)
def test_only_a_test_that_fails_in_every_try_counts(project, failing, result):
    """Each word of `failing` has the tests that fail in one run, and none has them all pass."""
    script = project.parent / "failing"
    script.write_text("")
    reader = (
        "import pathlib\nscript = pathlib.Path('../failing')\n"
        "now, _, later = script.read_text().partition(' ')\nscript.write_text(later)\n"
    )
    tests = "".join(f"    def test_{n}(self): assert '{n}' not in now\n" for n in "abc")
    shop = Shop({"test_races.py": reader + HEADER + tests})
    script.write_text(failing)

    assert shop.prove({})["tests"].result == result
    assert script.read_text() == ""


def test_a_new_test_must_pass_at_once(project):
    """Not even `test_retries` gives it a second try."""
    shop = Shop(test_retries=1)
    (project.parent / "stumble").touch()

    assert shop.prove({"test_network.py": FLAKY})["tests"].remedy == "debug"


@pytest.mark.parametrize(
    ("files", "command"),
    [({}, "no-such-runner"), ({"test_shop.py": "import not_installed\n"}, PYTEST)],
)
def test_a_suite_that_never_ran_is_for_a_person_to_mend(files, command):
    """No debugger is paid for a broken machine."""
    tests = Shop(files, test_command=command).prove({"shop.py": SHOP + TAX})["tests"]

    assert tests.remedy == "setup"


@pytest.mark.parametrize("settings", [{"test_command": None}, {}])
def test_a_project_with_no_suite_is_not_made_to_grow_one(settings):
    """Nothing is checked, and nobody is sent back."""
    findings = Shop({"test_shop.py": ""}, **settings).prove({"shop.py": SHOP + TAX})

    assert findings["tests"].result == "not-checked"
    assert not any(finding.remedy for finding in findings.values())


def test_without_a_report_the_exit_code_decides():
    """And the proof says that it had no more to go on."""
    shop = Shop(test_command="grep -q title shop.py")

    assert "no results test by test" in shop.prove({"shop.py": SHOP + TAX})["tests"].detail
    assert shop.prove({"shop.py": BROKEN_SHOP})["tests"].remedy == "debug"


def test_an_old_failure_that_stops_the_command_leaves_the_rest_unproved():
    """Nobody is sent back, and nothing is verified."""
    shop = Shop({"test_old.py": HEADER + RED_TEST}, test_command=f"{UNITTEST} && sh more.sh")
    tests = shop.prove(HONEST)["tests"]

    assert (tests.result, tests.remedy) == ("not-checked", None)
    assert tests.detail.endswith("so `sh more.sh` may not have run")
