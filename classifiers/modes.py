"""The modes: how the rules and a model share the work, and which classifier a name stands for."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from classifiers.base.errors import choose, fold
from classifiers.classification import Alternative, Classification
from classifiers.llm.classifier import ModelClassifier, NoAnswer
from classifiers.plugins import installed_plugins, load_plugin
from classifiers.rules import classify_by_rules


def regex_only(text: str, model: ModelClassifier) -> Classification:
    return classify_by_rules(text, model.earlier_request)


def llm_only(text: str, model: ModelClassifier) -> Classification:
    return model(text)


def hybrid(text: str, model: ModelClassifier) -> Classification:
    try:
        return model(text)
    except NoAnswer as failure:
        by_rules = regex_only(text, model)
        if failure.unsure:
            return settle_doubt(failure.unsure, by_rules, model.settings.confidence_threshold)
        return replace(by_rules, fallback_reason=failure.reason)


def regex_first(text: str, model: ModelClassifier) -> Classification:
    by_rules = regex_only(text, model)
    is_sure = by_rules.confidence >= model.settings.confidence_threshold
    return by_rules if is_sure else hybrid(text, model)


def shadow(text: str, model: ModelClassifier) -> Classification:
    with suppress(NoAnswer):
        model(text)
    return regex_only(text, model)


def settle_doubt(
    unsure: Classification, by_rules: Classification, threshold: float
) -> Classification:
    """Let a model's `unsure` answer give way to the rules' if that is sure, but not to a guess.

    If the model doubted that code is to change, its doubt stays, so that a person is asked first.
    """
    if by_rules.confidence < threshold:
        return unsure
    answer = replace(by_rules, fallback_reason="low-confidence")
    if not answer.workflow_type.changes_code or unsure.edit_confidence >= threshold:
        return answer
    considered = (Alternative(unsure.workflow_type, unsure.confidence), *unsure.alternatives)
    return replace(
        answer,
        confidence=unsure.confidence,
        reasoning=f"{answer.reasoning} The model was not sure that code is to change.",
        alternatives=tuple(other for other in considered if not other.type.changes_code),
    )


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
