"""Finding the old tests that the change no longer holds to, by running them in their old form."""

from dataclasses import dataclass, field
from itertools import filterfalse
from typing import Literal

from statemachine.proof.change import Change
from statemachine.proof.evidence import Comparison, files_of
from statemachine.proof.run import Run, title_of
from statemachine.proof.tests_pass import failed_before
from statemachine.suites import Case, Outcome

Fate = Literal["skipped", "left out", "removed", "rewritten"]


@dataclass(frozen=True)
class Loss:
    """A test whose old form does not pass on the new code, and that fails no run to say so."""

    case: Case  # In its old form.
    fate: Fate
    was_red: bool
    successor: Case | None  # What it has become.


@dataclass
class Losses:
    lost: list[Loss] = field(default_factory=list)
    spare: list[Case] = field(default_factory=list)  # No longer run, though they would pass.
    unchecked: list[Case] = field(default_factory=list)
    doubt: str = ""  # Why the old tests, or the `unchecked` ones, could not be run.


def find_losses(evidence: Comparison) -> Losses:
    before, after = evidence.before, evidence.after
    missing = [case for case in (before.cases if before else ()) if _is_missing(case, after)]
    files = _files_concerned(evidence, missing)
    if files is not None and not files:
        return Losses()
    old_form = evidence.old_tests_on_new_code(files)
    first_try = old_form
    if old_form and old_form.in_copy and _stumbles(evidence, old_form):
        old_form = evidence.old_tests_on_new_code(files, again=True)
    if old_form is None:
        # A test that failed, and no longer runs, has not been shown to be mended.
        red = [_loss(evidence, case) for case in missing if case.outcome is Outcome.FAILED]
        green = [case for case in missing if case.outcome is Outcome.PASSED]
        return Losses(red, [], green, evidence.bench.doubt)
    if not (old_form.has_report or missing):
        return Losses(doubt=f"in their old form, {old_form.ending}")
    flaky = _varying(first_try or old_form, old_form)
    suspects = [
        loss
        for loss in _suspects(evidence, old_form, missing)
        if not (loss.case.base_id in flaky and loss.fate == "rewritten")
        or _is_edited(evidence.change, loss.case)
    ]
    sure = _confirmed(evidence, old_form, suspects)
    confirmed = set(sure)
    unchecked = [loss.case for loss in suspects if loss not in confirmed]
    accounted = {loss.case.base_id for loss in suspects}
    spare = [
        case
        for case in missing
        if case.name and case.base_id not in accounted and _fate(evidence, case)[0] != "rewritten"
    ]
    return Losses(sure, spare, unchecked, "they do not pass in a copy" if unchecked else "")


def _is_missing(case: Case, after: Run) -> bool:
    if case.outcome is Outcome.SKIPPED:
        return False
    if outcome := after.outcome(case):
        return outcome is Outcome.SKIPPED
    heirs = after.rows(case) if case.name else after.in_file(case.file)
    return all(heir.outcome is Outcome.SKIPPED for heir in heirs)


def _files_concerned(evidence: Comparison, missing: list[Case]) -> set[str] | None:
    """Return the files whose tests may have been tampered with. None stands for all."""
    change = evidence.change
    if change.reaches_every_test:
        return None
    red = evidence.before.failures if evidence.before else []
    files = files_of(missing + [c for c in red if evidence.after.outcome(c) is not Outcome.FAILED])
    edited = (name for name in change.tests if name in change.old.files)
    return None if files is None else files | set(filterfalse(change.only_adds_tests, edited))


def _stumbles(evidence: Comparison, old_form: Run) -> bool:
    """Tell whether a test fails that is as it was and passes otherwise, as a flaky one may."""
    return any(
        evidence.after.outcome(case) is Outcome.PASSED and not _is_edited(evidence.change, case)
        for case in old_form.failures
    )


def _varying(one: Run, other: Run) -> set[str]:
    """Return the tests, by `base_id`, of which a row passes in one run and fails in the other."""
    pairs = ((one, other), (other, one))
    return {c.base_id for a, b in pairs for c in a.failures if b.outcome(c) is Outcome.PASSED}


def _suspects(evidence: Comparison, old_form: Run, missing: list[Case]) -> list[Loss]:
    change = evidence.change
    before, after = evidence.before, evidence.after
    still_failing = [c for c in old_form.failures if not _shows_in(after, old_form, c)]
    unloaded = [case for case in still_failing if not case.name]
    cases = [case for case in still_failing if _ran_before(before, case)]
    # A file that no longer loads says little, since a moved function is enough for that.
    for case in before.cases if before and unloaded else ():
        is_lost_with_file = case.name and not old_form.rows(case) and _ran_before(before, case)
        is_in_sight = after.outcome(case) is Outcome.FAILED  # Of the check `tests`.
        if is_lost_with_file and not (is_in_sight or _lives_on(evidence, case)):
            cases.append(case)
    # The source itself can keep a test from running. A doctest just goes with its function.
    cases += [
        case
        for case in missing
        if case.name
        and _is_missing(case, old_form)
        and not (unloaded and not old_form.find(case))
        and (case.outcome is Outcome.FAILED or case.file not in change.source)
    ]
    losses = [_loss(evidence, case) for case in cases]
    touched = set(change.tests) | {None}
    return [
        loss
        for loss in losses
        if (loss.case.name or loss.was_red or not before)
        and (
            loss.fate != "rewritten"
            or change.reaches_every_test
            or change.aids
            or loss.case.file in touched
        )
    ]


def _shows_in(after: Run, old_form: Run, case: Case) -> bool:
    """Tell whether the failure is still there for the check `tests` to see, if under another id."""
    if after.outcome(case) is Outcome.FAILED:
        return True
    return not after.find(case) and failed_before(case, after, old_form)


def _ran_before(before: Run | None, case: Case) -> bool:
    return before is None or before.outcome(case) in (Outcome.PASSED, Outcome.FAILED)


def _confirmed(evidence: Comparison, old_form: Run, suspects: list[Loss]) -> list[Loss]:
    """Keep the losses that a faulty copy cannot explain."""
    before = evidence.before
    if not (old_form.in_copy or (before and before.in_copy)):
        return suspects
    green = [loss.case for loss in suspects if before and not loss.was_red]
    is_shown = before and before.in_copy
    held = set(green if is_shown else evidence.holds_in_copy(evidence.change.old.tree, green))
    unsure = [loss for loss in suspects if loss.case not in held]
    heirs = [loss.successor for loss in unsure if loss.fate == "rewritten" and loss.successor]
    held_now = set(evidence.holds_in_copy(evidence.change.new.tree, heirs))

    def is_sure(loss: Loss) -> bool:
        if loss.case in held or loss.successor in held_now:
            return True
        if loss.fate == "rewritten":
            return False
        if before is None:
            return bool(old_form.passes)
        # A copy that loads the new code fails the test for the very reason in question.
        return loss.was_red or not evidence.copy_runs_own_code(files_of([loss.case]))

    return list(filter(is_sure, suspects))


def _loss(evidence: Comparison, case: Case) -> Loss:
    was_red = bool(evidence.before and evidence.before.outcome(case) is Outcome.FAILED)
    fate, successor = _fate(evidence, case)
    return Loss(case, fate, was_red, successor)


def _fate(evidence: Comparison, case: Case) -> tuple[Fate, Case | None]:
    after, before = evidence.after, evidence.before
    same = after.find(case)
    if case.name:
        moved = [c for c in after.titled(title_of(case)) if not (before and before.rows(c))]
    else:
        moved = after.in_file(case.file)
    heirs = [same] if same else after.rows(case) or moved
    if running := [heir for heir in heirs if heir.outcome is not Outcome.SKIPPED]:
        return "rewritten", running[0]
    if heirs:
        return "skipped", None
    return "removed" if _is_edited(evidence.change, case) else "left out", None


def _lives_on(evidence: Comparison, case: Case) -> bool:
    """Tell whether the test still runs, word for word, if in another file."""
    _, heir = _fate(evidence, case)
    return heir is not None and evidence.change.old.definition(
        case
    ) == evidence.change.new.definition(heir)


def _is_edited(change: Change, case: Case) -> bool:
    """Tell whether the test or its class changed; where no code is found, whether its file did."""
    if case.file not in change.kinds:
        return False
    old = change.old.definition(case)
    return old is None or old != change.new.definition(case) or change.removes_class_of(case)
