"""Statistics of real use, from the log's events and the stored workflows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from commands.insight.events import Answered, Checked, Classified, Corrected, Event, Judged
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
    landed: Ratio  # Of the finished.
    calls_per_request: float | None  # The mean, over the finished that wfsm ran an agent for.
    caught: dict[str, Ratio]  # By check: the workflows that it failed at least once.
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
        workflows=_workflows(workflows, [event for event in events if isinstance(event, Checked)]),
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


def _workflows(workflows: Sequence[Record], checks: Sequence[Checked]) -> Workflows:
    finished = [workflow for workflow in workflows if workflow.status == "complete"]
    calls = [workflow.usage.calls for workflow in finished if workflow.usage.calls]
    return Workflows(
        count=len(workflows),
        statuses=tally(workflow.status for workflow in workflows),
        finished=Ratio.of(len(finished), len(workflows)),
        verified=Ratio.among(workflow.verified for workflow in finished),
        landed=Ratio.among(workflow.landed is not None for workflow in finished),
        calls_per_request=round(fmean(calls), 2) if calls else None,
        caught=_caught(workflows, checks),
        cost=Cost.of(workflow.cost_usd for workflow in workflows),
    )


def _caught(workflows: Sequence[Record], checks: Sequence[Checked]) -> dict[str, Ratio]:
    """A checkpoint keeps only the latest results, so a failure since mended is found in the log."""
    ids = {workflow.id for workflow in workflows}
    failed = {
        (each.id, each.check) for each in checks if each.result == "failed" and each.id in ids
    }
    for workflow in workflows:
        failed |= {(workflow.id, each.check) for each in workflow.proofs if each.result == "failed"}
        if workflow.worktree and workflow.worktree.failures:
            failed.add((workflow.id, "landing"))
    counts = Counter(sorted(check for _, check in failed))
    return {check: Ratio.of(count, len(ids)) for check, count in counts.most_common()}
