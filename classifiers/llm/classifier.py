"""A model as a classifier."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from classifiers.base.errors import WfsmError
from classifiers.classification import Classification, FallbackReason
from classifiers.draft import read_classification
from classifiers.llm.ask import ask
from classifiers.llm.backends import PROGRAMS
from classifiers.llm.definitions import INSTRUCTIONS, SCHEMA
from classifiers.llm.question import Question
from classifiers.rules import classify_by_rules
from classifiers.scope import CLASSIFIABLE
from classifiers.settings import ClassifierSettings

_CURES: dict[FallbackReason, str] = {
    "no-backend": "Set ANTHROPIC_API_KEY or put `claude` on PATH",
    "timeout": "Raise WORKFLOW_CLASSIFICATION_TIMEOUT",
    "invalid-reply": "Try again",
    "low-confidence": "Say more plainly what you want",
    "rate-limited": "Try again in a minute",
    "auth": "Check ANTHROPIC_API_KEY or the login of `claude`",
    "unavailable": "Check the network and WORKFLOW_CLASSIFICATION_MODEL",
}


class NoAnswer(WfsmError):
    """The model gave no sure answer. `unsure` is the one that it gave instead, if any."""

    code = "no-answer"

    def __init__(
        self,
        reason: FallbackReason,
        detail: str | None = None,
        *,
        cure: str | None = None,
        unsure: Classification | None = None,
    ) -> None:
        particulars = f": {detail.removesuffix('.')}" if detail else ""
        super().__init__(
            f"No model gave a usable classification ({reason}){particulars}.",
            f"{cure or _CURES[reason]}, or use the mode hybrid, which falls back to the rules.",
        )
        self.reason = reason
        self.unsure = unsure


@dataclass
class ModelClassifier:
    """Returns the model's sure answer, or raises NoAnswer. `log_fields` describes the last call."""

    settings: ClassifierSettings
    wait_for_limit: bool = False
    earlier_request: str = ""  # The request that this one follows.
    log_fields: dict[str, Any] = field(default_factory=dict, init=False)
    _queued: float = field(default=0.0, init=False)

    def latency_ms(self, started: float) -> float:
        """Give the time since `time.perf_counter()` read `started`, less the last call's queue."""
        return round((time.perf_counter() - started - self._queued) * 1000, 3)

    def __call__(self, text: str) -> Classification:
        context = {"earlier_request": self.earlier_request} if self.earlier_request else {}
        answer = ask(
            Question(INSTRUCTIONS, {**context, "request": text}, SCHEMA),
            lambda reply: _read(reply, text),
            self.settings,
            wait_for_limit=self.wait_for_limit,
        )
        found, self._queued = answer.value, answer.queued
        if answer.log_fields:
            self.log_fields = answer.log_fields | _comparison(found, text, self.earlier_request)
        if answer.failure == "no-backend" and (named := self.settings.backend) in PROGRAMS:
            cure = f"Put `{PROGRAMS[named]}` on PATH or set WORKFLOW_CLASSIFICATION_BACKEND=auto"
            raise NoAnswer("no-backend", f"the back end is set to {named}", cure=cure)
        if found is None:
            raise NoAnswer(answer.failure or "invalid-reply", answer.log_fields.get("model_error"))
        if found.confidence < self.settings.confidence_threshold:
            detail = f"it chose {found.workflow_type} with confidence {found.confidence:g}"
            raise NoAnswer("low-confidence", detail, unsure=found)
        return found


def _read(reply: object, text: str) -> Classification:
    if not isinstance(reply, Mapping):
        raise ValueError("the reply is not an object")
    found = read_classification(reply, text, source="llm")
    if found.workflow_type not in CLASSIFIABLE:
        raise ValueError(f"{found.workflow_type} is not a type that a model may choose")
    return found


def _comparison(found: Classification | None, text: str, earlier: str) -> dict[str, object]:
    rules_type = classify_by_rules(text, earlier).workflow_type
    return {
        "model_type": found and found.workflow_type,
        "rules_type": rules_type,
        "rules_agreed": found and found.workflow_type == rules_type,
    }
