"""Judging the current step: its outputs, stray edits, the tests and the review.

A step is judged once it has an `outcome`. Until then a call may end in one of four ways: it raises
MissingEvidence, it pauses, it hands out the state's next task, or it leaves tests running.
"""

from collections.abc import Callable
from pathlib import Path

from classifiers.base.errors import BadInput, warn
from classifiers.judgments.reviews.record import Review
from statemachine import pauses
from statemachine.errors import MissingEvidence
from statemachine.record import Record, Step
from statemachine.states import DEBUG, DOCUMENT, IMPLEMENT, PLAN, RESEARCH, TEST
from statemachine.steps import tasks
from statemachine.steps.evidence import problem_with
from statemachine.steps.plan import mark_phases
from statemachine.steps.snapshot import is_prose, name_files
from statemachine.steps.workspace import Workspace


class Judge:
    def __init__(
        self,
        record: Record,
        space: Workspace,
        *,
        read_review: Callable[[Path], Review],
        waited_for: str | None,
    ) -> None:
        self._record, self._step, self._space = record, record.step, space
        self._read_review, self._waited_for = read_review, waited_for

    def judge(self) -> None:
        self._require_outputs()
        {
            RESEARCH: self._read_only,
            PLAN: self._read_only,
            IMPLEMENT: self._implement,
            TEST: self._review if self._step.tasks else self._test,
            DEBUG: self._debug,
            DOCUMENT: self._document,
        }[self._record.state]()

    def _read_only(self) -> None:
        if self._stray_edits() is not None:
            count = len(self._step.tasks)
            reports = f"{count} research report{'s' * (count != 1)} written"
            self._conclude(reports if self._record.state is RESEARCH else "the plan is sound")

    def _implement(self) -> None:
        record, step = self._record, self._step
        tasks.keep_outputs(record)
        if not step.phases:
            self._conclude("the change is made" if step.tasks else "nothing to do in implement")
            return
        finished, (task,) = step.phases.pop(0), step.tasks
        record.marked_phases.append(finished)
        try:
            tasks.assign_next_phase(record)
        except BadInput as error:
            raise MissingEvidence(IMPLEMENT, {task.id: str(error)}) from None
        mark_phases(Path(record.plan or ""), record.marked_phases, done=True)
        if step.tasks:
            step.tree = self._space.snapshots.take()
        else:
            self._conclude("every phase is complete")

    def _test(self) -> None:
        record, snapshots = self._record, self._space.snapshots
        if not self._run_tests():
            return
        if record.tests == "failed":
            self._end_round("the tests failed", failed=True)
            return
        self._step.tree = after = record.tested_tree or snapshots.take()
        before = record.baseline.tree if record.baseline else None
        tasks.assign_review(
            record, snapshots.changed(before, after), snapshots.patch(before, after)
        )

    def _review(self) -> None:
        record, output = self._record, Path(self._step.tasks[0].output)
        if (edited := self._stray_edits()) is None:
            return
        review = self._read_review(output)
        record.review = review.verdict.value
        stale = [name for name in edited if not is_prose(name)]
        if record.review == "CHANGES_REQUESTED":
            issues = "\n".join(f"- {issue}" for issue in review.issues) or review.summary
            record.findings = f"The review in {output} asks for changes:\n{issues}"
            self._end_round("the review asks for changes", failed=True)
        elif stale:
            self._repeat_checks(stale)
        elif record.review == "APPROVED":
            tests = "the tests passed" if record.tests == "passed" else "tests not run"
            self._end_round(f"{tests}, the review approves", failed=False)
        else:
            self._end_round(
                f"the review in {output} needs discussion: {review.summary}", failed=False
            )

    def _repeat_checks(self, changed: list[str]) -> None:
        """Neither tests nor review speak for code that changed after they saw it."""
        record = self._record
        record.tests, record.tested_tree, record.review = "not-run", None, None
        record.findings = f"Code changed during the review: {name_files(changed)}."
        self._end_round("code changed during the review", failed=True)
        if record.rounds < record.settings.max_rounds:
            warn("The code is no longer what was tested, so tests and review run again.")
            record.step = Step(settled=True)

    def _debug(self) -> None:
        record = self._record
        loops_back = TEST in record.route
        if not loops_back and not self._run_tests():
            return
        idle = self._space.snapshots.changed(self._step.tree) == []
        if idle:
            warn("The debug step changed nothing.")
        did = "the debug step changed nothing" if idle else "a fix is made"
        if loops_back:
            self._conclude(did)
        elif record.tests == "not-run":
            self._conclude(f"{did}, tests not run")
        else:
            self._end_round(f"{did}, the tests {record.tests}", failed=record.tests == "failed")

    def _document(self) -> None:
        record = self._record
        changed = self._space.snapshots.changed(record.tested_tree) or []
        if record.tested_tree and (record.tests != "passed" or not all(map(is_prose, changed))):
            if not self._run_tests():
                return
            if record.tests == "failed":
                self._end_round("documenting broke the tests", failed=True)
                return
        self._conclude("the work is documented")

    def _require_outputs(self) -> None:
        record, problems = self._record, {}
        for task in self._step.tasks:
            if task.agent == "started":
                problems[task.id] = (
                    f"its agent did not finish; `wfsm resume {record.id}` redoes it."
                )
            elif problem := problem_with(record, task):
                problems[task.id] = problem
        if problems:
            raise MissingEvidence(record.state, problems)

    def _stray_edits(self) -> list[str] | None:
        """List what this read-only step changed, or pause a run over it and return None."""
        edited = self._space.snapshots.changed(self._step.tree) or []
        if edited and "stray-edits" not in self._step.approvals:
            strays = f"The read-only step {self._record.state} changed {name_files(edited)}."
            if self._record.driver == "runner":
                pauses.pause(self._record, "stray-edits", strays)
                return None
            warn(f"Stray edits, unless they are your own. {strays} Nothing was reverted.")
        return edited

    def _run_tests(self) -> bool:
        """Bring `record.tests` up to date, and say whether they are over."""
        record = self._record
        record.tests, report = self._space.run_tests(waited_for=self._waited_for)
        if record.tests == "failed":
            record.findings = report
        elif record.tests == "passed":
            record.tested_tree = self._space.snapshots.take()
        return record.tests != "running"

    def _end_round(self, outcome: str, *, failed: bool) -> None:
        self._record.rounds += 1
        self._step.failed = failed
        self._conclude(outcome)

    def _conclude(self, outcome: str) -> None:
        tasks.keep_outputs(self._record)
        self._step.outcome = outcome
