"""Scoring a mode's answers against labelled requests. docs/measuring.md defines the terms."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from classifiers.classification import Classification
from classifiers.scope import Scope
from commands.insight.examples import Example
from commands.insight.measures import Cost, Latency, Ratio, tally

NO_ANSWER = "no-answer"
BAND_EDGES = (0.0, 0.5, 0.7, 0.8, 0.9, 1.0)


@dataclass(frozen=True)
class Trial:
    """What one mode made of one example: an `answer`, or the `error` that it gave instead."""

    example: Example
    answer: Classification | None = None
    error: str | None = None
    latency_ms: float | None = None
    cost_usd: float | None = 0.0
    cached: bool = False

    @property
    def predicted(self) -> str:
        return self.answer.workflow_type if self.answer else NO_ANSWER

    @property
    def confidence(self) -> float | None:
        return self.answer.confidence if self.answer else None

    @property
    def correct(self) -> bool:
        return self.predicted in (self.example.label, *self.example.also_ok)

    @property
    def dangerous(self) -> bool:
        """Whether a read-only request was wrongly sent to a scope that changes code."""
        edits = self.answer is not None and self.answer.workflow_type.changes_code
        return edits and not self.example.label.changes_code and not self.correct

    def is_sure(self, threshold: float) -> bool:
        return self.confidence is not None and self.confidence >= threshold


@dataclass(frozen=True)
class Band:
    """The answers with a confidence from `low` up to `high`. Only the top band holds its `high`."""

    low: float
    high: float
    mean_confidence: float | None
    accuracy: Ratio


@dataclass(frozen=True)
class Mistake:
    example: Example
    predicted: str
    confidence: float | None
    dangerous: bool


@dataclass(frozen=True)
class Score:
    accuracy: Ratio
    sure: Ratio
    correct_when_sure: Ratio
    dangerous: Ratio
    dangerous_and_sure: Ratio
    confusion: dict[str, dict[str, int]]  # By label, then by prediction.
    calibration: list[Band]
    latency_ms: Latency | None  # Without the cache hits, which would flatter a model.
    cost: Cost
    cache_hits: int
    sources: dict[str, Ratio]
    fallback_reasons: dict[str, Ratio]
    errors: dict[str, Ratio]
    mistakes: list[Mistake]


@dataclass(frozen=True)
class Disagreement:
    example: Example
    predicted: dict[str, str]  # By mode.
    correct_modes: list[str]


@dataclass(frozen=True)
class Evaluation:
    requests: int
    confidence_threshold: float
    modes: dict[str, Score]
    disagreements: list[Disagreement]


def evaluate(trials: Mapping[str, Sequence[Trial]], threshold: float) -> Evaluation:
    """Score each mode's trials, which are of the same examples in the same order."""
    rows = [dict(zip(trials, row, strict=True)) for row in zip(*trials.values(), strict=True)]
    return Evaluation(
        requests=len(rows),
        confidence_threshold=threshold,
        modes={mode: score(its_trials, threshold) for mode, its_trials in trials.items()},
        disagreements=[found for row in rows if (found := _disagreement(row))],
    )


def score(trials: Sequence[Trial], threshold: float) -> Score:
    """A trial with no answer counts as wrong and unsure, so failing never raises a score."""
    read_only = [trial for trial in trials if not trial.example.label.changes_code]
    return Score(
        accuracy=Ratio.among(trial.correct for trial in trials),
        sure=Ratio.among(trial.is_sure(threshold) for trial in trials),
        correct_when_sure=Ratio.among(t.correct for t in trials if t.is_sure(threshold)),
        dangerous=Ratio.among(trial.dangerous for trial in read_only),
        dangerous_and_sure=Ratio.among(t.dangerous and t.is_sure(threshold) for t in read_only),
        confusion=_confusion(trials),
        calibration=[_band(trials, low, high) for low, high in pairwise(BAND_EDGES)],
        latency_ms=Latency.of(trial.latency_ms for trial in trials if not trial.cached),
        cost=Cost.of(trial.cost_usd for trial in trials),
        cache_hits=sum(trial.cached for trial in trials),
        sources=tally(trial.answer.source if trial.answer else None for trial in trials),
        fallback_reasons=tally(t.answer.fallback_reason if t.answer else None for t in trials),
        errors=tally(trial.error for trial in trials),
        mistakes=[
            Mistake(trial.example, trial.predicted, trial.confidence, trial.dangerous)
            for trial in trials
            if not trial.correct
        ],
    )


def _confusion(trials: Sequence[Trial]) -> dict[str, dict[str, int]]:
    counts = Counter((trial.example.label, trial.predicted) for trial in trials)
    labels = {label for label, _ in counts}
    seen = {name for pair in counts for name in pair}
    columns = [name for name in (*Scope, NO_ANSWER) if name in seen]
    return {
        label: {column: counts[label, column] for column in columns}
        for label in Scope
        if label in labels
    }


def _band(trials: Sequence[Trial], low: float, high: float) -> Band:
    inside = [t for t in trials if t.is_sure(low) and (high == 1 or not t.is_sure(high))]
    confidences = [trial.answer.confidence for trial in inside if trial.answer]
    mean = fmean(confidences) if confidences else None
    return Band(low, high, mean, Ratio.among(trial.correct for trial in inside))


def _disagreement(by_mode: Mapping[str, Trial]) -> Disagreement | None:
    predicted = {mode: trial.predicted for mode, trial in by_mode.items()}
    if len(set(predicted.values())) == 1:
        return None
    example = next(iter(by_mode.values())).example
    return Disagreement(example, predicted, [mode for mode, t in by_mode.items() if t.correct])
