"""What a classifier answers. These are plain records, because every checkpoint holds one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from classifiers.base.bounds import Share, Within
from classifiers.scope import Scope

MAX_TOPICS = 4

FallbackReason = Literal[
    "no-backend",
    "timeout",
    "invalid-reply",
    "low-confidence",
    "rate-limited",
    "auth",
    "unavailable",
]


@dataclass(frozen=True)
class Topic:
    """One subject to research."""

    short_name: str
    detailed_description: str
    filename_slug: str


@dataclass(frozen=True)
class Alternative:
    """A scope that was considered and not chosen."""

    type: Scope
    confidence: Share


@dataclass(frozen=True)
class Classification:
    """Which workflow a request needs, how sure that is, why, and who said so."""

    workflow_type: Scope
    confidence: Share = 1.0
    reasoning: str = ""
    research_complexity: Annotated[int, Within(ge=1, le=MAX_TOPICS)] = 1
    research_topics: tuple[Topic, ...] = ()
    alternatives: tuple[Alternative, ...] = ()
    source: str = "precomputed"
    fallback_reason: FallbackReason | None = None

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
