"""Making the one commit that a landing offers: on the base's tip, and proved there."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NoReturn

from classifiers.base.errors import WfsmError, warn
from classifiers.base.text import one_line
from statemachine.proof.bench import Bench
from statemachine.proof.prove import prove, recheck
from statemachine.proof.run import Run
from statemachine.proof.terms import Finding, Report
from statemachine.record import Record
from statemachine.workspace.byproducts import ByProducts
from statemachine.workspace.changes import (
    differences,
    edited_submodules,
    rewrite_files,
    tree_with,
    with_conflict_markers,
)
from statemachine.workspace.hooks import HookError, run_hooked
from statemachine.workspace.message import body_for, subject_for
from statemachine.workspace.names import leftovers_among, name_files
from statemachine.workspace.sharers import lineage, unverified_among
from statemachine.workspace.unreviewed import last_checked, with_edits
from statemachine.workspace.work import Work

# How shells, husky and pre-commit say that a hook's program is not installed.
_NO_PROGRAM = re.compile(r"command not found|\d: \S+: not found$|`\S+` not found", re.MULTILINE)


class NotLanded(WfsmError):
    """The work conflicts with its base, or fails there. `rewind debug` hands that to an agent."""

    code = "not-landed"


class Candidate:
    """The work as it would be on `tip`. Until `commit` is called, no file is touched."""

    def __init__(self, work: Work, tip: str) -> None:
        self._work, self._git, self._tip = work, work.git, tip
        start = work.start(tip)
        changes = work.changes(start)
        self._note_edits(last_checked(work.store, work.record), changes.snapshot)
        if inner := edited_submodules(work.snapshots, changes, work.origin):
            raise WfsmError(
                f"The work changed {name_files(inner)}, which is a repository of its own.",
                f"Commit that in {work.top}, and fetch the commit into the one in {work.origin}.",
                code="submodule",
            )
        if changes.withheld:
            warn(f"{name_files(changes.withheld)} may hold secrets, and stays out of the commit.")
        self._by_products = changes.by_products
        self._added = set(changes.work) - work.snapshots.objects.entries(start).keys()
        self._tree, self._merged, conflicts = work.merged(tip, start, changes)
        if conflicts:
            self._fail(f"it conflicts with {work.base} in {name_files(conflicts, 5)}")
        self.files = list(differences(self._git, tip, self._merged))
        if marked := with_conflict_markers(self._git, tip, self._merged):
            self._fail(f"conflict markers are left in {name_files(marked, 5)}")

    def commit(self) -> str:
        """Return the proved commit, or `tip` if that has all of the work already."""
        work, git = self._work, self._git
        work.move(self._tree, self._merged, self._tip)
        if not self.files:
            return self._tip
        self._try_without_ignored_files()
        report = self._prove()
        if not self._leave_out_by_products():
            return self._tip
        if leftovers := leftovers_among(self._added.intersection(self.files)):
            warn(f"The commit adds files that look like scratch: {name_files(leftovers)}.")
        try:
            self._make_commit(report, is_last_try=False)
        except HookError:
            self._make_commit(report := self._prove(), is_last_try=True)
        proved = report.tree
        commit = git.text("rev-parse", "HEAD")
        concerned = {*self.files, *differences(git, self._tip, commit)}
        unproved = work.snapshots.changed(proved, work.snapshots.of_commit(commit))
        if unproved is None or concerned.intersection(unproved):
            # A hook has changed the commit, perhaps without changing the files.
            rewrite_files(git, tree_with(git, self._tip, sorted(concerned)), commit)
            self._note_edits(proved, work.snapshots.take())
            self._prove()
        work.note(commit=commit, failure=None)
        return commit

    def _try_without_ignored_files(self) -> None:
        """Fail if the tests pass only with files that the work made and that no commit takes."""
        work = self._work
        if not (names := work.ignored.names(work.origin)):
            return
        bench = Bench(work.space.ground(f"landing-{work.state.failures + 1}-without-ignored"))

        def run_without() -> Run:
            with work.ignored.set_aside(names):
                return bench.run(None)

        with ByProducts(work.snapshots).watching():
            if bench.command and not (without := run_without()).succeeded:
                whole = bench.run(work.snapshots.take())
                # A flaky test is unlikely to fail twice.
                if _has_lost(whole, without) and _has_lost(whole, run_without()):
                    self._fail(
                        f"the tests need {name_files(names, 5)}, which git ignores",
                        "Move what they need, or change .gitignore so that git keeps it. "
                        f"Without it:\n\n{without.output}",
                    )
        warn(f"The work made {name_files(names, 5)}, which git ignores and the commit lacks.")

    def _leave_out_by_products(self) -> bool:
        """Drop the files that the landing's run has shown to be no work. Tell if any is left."""
        shown = ByProducts(self._work.snapshots).among(sorted(self._added))
        self._by_products += shown
        self.files = sorted({*self.files} - {*shown})
        return bool(self.files)

    def _make_commit(self, report: Report, *, is_last_try: bool) -> None:
        """Commit with the user's hooks. A HookError means that another try may do."""
        work, git = self._work, self._git
        message = self._message(report.findings).encode()
        # Git writes this file once the pre-commit hook has passed.
        draft = work.top / git.text("rev-parse", "--git-path", "COMMIT_EDITMSG")
        draft.unlink(missing_ok=True)
        git("read-tree", "--reset", tree := tree_with(git, self._tip, self.files))
        try:
            options = ("--quiet", "--cleanup=whitespace", "--file=-")
            timeout = work.record.settings.task_timeout
            run_hooked(git, "commit", *options, stdin=message, timeout=timeout)
        except HookError as error:
            work.unstage(tree, self._tip)
            # A formatter's hook mends the files and then refuses, to have them staged again.
            if self._note_edits(work.state.seen, work.snapshots.take()) and not is_last_try:
                raise
            if error.exit_status == 1 and not (draft.exists() or _NO_PROGRAM.search(error.output)):
                said = error.output.rpartition("\n")[2] or "it said nothing"
                self._fail(f"the pre-commit hook refused it: {said}", error.output)
            raise WfsmError(error.message, error.hint, code=error.code) from None

    def _prove(self) -> Report:
        work = self._work
        ground = work.space.ground(f"landing-{work.state.failures + 1}")
        claim = replace(work.space.claim(), baseline=work.baseline())
        is_new_code = work.state.edited and work.record.flow.deep
        with ByProducts(work.snapshots).watching():
            report = (prove if is_new_code else recheck)(ground, claim)
        work.note(seen=work.snapshots.take())
        for notice in report.notices:
            warn(notice)
        if failed := [each for each in report.findings if _is_worse(each, work.record)]:
            details = "; ".join(each.detail for each in failed)
            if any(each.remedy == "setup" for each in failed):
                raise WfsmError(
                    f"Nothing landed: {details}.", "Mend that and try again.", code="setup"
                )
            self._fail(f"on {work.base}, {details}", "\n\n".join(each.brief for each in failed))
        return report

    def _message(self, findings: Sequence[Finding]) -> str:
        record, edited = self._work.record, self._work.state.edited
        proof = {each.check: (each.result, each.detail) for each in record.proofs}
        proof |= {each.check: (each.result, each.detail) for each in findings}
        lines = [f"{check} ({result}): {detail}" for check, (result, detail) in proof.items()]
        lines += [f"not reviewed: {name_files(edited, 5)}"] if edited else []
        if self._by_products:
            lines.append(f"left out, as the tests write them: {name_files(self._by_products, 5)}")
        earlier = self._git.text(
            "log", "-20", "--format=%s", "--no-merges", "--no-show-signature", self._tip
        )
        request = self._request()
        subject = subject_for(request, str(record.branch), earlier.splitlines())
        body = body_for(
            request, lines, verified=not unverified_among(self._work), workflow_id=record.id
        )
        return f"{subject}\n\n{body}"

    def _request(self) -> str:
        """A follow-up such as "now build it" means little without the requests before it."""
        earlier = reversed(lineage(self._work.store, self._work.record).values())
        pending = (each for each in earlier if not (each.landed and each.flow.edits))
        return "\n\n".join(each.description for each in pending)

    def _note_edits(self, before: str | None, now: str | None) -> bool:
        """Remember the code that someone changed since the proof. Tell whether any file differs."""
        work = self._work
        changed = work.snapshots.changed(before, now) if now else None
        work.note(seen=now, edited=with_edits(work.state.edited, changed))
        return changed != []

    def _fail(self, cause: str, brief: str = "") -> NoReturn:
        work = self._work
        summary = f"The work did not land: {one_line(cause, 400)}."
        work.note(failure=f"{summary}\n\n{brief}".strip(), failures=work.state.failures + 1)
        raise NotLanded(
            summary,
            f"`wfsm rewind debug --id {work.record.id}` hands that to an agent, on the new base. "
            f"The work is whole in {work.top}.",
        )


def _has_lost(before: Run, after: Run) -> bool:
    lost = {case.id for case in before.passes} - {case.id for case in after.passes}
    return not after.succeeded and (before.succeeded or bool(lost))


def _is_worse(finding: Finding, record: Record) -> bool:
    """Tell whether a result stands in the way. What `--unverified` has accepted does not."""
    before = next((proof.result for proof in record.proofs if proof.check == finding.check), None)
    stopped_running = (finding.check, before, finding.result) == ("tests", "passed", "not-checked")
    return stopped_running or (finding.result == "failed" and before != "failed")
