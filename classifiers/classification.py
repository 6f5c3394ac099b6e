"""What a classifier answers. These are plain records, because every checkpoint holds one."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal

from classifiers.base.bounds import Share, Within
from classifiers.base.records import Value
from classifiers.scope import Scope

MAX_TOPICS = 4

Size = Literal["small", "large"]
FallbackReason = Literal[
    "no-backend",
    "timeout",
    "invalid-reply",
    "low-confidence",
    "rate-limited",
    "auth",
    "unavailable",
]


class Topic(Value):
    """One subject to research."""

    short_name: str
    detailed_description: str
    filename_slug: str


class Alternative(Value):
    """A scope that was considered and not chosen."""

    type: Scope
    confidence: Share


class Classification(Value):
    """Which workflow a request needs, how sure that is, why, and who said so."""

    workflow_type: Scope
    confidence: Share = 1.0
    reasoning: str = ""
    research_complexity: Annotated[int, Within(ge=1, le=MAX_TOPICS)] = 1
    research_topics: tuple[Topic, ...] = ()
    alternatives: tuple[Alternative, ...] = ()
    source: str = "precomputed"
    fallback_reason: FallbackReason | None = None
    size: Size | None = None  # None if no code is to change, or if the classifier cannot say.

    @property
    def edit_confidence(self) -> float:
        """How sure it is that the request changes code, by whichever scope that does."""
        others = {it.type: it.confidence for it in self.alternatives}
        others.pop(self.workflow_type, None)
        editing = sum(chance for scope, chance in others.items() if scope.changes_code)
        # A model's chances may add up to more than 1, so the others share what its choice leaves.
        share = min(1.0, (1 - self.confidence) / sum(others.values())) if editing else 0.0
        return round(self.confidence * self.workflow_type.changes_code + editing * share, 6)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return {
            **vars(self),
            "workflow_type": str(self.workflow_type),
            "research_topics": [dict(vars(topic)) for topic in self.research_topics],
            "alternatives": [
                {"type": str(other.type), "confidence": other.confidence}
                for other in self.alternatives
            ],
        }


# A classification as a caller may hand it over: the record, its JSON form, or an agent's reply.
ClassificationLike = Classification | Mapping[str, Any] | str
Classifier = Callable[[str], ClassificationLike]
