"""Taking a baseline before the work, and proving the work against it. Both block."""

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
from statemachine.proof.terms import Claim, Finding, Ground, Report
from statemachine.proof.tests_kept import check_tests_kept
from statemachine.proof.tests_pass import NO_COMMAND, check_tests, rerun_flaky
from statemachine.proof.user_checks import check_command, results_file
from statemachine.proof.words import list_tests
from statemachine.record import Baseline, TestStatus
from statemachine.suites import Ending
from statemachine.workspace.names import code_among, is_coverage_report, name_files

_ONLY_PRODUCTS = Finding(
    "changed",
    "failed",
    "nothing changed but what the tests write",
    "send-back",
    "No file of the project has changed, but for those that the tests write. Make the change.",
)


def take_baseline(ground: Ground) -> Baseline:
    """Record how the files, the tests and the checks stand before any edit."""
    bench, settings = Bench(ground), ground.settings
    baseline = Baseline(bench.snapshots.take())
    if not settings.baseline_tests or not (bench.command or settings.checks):
        return baseline
    baseline.results = f"{ground.name}.results.json"
    Path(ground.logs).mkdir(parents=True, exist_ok=True)
    for name in settings.checks:
        run = Bench(ground, name).run(baseline.tree)
        run.save(results_file(ground, baseline.results, name))
        baseline.failing += [] if run.succeeded else [name]
    if bench.command:
        run = bench.run(baseline.tree)
        for _ in range(settings.test_retries):
            run = bench.run(baseline.tree, again=True) if run.got_going and _is_red(run) else run
        run.save(Path(ground.logs, baseline.results))
        baseline.tests = _status(run)
        if _is_red(run):
            baseline.report = f"{run.ending}.\n{list_tests(run.failures) or run.tail}"
    baseline.tree = bench.snapshots.take()  # What the commands wrote is no part of the work.
    return baseline


def known_baseline(ground: Ground, tree: str) -> Baseline | None:
    """Return the baseline at once, if every command has passed on these files and wrote none."""
    results, runs = f"{ground.name}.results.json", {}
    for name in ground.settings.checks:
        runs[results_file(ground, results, name)] = Bench(ground, name).peek(tree)
    tests = runs[Path(ground.logs, results)] = Bench(ground).peek(tree)
    passed = {
        path: run for path, run in runs.items() if run and run.succeeded and not run.rewritten
    }
    if tests is None or _is_red(tests) or len(passed) < len(runs):
        return None
    for path, run in passed.items():
        run.save(path)
    return Baseline(tree, _status(tests), results=results)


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
    snapshots = bench.snapshots
    tree = snapshots.take()
    checks = [check_command(ground, claim, name, tree) for name in ground.settings.checks]
    tree = snapshots.take() if checks else tree  # A formatter may have rewritten files.
    if not bench.command:
        return Report(tree, "not-run", [NO_COMMAND, *checks])
    after = bench.run(tree)
    before = None if after.succeeded else _before(ground, claim, bench, tree, after)
    change = _change(claim, bench, tree, before, after) if before else None
    runs = (ground, claim, bench, before, after)
    evidence, notices = rerun_flaky(Comparison(*runs, change) if change else Evidence(*runs), tree)
    return Report(tree, _status(evidence.after), [check_tests(evidence), *checks], notices)


def _prove_once(ground: Ground, claim: Claim, bench: Bench, *, again: bool) -> tuple[Report, bool]:
    """Also tell whether code changed meanwhile that the commands are not known to write."""
    snapshots = bench.snapshots
    tree = snapshots.take()
    checks = [check_command(ground, claim, name, tree) for name in ground.settings.checks]
    tree = snapshots.take() if checks else tree  # A formatter may have rewritten files.
    if not bench.command:
        return Report(tree, "not-run", [NO_COMMAND, *checks]), False
    after = bench.run(tree, again=again)
    before = _before(ground, claim, bench, tree, after)
    change = _change(claim, bench, tree, before, after)
    runs = (ground, claim, bench, before, after)
    evidence, notices = rerun_flaky(Comparison(*runs, change) if change else Evidence(*runs), tree)
    final = snapshots.take()
    findings = _judge(evidence)
    is_hollow = change and not change.kinds and snapshots.changed(change.old.tree, tree)
    if is_hollow and not claim.owns_old_failures:
        findings.append(_ONLY_PRODUCTS)
    if change and (others := other_folders(change, bench.folder)):
        notices.append(
            f"The work also touched {name_files(others)}, whose own wfsm.toml was not used."
        )
    if written := code_among(snapshots.changed(tree, final)):
        notices.append(
            f"Files changed while the tests ran: {name_files(written)}. "
            "If the tests write them, have git ignore them."
        )
    edited = set(code_among(snapshots.changed(tree, final, with_new=False)))
    report = Report(final, _status(evidence.after), findings + checks, notices)
    return report, bool(edited.difference(before.rewritten if before else ()))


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


def _is_red(run: Run) -> bool:
    return _status(run) == "failed"


def _status(run: Run) -> TestStatus:
    if run.result.ending is Ending.NO_TESTS:
        return "not-run"
    return "passed" if run.succeeded and run.result.ending is Ending.RAN else "failed"
