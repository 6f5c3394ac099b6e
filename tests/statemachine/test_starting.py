"""`sm_init`: classifications, plans, folders and settings."""

import re

import pytest

from classifiers import Classification, Scope, WfsmWarning
from statemachine import BadInput, sm_init, sm_load
from tests.support.work import PLAN


def never(text):
    raise AssertionError("a classifier was called")


@pytest.mark.parametrize(
    "given",
    [
        Classification(Scope.DEBUG_ONLY),
        {"workflow_type": "debug-only"},
        'Sure!\nCLASSIFICATION_COMPLETE: {"classification": "Debug_Only"}\nAnything else?',
    ],
)
def test_a_precomputed_classification_calls_no_classifier(given):
    workflow = sm_init("add a cache", "coordinate", given, classifier=never)

    assert (workflow.scope, workflow.classification.source) == ("debug-only", "precomputed")


def test_without_one_the_request_is_classified_and_the_answer_is_kept():
    workflow = sm_init("research how sessions expire and plan a move to refresh tokens")

    assert workflow.route == ["research", "plan", "complete"]
    assert workflow.classification.fallback_reason == "no-backend"
    assert sm_load(workflow.id).classification == workflow.classification
    assert re.fullmatch(r"\d{8}-[a-z0-9-]+-[0-9a-f]{4}", workflow.id)


def test_a_named_scope_is_sure_and_keeps_given_topics():
    given = {"workflow_type": "debug-only", "confidence": 0.2, "subtopics": ["Keys", "Expiry"]}

    answer = sm_init("the cache", classification=given, scope="research-only").classification

    assert (answer.workflow_type, answer.confidence) == ("research-only", 1.0)
    assert [topic.filename_slug for topic in answer.research_topics] == ["keys", "expiry"]


@pytest.mark.parametrize(
    ("text", "options", "complaint"),
    [
        (" \n", {}, "empty"),
        ("x" * 100_001, {}, "100 kB"),
        ("a\udcffb", {}, "UTF-8"),
        ("add x", {"classification": "{broken"}, "classification"),
        ("add x", {"scope": "reserch-only"}, "Did you mean 'research-only'"),
        ("add x", {"mode": "regex-onyl"}, "Did you mean 'regex-only'"),
        ("add x", {"max_round": 2}, "Did you mean 'max_rounds'"),
        ("add x", {"max_rounds": 0}, "--max-rounds cannot be 0"),
        ("add x", {"test_timeout": float("nan")}, "--test-timeout cannot be nan"),
        ("add x", {"ask_before": ["implemnt"]}, "Did you mean 'implement'"),
        ("add x", {"plan": "missing.md"}, "no plan at missing.md"),
        ("add x", {"quick": True, "scope": "debug-only"}, "--quick"),
        ("add x", {"specs_dir": "../elsewhere"}, "inside the project"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_bad_input_names_its_cause_and_creates_nothing(project, text, options, complaint):
    with pytest.raises(BadInput, match=complaint):
        sm_init(text, **options)

    assert list(project.iterdir()) == []


def test_required_tests_refuse_a_start_without_a_command(project):
    with pytest.raises(BadInput, match="--test-command"):
        sm_init("add x", quick=True, require_tests=True)

    assert list(project.iterdir()) == []


@pytest.mark.parametrize(
    "mention",
    [
        "specs/7_a/plans/one.md",
        "@specs/7_a/plans/one.md,",
        "(`specs/7_a/plans/one.md`).",
        "specs\\7_a\\plans\\one.md",
        "one.md and update README.md",
    ],
)
def test_a_plan_named_in_the_request_is_found(project, mention):
    plan = project / "specs/7_a/plans/one.md"
    plan.parent.mkdir(parents=True)
    plan.write_text(PLAN)
    (project / "README.md").write_text("No phases here.\n")

    workflow = sm_init(f"carry out {mention}", scope="full-implementation")

    assert (workflow.plan, workflow.route[0]) == (plan, "implement")


def test_two_plans_in_a_request_are_not_guessed_between(project):
    for name in ("a.md", "my b.md"):
        (project / name).write_text(PLAN)

    with pytest.warns(WfsmWarning, match="several plans"):
        workflow = sm_init('merge a.md into "my b.md"', scope="research-and-revise")

    assert workflow.plan is None


def test_an_unsound_plan_is_refused_at_the_start(project):
    (project / "p.md").write_text("### Phase 1: A\ndependencies: [9]\n")

    with pytest.raises(BadInput, match="unknown phase 9"):
        sm_init("do it", scope="implement-only", plan="p.md")


def test_folders_are_numbered_on_from_the_highest_under_claude_specs(project):
    (project / ".claude/specs/041_old").mkdir(parents=True)

    folders = [sm_init("../../etc $(x)", scope="research-only").folder for _ in range(2)]

    assert [folder.parent for folder in folders] == [project / ".claude/specs"] * 2
    assert [folder.name[:4] for folder in folders] == ["042_", "043_"]


def test_flags_win_over_the_file_and_a_workflow_keeps_what_it_started_with(project):
    config = project / "wfsm.toml"
    config.write_bytes(b'\xef\xbb\xbfmax_rounds = 7\r\ntest_command = "make a"\r\n')

    workflow = sm_init("add x", quick=True, test_command="make b")
    config.write_text("max_rounds = 1\n")

    assert (sm_load(workflow.id).max_rounds, workflow.test_command) == (7, "make b")


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("test_comand = 'x'", "Did you mean 'test_command'"),
        ("[classifier]\ntimout = 1", "Did you mean 'timeout'"),
        ("[roles.planer]\nprompt = 'x'", "Did you mean 'planner'"),
        ("[roles.planner]\npromt = 'x'", "Did you mean 'prompt'"),
        ("jobs = 'many'", "jobs in .*wfsm.toml cannot be 'many'"),
        ("jobs = ", "not valid TOML"),
    ],
)
def test_a_fault_in_the_settings_file_is_named(project, content, complaint):
    (project / "wfsm.toml").write_text(content)

    with pytest.raises(BadInput, match=complaint):
        sm_init("add x")


@pytest.mark.parametrize(
    ("text", "options", "remark"),
    [
        ("add a page", {"quick": True, "ask_before": ["plan"]}, "no plan to ask before"),
        (
            "implement plans/nope.md",
            {"scope": "full-implementation"},
            "nope.md, which is not there",
        ),
        (
            "carry it out",
            {"scope": "implement-only", "require_tests": True, "test_command": "true"},
            "never runs the tests",
        ),
    ],
)
def test_what_a_caller_counts_on_in_vain_gets_a_warning(text, options, remark):
    with pytest.warns(WfsmWarning, match=remark):
        sm_init(text, **options)


def test_a_document_that_is_yet_to_be_written_is_no_missing_plan(recwarn):
    sm_init("add docs/explanation.md", scope="full-implementation")

    assert not recwarn.list
