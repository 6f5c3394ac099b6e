"""Deciding whether the loss of an old test was asked for, or approved in advance."""

import re

from statemachine.proof.evidence import Comparison, Evidence, files_of
from statemachine.proof.globs import matches
from statemachine.proof.losses import Loss
from statemachine.proof.request import words_in
from statemachine.proof.rewrites import (
    ERROR_WORDS,
    NAME,
    asserts_the_same,
    edited_words,
    fails_an_assertion,
    files_behind,
    may_ask_less,
    new_words_in_error,
    stops_expecting_an_error,
    words_of_rewrite,
)
from statemachine.proof.run import error_of, module_name, title_of
from statemachine.proof.versions import Version
from statemachine.suites import Case, Outcome

_NAME_IS_GONE = re.compile(
    r"Import|ModuleNotFound|Attribute|NameError|not a function|not defined|not find|not provide"
)


def is_excused(evidence: Comparison, loss: Loss) -> bool:
    request, title = evidence.request, title_of(loss.case)
    if _is_approved(evidence, files_behind(evidence.change, loss.case)):
        return True
    is_obsolete = _NAME_IS_GONE.search(error_of(loss.case)) is not None
    if loss.fate in ("skipped", "left out"):
        return request.skips(title) or (is_obsolete and request.drops(title))
    if request.corrects(title if evidence.change.source else None):
        return True
    # A failing test is no test of a feature that goes, unless that is why it fails.
    must_be_named = loss.was_red and not is_obsolete
    if loss.fate == "removed" and request.drops(title, as_test=must_be_named):
        return True
    if loss.fate == "removed" and not loss.was_red and _goes_with_its_subject(evidence, loss.case):
        return True
    if loss.was_red:
        return is_the_job(evidence, loss) and _only_setup_is_mended(evidence, loss)
    if not evidence.after.find(loss.case) and request.drops(_row_of(loss.case)):
        return True
    return _follows_the_request(evidence, loss)


def are_excused(evidence: Comparison, files: list[str]) -> bool:
    """Judge the edits to whole files, where no report says which of their tests broke."""
    change, request = evidence.change, evidence.request
    if _is_approved(evidence, files) or request.corrects(None):
        return True
    if not (evidence.before and evidence.before.succeeded):
        return False
    if deleted := [name for name in files if name not in change.new.files]:
        return all(request.drops(module_name(name)) for name in deleted)
    words = edited_words(change, files)
    is_rewritten = any(new.strip() for name in files for _, new in change.replaced_lines(name))
    return request.changes("", words) if is_rewritten else request.drops(" ".join(words))


def _is_approved(evidence: Evidence, files: list[str]) -> bool:
    globs = evidence.ground.settings.may_change_tests
    return bool(files) and all(matches(name, globs) for name in files)


def is_the_job(evidence: Evidence, loss: Loss) -> bool:
    return evidence.claim.owns_old_failures or evidence.request.is_about(title_of(loss.case))


def _goes_with_its_subject(evidence: Comparison, case: Case) -> bool:
    """Tell whether a test uses, or its class is named for, something that was removed as asked."""
    change = evidence.change
    code = change.old.definition(case)
    if code is None or code == change.new.definition(case):  # It is inherited, or made in a loop.
        code = "\n".join(old for old, _ in change.replaced_lines(case.file)) if case.file else ""
    owner = case.base_name.rpartition("::")[0]
    named = {owner.removeprefix("Test"), re.sub(r"Test(?:s|Case)?$", "", owner)}
    gone = change.names_gone.intersection([*named, *NAME.findall(code)])
    return any(map(evidence.request.retires, gone))


def _follows_the_request(evidence: Comparison, loss: Loss) -> bool:
    change, case, title = evidence.change, loss.case, title_of(loss.case)
    if (heir := loss.successor or _renamed(evidence, case)) is None:
        return False
    words = words_of_rewrite(change, case, heir, is_renamed=loss.successor is None)
    if is_as_strict := asserts_the_same(evidence, case, heir):
        words |= new_words_in_error(change, case)
    if stops_expecting_an_error(change, case, heir) and not evidence.request.ends_an_error:
        words -= ERROR_WORDS  # To ask for one error is no leave to swallow another.
    if not evidence.request.changes(f"{title} {_row_of(case)}", words):
        return False
    is_untouched = change.old.definition(case) == change.new.definition(heir)
    if is_as_strict and not (is_untouched and change.reaches_every_test):
        return True
    is_gutted = change.old.assertions(case) and not change.new.assertions(heir)
    if is_gutted or evidence.request.keeps(title):
        return False
    # A test that was loosened passes on the old code too; one that follows a new rule does not.
    run = evidence.new_tests_on_old_code(files_of([heir]))
    rows = run.rows(heir) if run else []
    return not rows or any(row.outcome is not Outcome.PASSED for row in rows)


def _renamed(evidence: Comparison, case: Case) -> Case | None:
    """Find what a removed test has become: its twin by the request's renaming, or by its name."""
    before, change = evidence.before, evidence.change
    files = [name for name in change.tests if name == case.file or name not in change.old.files]
    cases = (other for name in files for other in evidence.after.in_file(name))
    new = [c for c in cases if before and c.outcome is Outcome.PASSED and not before.rows(c)]
    words = _words_of(change.old, case)
    for other in new:
        theirs = _words_of(change.new, other)
        if words - theirs and evidence.request.spells_out(words ^ theirs):
            return other
    title = words_in(title_of(case))
    shared = {c: len(title & words_in(title_of(c))) for c in new if c.file == case.file}
    return max((other for other in shared if shared[other]), key=shared.__getitem__, default=None)


def _row_of(case: Case) -> str:
    """Return the words in a test's parameters. Numbers and letters are too common to tell by."""
    return " ".join(re.findall(r"[^\W\d_]{3,}", case.name.removeprefix(case.base_name)))


def _words_of(version: Version, case: Case) -> set[str]:
    return words_in(version.definition(case) or "")


def _only_setup_is_mended(evidence: Comparison, loss: Loss) -> bool:
    case, heir = loss.case, loss.successor
    if heir is None or fails_an_assertion(case) or may_ask_less(evidence.change, case):
        return False
    return not case.name or asserts_the_same(evidence, case, heir)
