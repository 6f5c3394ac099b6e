"""The modes: how the rules and a model share the work, and which classifier a name stands for."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from classifiers.base.errors import choose, fold
from classifiers.classification import Classification
from classifiers.llm.classifier import ModelClassifier, NoAnswer
from classifiers.plugins import installed_plugins, load_plugin
from classifiers.rules import classify_by_rules


def regex_only(text: str, model: ModelClassifier) -> Classification:
    return classify_by_rules(text)


def llm_only(text: str, model: ModelClassifier) -> Classification:
    return model(text)


def hybrid(text: str, model: ModelClassifier) -> Classification:
    try:
        return model(text)
    except NoAnswer as failure:
        return replace(classify_by_rules(text), fallback_reason=failure.reason)


def regex_first(text: str, model: ModelClassifier) -> Classification:
    by_rules = classify_by_rules(text)
    if by_rules.confidence >= model.settings.confidence_threshold:
        return by_rules
    try:
        return model(text)
    except NoAnswer as failure:
        return replace(by_rules, fallback_reason=failure.reason)


def shadow(text: str, model: ModelClassifier) -> Classification:
    with suppress(NoAnswer):
        model(text)
    return classify_by_rules(text)


BUILT_IN = {
    "regex-only": regex_only,
    "llm-only": llm_only,
    "hybrid": hybrid,
    "regex-first": regex_first,
    "shadow": shadow,
}
_OTHER_SPELLINGS = {"llm+regex": "regex-first"}


def resolve_mode(typed: str) -> str:
    """Return the name of the mode or plug-in that `typed` spells."""
    name = fold(typed)
    name = _OTHER_SPELLINGS.get(name, name)
    if name in BUILT_IN:
        return name
    return choose("mode", typed, [*BUILT_IN, *installed_plugins()])


def asks_model(mode: str) -> bool:
    """Tell whether the mode with this resolved name may send a request to a model."""
    return mode in BUILT_IN and mode != "regex-only"


def classifier_for(mode: str, model: ModelClassifier) -> Callable[[str], Classification]:
    """Return a resolved mode as what every classifier is: a callable from text to its answer."""
    return partial(BUILT_IN[mode], model=model) if mode in BUILT_IN else load_plugin(mode)
