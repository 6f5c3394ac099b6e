"""What one `work` is asked to do."""

from dataclasses import dataclass

DEFAULT_WORKERS = 2
MAX_WORKERS = 64
CALLS_EACH = 30


@dataclass(frozen=True)
class Options:
    workers: int = DEFAULT_WORKERS
    max_cost: float | None = None
    max_calls: int | None = None  # None allows `CALLS_EACH` for each workflow.
    land: bool = False
    watch: bool = False
