"""The eight states and the moves between them, as in the bash original. This file does no I/O."""

from enum import StrEnum

from classifiers.base.errors import choose
from classifiers.scope import Scope


class State(StrEnum):
    """The eight states, in the order of their phase numbers."""

    INITIALIZE = "initialize"
    RESEARCH = "research"
    PLAN = "plan"
    IMPLEMENT = "implement"
    TEST = "test"
    DEBUG = "debug"
    DOCUMENT = "document"
    COMPLETE = "complete"

    @classmethod
    def parse(cls, typed: str) -> "State":
        return choose("state", typed, cls)

    @property
    def phase(self) -> int:
        return list(State).index(self)


INITIALIZE, RESEARCH, PLAN, IMPLEMENT, TEST, DEBUG, DOCUMENT, COMPLETE = State

TABLE: dict[State, tuple[State, ...]] = {
    INITIALIZE: (RESEARCH, IMPLEMENT),
    RESEARCH: (PLAN, COMPLETE),
    PLAN: (IMPLEMENT, COMPLETE, DEBUG),
    IMPLEMENT: (TEST, COMPLETE),
    TEST: (DEBUG, DOCUMENT, COMPLETE),
    DEBUG: (TEST, DOCUMENT, COMPLETE),
    DOCUMENT: (COMPLETE,),
    COMPLETE: (),
}

TERMINALS: dict[Scope, State] = {
    Scope.RESEARCH_ONLY: RESEARCH,
    Scope.RESEARCH_AND_PLAN: PLAN,
    Scope.RESEARCH_AND_REVISE: PLAN,
    Scope.FULL_IMPLEMENTATION: COMPLETE,
    Scope.DEBUG_ONLY: DEBUG,
    Scope.IMPLEMENT_ONLY: IMPLEMENT,
    Scope.TEST_AND_DEBUG: COMPLETE,
}


def path_between(source: State, dest: State) -> list[State]:
    """List the states entered on the table's shortest way to `dest`; none if there is no way."""
    paths: dict[State, list[State]] = {source: []}
    queue = [source]
    for state in queue:
        for onward in TABLE[state]:
            if onward not in paths:
                paths[onward] = [*paths[state], onward]
                queue.append(onward)
    return paths.get(dest, [])
