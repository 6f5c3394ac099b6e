"""The two generations of the original, and how November's data differs from ours."""

import os
from enum import StrEnum
from pathlib import Path

from classifiers.scope import CLASSIFIABLE, Scope
from statemachine.states import COMPLETE, DEBUG, DOCUMENT, IMPLEMENT, INITIALIZE, TABLE, TEST, State

# December also added plan → debug. November gets that one, because its own /coordinate needs it.
_DECEMBER_MOVES = {
    (INITIALIZE, IMPLEMENT),
    (IMPLEMENT, COMPLETE),
    (TEST, COMPLETE),
    (DEBUG, DOCUMENT),
}


class Flavour(StrEnum):
    NOVEMBER = "november"
    DECEMBER = "december"

    @classmethod
    def of(cls, folder: Path) -> "Flavour":
        """December moved the libraries from `.claude/lib` to `.claude/lib/workflow`."""
        name = os.path.basename(os.path.abspath(folder))
        return cls.DECEMBER if name == "workflow" else cls.NOVEMBER

    @property
    def scopes(self) -> tuple[Scope, ...]:
        return tuple(Scope) if self is Flavour.DECEMBER else CLASSIFIABLE

    @property
    def table(self) -> dict[State, str]:
        """Each state's next states, joined by commas as the original keeps them."""
        missing = set() if self is Flavour.DECEMBER else _DECEMBER_MOVES
        return {
            state: ",".join(target for target in targets if (state, target) not in missing)
            for state, targets in TABLE.items()
        }
