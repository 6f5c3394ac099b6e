"""Document: one documenter brings the docs up to date. Code that it changes is checked again."""

from statemachine.checks.edits import names_leftovers
from statemachine.checks.outcomes import Passed
from statemachine.checks.output import written
from statemachine.states import DOCUMENT
from statemachine.steps.step import Role, Step, Work

DOCUMENTER = Role(
    name="documenter",
    folder="docs",
    edits=True,
    instructions="""\
You are documenting the work done for the request below. Bring the README, the docs and the
changelog up to date where the work has outdated them, and nowhere else. Do not change how the
code behaves, and do not commit or push.""",
    form="Markdown: a summary of the whole change for its users, and the documents that you "
    "updated.",
)

STEP = Step(
    state=DOCUMENT,
    role=DOCUMENTER,
    tasks=lambda record: [Work("summary", "Documentation")],
    checks=(written, names_leftovers, lambda record, space: Passed("the work is documented")),
)
