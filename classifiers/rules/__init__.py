"""The offline classifier."""

import re

from classifiers.classification import Alternative, Classification
from classifiers.rules.topics import topics_for
from classifiers.scope import Scope

_ASK = r"(?:^|[.,;:] |\band |\bthen |\bplease )"
_CUES = {
    Scope.RESEARCH_AND_REVISE: r"\b(?:revise|update)\b.{0,60}(?:plan|spec|ticket)",
    Scope.DEBUG_ONLY: _ASK + r"(?:fix|debug|why)\b|\b(?:crash|fail|error|broken)\w*",
    Scope.FULL_IMPLEMENTATION: _ASK + r"(?:implement|add|build|remove|refactor|rename)\b",
    Scope.RESEARCH_AND_PLAN: _ASK + r"(?:plan|design)\b|\b(?:create|write)\b.{0,30}\bplan\b",
    Scope.RESEARCH_ONLY: _ASK + r"(?:research|explain|compare|what|how|review)\b",
}


def classify_by_rules(text: str) -> Classification:
    """Choose the workflow that `text` asks for."""
    scope, confidence, reasoning = Scope.RESEARCH_ONLY, 0.3, "No words say what is wanted."
    for candidate, cue in _CUES.items():
        if found := re.search(cue, text, re.IGNORECASE):
            scope, confidence, reasoning = candidate, 0.8, f'"{found[0].strip()}" decided.'
            break
    topics = topics_for(text)
    other = Alternative(next(other for other in _CUES if other != scope), 0.1)
    return Classification(scope, confidence, reasoning, len(topics), topics, (other,), "rules")


def asks_only_for_diagnosis(text: str) -> bool:
    """Tell whether a debugging request wants the cause and no fix."""
    words = set(re.findall(r"\w+", text.lower()))
    return bool(words & {"why", "explain", "investigate", "cause"}) and "fix" not in words
