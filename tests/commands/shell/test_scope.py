import json
import os

import pytest

from classifiers.rules import classify_by_rules
from tests.support.mock_api import MockAPI, text

REQUEST = "fix the login crash"
MODEL_REPLY = {
    "workflow_type": "research-only",
    "confidence": 0.9,
    "reasoning": "It's `only` a $(question).",
    "research_complexity": 1,
    "research_topics": [
        {"short_name": "Login", "detailed_description": "How it works", "filename_slug": "login"}
    ],
    "alternatives": [],
}


@pytest.fixture
def api(use_api):
    with MockAPI([text(json.dumps(MODEL_REPLY))]) as server:
        use_api(server)
        yield server


def test_the_scope_is_all_that_is_printed(shell):
    done = shell.scope('detect_workflow_scope "$1"; classify_workflow_regex "$1"', REQUEST)

    assert (done.out, done.err) == ("debug-only\ndebug-only\n", "")


def test_the_classification_has_its_topics_in_both_forms(shell):
    answer = shell.scope('classify_workflow_comprehensive "$1"', REQUEST).json

    expected = classify_by_rules(REQUEST).to_dict()
    assert answer["research_topics"] == [
        topic | {"research_focus": topic["detailed_description"]}
        for topic in expected["research_topics"]
    ]
    assert answer["subtopics"] == [topic["short_name"] for topic in expected["research_topics"]]


@pytest.mark.slow
def test_v2_sets_the_confidence_and_the_reasoning(november, api):
    done = november.scope(
        """
        WORKFLOW_CLASSIFICATION_MODE=regex-only WORKFLOW_CLASSIFICATION_TIMEOUT=120
        detect_workflow_scope_v2 "$1" llm+regex >/dev/null; detect_workflow_scope_v2 "$1" llm-only
        echo "$WORKFLOW_SCOPE_CONFIDENCE $WORKFLOW_SCOPE_REASONING"
        """,
        REQUEST,
    )

    assert done.out == f"research-only\n0.9 {MODEL_REPLY['reasoning']}\n"


@pytest.mark.parametrize(
    "setting", ["WORKFLOW_CLASSIFICATION_MODE=regex-only", "WORKFLOW_CLASSIFICATION_TEST_MODE=1"]
)
def test_an_unexported_setting_keeps_the_model_out(november, api, setting):
    done = november.scope(f'{setting}; detect_workflow_scope "$1"', REQUEST)

    assert (done.out, api.requests) == ("debug-only\n", [])


def test_the_debug_line_names_the_mode_and_who_answered(november):
    script = 'DEBUG_SCOPE_DETECTION=1 WORKFLOW_CLASSIFICATION_TIMEOUT=0 detect_workflow_scope "$1"'

    done = november.scope(script, REQUEST)

    assert done.err == (
        "[DEBUG] Scope Detection: mode=hybrid, method=regex-fallback, scope=debug-only\n"
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mode", "description", "cause"),
    [
        ("", "", "workflow_description parameter is empty"),
        ("bogus", REQUEST, "Unknown mode"),
        ("llm-only", REQUEST, "model"),
    ],
)
def test_november_fails_with_a_fallback_and_december_without(
    november, december, mode, description, cause
):
    script = 'WORKFLOW_CLASSIFICATION_MODE=$1; classify_workflow_comprehensive "$2"'

    old, new = (shell.scope(script, mode, description) for shell in (november, december))

    assert (old.code, old.json["confidence"], new.code, new.out) == (1, 0.6, 1, "")
    assert old.err == new.err
    assert old.err.startswith("ERROR: ")
    assert cause in old.err


def test_after_a_failure_the_scope_is_research_and_plan(november, december):
    old, new = (shell.scope("detect_workflow_scope ''") for shell in (november, december))

    assert (old.code, new.code) == (1, 0)
    assert old.out == new.out == "research-and-plan\n"


def test_december_refuses_hybrid_by_name(december):
    done = december.scope("WORKFLOW_CLASSIFICATION_MODE=hybrid classify_workflow_comprehensive x")

    assert (done.code, done.out, "hybrid mode removed" in done.err) == (1, "", True)


def test_the_rules_always_answer(november):
    done = november.scope("WORKFLOW_CLASSIFICATION_MODE=bogus classify_workflow_regex ''")

    assert (done.code, done.out) == (0, "research-and-plan\n")


@pytest.mark.parametrize("function", ["classify_workflow_regex", "detect_workflow_scope"])
def test_text_that_asks_for_nothing_gets_the_originals_default(november, function):
    assert november.scope(f"{function} 'some random text'").out == "research-and-plan\n"


def test_a_request_is_neither_run_nor_read_as_an_option_and_stdin_is_left(november):
    script = 'echo kept | { classify_workflow_regex "$1" >/dev/null; cat; }'

    done = november.scope(script, "--help $(touch ran) `touch ran`")

    assert (done.out, done.err, os.listdir()) == ("kept\n", "", [])


def test_complexity_counts_groups_of_keywords(november):
    requests = ["", "Research it", "research and build", "research, design and build"]

    done = november.scope('for r in "$@"; do infer_complexity_from_keywords "$r"; done', *requests)

    assert done.out.split() == ["1", "2", "4", "4"]


@pytest.mark.parametrize(("count", "topics"), [(0, []), (2, ["Topic 1", "Topic 2"])])
def test_generic_topics_are_numbered_in_a_child_shell_too(november, count, topics):
    assert november.scope('bash -c "generate_generic_topics $1"', count).json == topics


def test_the_fallback_is_built_from_the_three_helpers(november):
    answer = november.scope("fallback_comprehensive_classification 'research caching'").json

    assert answer["workflow_type"] == "research-only"
    assert (answer["research_complexity"], answer["subtopics"]) == (2, ["Topic 1", "Topic 2"])
