"""The few kinds of figure that reports are made of. Each prints itself, also with no data."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

NO_DATA = "n/a"


@dataclass(frozen=True)
class Ratio:
    """So many out of so many. A rate of nothing is None, never zero."""

    count: int
    total: int
    rate: float | None

    @classmethod
    def of(cls, count: int, total: int) -> "Ratio":
        return cls(count, total, count / total if total else None)

    @classmethod
    def among(cls, facts: Iterable[bool]) -> "Ratio":
        listed = list(facts)
        return cls.of(sum(listed), len(listed))

    @property
    def percent(self) -> str:
        return NO_DATA if self.rate is None else f"{self.rate:.1%}"

    def __str__(self) -> str:
        return f"{self.percent} ({self.count} of {self.total})" if self.total else NO_DATA


@dataclass(frozen=True)
class Latency:
    """Percentiles by nearest rank, so each is a time that some call really took."""

    p50: float
    p95: float
    p99: float

    @classmethod
    def of(cls, milliseconds: Iterable[float | None]) -> "Latency | None":
        ordered = sorted(time for time in milliseconds if time is not None)
        if not ordered:
            return None
        return cls(*(ordered[math.ceil(len(ordered) * rank / 100) - 1] for rank in (50, 95, 99)))

    def __str__(self) -> str:
        return ", ".join(f"{name} {duration(time)}" for name, time in vars(self).items())


@dataclass(frozen=True)
class Cost:
    """What is known to have been spent, and how many items have no known price."""

    known_usd: float
    unpriced: int

    @classmethod
    def of(cls, prices: Iterable[float | None]) -> "Cost":
        listed = list(prices)
        known = sum((price for price in listed if price is not None), 0.0)
        return cls(round(known, 8), listed.count(None))

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.known_usd + other.known_usd, self.unpriced + other.unpriced)

    def __str__(self) -> str:
        if not self.unpriced:
            return dollars(self.known_usd)
        if not self.known_usd:
            return f"unknown ({self.unpriced} with no known price)"
        return f"{dollars(self.known_usd)}, plus {self.unpriced} with no known price"


def tally(names: Iterable[str | None]) -> dict[str, Ratio]:
    """Give each name its share of all the items, commonest first. None counts only in the total."""
    counts = Counter(names)
    total = counts.total()
    return {name: Ratio.of(count, total) for name, count in counts.most_common() if name}


def duration(milliseconds: float) -> str:
    if milliseconds >= 999.5:
        return f"{milliseconds / 1000:.1f} s"
    return f"{milliseconds:.0f} ms" if milliseconds >= 10 else f"{milliseconds:.2f} ms"


def dollars(amount: float) -> str:
    """One classification costs a fraction of a cent, so small amounts get more digits."""
    if 0 < amount < 0.0001:
        return f"${amount:.6f}"
    return f"${amount:.4f}" if 0 < amount < 1 else f"${amount:,.2f}"
