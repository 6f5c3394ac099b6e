"""Baselines, the user's checks, slots and the shared results."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from statemachine.proof.baseline import take_baseline
from statemachine.record import Baseline
from tests.support.proofs import HEADER, RED_TEST, SHOP, TAX, TAX_TEST, TESTS, UNITTEST, Shop, write

HONEST = {"shop.py": SHOP + TAX, "test_shop.py": TESTS + TAX_TEST}
LINT = {"lint": "! grep -n UNUSED *.py"}


@pytest.fixture
def tally(tmp_path):
    """A file outside the project, to which a command can add a line."""
    return tmp_path / "tally"


@pytest.mark.parametrize("loss", ["no baseline run", "results lost"])
def test_a_missing_baseline_run_is_made_up_in_a_copy(loss):
    """The snapshot is enough to tell an old failure from a new one."""
    shop = Shop({"test_old.py": HEADER + RED_TEST}, baseline_tests=loss == "results lost")
    if shop.baseline.results:
        Path(shop.ground.logs, shop.baseline.results).write_text("{")

    assert shop.prove(HONEST)["tests"].detail == "4 tests ran; 1 old failure"


def test_with_no_snapshot_only_the_tests_are_checked():
    """What is not known is said to be so."""
    shop = Shop()
    shop.baseline = Baseline(None)

    assert {name: finding.result for name, finding in shop.prove(HONEST).items()} == {
        "tests": "passed",
        "fail-to-pass": "not-checked",
        "tests-kept": "not-checked",
    }


def test_a_failed_check_is_briefed_as_a_linter_would_be():
    """Its output stands once, and nobody is told to add a test."""
    lint = Shop(test_command=None, checks=LINT).prove({"shop.py": SHOP + "UNUSED = 1\n"})["lint"]

    assert lint.remedy == "debug"
    assert (lint.brief.count("UNUSED = 1"), "a test" in lint.brief) == (1, False)


def test_a_check_that_already_failed_costs_a_round_only_for_new_complaints():
    """Line numbers that shift are nothing new."""
    shop = Shop({"old.py": "UNUSED = 1\n"}, test_command=None, checks=LINT)
    same = shop.prove({"old.py": "\n\nUNUSED = 1\n"})["lint"]
    worse = shop.prove({"new.py": "UNUSED_TOO = 2\n"})["lint"]

    assert shop.baseline.failing == ["lint"]
    assert (same.result, same.remedy) == ("noted", None)
    assert (worse.remedy, "already failed" in worse.detail) == ("debug", True)


def test_a_check_whose_program_is_missing_is_for_a_person():
    """No debugger can install it."""
    assert Shop(test_command=None, checks={"lint": "no-linter"}).prove({})["lint"].remedy == "setup"


def test_a_pass_is_repeated_once_if_code_changed_under_it(tally):
    """The second run sees what the first one missed."""
    command = f"grep -q title shop.py && ! test -e {tally} || {{ rm {tally} && : > shop.py; }}"
    shop = Shop(test_command=command)
    tally.touch()

    assert shop.prove({"new.py": ""})["tests"].result == "failed"


def test_files_that_the_tests_always_write_cause_no_repeat(tally):
    """They are named, so that the user can have git ignore them."""
    shop = Shop({"stamp": ""}, test_command=f"echo x | tee -a stamp >> {tally}")
    shop.prove({"new.py": ""})

    assert tally.read_text() == "x\n" * 2
    assert shop.report.notices[0].startswith("Files changed while the tests ran: stamp.")


def test_other_configured_folders_that_were_touched_are_named():
    """Their own tests did not run."""
    shop = Shop({"api/wfsm.toml": "", "web/wfsm.toml": ""}, test_command="true")
    shop.prove({"api/app.py": ""})

    assert shop.report.notices == ["The work also touched api, whose own test command was not run."]


def test_commands_run_in_their_own_folders():
    """A subfolder's tests are still matched with the files that changed."""
    shop = Shop({"api/shop.py": SHOP, "api/test_shop.py": TESTS}, checks={"here": "test -d ../api"})
    shop.ground = replace(shop.ground, subfolder="api", check_folders={"here": "api"})
    shop.baseline = take_baseline(shop.ground)
    findings = shop.prove({f"api/{name}": text for name, text in HONEST.items()})

    assert {finding.result for finding in findings.values()} == {"passed"}


def in_parallel(shop, workers):
    grounds = [replace(shop.ground, name=f"tests-{number}") for number in range(workers)]
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(take_baseline, grounds))


@pytest.mark.parametrize("jobs", [1, 2])
def test_no_two_runs_share_a_slot(tally, jobs):
    """Each holds a folder named for its slot, which a second could not make."""
    held = f"{tally}-$WFSM_SLOT"
    command = f"mkdir {held} && echo $WFSM_SLOT >> {tally} && sleep 0.1 && rmdir {held}"
    baselines = in_parallel(Shop(test_command=command, test_jobs=jobs), 3)

    assert {baseline.tests for baseline in baselines} == {"passed"}
    assert set(tally.read_text().split()) <= {"1", str(jobs)}


def test_workers_share_one_run_of_the_same_files(tally, tmp_path, monkeypatch):
    """A proof's run is also the next baseline."""
    monkeypatch.setenv("WFSM_RESULTS", str(tmp_path / "results"))
    shop = Shop(test_command=f"echo x >> {tally}; sleep 0.1", test_jobs=10**30)
    write({"one.py": ""})
    in_parallel(shop, 3)
    shop.prove({"two.py": ""})
    take_baseline(shop.ground)

    assert tally.read_text() == "x\n" * 3


def test_a_baseline_that_the_user_spared_is_not_made_up_for_nothing(tally):
    """No test changed, all pass, and none has to fail."""
    shop = Shop(test_command=f"echo x >> {tally}; {UNITTEST}", baseline_tests=False)
    findings = shop.prove({"shop.py": SHOP + TAX}, "refactor the shop")

    assert (findings["tests"].result, tally.read_text()) == ("passed", "x\n")
