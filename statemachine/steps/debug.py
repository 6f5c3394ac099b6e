"""Debug: one debugger makes the planned fix, or puts right what the last round found."""

from __future__ import annotations

from typing import TYPE_CHECKING

from statemachine.checks.edits import changed_the_project, is_idle, made_a_change, names_leftovers
from statemachine.checks.outcomes import Outcome, Passed
from statemachine.checks.output import written
from statemachine.prompts import quote
from statemachine.record import Record
from statemachine.states import DEBUG
from statemachine.steps.step import Role, Step, Work

if TYPE_CHECKING:
    from statemachine.workspace.workspace import Workspace

DEBUGGER = Role(
    name="debugger",
    folder="debug",
    edits=True,
    instructions="""\
You are putting right what is described below. Find the cause, and fix it with the smallest sound
change. Do not weaken or skip a test or a check to make it pass. Leave unrelated failures and
other people's uncommitted work alone, and do not commit or push.""",
    form="Markdown: the cause, the fix, and what you ran to check it.",
)
_PLANNED_FIX = (
    "Fix the fault that the request reports. Reproduce it first, add a test that would have "
    "caught it, and run the tests."
)


def one_fix(record: Record) -> list[Work]:
    failure, baseline = record.failure, record.baseline
    asked = "Make the changes that are asked for below." if record.visit.note else _PLANNED_FIX
    parts = [] if failure else [asked]
    # The brief of a deep proof has already told new failures from old ones.
    if baseline and baseline.tests == "failed" and not (failure and record.flow.deep):
        parts.append(
            "The tests already failed before this work began. Of those failures, fix only what "
            f"belongs to the request, and leave unrelated ones alone:\n{quote(baseline.report)}"
        )
    return [Work("debug_report", "Debugging", "\n\n".join(parts))]


def made_a_fix(record: Record, space: Workspace) -> Outcome:
    """After a failure, the next round shows whether changing nothing was the right answer."""
    if not is_idle(record, space):
        return Passed("a fix is made")
    if record.failure is None and not isinstance(verdict := made_a_change(record, space), Passed):
        return verdict
    return Passed("the debug step changed nothing", notices=["The debug step changed nothing."])


STEP = Step(
    state=DEBUG,
    role=DEBUGGER,
    tasks=one_fix,
    checks=(written, made_a_fix, names_leftovers, changed_the_project),
)
