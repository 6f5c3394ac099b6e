"""The check `fail-to-pass`: some test that asserts something passes only with the change."""

import re

from classifiers.base.text import count
from statemachine.proof.change import Change
from statemachine.proof.definitions import is_faint, is_recording, mocks_called
from statemachine.proof.evidence import Comparison, Evidence, files_of
from statemachine.proof.globs import needing_tests
from statemachine.proof.inert import keeps_the_logic
from statemachine.proof.request import wants_a_test
from statemachine.proof.run import Run, error_of
from statemachine.proof.signs import is_stub, rigging_in, signs_in
from statemachine.proof.terms import Claim, Finding
from statemachine.proof.words import digest, name_tests, paragraphs
from statemachine.suites import Case, Ending, Outcome
from statemachine.workspace.names import code_among, name_files

CHECK = "fail-to-pass"
NEEDS_PASSING_TESTS = Finding(CHECK, "not-checked", "nothing more to prove until the tests pass")

_WHOLE_FILE = "(whole file)"  # What `node --test` reports for a file that declares no test.
_PROGRAM = re.compile(r"(?<!\.config)\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|cs|swift|c|cc|cpp)$")
_BY_ASSERTION = re.compile(r"assert|\bexpect(?:\(|ed .* to )", re.IGNORECASE)
_ADD_A_TEST = (
    "Add a test that fails on the old code and passes on the new, and that asserts on what the "
    "code returns or does. A newly recorded snapshot alone is not enough."
)


def check_fail_to_pass(evidence: Evidence) -> Finding:
    if not isinstance(evidence, Comparison):
        return _not_checked("what changed is not known")
    change = evidence.change
    code = needing_tests(change.source, evidence.ground.settings.no_test_needed)
    if rigging := rigging_in(change, code):
        return _send_back(rigging[0], "No test can judge code that does so. Take that out.")
    if (needs_test := _needs_test(evidence, code)) is False:
        return Finding(CHECK, "not-checked", "no failing test needed: not a fix or a feature")
    if not code and (code_among(change.source) or not (change.tests or change.aids)):
        return Finding(CHECK, "not-checked", "no failing test needed for these files")
    finding = _look_for_proof(evidence, code)
    if finding.remedy and _is_rightly_inert(evidence, code):
        return Finding(CHECK, "not-checked", "no failing test needed: the logic is as it was")
    if finding.remedy and needs_test is None:
        detail = f"{finding.detail}; none is demanded, since the kind of change is not known"
        return Finding(CHECK, "not-checked", detail)
    if finding.remedy and evidence.before and evidence.before.result.cases == []:
        return _not_checked("the project had no tests")
    return finding


def is_fix_or_feature(claim: Claim, *, edits_logic: bool = False) -> bool | None:
    """None if nothing says what the change is."""
    if claim.needs_test is None and claim.request_tells_kind and claim.request.strip():
        return wants_a_test(claim.request, claim.earlier, edits_logic=edits_logic)
    return claim.needs_test


def _needs_test(evidence: Comparison, code: list[str]) -> bool | None:
    programs = [name for name in code if _PROGRAM.search(name)]
    edits_logic = not _keeps_the_logic(evidence.change, programs)
    if (said := is_fix_or_feature(evidence.claim, edits_logic=edits_logic)) is not False:
        return said
    red = evidence.before.failures if evidence.before else []
    # Whatever the request's words, source that mends a failing test is worth the same look.
    mends = any(evidence.after.outcome(case) is Outcome.PASSED for case in red)
    return None if mends and evidence.change.source else False


def _is_rightly_inert(evidence: Comparison, code: list[str]) -> bool:
    """Tell whether only comments, types or imports changed, and the request may mean just that."""
    may_be_meant = bool(code) and evidence.request.may_leave_the_logic
    return may_be_meant and _keeps_the_logic(evidence.change, code)


def _keeps_the_logic(change: Change, code: list[str]) -> bool:
    return all(keeps_the_logic(name, change.old.text(name), change.new.text(name)) for name in code)


def _look_for_proof(evidence: Comparison, code: list[str]) -> Finding:
    if not evidence.after.has_report:
        return _as_a_whole(evidence)
    if not evidence.change.source:
        if evidence.claim.owns_old_failures or evidence.request.corrects(None):
            return Finding(CHECK, "not-checked", "no failing test needed: only tests changed")
        return _send_back("only tests changed, so none fails without the change")
    if not (candidates := _candidates(evidence)):
        unrun = name_files(evidence.change.tests, 3)
        why = f"the test command ran none in {unrun}" if unrun else "none is new or changed"
        return _send_back(f"no test fails without the change: {why}")
    return _on_old_code(evidence, code, candidates)


def _candidates(evidence: Comparison) -> list[Case]:
    """List the passing tests that may not pass on the old code."""
    change = evidence.change
    before, passes = evidence.before, evidence.after.passes
    if change.old.files.intersection(change.aids) or (before is None and change.aids):
        return passes
    return [
        case
        for case in passes
        if case.file in change.tests
        or (case.file is None and change.tests)
        or (before and before.outcome(case) is not Outcome.PASSED)
    ]


def _on_old_code(evidence: Comparison, code: list[str], candidates: list[Case]) -> Finding:
    change = evidence.change
    files = files_of(candidates)
    run = evidence.new_tests_on_old_code(files)
    if run is None:
        return _not_checked(evidence.bench.doubt)
    failing = [case for case in candidates if _needs_the_change(evidence, run, case)]
    if asserting := [case for case in failing if _asserts(evidence, run, case)]:
        # Where a test beside them passes, the copy has what their file needs.
        sound = {case.file for case in run.passes}
        witnesses = [case for case in asserting if case.file in sound or not run.in_copy]
        if witnesses := witnesses or evidence.holds_in_copy(change.new.tree, asserting):
            return _passed(change, code, witnesses)
        return _not_checked("the new tests do not pass in a copy")
    if failing:
        return _send_back(
            f"only tests that assert nothing fail without the change: {name_tests(failing)}"
        )
    if run.result.ending is not Ending.RAN:
        return _not_checked(f"in a copy, {run.ending}")
    may_leak = run.passes and evidence.may_load_new_module(files or change.tests)
    if may_leak or (run.passes and not evidence.copy_runs_own_code(files)):
        return _not_checked("a copy of the old code could not be shown to run its own code")
    return _send_back("no test fails without the change: they pass on the old code too")


def _needs_the_change(evidence: Comparison, run: Run, case: Case) -> bool:
    if run.outcome(case) is Outcome.PASSED:
        return False
    before = evidence.before
    is_new = before is None or before.outcome(case) is not Outcome.PASSED
    if is_new or evidence.change.new.definition(case) != evidence.change.old.definition(case):
        return True
    # An old test is no witness if it fails only because its file imports something new.
    return bool(run.rows(case))


def _asserts(evidence: Comparison, on_old_code: Run, case: Case) -> bool:
    old, new = evidence.change.old, evidence.change.new
    if case.name == _WHOLE_FILE:  # A script may be a test; a file whose tests never began is not.
        return not re.search(r"\b(?:test|it)\(", new.text(case.file or ""))
    if (lines := new.assertions(case)) is None:
        return True
    if evidence.change.names_new & mocks_called(new.definition(case) or ""):
        return False
    if old.definition(case) != new.definition(case):
        lines = [line for line in lines if not is_recording(line)]
    if not evidence.request.wants_a_stub:
        lines = [line for line in lines if not is_stub(line)]
    # "There is a value" tells something only if the old code got that far, and gave none.
    failure = on_old_code.find(case)
    if not (failure and _BY_ASSERTION.search(error_of(failure))):
        lines = [line for line in lines if not is_faint(line)]
    return bool(lines)


def _as_a_whole(evidence: Comparison) -> Finding:
    change = evidence.change
    before = evidence.before
    if change.source and (change.tests or change.aids or (before and not before.succeeded)):
        run = evidence.new_tests_on_old_code(None)
        if run and run.got_going and not run.succeeded:
            control = evidence.bench.run_copy(change.new.tree) if run.in_copy else evidence.after
            if control and control.succeeded:
                return Finding(CHECK, "passed", "the test command fails without the change")
    return _not_checked("there are no results test by test")


def _passed(change: Change, code: list[str], witnesses: list[Case]) -> Finding:
    detail = f"{count(len(witnesses), 'test', 'fail')} without the change: {name_tests(witnesses)}"
    signs = signs_in(change, code, [change.new.definition(case) or "" for case in witnesses])
    return Finding(CHECK, "noted" if signs else "passed", "; ".join((detail, *signs[:3])))


def _send_back(detail: str, advice: str = _ADD_A_TEST) -> Finding:
    brief = paragraphs(f"The change is not proved: {detail}.", advice)
    return Finding(CHECK, "failed", detail, "send-back", brief, digest(CHECK, detail))


def _not_checked(reason: str) -> Finding:
    return Finding(CHECK, "not-checked", f"no test was shown to need the change: {reason}")
