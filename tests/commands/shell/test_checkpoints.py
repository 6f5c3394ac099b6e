import json
import os
from pathlib import Path

import pytest

from statemachine import sm_init
from tests.support.programs import REPO
from tests.support.work import drive

ORIGINAL = REPO / "tests/data/original"
EXPECTED = json.loads((ORIGINAL / "expected.json").read_text())
SHOW = """printf '%s\\0' "$CURRENT_STATE" "$WORKFLOW_SCOPE" "${COMPLETED_STATES[*]}" \
    "$WORKFLOW_DESCRIPTION" "$COMMAND_NAME" "$TERMINAL_STATE" """


def shown(done):
    state, scope, completed, description, command, terminal, _ = done.out.split("\0")
    return {
        "state": state,
        "scope": scope,
        "completed": completed.split(),
        "description": description,
        "command": command,
        "terminal": terminal,
    }


@pytest.mark.slow
@pytest.mark.parametrize("name", EXPECTED)
def test_every_file_of_the_original_loads(november, name):
    done = november.alone(f'sm_load "$1"; {SHOW}', ORIGINAL / name)

    expected = EXPECTED[name]
    assert shown(done) == expected
    assert done.err == (
        f"State machine loaded: current={expected['state']}, scope={expected['scope']}\n"
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["02_bare_nov_plan_revise.json", "workflow_plan_1700000100.sh"])
def test_a_file_saved_on_windows_loads(november, name, encoding):
    Path("copy").write_text((ORIGINAL / name).read_text(), encoding=encoding, newline="\r\n")

    assert shown(november.alone(f"sm_load copy; {SHOW}")) == EXPECTED[name]


def test_saving_writes_what_the_original_wrote_byte_for_byte(december):
    original = ORIGINAL / "07_bare_dec_debug_only.json"

    done = december.alone('sm_load "$1"; sm_save new/folder/a.json', original)

    assert done.err.endswith("State machine saved: new/folder/a.json\n")
    assert Path("new/folder/a.json").read_bytes() == original.read_bytes()


def test_saving_works_before_any_init(shell):
    done = shell.alone("sm_save a; sm_load a; sm_get_completed_count; sm_get_scope")

    assert done.out == "0\nfull-implementation\n"


def test_the_text_the_classification_and_the_terminal_come_back(shell):
    description = '-n [WIP] $(touch ran) `x` $5 "it\'s" C:\\new\n日本語\n\n'
    topics = '["Topic 1",{"short_name":"$é"},"c","d","e"]'
    shell.alone('sm_init "$1" c research-and-revise 3 "$2"; sm_save a', description, topics)

    loaded = shown(shell.alone(f"sm_load a; {SHOW}"))
    classified = shell.alone("sm_load a; printenv RESEARCH_COMPLEXITY RESEARCH_TOPICS_JSON")

    assert (loaded["description"], loaded["terminal"]) == (description, "plan")
    assert classified.out == f"3\n{topics}\n"
    assert list(json.loads(Path("a").read_text())) == [
        "current_state",
        "completed_states",
        "transition_table",
        "workflow_config",
        "classification",
    ]


def test_one_workflows_topics_are_not_saved_with_another(november):
    script = """sm_init d c debug-only 1 '["Mine"]'; sm_load "$1"; sm_save a"""

    november.alone(script, ORIGINAL / "05_bare_nov_complete.json")

    assert "classification" not in json.loads(Path("a").read_text())


@pytest.mark.parametrize("content", ["", '{"current_st', "{}", '{"current_state": "bogus"}'])
def test_a_damaged_file_is_refused_and_changes_nothing(november, content):
    Path("a").write_text(content)

    done = november.alone("CURRENT_STATE=plan; sm_load a || echo $? $CURRENT_STATE")

    assert done.out == "1 plan\n"
    assert done.err.startswith("ERROR: a is damaged")


def test_a_missing_file_is_named(november):
    done = november.alone("sm_load gone.json")

    assert (done.code, done.err) == (1, "ERROR: Checkpoint file not found: gone.json\n")


def test_a_failed_write_is_reported_and_leaves_the_old_file(november):
    november.alone("sm_save a")
    before = Path("a").read_bytes()

    done = november.alone("CURRENT_STATE=plan; ulimit -f 0; sm_save a || echo $?")

    assert (done.out, Path("a").read_bytes(), os.listdir()) == ("1\n", before, ["a"])
    assert done.err.startswith("ERROR: Cannot save a: File too large.")


def test_saving_writes_through_a_link_and_into_a_pipe(november):
    done = november.alone("""
        ln -s real link; sm_save link
        mkfifo pipe; cat pipe & sm_save pipe; wait; [[ -L link && -p pipe ]]
    """)

    assert (done.code, done.out) == (0, Path("real").read_text())


def test_of_two_processes_that_move_one_checkpoint_only_one_saves(november):
    done = november.alone("""
        CURRENT_STATE=test; sm_save a; sm_load a
        for state in debug document; do (sm_transition $state; sm_save ./a; echo $state) & done
        wait
    """)

    assert done.out.split() == [json.loads(Path("a").read_text())["current_state"]]
    assert "ERROR: Another process has moved a to " in done.err


def test_a_shell_may_save_over_its_own_moves(november):
    done = november.alone("""
        sm_save a; sm_load a; sm_transition research; message=$(sm_save a 2>&1)
        CURRENT_STATE=test; sm_save a; sm_transition debug; sm_save a
    """)

    assert (done.code, json.loads(Path("a").read_text())["current_state"]) == (0, "debug")


def test_a_checkpoint_in_a_custom_step_loads_as_the_state_that_it_shows(november, project):
    (project / "wfsm.toml").write_text(
        '[steps.audit]\nkind = "report"\nprompt = "Audit it."\nafter = "research"\n'
    )
    drive(workflow := sm_init("plan exports", scope="research-and-plan"), "audit")

    done = november.alone('sm_load "$1"; sm_current_state; sm_get_scope', workflow.checkpoint)

    assert (workflow.step, done.out.split()) == ("audit", ["research", "research-and-plan"])


def test_wfsms_own_checkpoint_loads_and_is_never_overwritten(november, wfsm):
    started = wfsm("init", "trace the crash", "--scope", "debug-only", "--json").json
    checkpoint = Path(started["checkpoint"])
    before = checkpoint.read_bytes()

    done = november.alone('sm_load "$1"; sm_get_scope; sm_save "$1"', checkpoint)

    assert (done.code, done.out, checkpoint.read_bytes()) == (1, "debug-only\n", before)
    assert "is wfsm's own checkpoint" in done.err


def test_a_callers_own_scope_and_history_come_back(november):
    november.alone(
        "WORKFLOW_SCOPE=audit CURRENT_STATE=plan COMPLETED_STATES=(lint plan); sm_save a"
    )

    loaded = shown(november.alone(f"TERMINAL_STATE=plan; sm_load a; {SHOW}"))

    assert (loaded["scope"], loaded["completed"]) == ("audit", ["lint", "plan"])
    assert loaded["terminal"] == "complete"


def test_saving_to_standard_output_prints_the_checkpoint(november):
    assert november.alone("sm_save /dev/stdout").json["current_state"] == "initialize"


def test_saving_to_a_folder_is_refused(november):
    done = november.alone("mkdir a; sm_save a")

    assert (done.code, done.err[:7], os.listdir()) == (1, "ERROR: ", ["a"])
