"""Review: a reviewer reads the change and its proof, and gives a verdict. Custom reviews too."""

from __future__ import annotations

from typing import TYPE_CHECKING

from classifiers.base.errors import BadInput
from statemachine.checks.command import check_is_stale, own_check
from statemachine.checks.edits import no_stray_edits, proof_of_change
from statemachine.checks.outcomes import Facts, Failed, Missing, More, Outcome, Passed, Undecided
from statemachine.checks.output import redo, written
from statemachine.prompts import quote
from statemachine.record import FlowStep, Proof, Record, Result
from statemachine.states import TEST
from statemachine.steps.step import Role, Step, Work

if TYPE_CHECKING:
    from statemachine.workspace.workspace import Changes, Workspace

REVIEWER = Role(
    name="reviewer",
    folder="reviews",
    instructions="""\
You are reviewing the changes made for the request below. Read the changes themselves; a summary
is only a claim. Check that the whole request is met, that the code is correct and safe, that tests
cover it and were not weakened, and that no scratch file, such as a backup or saved output, is left
among the changes. Block only on what must be fixed before merging.""",
    form="""\
Markdown: a short summary; under `## Blocking issues`, one bullet for each with its file and line,
or `None`; any suggestions under `## Suggestions`. The last line is `Verdict: ` and one word:
APPROVED if nothing blocks, CHANGES_REQUESTED if something does, or NEEDS_DISCUSSION if a person
must decide.""",
)
_NO_VERDICT = (
    "Your last review gave no verdict. Write it again, and end it with the verdict's line."
)


def is_handed_out(record: Record, space: Workspace) -> Outcome:
    """The task comes from a check, and not from `tasks`, because its diff needs the workspace."""
    if record.visit.tasks:
        return Passed()
    changes = space.changes_since(record.baseline.tree if record.baseline else None)
    if not (record.step and record.step.judges):
        scope = "No code has changed yet. Review the work that is listed below."
    elif changes.names is None:
        scope = "There is no record of what changed. Find it from the summaries and the code."
    elif not changes.names:
        scope = "No file has changed since the work began. Is the request met all the same?"
    else:
        scope = (
            "Review the changes in the diff that is listed below. Anything else that is "
            "uncommitted was there before, and is not under review. The changed files are:\n"
            + quote("\n".join(changes.names[:100]))
        )
    # Steps after the one that made the change may have added to it.
    proofs = [
        proof_of_change(record, space)
        if (each.check, each.result) == ("changed", "passed")
        else each
        for each in record.proofs
    ]
    shown = "\n".join(f"{each.check}: {each.result}: {each.detail}" for each in proofs)
    proof = f"\nWhat wfsm has checked:\n{quote(shown)}" if shown else ""
    care = "\nNo tests were run, so read with extra care." if record.tests == "not-run" else ""
    name = record.visit.step or ""
    return More([Work(name, name.capitalize(), scope + proof + care, attachment=changes.patch())])


def approves(record: Record, space: Workspace) -> Outcome:
    (task,), name = record.visit.tasks, record.visit.step or ""
    output, first = record.path(task.output), task.redoes or task.id
    title = "the review" if name == "review" else f"the {name} review"
    try:
        review = space.read_review(output)
    except BadInput as error:
        return Missing({task.id: str(error)})
    if not review.stated and record.flow.deep and f"verdict:{first}" not in record.sent_back:
        return More([redo(task, _NO_VERDICT)], once=f"verdict:{first}")

    def facts(result: Result, detail: str) -> Facts:
        return Facts(
            proofs=[Proof(name, result, detail)],
            verdict=review.verdict.value,
            tree=record.visit.tree,  # What the reviewer was shown.
            remarks={"Suggested" if name == "review" else name: "\n".join(review.suggestions)},
        )

    if review.verdict == "APPROVED":
        tests = "tests not run" if record.tests == "not-run" else f"the tests {record.tests}"
        return Passed(f"{tests}, {title} approves", **facts("passed", f"{title} approves"))
    if review.verdict == "CHANGES_REQUESTED":
        issues = "\n".join(f"- {issue}" for issue in review.issues) or review.summary
        summary, brief = f"{title} asks for changes", f"The review in {output} asks for changes:"
        return Failed(summary, f"{brief}\n{quote(issues)}", **facts("failed", summary))
    summary = f"the review in {output} needs discussion: {review.summary}".rstrip(".")
    return Undecided("review", summary, **facts("failed", f"{title} needs discussion"))


def is_stale(record: Record, step: FlowStep, changes: Changes) -> bool:
    may_have_changed = changes.names is None and any(task.edits for task in record.visit.tasks)
    code_changed = bool(changes.code) or may_have_changed
    return step.judges and (code_changed or check_is_stale(record, step, changes))


STEP = Step(
    state=TEST,
    role=REVIEWER,
    checks=(is_handed_out, written, no_stray_edits, own_check, approves),
    judges=True,
    is_stale=is_stale,
)
