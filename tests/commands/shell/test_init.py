import json
import os

import pytest

from statemachine.states import TERMINALS

SHOW = 'echo "$WORKFLOW_SCOPE $TERMINAL_STATE $CURRENT_STATE ${#COMPLETED_STATES[@]}"'


def test_five_arguments_are_taken_as_given_and_appended_in_order(shell):
    done = shell.step(f"""
        COMPLETED_STATES=(plan); sm_init "a b" coordinate research-and-revise 3 '["One"]'; {SHOW}
        echo "$WORKFLOW_DESCRIPTION/$COMMAND_NAME"; printenv RESEARCH_TOPICS_JSON CURRENT_STATE
    """)

    assert done.out.splitlines() == [
        "3",
        "research-and-revise plan initialize 0",
        "a b/coordinate",
        '["One"]',
        "initialize",
    ]
    assert done.err.splitlines() == [
        "Classification accepted: scope=research-and-revise, complexity=3, topics=1",
        "State machine initialized: scope=research-and-revise, terminal=plan",
    ]
    assert shell.entries.splitlines() == [
        'export WORKFLOW_SCOPE="research-and-revise"',
        'export RESEARCH_COMPLEXITY="3"',
        r'export RESEARCH_TOPICS_JSON="[\"One\"]"',
        'export TERMINAL_STATE="plan"',
        'export CURRENT_STATE="initialize"',
    ]


@pytest.mark.slow
def test_every_scope_has_its_terminal(december):
    script = 'for s in "$@"; do sm_init d c "$s" 1 [] >/dev/null; echo "$TERMINAL_STATE"; done'

    assert december.alone(script, *TERMINALS).out.split() == list(TERMINALS.values())


def test_two_arguments_classify_and_start_no_wfsm_workflow(november, project):
    done = november.step(f"""
        sm_init "research how sessions expire" coordinate; {SHOW}; printenv RESEARCH_TOPICS_JSON
    """)

    complexity, variables, topics = done.out.splitlines()
    assert variables == "research-only research initialize 0"
    assert [type(title) for title in json.loads(topics)] == [str] * int(complexity)
    assert done.err.startswith("Comprehensive classification: scope=research-only, complexity=")
    assert november.entries == ""
    assert list(project.glob(".wfsm/**/*.json")) == []


@pytest.mark.parametrize(
    ("mode", "description", "scope"),
    [("hybrid", "", "research-and-plan"), ("llm-only", "fix the login crash", "debug-only")],
)
def test_two_arguments_never_fail(november, mode, description, scope):
    done = november.alone('WORKFLOW_CLASSIFICATION_MODE=$1; sm_init "$2" c', mode, description)

    assert (done.code, done.out) == (0, "2\n")
    assert done.err.startswith("WARNING: Comprehensive classification failed")
    assert f"scope={scope}, complexity=2, topics=2" in done.err


def test_a_revision_names_its_plan_in_the_calling_shell(november):
    plan = "/project/specs/042_cache/plans/001_cache.md"

    done = november.alone(
        'sm_init "Revise the plan $1, to cover eviction" c >/dev/null; printenv EXISTING_PLAN_PATH',
        plan,
    )

    assert done.out == f"{plan}\n"


def test_three_arguments_take_an_agents_reply(shell):
    reply = 'CLASSIFICATION_COMPLETE: {"workflow_type": "debug-only", "subtopics": ["Log", "Db"]}'

    done = shell.step('sm_init d c "$1"; echo "$RESEARCH_TOPICS_JSON"', reply)

    complexity, topics = done.out.splitlines()
    assert complexity == "2"
    assert [topic["filename_slug"] for topic in json.loads(topics)] == ["log", "db"]
    assert 'export TERMINAL_STATE="debug"' in shell.entries


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["", 2, "[]"], "sm_init requires classification parameters"),
        (["debug-only", 2], "sm_init requires classification parameters"),
        ([""], "sm_init requires classification parameters"),
        (["*", 2, "[]"], "Invalid workflow_type: *"),
        (["implement-only", 2, "[]"], "Invalid workflow_type: implement-only"),
        (["debug-only", 5, "[]"], "research_complexity must be integer 1-4, got: 5"),
        (["debug-only", 2, "{}"], "research_topics_json must be valid JSON array"),
        (["debug-only", 2, "[oops"], "research_topics_json must be valid JSON array"),
        (["no object here"], "The classification is not valid"),
    ],
)
def test_a_bad_classification_is_refused_and_changes_nothing(november, arguments, message):
    done = november.step(f'CURRENT_STATE=plan; sm_init d c "$@" || {SHOW}', *arguments)

    assert (done.out, november.entries) == (" complete plan 0\n", "")
    assert done.err.startswith(f"ERROR: {message}")


def test_december_settles_any_complexity(december):
    script = 'for n in "$@"; do sm_init d c debug-only "$n" []; done'

    assert december.alone(script, "4.9", "5", "45", "high").out.split() == ["4", "4", "2", "2"]


def test_scores_out_of_a_hundred_are_normalized(december):
    levels = {"2.9": 2, "0": 1, "08": 1, "29": 1, "30": 2, "49": 2, "50": 3, "69.9": 3, "70": 4}
    levels |= {"9" * 30: 4, "-1": 2, "": 2, "x": 2}

    done = december.alone('for n in "$@"; do normalize_complexity "$n"; done', *levels)

    assert list(map(int, done.out.split())) == list(levels.values())
    assert done.err.startswith("INFO: Normalized complexity 0 → 1\n")
    assert done.err.count("WARNING: Invalid complexity") == 3


def test_without_the_persistence_library_it_only_warns(shell):
    done = shell.alone("complexity=$(sm_init d c debug-only 2 []); echo $complexity")

    assert (done.code, done.out) == (0, "2\n")
    assert "WARNING: append_workflow_state not available" in done.err


@pytest.mark.parametrize(("option", "code"), [("-e", 1), ("+e", 0)])
def test_a_missing_state_file_is_fatal_only_under_set_e(shell, option, code):
    done = shell.alone('source "$PERSISTENCE"; set $1; sm_init d c debug-only 2 []', option)

    assert done.code == code
    assert "ERROR: STATE_FILE not set" in done.err


def test_topics_do_not_run_when_the_state_file_is_loaded(shell):
    topics = ["$(touch ran)", "`touch ran`", '$5 \\$HOME "a" & ` café']
    shell.step('sm_init "$1" c debug-only 3 "$1"', json.dumps(topics))

    done = shell.step('printf %s "$RESEARCH_TOPICS_JSON"')

    assert (done.json, os.listdir()) == (topics, [".claude"])


@pytest.mark.parametrize(("count", "size"), [(2, 2), (3, 3), (4, 4), ("x", 4)])
def test_stock_titles_are_seeded_from_the_description(november, count, size):
    script = 'generate_descriptive_topics_from_description "implement the OAuth login" "$1"'

    titles = november.alone(script, count).json

    assert (titles[0], len(titles)) == ("implement OAuth architecture and design", size)


def test_stock_titles_are_seeded_from_a_named_plan_if_it_can_be_read(november, project):
    plan = project / ".claude/specs/001_cache/plans/a.md"
    script = 'generate_descriptive_topics_from_plans "revise $1." 2'
    missing = november.alone(script, plan).json
    plan.parent.mkdir(parents=True)
    plan.write_text('# The "cache" {plan}\r\n', encoding="utf-16")

    found = november.alone(script, plan.relative_to(project)).json

    assert missing == ["Topic 1", "Topic 2"]
    assert found[0] == 'The "cache" {plan} implementation architecture'


def test_two_arguments_bring_in_the_scope_library_if_it_is_there(november):
    script = "set +e; sm_init d c >/dev/null; type -t detect_workflow_scope; shopt -qo errexit"

    beside = november.alone(script)
    (november.folder / "workflow-scope-detection.sh").unlink()
    without = november.alone(script)

    assert (beside.out, beside.code, without.out) == ("function\n", 1, "")
    assert "State machine initialized" in without.err


def test_a_description_too_long_for_a_command_line_starts_saves_and_loads(november):
    done = november.alone("""
        printf -v long %0200000d 0; sm_init "$long" c; sm_save a
        WORKFLOW_DESCRIPTION=; sm_load a; echo ${#WORKFLOW_DESCRIPTION}
    """)

    assert done.out == "2\n200000\n"
