"""The bash libraries' calls that classify a request.

Each imports the classifier for itself, because saving and loading share this process's start-up.
"""

import json
import os
from contextlib import suppress
from dataclasses import replace

from classifiers.base.errors import BadInput
from classifiers.base.text import check_request, parse_json
from classifiers.classification import Classification
from classifiers.scope import Scope
from classifiers.settings import load_classifier_settings
from commands.shell.values import compact_json, plan_path_in

# What the original assumes when it cannot classify.
_DEFAULT_SCOPE = Scope.RESEARCH_AND_PLAN
_GUESSED_COMPLEXITY = 2
_EVEN_ODDS = 0.5


def classify(description: str, mode: str = "") -> dict[str, object]:
    from classifiers import modes, stage

    if not description.strip():
        raise BadInput("workflow_description parameter is empty.", "Say what you want done.")
    settings = load_classifier_settings(mode=mode or None)
    mode = modes.resolve_mode(settings.mode)
    # The original's test mode promises that no model is asked.
    offline = os.environ.get("WORKFLOW_CLASSIFICATION_TEST_MODE") == "1"
    answer = stage.classify(description, mode="regex-only" if offline else mode, settings=settings)
    answer = _or_default(answer, description)
    return {**_fields(answer, description), "mode": mode, "method": _method(answer)}


def accept(description: str, given: str) -> dict[str, object]:
    from classifiers import stage

    answer = stage.accept(description, given, settings=load_classifier_settings())
    return _fields(answer, description)


def guess(description: str) -> dict[str, object]:
    """Answer whatever the text and the settings are: by the rules, else as the original would."""
    from classifiers.rules import classify_by_rules
    from classifiers.topic_names import settle_topics

    try:
        answer = _or_default(classify_by_rules(check_request(description)), description)
    except BadInput as error:
        answer, description = Classification(_DEFAULT_SCOPE, 0, error.message), ""
    topics = settle_topics([], _GUESSED_COMPLEXITY, description)
    answer = replace(answer, research_complexity=len(topics), research_topics=topics)
    return _fields(answer, description)


def count_topics(topics_json: str) -> dict[str, object]:
    with suppress(ValueError):
        if isinstance(topics := parse_json(topics_json), list):
            return {"count": len(topics)}
    raise BadInput("research_topics_json must be valid JSON array.", 'Give one such as ["Login"].')


def _or_default(answer: Classification, description: str) -> Classification:
    """Where the rules can only guess, give the original's default, which changes no code.

    wfsm would pause before it acted on such a guess. A bash caller has no pause.
    """
    from classifiers.rules import has_clear_ask

    unlikely = answer.source == "rules" and answer.confidence <= _EVEN_ODDS
    if unlikely and not has_clear_ask(description):
        return replace(answer, workflow_type=_DEFAULT_SCOPE, alternatives=())
    return answer


def _fields(answer: Classification, description: str) -> dict[str, object]:
    titles = [topic.short_name for topic in answer.research_topics]
    topics = [
        {**vars(topic), "research_focus": topic.detailed_description}
        for topic in answer.research_topics
    ]
    document = {**answer.to_dict(), "research_topics": topics, "subtopics": titles}
    revising = answer.workflow_type is Scope.RESEARCH_AND_REVISE
    return {
        "scope": answer.workflow_type,
        "confidence": answer.confidence,
        "reasoning": answer.reasoning,
        "complexity": answer.research_complexity,
        "count": len(titles),
        "titles": compact_json(titles),
        "topics": compact_json(topics),
        "json": json.dumps(document, indent=2, ensure_ascii=False),
        "plan": plan_path_in(description) if revising else "",
    }


def _method(answer: Classification) -> str:
    """Name who answered, in the original's words."""
    if answer.source != "rules":
        return answer.source
    return "regex-fallback" if answer.fallback_reason else "regex"
