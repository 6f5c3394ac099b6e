"""The lines of the log that statistics are made from, as typed records."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator, ValidationError

from classifiers.base.bounds import Amount, Share
from classifiers.base.config import validate
from classifiers.base.secrets import hide_secrets
from classifiers.scope import Scope

# A log written by an earlier version may hold secrets that it did not know to hide.
_Request = Annotated[str, AfterValidator(hide_secrets)]


@dataclass(frozen=True)
class Answered:
    """What classifications and judgments both record. `model` is None if none was asked."""

    timestamp: str = ""
    source: str | None = None
    fallback_reason: str | None = None
    reason: str | None = None  # Why nothing answered, as can happen in llm-only.
    latency_ms: Amount | None = None
    model: str | None = None
    model_error: str | None = None
    cached: bool = False
    cost_usd: Amount | None = None

    @property
    def called_model(self) -> bool:
        return self.model is not None and not self.cached


@dataclass(frozen=True)
class Classified(Answered):
    text: _Request = ""
    workflow_type: str | None = None
    confidence: Share | None = None
    model_type: str | None = None
    rules_type: str | None = None
    rules_agreed: bool | None = None


@dataclass(frozen=True)
class Judged(Answered):
    judgment: str | None = None
    answer: Mapping[str, object] | None = None  # Its first field is the ruling.


@dataclass(frozen=True)
class Corrected:
    text: _Request
    was: Scope
    label: Scope
    workflow_id: str | None = None
    timestamp: str = ""


@dataclass(frozen=True)
class Checked:
    """What one check of a workflow's proof showed."""

    id: str
    check: str
    result: str
    timestamp: str = ""


Event = Classified | Judged | Corrected | Checked
RECORDS: dict[str, type[Event]] = {
    "classified": Classified,
    "unclassified": Classified,
    "judged": Judged,
    "corrected": Corrected,
    "check": Checked,
}
EVENTS = (*RECORDS, "moved", "paused", "task", "notice", "landed")  # All that the log holds.


def read_events(lines: Iterable[Mapping[str, object]]) -> Iterator[Event]:
    """Yield the events that have a record. Others are skipped, as is a damaged line."""
    for line in lines:
        if record := RECORDS.get(str(line.get("event"))):
            try:
                yield validate(record, line)
            except ValidationError:
                continue
