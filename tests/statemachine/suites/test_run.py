"""Running any command: how it ends, its environment and its log."""

import json
import os
import py_compile
import sys
from dataclasses import asdict

import pytest

from statemachine.suites import Case, Ending, Outcome, Suite, SuiteResult, run_suite
from statemachine.suites.log import HEAD_BYTES, TAIL_BYTES


@pytest.mark.parametrize(
    ("command", "exit_code", "ending"),
    [
        ("true", 0, Ending.RAN),
        ("exit 3", 3, Ending.RAN),
        ("echo 'usage: shop [-h]'; exit 2", 2, Ending.RAN),
        ("python3 -m unittest --no-such-flag", 2, Ending.USAGE_ERROR),
        ("no-such-program", 127, Ending.NOT_FOUND),
        ("python3 -m no_such_runner", 1, Ending.NOT_FOUND),
        ("make test", 2, Ending.NOT_FOUND),
    ],
)
def test_an_unknown_runner_gives_only_its_exit_code(run, command, exit_code, ending):
    assert run(command, only=["a"]) == SuiteResult(exit_code, None, None, ending, narrowed=False)


def test_a_failing_command_that_no_probe_touched_runs_once(project, run):
    run("python3 -c 'import unittest; print(1)' >> runs; exit 1")

    assert (project / "runs").read_text() == "1\n"


def test_a_command_that_hangs_is_timed_out(run):
    assert run("sleep 60", timeout=0.1).ending is Ending.TIMED_OUT


def test_a_missing_folder_is_a_command_that_cannot_run(project, log):
    assert not run_suite(Suite("true", project / "gone", 60), log).could_run


def test_a_command_may_remove_its_own_log(run, log):
    assert run(f"rm {log}; exit 1").exit_code == 1


def test_the_environment_is_that_of_a_build_server(run, log):
    run("echo $CI $PYTHONDONTWRITEBYTECODE $SLOT", env={"SLOT": "7"})

    assert log.read_text() == "true 1 7\n"


def test_bytecode_never_stands_in_for_a_quick_edit_of_the_same_size(project, run, log):
    source, second = project / "app.py", 1_700_000_000
    source.write_text("print(1)")
    os.utime(source, (second, second + 0.1))
    os.utime(
        py_compile.compile(source, f"__pycache__/app.{sys.implementation.cache_tag}.pyc"),
        (second, second + 0.2),
    )
    source.write_text("print(2)")
    os.utime(source, (second, second + 0.3))

    run("python3 -c 'import app'")

    assert log.read_text() == "2\n"


def test_a_long_log_keeps_its_head_and_tail(run, log):
    run("echo first; yes | head -c 20000000; echo last")

    text = log.read_text()
    assert len(text) < HEAD_BYTES + TAIL_BYTES + 100
    assert text.startswith("first\n")
    assert "[wfsm left out 16,000,011 bytes of output]" in text
    assert text.endswith("last\n")


def test_a_version_manager_that_looks_node_up_again_does_not_loop(project, write, run, log):
    manager = '#!/bin/sh\nPATH=$(echo "$PATH" | sed "s|$PWD/shims:||") exec node'
    write({"shims/node": manager, "system/node": "#!/bin/sh\necho system"})
    for program in project.glob("*/node"):
        program.chmod(0o755)

    run("node", env={"PATH": f"{project}/shims:{project}/system:/usr/bin:/bin"}, timeout=20)

    assert log.read_text() == "system\n"


def test_a_result_survives_being_stored_as_json():
    result = SuiteResult(1, [Case("a.py", "test_a", Outcome.FAILED, "why")], "pytest")

    loaded = SuiteResult.from_dict(json.loads(json.dumps(asdict(result))))

    assert (loaded, loaded.failures) == (result, result.cases)


@pytest.mark.parametrize(
    ("name", "base_id"),
    [("test_a[x[0] y]", "f::test_a"), ("parse > gives []", "f::parse > gives []"), ("", "f")],
)
def test_the_base_id_drops_only_parameters(name, base_id):
    assert Case("f", name, Outcome.PASSED).base_id == base_id
