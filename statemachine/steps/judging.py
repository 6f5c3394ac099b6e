"""Judging the current step: its outputs, stray edits, the tests and the review.

A step is judged once it has an `outcome`. Until then a call may end in one of four ways: it raises
MissingEvidence, it pauses, it hands out the state's next task, or it leaves tests running.
"""

from collections.abc import Callable
from pathlib import Path

from classifiers.base.errors import BadInput, warn
from classifiers.judgments.review.record import Review
from statemachine import moves, pauses
from statemachine.errors import MissingEvidence
from statemachine.record import Record
from statemachine.states import COMPLETE, DEBUG, DOCUMENT, IMPLEMENT, PLAN, RESEARCH, TEST
from statemachine.steps import tasks
from statemachine.steps.evidence import problem_with
from statemachine.steps.plan import mark_phases
from statemachine.steps.snapshot import code_among, name_files
from statemachine.steps.workspace import Workspace

_STALE = "The code is no longer what was tested, so its checks run again."


def void_stale_verdict(record: Record, space: Workspace) -> None:
    """Reopen a step that passed and then waited for a person, if the code changed meanwhile."""
    if record.step.outcome is None or record.tested_tree is None or record.step.failed:
        return
    if moves.next_on_route(record) in (DOCUMENT, COMPLETE):
        changed = code_among(space.snapshots.changed(record.tested_tree))
        if changed and moves.repeat_checks(record):
            warn(f"{_STALE} Changed: {name_files(changed)}.")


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
        if not self._stop_for_stray_edits():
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
        known = set(step.phases)
        try:
            tasks.assign_next_phase(record)
        except BadInput as error:
            raise MissingEvidence(IMPLEMENT, {task.id: str(error)}) from None
        mark_phases(Path(record.plan or ""), record.marked_phases, done=True)
        if added := [number for number in step.phases if number not in known]:
            self._note_growth(added)
        if step.tasks:
            step.tree = self._space.snapshots.take()
        else:
            self._conclude("every phase is complete")

    def _note_growth(self, added: list[str]) -> None:
        """An agent that adds a phase each time would otherwise never run out of work."""
        record = self._record
        growth = f"The plan has gained phase {', '.join(added)} since the work began."
        if record.next_serial("plan-growth") % record.settings.max_rounds:
            warn(growth)
        else:
            pauses.pause(record, "task-failed", f"{growth} Read {record.plan}: it keeps growing.")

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
        now = self._step.tree and self._space.snapshots.take()
        if self._stop_for_stray_edits(now):
            return
        review = self._read_review(output)
        record.review = review.verdict.value
        stale = code_among(self._space.snapshots.changed(self._step.tree, now))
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
        record.void_checks()
        record.findings = f"Code changed during the review: {name_files(changed)}."
        self._end_round("code changed during the review", failed=True)
        if record.rounds < record.settings.max_rounds:
            warn(_STALE)
            moves.repeat_checks(record)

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
        record, snapshots = self._record, self._space.snapshots
        broken = record.tested_tree and record.tests == "failed"  # By an earlier documenter.
        untested = record.tests in ("not-run", "running")
        if broken or untested or code_among(snapshots.changed(record.tested_tree)):
            if not self._run_tests():
                return
            if record.tests == "failed":
                self._end_round("the tests fail after documenting", failed=True)
                return
        outcome = "the work is documented"
        if unreviewed := name_files(code_among(snapshots.changed(self._step.tree))):
            warn(f"No review has seen what changed while documenting: {unreviewed}.")
            outcome += f"; changed after the review: {unreviewed}"
        self._conclude(outcome)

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

    def _stop_for_stray_edits(self, now: str | None = None) -> bool:
        """Name what this read-only step changed, and say whether that has paused a run."""
        edited = self._space.snapshots.changed(self._step.tree, now, outside_specs=True)
        if not edited or "stray-edits" in self._step.approvals:
            return False
        strays = f"The read-only step {self._record.state} changed {name_files(edited)}."
        if self._record.driver == "runner":
            pauses.pause(self._record, "stray-edits", strays)
            return True
        warn(f"Stray edits, unless they are your own. {strays} Nothing was reverted.")
        return False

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
