"""The modes, precomputed classifications, and the line that each leaves in the log."""

from dataclasses import replace
from datetime import datetime

import pytest

from classifiers import BadInput
from classifiers.base.log import read_log
from classifiers.llm.classifier import NoAnswer
from classifiers.modes import resolve_mode
from classifiers.rules import classify_by_rules
from classifiers.settings import ClassifierSettings
from classifiers.stage import accept, classify, classify_follow_up
from tests.support.mock_api import MockAPI, fault
from tests.support.models import answer

REQUEST = "the export crashes on empty files"
BY_RULES = classify_by_rules(REQUEST)
# Thresholds that the rules just reach, and just miss.
RULES_SURE, RULES_UNSURE = BY_RULES.confidence, BY_RULES.confidence + 1e-6
SURE, UNSURE, REFUSED = answer(confidence=1), answer(confidence=0.01), fault(401)


@pytest.fixture
def settings(project):
    return ClassifierSettings(home=project / ".wfsm", timeout=120)


@pytest.mark.parametrize(
    ("mode", "threshold", "reply", "source", "reason", "calls"),
    [
        ("regex-only", RULES_UNSURE, SURE, "rules", None, 0),
        ("llm-only", RULES_SURE, SURE, "llm", None, 1),
        ("hybrid", RULES_SURE, SURE, "llm", None, 1),
        ("hybrid", 0.01, UNSURE, "llm", None, 1),
        ("hybrid", RULES_SURE, UNSURE, "rules", "low-confidence", 1),
        ("hybrid", RULES_SURE, REFUSED, "rules", "auth", 1),
        ("regex-first", RULES_SURE, SURE, "rules", None, 0),
        ("regex-first", RULES_UNSURE, SURE, "llm", None, 1),
        ("regex-first", RULES_UNSURE, REFUSED, "rules", "auth", 1),
        ("shadow", RULES_UNSURE, SURE, "rules", None, 1),
        ("shadow", RULES_UNSURE, REFUSED, "rules", None, 1),
    ],
)
def test_the_mode_says_who_is_asked_and_who_decides(
    use_api, settings, mode, threshold, reply, source, reason, calls
):
    settings = replace(settings, confidence_threshold=threshold)
    with MockAPI([reply]) as api:
        use_api(api)
        found = classify(REQUEST, mode=mode, settings=settings)

    (line,) = read_log(settings.home)
    assert (found.source, found.fallback_reason, len(api.requests)) == (source, reason, calls)
    assert found.workflow_type == ("research-and-revise" if source == "llm" else "debug-only")
    assert (line["mode"], line["source"], line["fallback_reason"]) == (mode, source, reason)
    assert ("model" in line) == bool(calls)


def test_shadow_logs_the_models_dissent_and_what_it_cost(use_api, settings):
    with MockAPI([SURE]) as api:
        use_api(api)
        found = classify(REQUEST, settings=replace(settings, mode="shadow"))

    (line,) = read_log(settings.home)
    assert (found, line["cost_usd"]) == (BY_RULES, 0.0002)
    assert (line["model_type"], line["rules_type"]) == ("research-and-revise", "debug-only")
    assert line["rules_agreed"] is False


@pytest.mark.parametrize(("reply", "reason"), [(REFUSED, "auth"), (UNSURE, "low-confidence")])
def test_llm_only_fails_where_hybrid_would_fall_back(use_api, settings, reply, reason):
    with MockAPI([reply]) as api:
        use_api(api)
        with pytest.raises(NoAnswer, match=reason):
            classify(REQUEST, mode="llm-only", settings=settings)

    (line,) = read_log(settings.home)
    assert (line["event"], line["reason"]) == ("unclassified", reason)


def test_by_default_and_offline_the_rules_answer_and_the_log_says_why(project):
    found = classify(REQUEST)

    (line,) = read_log(project / ".wfsm")
    assert found == replace(BY_RULES, fallback_reason="no-backend")
    assert datetime.fromisoformat(line.pop("timestamp")).tzname() == "UTC"
    assert line.pop("latency_ms") > 0
    assert line == {
        "event": "classified",
        "mode": "hybrid",
        "source": "rules",
        "text": REQUEST,
        "workflow_type": "debug-only",
        "size": "small",
        "confidence": BY_RULES.confidence,
        "reasoning": BY_RULES.reasoning,
        "fallback_reason": "no-backend",
    }


@pytest.mark.parametrize(
    ("typed", "name"),
    [("REGEX_ONLY", "regex-only"), ("LLM+regex", "regex-first"), (" Hybrid ", "hybrid")],
)
def test_a_built_in_mode_is_known_by_any_spelling_with_no_search_for_plug_ins(
    monkeypatch, typed, name
):
    monkeypatch.delattr("classifiers.modes.installed_plugins")

    assert resolve_mode(typed) == name


def test_a_precomputed_classification_is_logged_and_no_classifier_is_called(settings):
    given = {"workflow_type": "test-and-debug", "confidence": 0.2, "reasoning": "A hunch."}

    found = accept(REQUEST, given, settings=replace(settings, mode="llm-only"))

    (line,) = read_log(settings.home)
    assert (found.workflow_type, found.source) == ("test-and-debug", "precomputed")
    assert (line["source"], line["confidence"], line["reasoning"]) == (
        "precomputed",
        0.2,
        "A hunch.",
    )


@pytest.mark.parametrize(
    ("given", "source", "reason"),
    [
        ("no idea", "rules", "invalid-reply"),
        ({"workflow_type": "research-only", "confidence": 0.69}, "rules", "low-confidence"),
        ({"workflow_type": "research-only", "confidence": 0.7}, "precomputed", None),
    ],
)
def test_with_fallback_the_rules_replace_an_invalid_or_unsure_one(settings, given, source, reason):
    found = accept(REQUEST, given, settings=settings, fallback=True)

    assert (found.source, found.fallback_reason) == (source, reason)


def test_a_bad_precomputed_classification_creates_nothing(settings):
    with pytest.raises(BadInput):
        accept(REQUEST, "no idea", settings=settings)

    assert not settings.home.exists()


def test_an_unsure_answer_does_not_give_way_to_a_guess(settings):
    given = {"workflow_type": "research-and-plan", "confidence": 0.6}

    found = accept("some random text", given, settings=settings, fallback=True)

    assert (found.workflow_type, found.confidence) == ("research-and-plan", 0.6)


@pytest.mark.parametrize(("other", "pauses"), [("debug-only", False), ("research-only", True)])
def test_sure_rules_do_not_overrule_a_doubt_about_editing(settings, other, pauses):
    given = {
        "workflow_type": "full-implementation",
        "confidence": 0.5,
        "alternatives": [{"type": other, "confidence": 0.4}],
    }

    found = accept(REQUEST, given, settings=settings, fallback=True)

    assert (found.workflow_type, found.source) == ("debug-only", "rules")
    assert (found.edit_confidence < settings.confidence_threshold) == pauses


def test_the_model_is_shown_the_request_that_a_follow_up_follows(use_api, settings):
    with MockAPI([SURE]) as api:
        use_api(api)
        classify_follow_up("now plan that", REQUEST, settings=settings)

    assert REQUEST in str(api.requests)
