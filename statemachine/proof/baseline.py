"""Recording how the files, the tests and the checks stand before any edit."""

from pathlib import Path

from statemachine.proof.bench import Bench
from statemachine.proof.terms import Ground
from statemachine.proof.user_checks import results_file
from statemachine.proof.words import list_tests
from statemachine.record import Baseline


def take_baseline(ground: Ground) -> Baseline:
    """Run the commands, and wait for them."""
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
            if run.got_going and run.status == "failed":
                run = bench.run(baseline.tree, again=True)
        run.save(Path(ground.logs, baseline.results))
        baseline.tests = run.status
        if run.status == "failed":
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
    if tests is None or tests.status == "failed" or len(passed) < len(runs):
        return None
    for path, run in passed.items():
        run.save(path)
    return Baseline(tree, tests.status, results=results)
