"""Ask a model one question: from the cache, else within the rate limit and the deadline."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic, TypeVar

from classifiers.base.prose import find_json
from classifiers.base.secrets import hide_secrets
from classifiers.base.text import one_line
from classifiers.classification import FallbackReason
from classifiers.llm import cache, rate_limit
from classifiers.llm.backends import BackendName, backend_name, model_for
from classifiers.llm.prices import cost_of
from classifiers.llm.question import Backend, Fault, Question, Reply
from classifiers.settings import ClassifierSettings

MAX_LOGGED_REPLY = 10_000

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Answer(Generic[_Value]):
    """A value, or the reason why there is none. `log_fields` is empty if no model was asked."""

    value: _Value | None
    failure: FallbackReason | None = None
    log_fields: dict[str, Any] = field(default_factory=dict)
    queued: float = 0.0  # Seconds spent waiting for our own rate limit, which are no latency.


def ask(
    question: Question,
    read: Callable[[object], _Value],
    settings: ClassifierSettings,
    *,
    wait_for_limit: bool = False,
) -> Answer[_Value]:
    """Return what `read` makes of the model's JSON. It raises ValueError for a reply it rejects.

    No fault of the model or its back end is raised. Time spent waiting for the rate limit comes
    on top of the timeout.
    """
    backend = backend_name(settings)
    if backend is None:
        return Answer(None, "no-backend")
    settings = replace(settings, model=model_for(backend, settings.model))
    entry = settings.home and cache.entry_for(settings.home, question, settings.model or backend)
    if entry and (text := cache.recall(entry)):
        with suppress(ValueError):
            fields = _log_fields(settings, backend, Reply(text, cost_usd=0.0), cached=True)
            return Answer(_read_reply(text, read), None, fields)
    reply, queued = _call(_load(backend, settings), question, settings, wait_for_limit)
    if isinstance(reply, Fault):
        fields = _log_fields(settings, backend, Reply("", cost_usd=0.0), error=reply)
        return Answer(None, reply.reason, fields, queued)
    text = hide_secrets(reply.text)
    try:
        if reply.defect:
            raise ValueError(reply.defect)
        value = _read_reply(text, read)
    except ValueError as error:
        fields = _log_fields(settings, backend, reply, error=error)
        return Answer(None, "invalid-reply", fields, queued)
    if entry:
        cache.remember(entry, text)
    return Answer(value, None, _log_fields(settings, backend, reply), queued)


def _load(name: BackendName, settings: ClassifierSettings) -> Backend:
    if name == "api":
        from classifiers.llm.api import call_api

        return call_api
    if name == "cli":
        from classifiers.llm.cli import call_claude

        return partial(call_claude, settings.root)
    from classifiers.llm.agent_call import call_agent

    return partial(call_agent, name)


def _call(
    backend: Backend, question: Question, settings: ClassifierSettings, wait: bool
) -> tuple[Reply | Fault, float]:
    """Call once, and once more if the fault may pass in time. Also give the seconds queued."""
    queued = 0.0
    try:
        with rate_limit.turn(settings.home, wait=wait) as queued:
            deadline = time.monotonic() + settings.timeout
            try:
                return backend(question, settings.model, deadline), queued
            except Fault as fault:
                if fault.retry_after is None or time.monotonic() + fault.retry_after >= deadline:
                    raise
                time.sleep(fault.retry_after)
        left = deadline - time.monotonic()
        with rate_limit.turn(settings.home, wait=wait) as queued_again:
            queued += queued_again
            if queued_again:
                deadline = time.monotonic() + left
            return backend(question, settings.model, deadline), queued
    except Fault as fault:
        return fault, queued


def _read_reply(text: str, read: Callable[[object], _Value]) -> _Value:
    """Read the one answer in `text`. Without enforced schemas it may be fenced, or among prose."""
    values, errors = [], []
    for found in find_json(text):
        try:
            values.append(read(found.value))
        except ValueError as error:
            errors.append(error)
    if not values:
        raise errors[-1]
    if any(value != values[0] for value in values[1:]):
        raise ValueError("it holds several answers that disagree")
    return values[0]


def _log_fields(
    settings: ClassifierSettings,
    backend: BackendName,
    reply: Reply,
    *,
    cached: bool = False,
    error: Exception | None = None,
) -> dict[str, Any]:
    cost = reply.cost_usd
    if cost is None and reply.input_tokens:  # A reply that states no usage was not free.
        cost = cost_of(settings.model, reply.input_tokens, reply.output_tokens)
    return {
        "model": settings.model or f"{backend}'s default",
        "backend": backend,
        "cached": cached,
        # Hide first: a key that was cut in two would no longer be recognised.
        "raw_reply": hide_secrets(reply.text)[:MAX_LOGGED_REPLY] or None,
        "model_error": error and one_line(hide_secrets(getattr(error, "message", str(error))), 300),
        "input_tokens": reply.input_tokens,
        "output_tokens": reply.output_tokens,
        "cost_usd": cost,
    }
