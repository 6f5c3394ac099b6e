"""The check `tests`: tests ran, and none fails that did not fail before."""

import re
from dataclasses import replace

from classifiers.base.text import count, one_line
from statemachine.proof.chains import unreached_step
from statemachine.proof.evidence import Comparison, Evidence, files_of
from statemachine.proof.run import Run, error_of, title_of
from statemachine.proof.terms import Finding, Remedy
from statemachine.proof.words import digest, list_tests, name_tests, paragraphs
from statemachine.suites import Case, Ending, Outcome

CHECK = "tests"

_MOST_TRIES = 4  # Of a suite whose failures differ from run to run.


def check_tests(evidence: Evidence) -> Finding:
    before, after = evidence.before, evidence.after
    if not after.got_going and _never_got_going(evidence):
        when = "in a copy of the old files" if before and before.in_copy else "before the work"
        brief = paragraphs(f"The tests could not run {when} either.", after.output)
        return _failed(f"the tests cannot run: {_cause(after)}", brief, remedy="setup")
    if not after.has_report:
        return _by_exit_code(before, after)
    old, owed, new = sort_failures(evidence)
    if new or owed:
        return _failing(evidence, old, owed, new)
    if not (after.passes or old):
        return _none_ran(before, after)
    if not (old or after.succeeded):
        return _failed(f"no test failed, but {after.ending}", after.output)
    folder = evidence.bench.snapshots.top / evidence.bench.folder
    if old and (step := unreached_step(after, folder)):
        stop = f"the command stops at {count(len(old), 'old failure')}, {name_tests(old)}"
        return Finding(CHECK, "not-checked", f"{stop}, so `{one_line(step)}` may not have run")
    ran = f"{count(len(after.passes) + len(old), 'test')} ran"
    return Finding(CHECK, "passed", f"{ran}; {count(len(old), 'old failure')}" if old else ran)


def rerun_flaky(evidence: Evidence, tree: str | None) -> tuple[Evidence, list[str]]:
    """Run the suite again while only old tests fail it. Return the last run, and a notice."""
    first, retries = evidence.after, evidence.ground.settings.test_retries
    varies = False
    for attempt in range(2, max(retries + 1, _MOST_TRIES) + 1):
        is_asked = attempt <= retries + 1
        is_due = is_asked or attempt == 2 or varies
        if not (is_due and _is_worth_another_run(evidence, is_asked=is_asked)):
            break
        last = evidence.after
        # The whole suite runs, since a test that another one breaks would pass by itself.
        after = evidence.bench.run(tree, again=True)
        passed_once = evidence.passed_once.union(case.id for case in last.passes)
        evidence = replace(evidence, after=after, passed_once=passed_once)
        varies = varies or {c.id for c in last.failures} != {c.id for c in after.failures}
        if check_tests(evidence).result == "passed":
            flaky = [case for case in first.failures if after.outcome(case) is Outcome.PASSED]
            flaky += [case for case in after.failures if case.id in passed_once]
            which = f": {name_tests(flaky)}" if flaky else ""
            return evidence, [f"The tests passed only at try {attempt}; they may be flaky{which}."]
    return evidence, []


def sort_failures(evidence: Evidence) -> tuple[list[Case], list[Case], list[Case]]:
    """Part the failures into old or flaky ones that are excused, old ones that count, and new."""
    before, after, claim = evidence.before, evidence.after, evidence.claim
    was_red = [case for case in after.failures if before and failed_before(case, before, after)]
    if was_red and before and before.in_copy:
        # In a copy that loads the new code, a new failure looks like an old one.
        is_sound = isinstance(evidence, Comparison) and evidence.copy_runs_own_code(
            files_of(was_red)
        )
        was_red = was_red if is_sound else []
    blocks = claim.owns_old_failures or evidence.ground.settings.old_failures == "block"
    all_count = blocks or not after.passes
    owed = [case for case in was_red if all_count or evidence.request.is_about(title_of(case))]
    counted, known = set(owed), set(was_red)
    old = [case for case in was_red if case not in counted]
    new = [case for case in after.failures if case not in known]
    flaky = {
        case
        for case in new
        if case.id in evidence.passed_once and before and before.find(case) and not all_count
    }
    return old + [c for c in new if c in flaky], owed, [c for c in new if c not in flaky]


def failed_before(case: Case, before: Run, after: Run) -> bool:
    """Tell whether the test failed in the same way, even if in another file or row."""
    same = before.find(case)
    if same and same.id == case.id:
        return same.outcome is Outcome.FAILED and _kind_of(same) == _kind_of(case)
    return any(not after.find(old) for old in before.failing_like(case))


def _kind_of(case: Case) -> str:
    """Return the first word of a failure's message, which is mostly the type of its error."""
    return "".join(re.findall(r"[A-Za-z]+", error_of(case))[:1])


def _is_worth_another_run(evidence: Evidence, *, is_asked: bool) -> bool:
    before, after = evidence.before, evidence.after
    if not after.got_going or check_tests(evidence).result != "failed":
        return False
    if not (after.failures and before and before.has_report):
        return is_asked
    new = sort_failures(evidence)[2]
    if not all(before.rows(case) for case in new):
        return False  # A new test must pass at once.
    return is_asked or (bool(new) and all(before.outcome(c) is Outcome.PASSED for c in new))


def _never_got_going(evidence: Evidence) -> bool:
    before, after = evidence.before, evidence.after
    if before is None:
        baseline = evidence.claim.baseline
        return not after.could_start and not (baseline and baseline.tests == "passed")
    if before.got_going or before.result.ending is not after.result.ending:
        return False
    # Files that do not load may be waiting for the very code that was asked for.
    new = [case for case in after.failures if not failed_before(case, before, after)]
    is_the_job = evidence.claim.owns_old_failures or any(
        evidence.request.is_about(title_of(case)) for case in after.failures
    )
    return not (after.failures and (new or is_the_job))


def _by_exit_code(before: Run | None, after: Run) -> Finding:
    if after.result.ending is not Ending.RAN or not after.succeeded:
        return _failed(after.ending, paragraphs(after.output, _history(before)))
    if before and before.cases:
        had = f"{count(len(before.cases), 'test')} reported before the change, and none does now."
        advice = "Undo whatever keeps them from running."
        return _failed("no tests ran", paragraphs(f"{had} {advice}", after.output))
    detail = "the test command passed, with no results test by test (see `test_report`)"
    return Finding(CHECK, "passed", detail)


def _failing(evidence: Evidence, old: list[Case], owed: list[Case], new: list[Case]) -> Finding:
    unknown = f"; how they stood before is not known: {evidence.bench.doubt}"
    doubt = "" if evidence.before else unknown
    groups = {
        f"These tests fail{doubt or ', and did not fail so before the work'}": new,
        "These failed before the work too, and must pass": owed,
        "These failed before the work too, and are not yours to mend": old,
    }
    brief = paragraphs(
        *(f"{heading}:\n{list_tests(cases)}" for heading, cases in groups.items() if cases),
        "Mend the code. Do not skip, remove or weaken a test to make it pass.",
        evidence.after.output,
    )
    counted = new + owed
    detail = f"{count(len(counted), 'test', 'fail')}: {name_tests(counted)}{doubt}"
    return _failed(detail, brief, sorted(case.id for case in counted))


def _none_ran(before: Run | None, after: Run) -> Finding:
    if before and (before.passes or before.failures):
        advice = "Tests ran before the change, and none does now. Undo whatever keeps them from it."
        return _failed("no tests ran", paragraphs(advice, after.output))
    return Finding(CHECK, "not-checked", "no tests ran: the test command finds none to run")


def _history(before: Run | None) -> str:
    if before is None:
        return ""
    return f"Before the work, the tests {'passed' if before.succeeded else 'failed too'}."


def _cause(run: Run) -> str:
    return f"none of their files loads: {name_tests(run.failures)}" if run.failures else run.ending


def _failed(detail: str, brief: str, *facts: object, remedy: Remedy = "debug") -> Finding:
    return Finding(CHECK, "failed", detail, remedy, brief, digest(CHECK, detail, *facts))
