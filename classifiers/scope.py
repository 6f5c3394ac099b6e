"""The kinds of workflow that a request can need."""

from enum import StrEnum

from classifiers.base.errors import choose


class Scope(StrEnum):
    RESEARCH_ONLY = "research-only"
    RESEARCH_AND_PLAN = "research-and-plan"
    RESEARCH_AND_REVISE = "research-and-revise"
    FULL_IMPLEMENTATION = "full-implementation"
    DEBUG_ONLY = "debug-only"
    IMPLEMENT_ONLY = "implement-only"
    TEST_AND_DEBUG = "test-and-debug"

    @classmethod
    def parse(cls, typed: str) -> "Scope":
        return choose("scope", typed, cls)

    @property
    def changes_code(self) -> bool:
        return not self.startswith("research")


# Classifiers choose among these. The other two scopes are for callers who name one.
CLASSIFIABLE = tuple(Scope)[:5]
