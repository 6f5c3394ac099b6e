import pytest

from statemachine.states import TABLE, State


def test_sourcing_is_silent_strict_and_sets_the_defaults(shell, project):
    done = shell.alone("""
        shopt -qo errexit nounset pipefail
        echo "$CURRENT_STATE $TERMINAL_STATE [$WORKFLOW_SCOPE$WORKFLOW_DESCRIPTION$COMMAND_NAME]"
        echo "${#COMPLETED_STATES[@]} $SCRIPT_DIR"
        printenv CLAUDE_PROJECT_DIR WORKFLOW_STATE_MACHINE_VERSION
    """)

    assert done.out == f"initialize complete []\n0 {shell.folder}\n{project}\n2.0.0\n"
    assert done.err == ""


def test_the_project_is_the_git_root(november, repo):
    done = november.raw('mkdir sub; cd sub; source "$SCOPE"; echo "$CLAUDE_PROJECT_DIR"')

    assert done.out == f"{repo}\n"


def test_values_already_set_survive(shell):
    done = shell.raw("""
        CURRENT_STATE=plan TERMINAL_STATE=plan WORKFLOW_SCOPE=research-and-plan
        source "$MACHINE"; sm_current_state; sm_get_scope; sm_is_terminal
    """)

    assert (done.code, done.out) == (0, "plan\nresearch-and-plan\n")


def test_sourcing_twice_changes_nothing(shell):
    done = shell.alone("""
        source "$SCOPE"; COMPLETED_STATES=(research); SCRIPT_DIR=mine; set +e
        source "$MACHINE"; source "$SCOPE"
        shopt -qo errexit || echo "$SCRIPT_DIR ${COMPLETED_STATES[*]}"
    """)

    assert done.out == "mine research\n"


@pytest.mark.parametrize(
    "script",
    [
        'load() { source "$MACHINE"; }; load; eval "$1"',
        'source "$MACHINE"; unset WORKFLOW_STATE_MACHINE_SOURCED; source "$MACHINE"; eval "$1"',
        'readonly STATE_PLAN=plan; source "$MACHINE"; eval "$1"',
        'cd "${MACHINE%/*}"; source workflow-state-machine.sh; eval "$1"',
        'IFS=:; source "$MACHINE"; eval "$1"',
        'set -a; source "$MACHINE"; bash -c \'source "$MACHINE"; \'"$1"',
        'set -a; source "$MACHINE"; bash -euc "$1"',
        'source "$MACHINE"; CURRENT_STATE=initialize bash -euc "$1"',
    ],
)
def test_the_machine_works_however_it_was_reached(november, script):
    done = november.raw(script, "sm_transition research; echo $STATE_PLAN; sm_get_completed_count")

    assert (done.code, done.out) == (0, "plan\n1\n")


def test_the_constants_are_read_only(november):
    done = november.alone("STATE_PLAN=other")

    assert "STATE_PLAN: readonly variable" in done.err


def test_decembers_table_is_wfsms(december):
    done = december.alone('for s in "$@"; do echo "${STATE_TRANSITIONS[$s]}"; done', *State)

    assert done.out.splitlines() == [",".join(targets) for targets in TABLE.values()]


def test_novembers_table_gains_only_the_move_that_its_own_command_needs(november):
    done = november.alone('for s in "$@"; do echo "$s:${STATE_TRANSITIONS[$s]}"; done', *State)

    assert done.out.split() == [
        "initialize:research",
        "research:plan,complete",
        "plan:implement,complete,debug",
        "implement:test",
        "test:debug,document",
        "debug:test,complete",
        "document:complete",
        "complete:",
    ]


def test_phases_and_states_map_both_ways(november):
    done = november.alone("""
        for phase in 0 3 7 8 -1 '' 'a[$(touch ran)]'; do map_phase_to_state "$phase"; done
        for state in initialize test complete '*' ''; do map_state_to_phase "$state"; done
    """)

    states = ["initialize", "implement", "complete", *["initialize"] * 4]
    assert done.out.split() == [*states, "0", "4", "7", "0", "0"]


def test_the_status_goes_to_stderr(november):
    done = november.alone("""
        WORKFLOW_SCOPE=research-and-plan TERMINAL_STATE=plan CURRENT_STATE=plan IFS=,
        COMPLETED_STATES=(research plan); sm_print_status
    """)

    assert done.err.splitlines() == [
        "=== State Machine Status ===",
        "Current State: plan",
        "Workflow Scope: research-and-plan",
        "Terminal State: plan",
        "Completed States: research plan",
        "Completed Count: 2",
        "Is Terminal: yes",
        "=" * 25,
    ]


@pytest.mark.parametrize(
    ("state", "code", "message"),
    [
        ("research", 7, ""),
        ("plan", 1, "ERROR: execute_plan_phase not defined\n"),
        ("complete", 0, "Workflow complete\n"),
        ("bogus", 1, "ERROR: Unknown state: bogus\n"),
    ],
)
def test_execute_runs_the_callers_function(november, state, code, message):
    script = "execute_research_phase() { return 7; }; CURRENT_STATE=$1; sm_execute"

    done = november.alone(script, state)

    assert (done.code, done.err) == (code, message)


def test_validation_counts_errors_and_only_warns_of_an_empty_scope(december):
    sound = december.step("sm_validate_state")
    unsound = december.alone("STATE_FILE=gone CURRENT_STATE=''; sm_validate_state")

    assert (sound.code, sound.err) == (0, "WARNING: WORKFLOW_SCOPE not set\n")
    assert unsound.code == 1
    assert unsound.err.endswith("State validation failed with 2 errors\n")
