"""What all of the original's forms have in common, and the checks on each part of it.

A part that says where the run stands must be sound, or the check raises ValueError. A part of
the classification can be worked out again, so an unsound one is only dropped.
"""

import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeGuard, TypeVar

from classifiers.base.errors import BadInput, choose
from classifiers.base.text import one_line
from classifiers.classification import MAX_TOPICS
from classifiers.scope import Scope
from statemachine.states import INITIALIZE, State

# The original's last version knows this as a state that nothing leaves. For us it is a status.
ABANDONED = "abandoned"

_MAX_LISTED = 100  # The original takes more topics than its complexity, and they are kept.
_TOPIC_FIELDS = ("short_name", "detailed_description", "filename_slug", "research_focus")

_Name = TypeVar("_Name", bound=str)


@dataclass(frozen=True)
class OldRun:
    """A run of the original. `origin` is the id that its file gives it, or empty.

    A bash caller may have put names of its own in the scope and the history. Only the two
    `named_` fields keep those.
    """

    state: State
    scope: Scope
    completed_states: tuple[State, ...]
    description: str
    command: str
    classification: dict[str, object]
    plan: str | None
    origin: str
    abandoned: bool
    # An imported workflow's id is made from the repr.
    named_scope: str = field(repr=False)
    named_history: tuple[str, ...] = field(repr=False)

    def require_known_names(self) -> None:
        _check_name("scope", self.named_scope, Scope)
        for name in self.named_history:
            _check_name("state", name, State)


def check_run(
    *,
    state: object,
    history: object,
    config: Mapping[str, object],
    classification: Mapping[str, object],
    plan: object,
    origin: object,
    abandoned: bool = False,
) -> OldRun:
    """Build a run from unchecked parts. `config` may hold `scope`, `description` and `command`."""
    named_history = _check_history(history)
    completed = tuple(name for name in named_history if isinstance(name, State))
    if state == ABANDONED:
        state, abandoned = completed[-1] if completed else INITIALIZE, True
    named_scope = _check_word("scope", config.get("scope") or Scope.FULL_IMPLEMENTATION, Scope)
    scope = named_scope if isinstance(named_scope, Scope) else Scope.FULL_IMPLEMENTATION
    return OldRun(
        state=_check_name("state", state, State),
        scope=scope,
        completed_states=completed,
        description=_check_text("description", config.get("description")),
        command=_check_text("command", config.get("command")),
        classification={"workflow_type": str(scope), **_sound_parts(classification)},
        plan=plan if _is_text(plan) else None,
        origin=origin if _is_text(origin) else "",
        abandoned=abandoned,
        named_scope=named_scope,
        named_history=named_history,
    )


def shown(value: object) -> str:
    return one_line(repr(value), 60)


def _check_history(history: object) -> tuple[str, ...]:
    if not isinstance(history, list):
        raise ValueError(f"its completed states are {shown(history)}, not a list")
    # The original can save an empty history as one empty name.
    states = (_check_word("state", name, State) for name in history if name != "")
    return tuple(dict.fromkeys(states))


def _check_word(kind: str, value: object, names: Iterable[str]) -> str:
    """Return the one of `names` that `value` spells, else `value` if it is a plain word."""
    try:
        return _check_name(kind, value, names)
    except ValueError:
        if isinstance(value, str) and re.fullmatch(r"[\w.-]+", value):
            return value
        raise


def _check_name(kind: str, value: object, names: Iterable[_Name]) -> _Name:
    with suppress(BadInput):
        if isinstance(value, str):
            return choose(kind, value, names)
    raise ValueError(f"{shown(value)} is not a {kind}")


def _check_text(kind: str, value: object) -> str:
    if value in (None, ""):
        return ""
    if not _is_text(value):
        raise ValueError(f"its {kind} is not text")
    return value


def _is_text(value: object) -> TypeGuard[str]:
    """Tell whether `value` is a string, not empty, that a shell variable and a file can hold."""
    return isinstance(value, str) and bool(value) and not re.search("[\0\ud800-\udfff]", value)


def _sound_parts(given: Mapping[str, object]) -> dict[str, object]:
    parts: dict[str, object] = {}
    if (complexity := _number(given.get("research_complexity"))) in range(1, MAX_TOPICS + 1):
        parts["research_complexity"] = int(complexity)
    topics = given.get("research_topics") or given.get("subtopics")
    if isinstance(topics, list) and len(topics) <= _MAX_LISTED and all(map(_is_topic, topics)):
        parts["research_topics"] = topics
    if 0 <= (confidence := _number(given.get("confidence"))) <= 1:
        parts["confidence"] = confidence
    if _is_text(given.get("reasoning")):
        parts["reasoning"] = given["reasoning"]
    return parts


def _number(value: object) -> float:
    try:
        return float(str(value))
    except ValueError:
        return math.nan


def _is_topic(topic: object) -> bool:
    if not isinstance(topic, dict):
        return _is_text(topic)
    given = [topic[key] for key in _TOPIC_FIELDS if topic.get(key) not in (None, "")]
    return bool(given) and all(map(_is_text, given))
