"""The detached process that does a job and records its result. See jobs.py."""

import os
from dataclasses import replace
from pathlib import Path

from statemachine.proof.baseline import take_baseline
from statemachine.proof.bench import Bench
from statemachine.proof.terms import Claim, Finding, Ground, Report
from statemachine.workspace.byproducts import ByProducts
from statemachine.workspace.jobs import Job, JobResult, JobSpec


def main(stem: str) -> None:
    if child := os.fork():
        print(child, flush=True)  # Into the lock file, for `Job.stop`.
        os._exit(0)
    job = Job(Path(stem))
    job.finish(_do(job.spec(), job.stem.name))
    os._exit(0)  # The job lasts until its lock is free, so skip Python's slow tidying.


def _do(spec: JobSpec, name: str) -> JobResult:
    ground = replace(spec.ground, name=name)
    if not ground.settings.worktree:
        return _run(spec, ground)
    is_baseline = not (spec.check or spec.claim)
    with ByProducts(Bench(ground).snapshots).watching(before_any_edit=is_baseline):
        return _run(spec, ground)


def _run(spec: JobSpec, ground: Ground) -> JobResult:
    if spec.check:
        os.environ.update(spec.variables)
        return JobResult(_check_step(ground, spec.check))
    if spec.claim is None:
        baseline = take_baseline(ground)
        return JobResult(Report(baseline.tree, baseline.tests, []), baseline)
    return JobResult(_prove(ground, spec.claim, deep=spec.deep))


def _check_step(ground: Ground, name: str) -> Report:
    """Run a custom step's `check`. It may well fail before the step, so it has no baseline."""
    checks = {name: ground.settings.steps[name].check or ""}
    bench = Bench(replace(ground, settings=replace(ground.settings, checks=checks)), name)
    run = bench.run(None)
    tree = bench.snapshots.take()
    finding = Finding(name, "passed", f"the check of {name} passed")
    if not run.succeeded:
        brief = f"This step's check fails. Do the step again, so that it passes.\n\n{run.output}"
        finding = Finding(name, "failed", f"{name}: {run.ending}", "debug", brief, tree or "")
    return Report(tree, "not-run", [finding])


def _prove(ground: Ground, claim: Claim, *, deep: bool) -> Report:
    """Unless `deep`, judge as a workflow begun in format 1 does: by how the test command ends."""
    from statemachine.proof.prove import prove  # Its rules are half of a job's start-up.

    if deep:
        return prove(ground, claim)
    report = prove(ground, Claim(claim.request, baseline=None, owns_old_failures=True))
    return replace(report, findings=[each for each in report.findings if each.check == "tests"])
