"""When a write fails, the workflow is as it was or the change is whole, and the caller is told."""

import itertools
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.durability import faults
from tests.durability.children import Child, command
from tests.durability.journey import (
    INIT,
    LONG,
    TASKS,
    agent_command,
    assert_reached_the_end,
    call,
    do_tasks,
    done,
    finish,
    new_project,
)
from tests.support.programs import REPO, WFSM

pytestmark = pytest.mark.usefixtures("warm", "light_snapshots")
FAULTS = [faults.io_error, faults.sudden_death]

STEERING = [
    ("transition", "test"),
    ("rewind", "plan", "--reason", "too wide"),
    ("correct", "research-only"),
    ("fail",),
    ("pause",),
    ("resume", "--max-rounds", "5"),
    ("abandon",),
]


def run_with(fault, *arguments):
    return Child(lambda: fault() or command(*arguments)()).wait()


def position():
    """Return all that the store says, less the times and the random part of the id."""
    workflows = done("list")["workflows"]
    seen = [(done("next", "--id", w["id"]), done("history", "--id", w["id"])) for w in workflows]
    for workflow in workflows:
        assert Path(workflow["folder"]).is_dir()
        assert workflow["status"] in ("complete", "abandoned") or call("status").code == 0
    text = re.sub(r"\d{4}-\d\d-\d\dT[\d:]+Z|\d{8}-[a-z-]+-[0-9a-f]{4}", "", repr(seen))
    return re.sub(r"specs/\d+", "specs/", text)  # An `init` that died may have used up a number.


def each_failure(fault, arguments, numbers=None):
    """Run a command once for each change that it makes, from the same start, failing that change.

    `numbers` chooses among the changes. At the end the command has been run undisturbed.
    """
    project, saved = Path.cwd(), Path.cwd().with_name("saved")
    shutil.copytree(project, saved)
    for number in numbers or itertools.count():
        child = run_with(lambda number=number: faults.at_change(number, fault), *arguments)
        if not (injected := re.search(r"injected at (\w+)", child.err)):
            break
        yield injected[1], child
        os.chdir(saved)
        shutil.rmtree(project)
        os.chdir(shutil.copytree(saved, project))
    shutil.rmtree(saved)
    assert child.code == 0, child.replies


def check_each_failure(fault, *arguments, then=lambda: None, numbers=None):
    """Check a command's every failure, call `then` after each, and return the changes failed."""
    before, operations, endings = position(), set(), set()
    for operation, child in each_failure(fault, arguments, numbers):
        operations.add(operation)
        took_effect = position() != before
        if not child.killed:
            error = child.replies[0].get("error")
            assert took_effect == (error is None or error["code"] == "not-synced"), error
        if not took_effect:
            done(*arguments)
        if "no tasks yet" not in child.err:  # The move stands, and `advance` will hand them out.
            endings.add(position())
        then()
    assert endings == {position()}
    return operations


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS if LONG else [faults.sudden_death])
def test_a_failure_at_any_change_of_a_whole_workflow_leads_to_the_same_end(fault):
    def go_to_the_end():
        finish()
        assert_reached_the_end(tests="not-run")

    then = go_to_the_end if LONG else lambda: None
    operations = check_each_failure(fault, *INIT, then=then)
    for first in itertools.cycle(range(7)):
        if done("status")["status"] == "complete":
            break
        do_tasks()
        numbers = None if LONG else itertools.count(first, 7)
        operations |= check_each_failure(fault, "advance", then=then, numbers=numbers)

    assert_reached_the_end(tests="not-run")
    assert operations >= {"create", "write", "sync", "rename", "mkdir", *["remove"] * LONG}


@pytest.mark.parametrize(
    ("fault", "arguments"),
    list(itertools.product(FAULTS, STEERING) if LONG else zip(itertools.cycle(FAULTS), STEERING)),
)
def test_a_failure_at_any_change_of_a_steering_command_is_all_or_nothing(fault, arguments):
    go_to_the_second_phase()

    assert check_each_failure(fault, *arguments) >= {"write", "sync", "rename"}


@pytest.mark.parametrize("fault", FAULTS if LONG else [faults.io_error])
def test_a_failure_at_any_change_of_an_import_is_all_or_nothing(fault):
    original = REPO / "tests/data/original/08_wrapper_v2_0_research.json"

    assert check_each_failure(fault, "resume", original) >= {"write", "sync", "rename"}


@pytest.mark.parametrize("fault", FAULTS if LONG else [faults.io_error])
def test_a_run_that_fails_at_a_change_resumes_to_the_same_end(fault, tmp_path):
    calls = tmp_path / "calls"
    start = ("run", *INIT[1:], "--agent", agent_command(calls))

    for number in itertools.count(step=1 if LONG else 97):
        with new_project():
            child = run_with(lambda number=number: faults.at_change(number, fault), *start)
            done(*(start if call("status").error else ["resume"]))

            assert_reached_the_end(tests="not-run")
        # At worst the tasks under way are done again, and only the two researchers run together.
        assert len(calls.read_text().split()) <= len(TASKS) + 2
        calls.unlink()
        if "injected" not in child.err:
            break


def test_a_change_is_synced_before_its_rename_and_its_folder_after():
    """That order is what makes an acknowledged step outlast a power cut."""
    done(*INIT)
    done("advance")

    def report_changes():
        faults.before_each_change(lambda operation: os.write(2, f"{operation} ".encode()))

    child = run_with(report_changes, "transition", "plan")

    assert child.err.split()[-5:] == ["create", "write", "sync", "rename", "sync"]


def test_a_failure_after_the_move_does_not_claim_that_nothing_changed():
    """Long reports make `advance` choose the next task's reading, which is a second save."""
    done(*INIT)
    for task in done("advance")["tasks"]:
        Path(task["output"]).write_text("A finding on zebras.\n" * 5000)
    done("advance")
    do_tasks()

    for _, child in each_failure(faults.io_error, ["advance"]):
        error = child.replies[0].get("error")
        moved = done("status")["state"] == "implement"
        assert moved == (error is None or error["code"] == "not-synced"), error


def test_a_phase_marked_by_an_advance_that_failed_is_reopened_by_a_rewind():
    done(*INIT)
    for _ in range(3):
        do_tasks()
        done("advance")
    do_tasks()

    for _ in each_failure(faults.sudden_death, ["advance"]):
        done("rewind", "implement")

        assert "Carry out Phase 1" in done("next")["tasks"][0]["prompt"]


def go_to_the_second_phase():
    done(*INIT)
    for _ in range(4):
        do_tasks()
        done("advance")


@pytest.mark.parametrize(
    ("disk", "cause"),
    [
        (faults.no_space, "No space left on device"),
        (faults.small_files_only, "File too large"),
        (faults.read_only, "Read-only file system"),
    ],
)
def test_a_full_or_read_only_store_refuses_changes_and_can_still_be_read(disk, cause):
    go_to_the_second_phase()
    do_tasks()
    before = position()

    for arguments in [INIT, ("advance",), *STEERING]:
        child = run_with(disk, *arguments)

        assert child.code == 1, arguments
        assert cause in child.replies[0]["error"]["message"]
        assert position() == before
    for name in ("status", "next", "list", "history", "graph"):
        assert run_with(disk, name).replies == [done(name)]
    assert list(Path().rglob("*.tmp")) == []
    assert len(os.listdir("specs")) == 1
    finish()
    assert_reached_the_end(tests="not-run")


def test_a_rewind_that_was_not_saved_leaves_no_finished_phase_open_in_the_plan():
    go_to_the_second_phase()

    assert run_with(faults.small_files_only, "rewind", "implement").code == 1

    finish()
    assert_reached_the_end(tests="not-run")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="this system has no /dev/full")
@pytest.mark.parametrize("ending", [">/dev/full", "--json >/dev/full", ">&-"])
def test_output_that_cannot_be_written_hides_no_move_and_gives_no_traceback(ending):
    done(*INIT)

    line = ["sh", "-c", f'"$0" transition research {ending}', WFSM]
    said = subprocess.run(line, capture_output=True, text=True).stderr

    assert done("status")["state"] == "research"
    assert "Traceback" not in said
    assert "try again" not in said
