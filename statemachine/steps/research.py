"""Research: one researcher for each topic, side by side, changing nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING

from classifiers.base.text import count
from classifiers.scope import Scope
from statemachine.checks.edits import no_stray_edits
from statemachine.checks.outcomes import Missing, Outcome, Passed
from statemachine.checks.output import written
from statemachine.prompts import quote, render
from statemachine.record import Assignment, Record
from statemachine.states import RESEARCH
from statemachine.steps.step import Role, Step, Work

if TYPE_CHECKING:
    from classifiers.classification import Topic
    from statemachine.workspace.workspace import Workspace

RESEARCHER = Role(
    name="researcher",
    folder="reports",
    instructions="""\
You are researching one topic for the request below. Read the project's code, tests and docs, and
outside sources where they help. Establish how things work today, what constrains a change, and
what the options are. If the request reports a fault, trace it to its cause. Check each claim
against its source, and say what you could not check.""",
    form="Markdown: the answer in a few lines, then the findings with their sources "
    "(file and line), the options and your recommendation, and open questions.",
)


def one_for_each_topic(record: Record) -> list[Work]:
    topics = record.classification.research_topics
    return [Work(each.filename_slug, each.short_name, _brief(record, each)) for each in topics]


def _brief(record: Record, topic: Topic) -> str:
    name, description = topic.short_name, topic.detailed_description
    text = description if _plain(description).startswith(_plain(name)) else f"{name}: {description}"
    if len(record.classification.research_topics) > 1:
        return f"Your topic:\n{quote(text)}"
    whole = "You are the only researcher, so your topic is the whole request."
    adds_nothing = _plain(description) in _plain(record.description)
    return whole if adds_nothing else f"{whole} It includes:\n{quote(text)}"


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).removesuffix("…")


def is_research(record: Record, space: Workspace) -> Outcome:
    """A report that repeats its prompt, or mostly cites files that do not exist, is no evidence."""
    tasks = record.visit.tasks
    problems = {task.id: problem for task in tasks if (problem := _problem(record, space, task))}
    if problems and record.flow.deep:
        return Missing(problems)
    answers = "\n\n".join(space.output(task).opening for task in tasks)
    reports = count(len(record.classification.research_topics), "research report")
    return Passed(f"{reports} written", remarks={"Answer": answers})


def _problem(record: Record, space: Workspace, task: Assignment) -> str | None:
    report = space.output(task)
    if report.repeats(render(record, task).prompt):
        return f"{report.path} repeats its prompt, and reports no research."
    cited = report.cited_files
    absent = space.absent_among(cited)
    if len(absent) > max(1, len(cited) / 2):
        return f"{report.path} mostly cites files that do not exist: {', '.join(absent[:5])}."
    return None


STEP = Step(
    state=RESEARCH,
    role=RESEARCHER,
    tasks=one_for_each_topic,
    checks=(written, is_research, no_stray_edits),
    needs_plan=lambda record: record.scope is Scope.RESEARCH_AND_REVISE,
)
