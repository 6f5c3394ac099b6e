"""Reading a classification as agents, models and plug-ins really write it."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
    model_validator,
)

from classifiers.base.config import describe
from classifiers.base.errors import BadInput, warn
from classifiers.base.prose import find_json
from classifiers.base.text import printable
from classifiers.classification import (
    MAX_TOPICS,
    Alternative,
    Classification,
    ClassificationLike,
    Size,
    Topic,
)
from classifiers.scope import Scope
from classifiers.topic_names import settle_topics

MAX_TEXT_CHARACTERS = 1_000_000
MAX_FIELD_CHARACTERS = 100_000
MAX_LIST_ITEMS = 100

_TYPE_KEYS = ("workflow_type", "classification")
_SIGNAL = re.compile(r"CLASSIFICATION_(RESULT|COMPLETE)", re.IGNORECASE)
_HINT = 'Give an object such as {"workflow_type": "research-only", "confidence": 0.9}.'


def read_classification(
    given: ClassificationLike, text: str, *, source: str = "precomputed"
) -> Classification:
    """Validate `given`, a classification of the request `text`, and fill in what it leaves out."""
    try:
        draft = _Draft.model_validate(_fields_of(given))
    except ValueError as error:
        raise _bad_classification(error) from None
    if len(draft.research_topics) > MAX_TOPICS:
        warn(f"Only the first {MAX_TOPICS} of {len(draft.research_topics)} topics are kept.")
    named = [topic.as_topic() for topic in draft.research_topics[:MAX_TOPICS]]
    topics = settle_topics(named, draft.research_complexity, text)
    return Classification(
        workflow_type=draft.workflow_type,
        confidence=draft.confidence,
        reasoning=draft.reasoning,
        research_complexity=len(topics),
        research_topics=topics,
        alternatives=tuple(Alternative(it.type, it.confidence) for it in draft.alternatives),
        source=source,
        size=draft.size if draft.workflow_type.changes_code else None,
    )


def _fields_of(given: object) -> Mapping[str, object]:
    if isinstance(given, Classification):
        # A record without topics has the default complexity, which nobody chose.
        unset = not given.research_topics and given.research_complexity == 1
        return {**vars(given), "research_complexity": None} if unset else vars(given)
    if isinstance(given, str):
        return _find_object(given)
    if isinstance(given, Mapping):
        return _unwrap(given)
    raise ValueError(f"it is {type(given).__name__}, not an object")


def _find_object(reply: str) -> Mapping[str, object]:
    """Pick the classification among the objects in `reply`: a signal in front settles it."""
    if len(reply) > MAX_TEXT_CHARACTERS:
        raise ValueError(f"it is longer than {MAX_TEXT_CHARACTERS:,} characters")
    typed = [
        (lead_in, fields)
        for lead_in, value in find_json(reply)
        if isinstance(value, dict) and _type_of(fields := _unwrap(value)) is not None
    ]
    signalled = [fields for lead_in, fields in typed if _SIGNAL.search(lead_in)]
    candidates = signalled or [fields for _, fields in typed]
    if not candidates:
        raise ValueError("it has no object with a workflow_type")
    if any(_type_of(fields) != _type_of(candidates[0]) for fields in candidates[1:]):
        raise ValueError("it holds several classifications that disagree")
    return candidates[-1]


def _unwrap(given: Mapping[Any, object]) -> Mapping[str, object]:
    """Look inside an object that holds its classification, as a workflow's JSON does."""
    fields = _tidy(given)
    inner = fields.get("classification")
    return _tidy(inner) if isinstance(inner, Mapping) else fields


def _tidy(given: Mapping[Any, object]) -> dict[str, object]:
    """Lower the keys' case, and take null to mean that a field was left out."""
    return {str(key).strip().lower(): value for key, value in given.items() if value is not None}


def _type_of(fields: Mapping[str, object]) -> object:
    return next((fields[key] for key in _TYPE_KEYS if key in fields), None)


def _bad_classification(error: ValueError) -> BadInput:
    cause, hint = str(error), _HINT
    if isinstance(error, ValidationError):
        cause = describe(error)
        inner = error.errors()[0].get("ctx", {}).get("error")
        if isinstance(inner, BadInput):
            cause, hint = inner.message, inner.hint
    message = f"The classification is not valid: {cause.removesuffix('.')}."
    return BadInput(message, hint, code="bad-classification")


def _scope(value: object) -> Scope:
    if not isinstance(value, str):
        raise ValueError("Input should be the name of a scope")
    return Scope.parse(value)


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("Input should be a number, not true or false")
    return value


def _size(value: object) -> str | None:
    """Take any other word, such as "medium", to mean that the size is not known."""
    word = str(value).strip().lower()
    return word if word in ("small", "large") else None


_Scope = Annotated[Scope, BeforeValidator(_scope)]
_Confidence = Annotated[
    float, Field(ge=0, le=1, allow_inf_nan=False), BeforeValidator(_not_boolean)
]
_Complexity = Annotated[int, Field(ge=1, le=MAX_TOPICS), BeforeValidator(_not_boolean)]
_Text = Annotated[str, Field(max_length=MAX_FIELD_CHARACTERS), AfterValidator(printable)]


class _Lenient(BaseModel, str_strip_whitespace=True):
    @model_validator(mode="before")
    @classmethod
    def _tidy_keys(cls, value: object) -> object:
        if isinstance(value, Topic | Alternative):
            return vars(value)
        return _tidy(value) if isinstance(value, Mapping) else value


class _DraftTopic(_Lenient):
    short_name: _Text = Field("", validation_alias=AliasChoices("short_name", "name"))
    detailed_description: _Text = Field(
        "", validation_alias=AliasChoices("detailed_description", "description")
    )
    filename_slug: _Text = Field("", validation_alias=AliasChoices("filename_slug", "slug"))
    research_focus: _Text | list[_Text] = ""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: object) -> object:
        if isinstance(value, str):
            return {"short_name": value}
        if not isinstance(value, Mapping | Topic):
            raise ValueError("A topic should be a name or an object")
        return value

    def as_topic(self) -> Topic:
        focus = self.research_focus
        parts = [self.detailed_description, *([focus] if isinstance(focus, str) else focus)]
        return Topic(self.short_name, "\n".join(filter(None, parts)), self.filename_slug)


class _DraftAlternative(_Lenient):
    type: _Scope = Field(validation_alias=AliasChoices("type", *_TYPE_KEYS))
    confidence: _Confidence = 0.0


class _Draft(_Lenient):
    workflow_type: _Scope = Field(validation_alias=AliasChoices(*_TYPE_KEYS))
    confidence: _Confidence = 1.0
    reasoning: _Text = ""
    research_complexity: _Complexity | None = None
    research_topics: list[_DraftTopic] = Field(
        [], max_length=MAX_LIST_ITEMS, validation_alias=AliasChoices("research_topics", "subtopics")
    )
    alternatives: list[_DraftAlternative] = Field([], max_length=MAX_LIST_ITEMS)
    size: Annotated[Size | None, BeforeValidator(_size)] = None
