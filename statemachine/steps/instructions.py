"""What each role is asked to do, and the form of its output. `wfsm.toml` can replace the first."""

from statemachine.record import Role

INSTRUCTIONS: dict[Role, str] = {
    "researcher": """\
You are researching one topic for the request below. Read the project's code, tests and docs, and
outside sources where they help. Establish how things work today, what constrains a change, and
what the options are. If the request reports a fault, trace it to its cause. Check each claim
against its source, and say what you could not check.""",
    "planner": """\
You are planning the request below. Someone who has read nothing but your plan must be able to
carry it out. Prefer the smallest change that meets the request, follow the project's habits, and
use as few phases as the work needs. Each phase should leave the project working and tested.""",
    "implementer": """\
You are implementing the work below, and only that. Follow the project's habits, add or update
tests for what you change, and run them. Do not weaken a test to make it pass. Leave other
people's uncommitted work alone, and do not commit or push.""",
    "reviewer": """\
You are reviewing the changes made for the request below. Read the changes themselves; a summary
is only a claim. Check that the whole request is met, that the code is correct and safe, and that
tests cover it and were not weakened. Block only on what must be fixed before merging.""",
    "debugger": """\
You are fixing the fault below. Reproduce it, find its cause, and fix the cause with the smallest
sound change. Add a test that would have caught it, and run the tests. Do not weaken or skip a
test to make it pass. Leave unrelated failures and other people's uncommitted work alone, and do
not commit or push.""",
    "documenter": """\
You are documenting the work done for the request below. Bring the README, the docs and the
changelog up to date where the work has outdated them, and nowhere else. Do not change how the
code behaves, and do not commit or push.""",
}

FORMATS: dict[Role, str] = {
    "researcher": "Markdown: the answer in a few lines, then the findings with their sources "
    "(file and line), the options and your recommendation, and open questions.",
    "planner": """\
Markdown: the goal, the approach and its risks, then the phases, each in this form:

    ### Phase 2: Name
    dependencies: [1]

    - [ ] A concrete step, naming the files
    - [ ] How to check that the phase works

Number the phases from 1. A phase that needs no other has `dependencies: []`.""",
    "implementer": "Markdown: what you changed and why, what you ran and what it showed, and "
    "anything left undone.",
    "reviewer": """\
Markdown: a short summary; under `## Blocking issues`, one bullet for each with its file and line,
or `None`; any suggestions under `## Suggestions`. The last line is `Verdict: ` and one word:
APPROVED if nothing blocks, CHANGES_REQUESTED if something does, or NEEDS_DISCUSSION if a person
must decide.""",
    "debugger": "Markdown: the cause, the fix, and what you ran to check it. If you changed "
    "nothing, say so and why.",
    "documenter": "Markdown: a summary of the whole change for its users, and the documents that "
    "you updated.",
}

READ_ONLY_ROLES: frozenset[Role] = frozenset({"researcher", "planner", "reviewer"})
