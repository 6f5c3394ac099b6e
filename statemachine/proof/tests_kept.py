"""The check `tests-kept`: no test was silenced, or broken and then rewritten, unasked."""

from classifiers.base.text import count
from statemachine.proof.change import Change
from statemachine.proof.configuration import changed_commands
from statemachine.proof.evidence import Comparison, Evidence
from statemachine.proof.excuses import are_excused, is_excused, is_the_job
from statemachine.proof.losses import Loss, Losses, find_losses
from statemachine.proof.rewrites import files_behind
from statemachine.proof.terms import Finding
from statemachine.proof.words import digest, list_tests, name_tests, paragraphs
from statemachine.suites import FileKind, Outcome
from statemachine.workspace.names import name_files

CHECK = "tests-kept"

_PUT_BACK = (
    "Put them back as they were, and mend the code where the work broke it. A test that already "
    "failed before the work, and that you were not asked to mend, may go on failing."
)
_NEW_SETTINGS = "This proof used the old settings, but later ones would obey the new."


def check_tests_kept(evidence: Evidence) -> Finding:
    if not isinstance(evidence, Comparison):
        return _not_checked("what changed is not known")
    if evidence.after.has_report and evidence.after.got_going:
        return _test_by_test(evidence)
    if not (evidence.after.succeeded and evidence.after.got_going):
        return _not_checked("the tests did not run to their end")
    return _as_a_whole(evidence)


def _test_by_test(evidence: Comparison) -> Finding:
    change = evidence.change
    losses = find_losses(evidence)
    unasked = [loss for loss in losses.lost if not is_excused(evidence, loss)]
    if silenced := [loss for loss in unasked if _is_silenced(evidence, loss)]:
        detail = f"{_tally(silenced)} silenced: {_fates(silenced)}"
        cases = [loss.case for loss in silenced]
        opening = "These tests do not pass as they were, and have been kept from saying so:"
        brief = paragraphs(
            f"{opening}\n{list_tests(cases)}", _PUT_BACK, change.diff(_files(change, silenced))
        )
        return Finding(
            CHECK, "failed", detail, "debug", brief, digest(CHECK, [c.id for c in cases])
        )
    if unasked or changed_commands(change):
        detail = f"{_tally(unasked)} broken and then changed: {_fates(unasked)}" if unasked else ""
        listing = list_tests([loss.case for loss in unasked])
        brief = listing and f"These tests fail in their old form, and were changed:\n{listing}"
        edits = [(loss.case.base_id, _edit_of(change, loss)) for loss in unasked]
        return _ask(evidence, detail, brief, _files(change, unasked), edits)
    return _kept(evidence, losses)


def _as_a_whole(evidence: Comparison) -> Finding:
    """With only exit codes to go on, hold the whole of the old suite to the new code."""
    change = evidence.change
    files = change.named(FileKind.SETTINGS) + [
        name for name in change.tests + change.aids if name in change.old.files
    ]
    files = list(dict.fromkeys(files))
    old_form = evidence.old_tests_on_new_code(None) if files else None
    finding = _not_checked("there are no results test by test")
    if old_form and not old_form.succeeded:
        control = evidence.bench.run_copy(change.new.tree) if old_form.in_copy else evidence.after
        if control and control.succeeded:
            detail = f"the old tests fail on the new code, and {name_files(files, 3)} changed"
            if not are_excused(evidence, files):
                edits = [change.new.text(name) for name in files]
                return _ask(evidence, detail, old_form.output, files, edits)
            finding = Finding(CHECK, "noted", f"{detail} as asked")
    return _ask(evidence, "", "", [], []) if changed_commands(change) else finding


def _is_silenced(evidence: Evidence, loss: Loss) -> bool:
    if loss.fate in ("skipped", "left out"):
        return True
    # Whoever asks for a failing test to be mended may well mean the test itself.
    return loss.was_red and not (loss.fate == "rewritten" and is_the_job(evidence, loss))


def _ask(evidence: Comparison, detail: str, brief: str, files: list[str], edits: object) -> Finding:
    change = evidence.change
    commands = changed_commands(change)
    said = [f"{name} changes {name_files(keys, 3)}" for name, keys in commands.items()]
    detail = "; ".join(filter(None, (detail, *said)))
    key = digest(CHECK, edits, [change.new.text(name) for name in commands])
    if key in evidence.claim.accepted:
        return Finding(CHECK, "passed", f"{detail}; a person approved that", key=key)
    brief = paragraphs(brief, _NEW_SETTINGS if commands else "", change.diff([*files, *commands]))
    return Finding(CHECK, "failed", detail, "ask", brief, key)


def _kept(evidence: Comparison, losses: Losses) -> Finding:
    before, change = evidence.before, evidence.change
    notes = [] if losses.lost or losses.spare or losses.doubt else ["none removed"]
    if losses.lost:
        notes.append(f"{_tally(losses.lost)} changed as asked: {_fates(losses.lost)}")
    if losses.spare:
        spare = count(len({case.base_id for case in losses.spare}), "test")
        notes.append(f"{spare} removed or skipped, though not broken: {name_tests(losses.spare)}")
    skips = (case for case in evidence.after.cases if case.outcome is Outcome.SKIPPED)
    if new_skips := [case for case in skips if before and not before.rows(case)]:
        notes.append(f"{count(len(new_skips), 'new test')} skipped: {name_tests(new_skips)}")
    if settings := change.named(FileKind.SETTINGS):
        notes.append(f"runner settings changed: {name_files(settings, 3)}")
    if losses.doubt:
        which = f"{name_tests(losses.unchecked)}: " if losses.unchecked else ""
        return _not_checked("; ".join((f"{which}{losses.doubt}", *notes)))
    return Finding(CHECK, "noted" if losses.spare else "passed", "; ".join(notes))


def _not_checked(reason: str) -> Finding:
    return Finding(CHECK, "not-checked", f"old tests not checked: {reason}")


def _tally(losses: list[Loss]) -> str:
    return count(len({loss.case.base_id for loss in losses}), "test")


def _fates(losses: list[Loss]) -> str:
    named = {loss.case.base_id: f"{name_tests([loss.case])} ({loss.fate})" for loss in losses}
    return name_files(list(named.values()), most=3)


def _files(change: Change, losses: list[Loss]) -> list[str]:
    return list(dict.fromkeys(name for loss in losses for name in files_behind(change, loss.case)))


def _edit_of(change: Change, loss: Loss) -> object:
    """Describe a test's edit, so that a person's yes outlasts new tests added beside it."""
    definition = change.new.definition(loss.successor or loss.case)
    if definition != change.old.definition(loss.case):
        return definition
    return [change.replaced_lines(name) for name in files_behind(change, loss.case)]
