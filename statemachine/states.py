"""The states, the moves between them and each scope's route. This file is data and does no I/O."""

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

# Where a route has both, TEST and DEBUG are a loop, and DEBUG is entered only after a failure.
ROUTES: dict[Scope, tuple[State, ...]] = {
    Scope.RESEARCH_ONLY: (RESEARCH, COMPLETE),
    Scope.RESEARCH_AND_PLAN: (RESEARCH, PLAN, COMPLETE),
    Scope.RESEARCH_AND_REVISE: (RESEARCH, PLAN, COMPLETE),
    Scope.FULL_IMPLEMENTATION: (RESEARCH, PLAN, IMPLEMENT, TEST, DEBUG, DOCUMENT, COMPLETE),
    Scope.DEBUG_ONLY: (RESEARCH, PLAN, DEBUG, COMPLETE),
    Scope.IMPLEMENT_ONLY: (IMPLEMENT, COMPLETE),
    Scope.TEST_AND_DEBUG: (IMPLEMENT, TEST, DEBUG, COMPLETE),
}
QUICK_ROUTE = (IMPLEMENT, TEST, DEBUG, COMPLETE)
PLANNED_ROUTE = (IMPLEMENT, TEST, DEBUG, DOCUMENT, COMPLETE)

TERMINALS: dict[Scope, State] = {
    Scope.RESEARCH_ONLY: RESEARCH,
    Scope.RESEARCH_AND_PLAN: PLAN,
    Scope.RESEARCH_AND_REVISE: PLAN,
    Scope.FULL_IMPLEMENTATION: COMPLETE,
    Scope.DEBUG_ONLY: DEBUG,
    Scope.IMPLEMENT_ONLY: IMPLEMENT,
    Scope.TEST_AND_DEBUG: COMPLETE,
}

EDITING_STATES = frozenset({IMPLEMENT, DEBUG, DOCUMENT})


def route_for(scope: Scope, *, quick: bool = False, has_plan: bool = False) -> list[State]:
    if scope is Scope.FULL_IMPLEMENTATION and (quick or has_plan):
        return list(QUICK_ROUTE if quick else PLANNED_ROUTE)
    return list(ROUTES[scope])


def is_route(scope: Scope, route: list[State]) -> bool:
    shortcuts = (route_for(scope, quick=True), route_for(scope, has_plan=True))
    return route == route_for(scope) or route in shortcuts
