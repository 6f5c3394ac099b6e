"""What a part of the benchmark is given, and what it gives back."""

from dataclasses import dataclass
from pathlib import Path

from harness.timing import Timing

MEGABYTE = 1_000_000


@dataclass(frozen=True)
class Setup:
    scratch: Path
    rounds: int
    data: Path


@dataclass(frozen=True)
class Target:
    """A figure that must not pass `limit`."""

    subject: str
    measured: float
    limit: float
    unit: str = "×"

    @property
    def met(self) -> bool:
        return 0 < self.measured <= self.limit  # Noise can turn a difference of times negative.


@dataclass(frozen=True)
class Results:
    targets: list[Target]
    timings: dict[str, Timing]
