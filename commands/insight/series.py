"""Sorting classifications into the columns of the dashboard's charts."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta

from commands.insight.charts import Column
from commands.insight.events import Classified
from commands.insight.periods import parse_moment

DAYS = 14
_LATENCY_EDGES_MS = (1, 10, 100, 500, 1000, 2000, 5000)
_LATENCY_LABELS = ("<1 ms", "<10 ms", "<0.1 s", "<0.5 s", "<1 s", "<2 s", "<5 s", "slower")


def by_day(events: Sequence[Classified], today: date) -> list[Column]:
    """Count each of the last `DAYS` days' classifications, with the fallbacks apart."""
    counts = Counter(
        (moment.date(), event.fallback_reason is not None)
        for event in events
        if (moment := parse_moment(event.timestamp))
    )
    days = (today - timedelta(days=back) for back in reversed(range(DAYS)))
    return [
        (f"{day.day} {day:%b}", {"main": counts[day, False], "caution": counts[day, True]})
        for day in days
    ]


def by_latency(events: Sequence[Classified]) -> list[Column]:
    """Count the classifications in each range of time, with those that called a model apart."""
    counts = Counter(
        (bisect_right(_LATENCY_EDGES_MS, event.latency_ms), event.called_model)
        for event in events
        if event.latency_ms is not None
    )
    return [
        (label, {"main": counts[index, False], "other": counts[index, True]})
        for index, label in enumerate(_LATENCY_LABELS)
    ]


def by_confidence(events: Sequence[Classified], threshold: float) -> list[Column]:
    """Count the classifications in each tenth of confidence, with the unsure ones apart."""
    counts = Counter(
        (min(int(event.confidence * 10), 9), event.confidence < threshold)
        for event in events
        if event.confidence is not None
    )
    return [
        (f"{tenth / 10}+", {"main": counts[tenth, False], "caution": counts[tenth, True]})
        for tenth in range(10)
    ]
