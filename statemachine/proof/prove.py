"""Proving the work against its baseline. This runs commands, and waits for them."""

from pathlib import Path

from statemachine.proof.bench import Bench
from statemachine.proof.change import Change
from statemachine.proof.configuration import other_folders
from statemachine.proof.evidence import Comparison, Evidence
from statemachine.proof.fail_to_pass import (
    NEEDS_PASSING_TESTS,
    check_fail_to_pass,
    is_fix_or_feature,
)
from statemachine.proof.run import Run
from statemachine.proof.strays import check_strays
from statemachine.proof.terms import NO_COMMAND, Claim, Finding, Ground, Report
from statemachine.proof.tests_kept import check_tests_kept
from statemachine.proof.tests_pass import check_tests, rerun_flaky
from statemachine.proof.user_checks import check_command
from statemachine.workspace.names import code_among, is_coverage_report, name_files

_ONLY_PRODUCTS = Finding(
    "changed",
    "failed",
    "nothing changed but what the tests write",
    "send-back",
    "No file of the project has changed, but for those that the tests write. Make the change.",
)


def prove(ground: Ground, claim: Claim) -> Report:
    """Prove the working tree. A pass is repeated once if other code changed while it ran."""
    bench = Bench(ground)
    report, edited = _prove_once(ground, claim, bench, again=False)
    if edited and not any(finding.remedy for finding in report.findings):
        report, _ = _prove_once(ground, claim, bench, again=True)
    return report


def recheck(ground: Ground, claim: Claim) -> Report:
    """Run only the tests and the checks, on a proved change that has moved to another base.

    The baseline is looked at only if something fails.
    """
    bench = Bench(ground)
    checks, tree = _run_checks(ground, claim, bench)
    if not bench.command:
        return Report(tree, "not-run", [NO_COMMAND, *checks])
    after = bench.run(tree)
    before = None if after.succeeded else _before(ground, claim, bench, tree, after)
    change = _change(claim, bench, tree, before, after) if before else None
    runs = (ground, claim, bench, before, after)
    evidence, notices = rerun_flaky(Comparison(*runs, change) if change else Evidence(*runs), tree)
    return Report(tree, evidence.after.status, [check_tests(evidence), *checks], notices)


def _prove_once(ground: Ground, claim: Claim, bench: Bench, *, again: bool) -> tuple[Report, bool]:
    """Also tell whether code changed meanwhile that the commands are not known to write."""
    checks, tree = _run_checks(ground, claim, bench)
    if not bench.command:
        return Report(tree, "not-run", [NO_COMMAND, *checks]), False
    after = bench.run(tree, again=again)
    before = _before(ground, claim, bench, tree, after)
    change = _change(claim, bench, tree, before, after)
    runs = (ground, claim, bench, before, after)
    evidence, notices = rerun_flaky(Comparison(*runs, change) if change else Evidence(*runs), tree)
    snapshots = bench.snapshots
    final = snapshots.take()
    findings = _judge(evidence)
    is_hollow = change and not change.kinds and snapshots.changed(change.old.tree, tree)
    if is_hollow and not claim.owns_old_failures:
        findings.append(_ONLY_PRODUCTS)
    if change and (others := other_folders(change, bench.folder)):
        places = name_files(["the top folder" if each == "." else each for each in others])
        notices.append(f"The work also touched {places}, whose own test command was not run.")
    if written := code_among(snapshots.changed(tree, final)):
        notices.append(
            f"Files changed while the tests ran: {name_files(written)}. "
            "If the tests write them, have git ignore them."
        )
    edited = set(code_among(snapshots.changed(tree, final, with_new=False)))
    report = Report(final, evidence.after.status, findings + checks, notices)
    return report, bool(edited.difference(before.rewritten if before else ()))


def _run_checks(ground: Ground, claim: Claim, bench: Bench) -> tuple[list[Finding], str | None]:
    """Run the user's checks. Also return the snapshot after them: a formatter rewrites files."""
    tree = bench.snapshots.take()
    checks = [check_command(ground, claim, name, tree) for name in ground.settings.checks]
    return checks, bench.snapshots.take() if checks else tree


def _judge(evidence: Evidence) -> list[Finding]:
    tests = check_tests(evidence)
    proof = NEEDS_PASSING_TESTS
    if tests.result == "passed":
        proof = check_strays(evidence) or check_fail_to_pass(evidence)
    return [tests, proof, check_tests_kept(evidence)]


def _before(ground: Ground, claim: Claim, bench: Bench, tree: str | None, after: Run) -> Run | None:
    """Return the baseline's run, or make up for it in a copy."""
    if (baseline := claim.baseline) is None:
        return None
    stored = Run.load(Path(ground.logs, baseline.results)) if baseline.results else None
    if stored and stored.command == bench.command:
        return stored
    if shared := bench.recall(baseline.tree):
        return shared
    is_wanted = claim.is_thorough or baseline.results is not None
    if is_wanted or _depends_on_before(claim, _change(claim, bench, tree, None, after), after):
        return bench.run_copy(baseline.tree)
    return None


def _depends_on_before(claim: Claim, change: Change | None, after: Run) -> bool:
    """Tell whether a run that the user chose to spare is likely to alter a finding."""
    edits_tests = bool(change and (change.tests or change.aids))
    if not after.has_report:
        return after.succeeded and edits_tests
    all_pass = after.succeeded and 0 < len(after.passes) == len(after.cases)
    return not all_pass or edits_tests or is_fix_or_feature(claim) is not False


def _change(
    claim: Claim, bench: Bench, tree: str | None, before: Run | None, after: Run
) -> Change | None:
    start = claim.baseline and claim.baseline.tree
    if not (start and tree) or (names := bench.snapshots.changed(start, tree)) is None:
        return None
    generated = set(before.rewritten if before else ()) & set(after.rewritten)
    return Change(
        bench.snapshots,
        start,
        tree,
        [name for name in names if name not in generated and not is_coverage_report(name)],
        command=bench.command,
        with_cases={case.file for run in (before, after) if run for case in run.cases},
    )
