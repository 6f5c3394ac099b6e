"""Proving a working tree against a commit, with no workflow, agent or review."""

import shutil
import tempfile
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from classifiers.base.errors import BadInput, WfsmError
from classifiers.base.project import git_root, wfsm_home
from classifiers.base.text import count, one_line
from statemachine.folders import specs_root
from statemachine.proof import fail_to_pass, tests_kept
from statemachine.proof.base import default_base, ground_at, subjects_since
from statemachine.proof.prove import prove
from statemachine.proof.request import any_wants_a_test
from statemachine.proof.terms import Claim, Finding
from statemachine.record import Baseline
from statemachine.workspace.git import Git
from statemachine.workspace.names import Products
from statemachine.workspace.snapshots import Snapshots

# A person may answer for these. Failing tests and checks are nobody's to wave through.
ACCEPTABLE = (tests_kept.CHECK, fail_to_pass.CHECK)


@dataclass(frozen=True)
class Verification:
    base: str  # The commit.
    findings: list[Finding]
    notices: list[str]

    @property
    def obstacles(self) -> list[Finding]:
        """The findings that keep the change from being verified."""
        return [
            finding
            for finding in self.findings
            if finding.result == "failed"
            or (finding.result != "passed" and finding.check not in ACCEPTABLE)
        ]

    @property
    def needs_only_a_person(self) -> bool:
        return {finding.remedy for finding in self.obstacles} == {"ask"}


def verify(
    folder: Path,
    *,
    base: str | None = None,
    request: str | None = None,
    test_command: str | None = None,
    accept: Collection[str] = (),
) -> Verification:
    """Prove the checkout that holds `folder`. The logs are kept only if it is not verified."""
    if (top := git_root(str(folder))) is None:
        raise BadInput(f"{folder} is not in a git repository.", "Run this in one.", code="no-git")
    git = Git(Path(top))
    commit = _commit(git, base)
    scratch = Path(tempfile.mkdtemp(prefix="wfsm-verify-"))
    # Where there is a store, its workflows and this take turns to run the tests.
    store = Path(wfsm_home(top))
    snapshots = Snapshots(Path(top), store if store.is_dir() else scratch / "store")
    keeps_logs = False
    try:
        start = snapshots.of_commit(commit)
        if start is None or (changed := snapshots.changed(start)) is None:
            raise WfsmError("What changed is not known.", "See the warning above.", code="git")
        reports = Products(snapshots.top, home=store, specs=specs_root(snapshots.top, None))
        if not (changed := [name for name in changed if name not in reports]):
            detail = f"nothing differs from {commit[:7]}; name an earlier commit with --base"
            return Verification(commit, [Finding("changed", "failed", detail)], [])
        ground = ground_at(snapshots, start, folder, scratch / "logs", test_command)
        report = prove(ground, _claim(request or "", subjects_since(git, commit), start))
        differs = Finding("changed", "passed", f"{count(len(changed), 'file')} changed")
        by_check = {each.check: each for each in (differs, *report.findings)}
        findings = [_accepted(each) if name in accept else each for name, each in by_check.items()]
        keeps_logs = any(finding.remedy for finding in findings)
        return Verification(commit, findings, report.notices)
    finally:
        shutil.rmtree(scratch / "store" if keeps_logs else scratch, ignore_errors=True)


def _claim(request: str, subjects: list[str], start: str) -> Claim:
    if (needs_test := any_wants_a_test([request])) is None:
        needs_test = any_wants_a_test(subjects)
    return Claim(request, Baseline(start), needs_test, is_thorough=True, request_tells_kind=False)


def _commit(git: Git, base: str | None) -> str:
    if base is not None:
        if commit := git.resolve(f"{base}^{{commit}}"):
            return commit
        hint = "Check the name. In CI, fetch the whole history first."
        raise BadInput(f"There is no commit '{one_line(base)}'.", hint, code="unknown-base")
    if git.resolve("HEAD") is None:
        raise BadInput("There is no commit to compare with.", "Make one.", code="unknown-base")
    return default_base(git)


def _accepted(finding: Finding) -> Finding:
    if finding.result != "failed":
        return finding
    detail = f"{finding.detail}; a person accepted that"
    return replace(finding, result="passed", detail=detail, remedy=None, brief="")
