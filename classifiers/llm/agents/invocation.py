"""How to start an agent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Invocation:
    argv: Sequence[str]
    stdin: str
    env: Mapping[str, str] = field(default_factory=dict)  # On top of our own environment.


def option(flag: str, value: str | None) -> list[str]:
    """Give a flag and its value, or nothing if there is no value."""
    return [flag, value] if value else []
