"""The classifier stage: check the request, get one answer, and log who gave it and why."""

import time
from collections.abc import Mapping
from dataclasses import replace

from classifiers.base.errors import BadInput
from classifiers.base.log import log_event
from classifiers.base.secrets import hide_secrets
from classifiers.base.text import check_request
from classifiers.classification import Classification, ClassificationLike, Classifier
from classifiers.draft import read_classification
from classifiers.llm.classifier import ModelClassifier, NoAnswer
from classifiers.modes import classifier_for, resolve_mode, settle_doubt
from classifiers.plugins import checked
from classifiers.rules import classify_by_rules
from classifiers.rules.follow_ups import follow_up_topics
from classifiers.settings import ClassifierSettings, load_classifier_settings


def classify(
    text: str,
    *,
    mode: str | None = None,
    classifier: Classifier | None = None,
    settings: ClassifierSettings | None = None,
) -> Classification:
    """Say which workflow the request `text` needs.

    `classifier` wins over `mode`, which wins over `settings`; those default to the environment
    and `wfsm.toml`. Raises BadInput for a bad request or setting, NoAnswer when `llm-only` gets
    no sure answer, and PluginFailed when a plug-in gives none.
    """
    if settings is None:
        settings = load_classifier_settings(mode=mode)
    elif mode is not None:
        settings = replace(settings, mode=mode)
    return classify_with(settings, text, classifier=classifier)


def classify_follow_up(
    text: str, earlier_request: str, *, settings: ClassifierSettings
) -> Classification:
    """Classify a request that follows the work on `earlier_request`, and may lean on it."""
    answer = classify_with(settings, text, earlier_request=earlier_request)
    topics = follow_up_topics(answer.research_topics, text, earlier_request)
    return replace(answer, research_complexity=len(topics), research_topics=topics)


def classify_with(
    settings: ClassifierSettings,
    text: str,
    *,
    classifier: Classifier | None = None,
    wait_for_limit: bool = False,
    earlier_request: str = "",
) -> Classification:
    """Classify and log. `wait_for_limit` queues for the limit on model calls."""
    text = hide_secrets(check_request(text))
    model = ModelClassifier(settings, wait_for_limit, earlier_request)
    if classifier is None:
        mode = resolve_mode(settings.mode)
        decide = classifier_for(mode, model)
    else:
        mode = getattr(classifier, "__name__", type(classifier).__name__)
        decide = checked(classifier, mode)
    started = time.perf_counter()
    try:
        answer = decide(text)
    except NoAnswer as failure:
        facts = {"mode": mode, "text": text, "latency_ms": model.latency_ms(started)}
        log_event(settings, "unclassified", reason=failure.reason, **facts, **model.log_fields)
        raise
    _log(settings, mode, text, answer, model.latency_ms(started), model.log_fields)
    return answer


def accept(
    text: str, given: ClassificationLike, *, settings: ClassifierSettings, fallback: bool = False
) -> Classification:
    """Take a precomputed classification, and call no classifier.

    With `fallback`, one that is invalid or unsure is treated as a model's is in `hybrid`.
    """
    text = hide_secrets(check_request(text))
    mode = resolve_mode(settings.mode)
    started = time.perf_counter()
    try:
        answer = read_classification(given, text)
    except BadInput:
        if not fallback:
            raise
        answer = replace(classify_by_rules(text), fallback_reason="invalid-reply")
    else:
        if fallback and answer.confidence < settings.confidence_threshold:
            answer = settle_doubt(answer, classify_by_rules(text), settings.confidence_threshold)
    _log(settings, mode, text, answer, round((time.perf_counter() - started) * 1000, 3), {})
    return answer


def _log(
    settings: ClassifierSettings,
    mode: str,
    text: str,
    answer: Classification,
    latency_ms: float,
    model_fields: Mapping[str, object],
) -> None:
    log_event(
        settings,
        "classified",
        mode=mode,
        source=answer.source,
        text=text,
        workflow_type=answer.workflow_type,
        size=answer.size,
        confidence=answer.confidence,
        reasoning=answer.reasoning,
        fallback_reason=answer.fallback_reason,
        latency_ms=latency_ms,
        **model_fields,
    )
