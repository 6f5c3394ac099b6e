"""What a plan is read into, and the parts that a form finds on the way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from classifiers.base.errors import BadInput

MAX_PLAN_BYTES = 1_000_000
MAX_UNITS = 200
MAX_HEADINGS = 5000

# Rewrites one line of a plan, to say that work is done (True) or open (False).
Mark = Callable[[str, bool], str]


class BadPlan(BadInput):
    code = "bad-plan"


@dataclass(frozen=True)
class Unit:
    """The work of one implementer."""

    key: str  # Unique, fit for a file name, and unchanged by marks and by edits elsewhere.
    name: str
    skipped: str | None  # Why the unit is not to be done.
    brief: str
    reading: list[str]


@dataclass(frozen=True)
class Account:
    """What an implementer says of its unit."""

    left_undone: Sequence[str] = ()
    changed_nothing: bool = False


def slug_for(key: str) -> str:
    """Name the output of a unit's implementer."""
    return f"phase_{key.replace('.', '_')}"


@dataclass(frozen=True)
class Plan:
    units: list[Unit]  # In the order to do them.
    form: str


@dataclass
class Part:
    """A unit as it stands in the document. An empty key is made from the name."""

    key: str
    name: str
    lines: range
    skipped: str | None = None
    marks: list[tuple[int, Mark]] = field(default_factory=list)
    needs: list[str] | None = None  # The keys of earlier parts. None means the one before it.
    also: list[range] = field(default_factory=list)  # Other passages about the same work.

    def __post_init__(self) -> None:
        self.name = self.name or "Untitled item"
