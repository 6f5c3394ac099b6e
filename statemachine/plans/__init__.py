"""Reading plans as people and tools really write them, and marking progress in them."""

from statemachine.plans.marks import mark_units
from statemachine.plans.model import BadPlan, Plan, Unit
from statemachine.plans.reader import has_units, read_plan

__all__ = ["BadPlan", "Plan", "Unit", "has_units", "mark_units", "read_plan"]
