"""Putting an example to a mode: the one part of this package that reaches outside.

It calls the mode itself and not the stage, whose job is to log. So an evaluation shares the cache
and the limit on model calls with real use, and stays out of the statistics of real use.
"""

import time

from classifiers.base.secrets import hide_secrets
from classifiers.llm.classifier import ModelClassifier, NoAnswer
from classifiers.modes import classifier_for
from classifiers.settings import ClassifierSettings
from commands.insight.examples import Example
from commands.insight.scores import Trial


def try_example(example: Example, settings: ClassifierSettings) -> Trial:
    """A model's failure to answer is a result. A broken plug-in raises PluginFailed."""
    model = ModelClassifier(settings, wait_for_limit=True)
    classify = classifier_for(settings.mode, model)
    answer = error = None
    started = time.perf_counter()
    try:
        answer = classify(hide_secrets(example.text))
    except NoAnswer as failure:
        error = failure.reason
    return Trial(
        example,
        answer,
        error,
        latency_ms=model.latency_ms(started),
        cost_usd=model.log_fields.get("cost_usd", 0.0),
        cached=model.log_fields.get("cached", False),
    )
