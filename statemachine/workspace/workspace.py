"""A workflow's view of the world outside its record, for the length of one pass of the engine.

Checks reach files, snapshots and commands through this, which keeps their own modules light.
"""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from classifiers.base.errors import BadInput
from classifiers.base.text import one_line, read_text
from classifiers.judgments import review
from classifiers.judgments.review.record import Review
from classifiers.llm.backends import with_agent
from classifiers.scope import Scope
from classifiers.settings import ClassifierSettings
from statemachine import plans
from statemachine.checks.outcomes import Facts, Pending
from statemachine.plans import Plan
from statemachine.proof.request import is_a_plain_fault
from statemachine.proof.terms import NO_COMMAND, RESULTS_VARIABLE, Claim, Ground, Report
from statemachine.record import Assignment, Baseline, Record
from statemachine.storage.store import Store
from statemachine.workspace.branches import require_workdir
from statemachine.workspace.git import Git
from statemachine.workspace.history import describe_move, head_of
from statemachine.workspace.jobs import Job, JobResult, JobSpec
from statemachine.workspace.names import code_among, leftovers_among, name_files
from statemachine.workspace.outputs import Output, absent_among
from statemachine.workspace.snapshots import Snapshots


@dataclass(frozen=True)
class Changes:
    """The files that differ between two snapshots. `names` is None if that is not known."""

    snapshots: Snapshots
    before: str | None
    after: str | None
    names: list[str] | None

    def __str__(self) -> str:
        return name_files(self.names or [])

    @property
    def code(self) -> list[str]:
        return code_among(self.names)

    @property
    def new_leftovers(self) -> list[str]:
        names, before = leftovers_among(self.names or []), self.before
        return [
            name for name in names if before and name not in self.snapshots.objects.entries(before)
        ]

    def are_named_in_code(self) -> bool:
        return self.after is None or self.snapshots.is_named_in_code(self.after, self.names or [])

    def patch(self) -> bytes | None:
        return self.snapshots.patch(self.before, self.after) if self.names else None


class Workspace:
    def __init__(
        self,
        store: Store,
        record: Record,
        *,
        waited_for: str | None = None,
        reviews: Mapping[str, Review] | None = None,
    ) -> None:
        self._store, self._record = store, record
        self._waited_for, self._reviews = waited_for, reviews or {}
        self._outputs: dict[str, Output] = {}
        self._changed: dict[str | None, list[str] | None] = {}

    @cached_property
    def snapshots(self) -> Snapshots:
        record = self._record
        plan = record.path(record.plan) if record.plan else None
        return Snapshots(
            Path(record.workdir), self._store.home, folder=record.path(record.folder), plan=plan
        )

    @cached_property
    def now(self) -> str | None:
        """The snapshot of the files as they are."""
        return self.snapshots.take()

    @property
    def judging(self) -> ClassifierSettings:
        """The settings for judgments, which are those that the workflow started with."""
        settings = self._record.settings
        return with_agent(replace(settings.classifier, home=self._store.home), settings.agent)

    def require_workdir(self) -> None:
        require_workdir(self._record)

    def head(self) -> tuple[list[str], str | None]:
        """Return what is checked out, and a notice if others' commits have come in with it."""
        if self._record.head and self._record.visit.waiting_for:
            return self._record.head, None  # A runner asks twice a second until the tests end.
        git = Git(Path(self._record.workdir))
        now = head_of(git) if self._record.baseline else []
        return now, describe_move(git, self._record.head, now)

    def changes_since(self, tree: str | None, *, outside_specs: bool = False) -> Changes:
        if tree not in self._changed:
            is_known = tree is not None and self.now is not None
            self._changed[tree] = self.snapshots.changed(tree, self.now) if is_known else None
        names = self._changed[tree]
        if names and outside_specs:
            specs = self._record.path(self._record.folder).parent.resolve()
            names = [name for name in names if specs not in (self.snapshots.top / name).parents]
        return Changes(self.snapshots, tree, tree and self.now, names)

    def output(self, task: Assignment) -> Output:
        return self._read(task.output)

    def accounts(self) -> list[Output]:
        """List what the agents that may edit have said of their work, the latest first."""
        record = self._record
        editors = {step.name for step in record.flow.steps if step.edits}
        paths = [each.path for each in record.artifacts if each.step in editors]
        paths += [task.output for task in record.visit.tasks if task.edits]
        return [self._read(path) for path in dict.fromkeys(reversed(paths))]

    def problem_with(self, task: Assignment) -> str | None:
        """Say what any output must have and this task's lacks."""
        return self.output(task).problem

    def absent_among(self, names: Sequence[str]) -> list[str]:
        return absent_among(names, Path(self._record.workdir))

    def read_plan(self, path: Path) -> Plan:
        return plans.read_plan(path)

    def mark_phases(self, phases: Mapping[str, bool]) -> None:
        """Make the plan say which of these phases are complete, whatever an agent wrote there."""
        plan = self._record.path(self._record.plan) if self._record.plan else None
        for done in (True, False):
            if plan and plan.is_file() and (keys := [k for k in phases if phases[k] is done]):
                plans.mark_units(plan, keys, done=done, accounts=self._accounts_of(keys))

    def read_review(self, path: Path) -> Review:
        text = read_text(path, lenient=True)
        return self._reviews.get(text) or review.parse_review(text, settings=self.judging)

    def read_ahead(self) -> dict[str, Review]:
        """Read the reviews that are waiting, so that no model is asked under the write lock."""
        record, step, reviews = self._record, self._record.step, {}
        if step and step.kind == "review" and record.visit.outcome is None:
            for task in (each for each in record.visit.tasks if not self.problem_with(each)):
                with suppress(BadInput):  # The check will say what is wrong with it.
                    path = record.path(task.output)
                    reviews[read_text(path, lenient=True)] = self.read_review(path)
        return reviews

    def edited_before_baseline(self) -> list[str]:
        """List the worktree's code that no review has seen, if the baseline is taken now."""
        from statemachine.workspace.unreviewed import edited_before_baseline

        return edited_before_baseline(self._store, self._record, self.snapshots, self.now)

    def take_baseline(self) -> Baseline | Pending:
        settings = self._record.settings
        if not (self._has_commands and settings.baseline_tests and self._record.flow.has("test")):
            return Baseline(self.now)
        if os.environ.get(RESULTS_VARIABLE) and not self._record.visit.job and self.now:
            from statemachine.proof.baseline import known_baseline

            if known := known_baseline(self.ground("baseline"), self.now):
                return known
        result = self._run(
            JobSpec(self.ground()), "the tests, to see how they stand before the work"
        )
        return result if isinstance(result, Pending) else result.baseline or Baseline(self.now)

    def prove(self) -> Report | Pending:
        record = self._record
        if not self._has_commands:
            return Report(self.now, "not-run", [NO_COMMAND])
        result = self._run(JobSpec(self.ground(), self.claim(), deep=record.flow.deep), "the tests")
        return result if isinstance(result, Pending) else result.report

    def run_check(self, name: str, command: str) -> Report | Pending:
        """Run a custom step's `check`, which gets its values from variables."""
        record = self._record
        outputs = [each.path for each in record.artifacts if each.step == name]
        outputs += [task.output for task in record.visit.tasks]
        variables = {
            "WFSM_ID": record.id,
            "WFSM_STATE": record.state.value,
            "WFSM_ROLE": name,
            "WFSM_OUTPUT": str(record.path(outputs[-1])) if outputs else "",
        }
        spec = JobSpec(self.ground(), check=name, variables=variables)
        result = self._run(spec, f"the check of {name}: {one_line(command)}")
        return result if isinstance(result, Pending) else result.report

    def ground(self, name: str = "") -> Ground:
        record = self._record
        return Ground(
            workdir=record.workdir,
            home=str(self._store.home),
            logs=str(self._store.run_folder(record.id)),
            name=name,
            settings=record.settings,
            subfolder=record.settings.folders.get("tests", ""),
            check_folders=record.settings.folders,
            folder=str(record.path(record.folder)),
            plan=str(record.path(record.plan)) if record.plan else None,
        )

    def claim(self) -> Claim:
        record = self._record
        is_about_tests = record.scope is Scope.TEST_AND_DEBUG
        is_a_fix = record.scope is Scope.DEBUG_ONLY and (
            record.diagnosis_only or is_a_plain_fault(record.description)
        )
        return Claim(
            request=record.description,
            earlier=record.open_requests,
            baseline=record.baseline,
            needs_test=False if is_about_tests else is_a_fix or None,
            owns_old_failures=is_about_tests,
            accepted=record.accepted,
        )

    def job(self, name: str) -> Job:
        return Job(self._store.run_folder(self._record.id) / name)

    @property
    def _has_commands(self) -> bool:
        return bool(self._record.settings.test_command or self._record.settings.checks)

    def _accounts_of(self, phases: Sequence[str]) -> dict[str, "plans.Account"]:
        """Map each phase to what its latest implementer says of it."""
        outputs = {each.path.stem.partition("_")[2]: each for each in reversed(self.accounts())}
        return {
            key: plans.Account(output.left_undone, bool(output.no_change))
            for key in phases
            if (output := outputs.get(plans.slug_for(key)))
        }

    def _read(self, path: str) -> Output:
        if path not in self._outputs:
            self._outputs[path] = Output(self._record.path(path))
        return self._outputs[path]

    def _run(self, spec: JobSpec, doing: str) -> JobResult | Pending:
        """Start a job or pick up its result, without waiting.

        A result that lay ready counts only if the files are still as it left them, unless it is
        the one that the caller has just waited for.
        """
        name, facts = self._record.visit.job, Facts() if spec.check else Facts(tests="running")
        if name and (result := self.job(name).result()):
            tree = result.report.tree
            if name == self._waited_for or tree is None or self.changes_since(tree).names == []:
                return result
            name = None
            facts["notices"] = ["Files changed after the tests ended, so they are run again."]
        name = name or self._unused_name(spec)
        self.job(name).ensure_started(spec)
        return Pending(name, doing, **facts)

    def _unused_name(self, spec: JobSpec) -> str:
        # A crash before the save may have left a job under the next name. One that is still
        # going is adopted; one that has ended may have seen other code, and is passed over.
        folder = self._store.run_folder(self._record.id)
        names = (f"tests-{number}" for number in range(1, len(os.listdir(folder)) + 2))
        return next(name for name in names if self.job(name).is_free_for(spec))
