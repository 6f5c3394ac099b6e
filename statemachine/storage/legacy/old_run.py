"""The bare form, to which each of the original's forms is reduced, and the run that it describes.

A part that says where the run stands must be sound, or validation fails. A part of the
classification can be worked out again, so an unsound one is only dropped.
"""

from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import AfterValidator, Field, TypeAdapter

from classifiers.base.bounds import Share
from classifiers.classification import MAX_TOPICS
from classifiers.scope import Scope
from statemachine.states import INITIALIZE, State
from statemachine.storage.legacy.fields import IfSound, Section, Text, one_of

# The original's last version knows this as a state that nothing leaves. For us it is a status.
ABANDONED = "abandoned"

_MAX_LISTED = 100  # The original takes more topics than its complexity, and they are kept.
_TOPIC_FIELDS = ("short_name", "detailed_description", "filename_slug", "research_focus")
_TEXTS = TypeAdapter[list[str]](Annotated[list[Text], Field(min_length=1)])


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


def _has_a_subject(topic: dict[str, Any]) -> dict[str, Any]:
    _TEXTS.validate_python([topic[key] for key in _TOPIC_FIELDS if topic.get(key)])
    return topic


_Topic = Text | Annotated[dict[str, Any], AfterValidator(_has_a_subject)]
_Topics = IfSound[Annotated[list[_Topic], Field(max_length=_MAX_LISTED)]]
_Complexity = Annotated[int, Field(ge=1, le=MAX_TOPICS)]


class _Classification(Section):
    research_complexity: IfSound[_Complexity] = None
    research_topics: _Topics = None
    subtopics: _Topics = Field(None, exclude=True)
    confidence: IfSound[Share] = None
    reasoning: IfSound[Text] = None

    def sound_parts(self) -> dict[str, object]:
        # The original's migration fills in defaults, which say nothing about the request.
        if (self.reasoning or "").startswith("Migrated from v"):
            return {}
        parts = {**self.model_dump(), "research_topics": self.research_topics or self.subtopics}
        return {key: value for key, value in parts.items() if value is not None}


class _Config(Section):
    scope: Annotated[str, one_of("scope", Scope)] = Scope.FULL_IMPLEMENTATION
    description: Text = ""
    command: Text = ""


class Bare(Section):
    """The original's own object, and the last three fields, which a wrapper or state file adds."""

    current_state: Annotated[str, one_of("state", [*State, ABANDONED], strict=True)]
    completed_states: list[Annotated[str, one_of("state", State)]] = Field([], fail_fast=True)
    workflow_config: _Config = _Config()
    classification: IfSound[_Classification] = None
    plan: IfSound[Text] = None
    origin: IfSound[Text] = None
    status: object = None

    def as_run(self) -> OldRun:
        # The original can save an empty history as one empty name.
        history = tuple(dict.fromkeys(filter(None, self.completed_states)))
        completed = tuple(name for name in history if isinstance(name, State))
        state, config = self.current_state, self.workflow_config
        scope = config.scope if isinstance(config.scope, Scope) else Scope.FULL_IMPLEMENTATION
        parts = self.classification.sound_parts() if self.classification else {}
        return OldRun(
            state=state if isinstance(state, State) else (INITIALIZE, *completed)[-1],
            scope=scope,
            completed_states=completed,
            description=config.description,
            command=config.command,
            classification={"workflow_type": str(scope), **parts},
            plan=self.plan,
            origin=self.origin or "",
            abandoned=ABANDONED in (state, self.status),
            named_scope=config.scope,
            named_history=history,
        )
