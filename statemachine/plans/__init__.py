"""Reading plans as people and tools really write them, and marking progress in them.

The readers are imported on first use, so that work without a plan does not compile their patterns.
"""

from typing import TYPE_CHECKING

from classifiers.base.exports import load_export

if TYPE_CHECKING:
    from statemachine.plans.marks import mark_units, stays_open
    from statemachine.plans.model import Account, BadPlan, Plan, Unit, slug_for
    from statemachine.plans.reader import has_units, read_plan

__all__ = [
    "Account",
    "BadPlan",
    "Plan",
    "Unit",
    "has_units",
    "mark_units",
    "read_plan",
    "slug_for",
    "stays_open",
]

_HOMES = {
    **dict.fromkeys(("mark_units", "stays_open"), "statemachine.plans.marks"),
    **dict.fromkeys(("Account", "BadPlan", "Plan", "Unit", "slug_for"), "statemachine.plans.model"),
    **dict.fromkeys(("has_units", "read_plan"), "statemachine.plans.reader"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        return load_export(__name__, _HOMES, name)
