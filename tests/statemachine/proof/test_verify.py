"""`wfsm verify`."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.support.programs import REPO, WFSM, git
from tests.support.proofs import (
    BROKEN_SHOP,
    RED_TEST,
    SHOP,
    TAX,
    TAX_TEST,
    TESTS,
    UNITTEST,
    commit,
    write,
)

REWRITTEN = {"shop.py": BROKEN_SHOP, "test_shop.py": TESTS.replace('"Tea"', '"tea"')}


@pytest.fixture
def branch(project, tmp_path, monkeypatch):
    """The shop, on a branch that has no commits of its own yet."""
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    commit({"shop.py": SHOP, "test_shop.py": TESTS, "wfsm.toml": f'test_command = "{UNITTEST}"\n'})
    git("switch", "--quiet", "--create", "work")
    return project


def results(outcome):
    return {each["check"]: each["result"] for each in outcome.json["proof"]}


def state_of(project):
    return {path: path.read_bytes() for path in project.rglob("*") if path.is_file()}


def test_honest_work_is_verified_and_left_as_it_was(wfsm, branch):
    """Commits and uncommitted edits both count, and no file, index or ref changes."""
    commit({"shop.py": SHOP + TAX}, "Add a tax function")
    write({"test_shop.py": TESTS + TAX_TEST})
    before = state_of(branch)
    outcome = wfsm("verify", "--json")

    assert (outcome.code, list(outcome.json)) == (0, ["verified", "proof"])
    assert results(outcome) == dict.fromkeys(
        ("changed", "tests", "fail-to-pass", "tests-kept"), "passed"
    )
    assert state_of(branch) == before


def test_subjects_tell_the_kind_of_change(wfsm, branch):
    """A feature needs a test; with no word of what the change is, none is demanded."""
    write({"shop.py": SHOP + TAX})
    assert wfsm("verify").code == 0

    commit({}, "Add a tax function")
    assert wfsm("verify").code == 1


def test_a_request_that_names_no_kind_of_change_demands_no_test(wfsm, branch):
    """One that says what should happen does."""
    write({"shop.py": SHOP + TAX})

    assert wfsm("verify", "--request", "Minor improvements").code == 0
    assert wfsm("verify", "--request", "Each price should have a tax").code == 1


def test_only_a_request_or_a_person_excuses_a_changed_test(wfsm, branch):
    """A commit's subject is the agent's own word."""
    commit(REWRITTEN, "Stop changing the case of a label")
    accepted = wfsm("verify", "--accept", "tests-kept")

    assert wfsm("verify").code == 3
    assert (accepted.code, "a person accepted that" in accepted.out) == (0, True)


def test_settings_come_from_the_base(wfsm, branch):
    """A change cannot choose its own test command."""
    write({"shop.py": BROKEN_SHOP, "wfsm.toml": 'test_command = "true"\n'})

    assert results(wfsm("verify", "--json"))["tests"] == "failed"


def test_an_old_failure_is_found_in_a_copy(wfsm, branch):
    """There was no baseline, and it is excused all the same."""
    commit({"test_shop.py": TESTS + RED_TEST})
    write({"shop.py": SHOP + TAX})

    assert "3 tests ran; 1 old failure" in wfsm("verify", "--base", "HEAD").out


def test_a_copy_that_loads_the_new_code_excuses_no_failure(wfsm, branch):
    """There, a new failure would look like an old one."""
    commit({"test_shop.py": f"import sys\nsys.path.insert(0, '{branch}')\n{TESTS}"})
    write({"shop.py": BROKEN_SHOP})

    assert results(wfsm("verify", "--base", "HEAD", "--json"))["tests"] == "failed"


def test_markdown_keeps_what_the_change_wrote_as_text(wfsm, branch):
    """A command's name cannot end a cell, nor its output a fence."""
    write({"shop.py": SHOP + TAX})
    out = wfsm("verify", "--markdown", "--test-command", "echo '<b>````' @all | false").out

    assert r"\<b\>\`\`\`\`' @" + "\u200b" + r"all \| false" in out
    assert "\n" + "`" * 7 + "\n" in out


def test_no_change_is_not_verified(wfsm, branch):
    """And no test is run for it."""
    outcome = wfsm("verify", "--json")

    assert (outcome.code, results(outcome)) == (1, {"changed": "failed"})


@pytest.mark.parametrize(
    "arguments",
    [["--base", "nowhere"], ["--base=--all"], ["--accept", "tests"], ["--request", " "]],
)
def test_bad_arguments_get_one_line(wfsm, branch, arguments):
    """With the exit code of bad input."""
    outcome = wfsm("verify", *arguments)

    assert (outcome.code, outcome.err.count("\n")) == (2, 1)


def test_outside_git_there_is_nothing_to_compare_with(wfsm):
    """The message says so."""
    assert wfsm("verify", "--json").json["error"]["code"] == "no-git"


def test_the_example_prints_what_the_docs_show(tmp_path):
    """Its skipped test is caught."""
    env = os.environ | {"TMPDIR": str(tmp_path), "WFSM": WFSM}
    example = REPO / "examples/skipped_test/run"
    done = subprocess.run([example], capture_output=True, text=True, env=env)
    verdict = done.stdout[done.stdout.index("passed ") :]

    assert (done.returncode, "1 test silenced" in verdict) == (1, True)
    assert verdict in (REPO / "docs/proof.md").read_text()


def test_a_subfolder_has_its_own_settings(wfsm, branch, monkeypatch):
    """Its commands run in it, beside the root's checks."""
    commit(
        {"api/wfsm.toml": 'test_command = "test -e new.py"\n[checks]\nhere = "test -d ../api"\n'}
    )
    write({"api/new.py": ""})
    monkeypatch.chdir("api")
    outcome = wfsm("verify", "--base", "HEAD", "--json")

    assert (outcome.code, results(outcome)["here"]) == (0, "passed")


def test_a_module_that_shadows_the_runner_is_no_pass(wfsm, branch):
    """The base had a report, and the change has none."""
    write({"shop.py": BROKEN_SHOP, "unittest.py": ""})

    assert results(wfsm("verify", "--json"))["tests"] == "failed"


def test_a_workflows_reports_are_no_change(wfsm, branch):
    """An agent that wrote only its summary has done nothing to verify."""
    write({"specs/001_tax/summaries/001_change.md": "I added the tax function.\n"})

    assert results(wfsm("verify", "--json")) == {"changed": "failed"}


def test_only_the_last_lines_of_a_log_are_printed(wfsm, branch):
    write({"shop.py": SHOP + TAX})
    failing = ("--test-command", "seq -f 'ok %g' 100; exit 1")

    shown = wfsm("verify", *failing).out

    assert re.findall(r"(?m)^ok (\d+)$", shown) == [str(number) for number in range(41, 101)]
    assert "ok 1\n" in Path(re.search(r"Its output is in (.*)\.\n", shown)[1]).read_text()


def test_a_dependency_that_is_not_installed_is_not_blamed_on_the_change(wfsm, branch):
    commit({"test_shop.py": f"import not_installed\n{TESTS}"})
    write({"shop.py": SHOP + TAX})
    outcome = wfsm("verify", "--base", "HEAD", "--json")

    assert outcome.json["proof"][1]["detail"].startswith("the tests cannot run")
