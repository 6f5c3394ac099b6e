"""Statistics of real use, from the log's events and the stored workflows."""

from collections.abc import Sequence
from dataclasses import dataclass

from commands.insight.events import Answered, Classified, Corrected, Event, Judged
from commands.insight.measures import Cost, Latency, Ratio, tally
from statemachine.record import Record


@dataclass(frozen=True)
class Answers:
    """Who answered the classifications or the judgments, how fast and at what price."""

    count: int
    kinds: dict[str, Ratio]
    sources: dict[str, Ratio]
    fallbacks: Ratio
    fallback_reasons: dict[str, Ratio]
    errors: dict[str, Ratio]
    latency_ms: Latency | None
    model_calls: int
    cache_hits: int
    model_latency_ms: Latency | None
    cost: Cost


@dataclass(frozen=True)
class Changes:
    """How often one scope gave way to another, and each such pair as `first -> second`."""

    share: Ratio
    pairs: dict[str, Ratio]


@dataclass(frozen=True)
class Workflows:
    count: int
    statuses: dict[str, Ratio]
    finished: Ratio
    verified: Ratio  # Of the finished.
    cost: Cost


@dataclass(frozen=True)
class Usage:
    classifications: Answers
    judgments: Answers
    disagreement: Changes  # From the rules to the model, among requests that both answered.
    corrections: Changes  # From what it was to what a person chose, per classification.
    workflows: Workflows


def summarise(events: Sequence[Event], workflows: Sequence[Record]) -> Usage:
    classified = [event for event in events if isinstance(event, Classified)]
    judged = [event for event in events if isinstance(event, Judged)]
    compared = [event for event in classified if event.rules_agreed is not None]
    disputed = [(e.rules_type, e.model_type) for e in compared if not e.rules_agreed]
    corrected = [(event.was, event.label) for event in events if isinstance(event, Corrected)]
    return Usage(
        classifications=_answers(classified, tally(event.workflow_type for event in classified)),
        judgments=_answers(judged, tally(event.judgment for event in judged)),
        disagreement=_changes(disputed, len(compared)),
        corrections=_changes(corrected, len(classified)),
        workflows=_workflows(workflows),
    )


def _answers(events: Sequence[Answered], kinds: dict[str, Ratio]) -> Answers:
    calls = [event for event in events if event.called_model]
    return Answers(
        count=len(events),
        kinds=kinds,
        sources=tally(event.source for event in events),
        fallbacks=Ratio.among(event.fallback_reason is not None for event in events),
        fallback_reasons=tally(event.fallback_reason for event in events),
        errors=tally(event.reason for event in events),
        latency_ms=Latency.of(event.latency_ms for event in events),
        model_calls=len(calls),
        cache_hits=sum(event.cached for event in events),
        model_latency_ms=Latency.of(call.latency_ms for call in calls),
        cost=Cost.of(call.cost_usd for call in calls),
    )


def _changes(pairs: Sequence[tuple[str | None, str | None]], total: int) -> Changes:
    names = (f"{first} -> {second}" if first and second else None for first, second in pairs)
    return Changes(Ratio.of(len(pairs), total), tally(names))


def _workflows(workflows: Sequence[Record]) -> Workflows:
    finished = [workflow for workflow in workflows if workflow.status == "complete"]
    return Workflows(
        count=len(workflows),
        statuses=tally(workflow.status for workflow in workflows),
        finished=Ratio.of(len(finished), len(workflows)),
        verified=Ratio.among(workflow.verified for workflow in finished),
        cost=Cost.of(workflow.cost_usd for workflow in workflows),
    )
