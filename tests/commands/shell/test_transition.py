import json
import os

import pytest

HISTORY = 'echo "$CURRENT_STATE: ${COMPLETED_STATES[*]}"'


def test_a_move_is_reported_on_stderr_and_starts_no_program(shell):
    done = shell.step("PATH=/nowhere; _wfsm_exec() { echo started >&2; }; sm_transition research")

    assert (done.code, done.out) == (0, "")
    assert done.err.splitlines() == [
        "DEBUG: Pre-transition checkpoint (state=initialize → research)",
        "DEBUG: Post-transition checkpoint (state=research)",
        "State transition: research (completed: 1 states)",
    ]


def test_a_reason_is_shown_as_typed(december):
    done = december.step("sm_transition implement '%s $(x)'")

    assert done.err.endswith("State transition: implement (reason: %s $(x), completed: 1 states)\n")


def test_the_history_has_no_repeats(shell):
    done = shell.step(f"""
        CURRENT_STATE=implement
        for state in test debug test document complete; do sm_transition $state; done; {HISTORY}
    """)

    assert done.out == "complete: test debug document complete\n"


@pytest.mark.parametrize("target", ["test", "p.*n", "*", "plan,complete", "pla", "", "PLAN"])
def test_only_an_exact_name_from_the_table_is_a_move(shell, target):
    done = shell.step(f'CURRENT_STATE=research; sm_transition "$1" || {HISTORY}', target)

    assert (done.out, shell.entries) == ("research: \n", "")
    assert done.err.splitlines()[:2] == [
        f"ERROR: Invalid transition: research → {target}",
        "Valid transitions from research: plan,complete",
    ]


@pytest.mark.parametrize(
    ("state", "target"), [("plan", "plan"), ("complete", ""), ("bogus", "plan"), ("", "plan")]
)
def test_november_has_one_refusal_for_everything(november, state, target):
    done = november.alone('CURRENT_STATE=$1; sm_transition "$2" || echo $?', state, target)

    assert done.out == "1\n"
    assert done.err.startswith(f"ERROR: Invalid transition: {state} → {target}\n")


def test_december_skips_a_move_to_the_same_state(december):
    done = december.step("CURRENT_STATE=plan; sm_transition plan")

    assert (done.code, december.entries) == (0, "")
    assert done.err == "INFO: Already in state 'plan', transition skipped (idempotent)\n"


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        ("", "CURRENT_STATE not set"),
        ("complete", "Cannot transition from terminal state: complete"),
        ("abandoned", "Cannot transition from terminal state: abandoned"),
        ('bo"gus', 'No valid transitions defined for state: bo"gus'),
        ("test", "Invalid transition: test → plan"),
    ],
)
def test_december_diagnoses_and_logs_each_refusal(december, project, state, cause):
    logger = 'log_command_error() { printf "%s\\n" "$4" "$7" >logged; }'

    done = december.step(f"{logger}; CURRENT_STATE=$1; sm_transition plan", state)

    kind, context = (project / "logged").read_text().splitlines()
    assert done.code == 1
    assert done.err.startswith(f"ERROR: {cause}")
    assert "\nDIAGNOSTIC: " in done.err
    assert (kind, json.loads(context)["current_state"]) == ("state_error", state)


def test_november_moves_in_memory_without_a_state_file(november):
    done = november.alone(f'source "$PERSISTENCE"; sm_transition research; {HISTORY}')

    assert (done.out, "ERROR" in done.err) == ("research: research\n", False)


@pytest.mark.parametrize("library", ['source "$PERSISTENCE"', ":"])
def test_december_refuses_without_a_state_file(december, library):
    done = december.alone(f"{library}; sm_transition research || echo $?")

    assert done.out == "1\n"
    assert "Auto-initializing state machine" in done.err
    assert "ERROR: STATE_FILE not set" in done.err


def test_december_finds_its_state_file_by_the_workflows_id(december):
    december.step("sm_transition research")

    done = december.alone(f'source "$PERSISTENCE"; WORKFLOW_ID=run; sm_transition plan; {HISTORY}')

    assert done.out == "plan: research plan\n"


def test_a_workflow_runs_without_the_persistence_library(shell):
    done = shell.alone(f"sm_init d c debug-only 1 []; sm_transition research; {HISTORY}")

    assert done.out == "1\nresearch: research\n"


def test_a_move_that_cannot_be_saved_says_so(shell):
    done = shell.step("STATE_FILE=gone/state.sh; sm_transition research")

    assert done.code == 0
    assert "WARNING: The move to research was not saved in gone/state.sh" in done.err


def test_november_stores_the_history_as_json(november):
    november.step("COMPLETED_STATES=(research plan); save_completed_states_to_state")

    assert november.entries == (
        'export COMPLETED_STATES_JSON="[\n  \\"research\\",\n  \\"plan\\"\n]"\n'
        'export COMPLETED_STATES_COUNT="2"\n'
    )


def test_december_stores_the_history_as_numbered_entries(december):
    december.step("sm_transition research")

    assert december.entries.splitlines() == [
        'export CURRENT_STATE="research"',
        'export COMPLETED_STATES_COUNT="1"',
        'export COMPLETED_STATE_0="research"',
    ]


def test_saving_the_history_needs_the_persistence_library(shell):
    done = shell.alone("save_completed_states_to_state")

    assert (done.code, done.err[:8]) == (1, "WARNING:")


def test_state_and_history_survive_between_steps_of_either_flavour(november, december):
    november.step("sm_transition research")
    december.step("sm_transition plan")
    december.step("save_completed_states_to_state")
    november.step("sm_transition implement")

    for shell in (november, december):
        done = shell.step(f"sm_get_completed_count; {HISTORY}")
        assert done.out == "3\nimplement: research plan implement\n"


def test_a_history_loaded_before_sourcing_fills_the_array(shell):
    shell.step("sm_transition research")

    done = shell.raw(f'source .claude/tmp/workflow_run.sh; source "$MACHINE"; {HISTORY}')

    assert done.out == "research: research\n"


def test_an_array_set_by_the_caller_wins_over_a_loaded_history(shell):
    shell.step("sm_transition research")

    done = shell.step(f"COMPLETED_STATES=(mine); sm_transition plan; {HISTORY}")

    assert done.out == "plan: mine plan\n"


def test_starting_over_in_the_same_state_file_forgets_the_history(shell):
    shell.step("sm_transition research; sm_transition plan; sm_init d c debug-only 1 []")

    loaded_first = shell.raw(f'source .claude/tmp/workflow_run.sh; source "$MACHINE"; {HISTORY}')

    assert loaded_first.out == "initialize: \n"
    assert shell.step(f"sm_transition research; {HISTORY}").out == "research: research\n"


@pytest.mark.parametrize(
    ("variables", "history", "warning"),
    [
        ("", "", ""),
        ("COMPLETED_STATES_JSON=[] COMPLETED_STATES_COUNT=0", "", ""),
        ("""COMPLETED_STATES_JSON='["a","b"]'""", "a b", ""),
        ("""COMPLETED_STATES_JSON='["a"]' COMPLETED_STATES_COUNT=5""", "a", "count mismatch"),
        ("COMPLETED_STATE_0=a COMPLETED_STATES_COUNT=2", "a", "count mismatch"),
        ("""COMPLETED_STATES_JSON='["a" oops'""", "", "is invalid"),
        ("COMPLETED_STATES_COUNT='a[$(touch ran)]'", "", "count mismatch"),
    ],
)
def test_loading_the_history_always_succeeds(shell, variables, history, warning):
    done = shell.alone(
        f"COMPLETED_STATES=(x) {variables}\nload_completed_states_from_state\n{HISTORY}"
    )

    assert (done.out, os.listdir()) == (f"initialize: {history}\n", [])
    assert warning in done.err
    assert bool(done.err) == bool(warning)


def test_no_name_in_the_history_runs_when_the_state_file_is_loaded(shell):
    shell.step("COMPLETED_STATES=('$(touch ran)' '`touch ran`'); save_completed_states_to_state")

    assert (shell.step(":").code, os.listdir()) == (0, [".claude"])


def test_awkward_names_come_back_from_the_json_history(november):
    names = ['a "b"', "c\\n\\", "$d & `e`", "f\ng"]
    november.step('COMPLETED_STATES=("$@"); save_completed_states_to_state', *names)

    done = november.step('load_completed_states_from_state; printf "%s|" "${COMPLETED_STATES[@]}"')

    assert done.out.split("|")[:-1] == names


@pytest.mark.parametrize(("scope", "code"), [("test-and-debug", 0), ("full-implementation", 1)])
def test_december_lets_only_a_test_run_begin_at_test(december, scope, code):
    assert december.step('sm_init d /test "$1" 2 []; sm_transition test', scope).code == code


@pytest.mark.parametrize(("target", "warned"), [("plan", True), ("complete", False)])
def test_going_past_the_terminal_state_is_allowed_with_a_warning(shell, target, warned):
    done = shell.step("CURRENT_STATE=research TERMINAL_STATE=research; sm_transition $1", target)

    assert (done.code, "WARNING: This workflow was to end at research" in done.err) == (0, warned)
