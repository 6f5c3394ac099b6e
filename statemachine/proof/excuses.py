"""Deciding whether the loss of an old test was asked for, or approved in advance."""

import re

from statemachine.proof.change import Change, matches
from statemachine.proof.evidence import Evidence, files_of
from statemachine.proof.losses import Loss
from statemachine.proof.request import words_in
from statemachine.proof.versions import title_of
from statemachine.suites import Case, Outcome

_NAME_IS_GONE = re.compile(
    r"Import|ModuleNotFound|Attribute|NameError|not a function|not defined|not find|not provide"
)
_EVASION = re.compile(r"\b(?:except|catch|suppress|return|if)\b|mock|patch", re.IGNORECASE)


def is_excused(evidence: Evidence, change: Change, loss: Loss) -> bool:
    request, title = evidence.request, title_of(loss.case)
    if is_approved(evidence, files_behind(change, loss.case)):
        return True
    if loss.fate in ("skipped", "left out"):
        return request.skips(title) or (_is_obsolete(loss) and request.drops(title))
    if request.corrects(title if change.source else None):
        return True
    if loss.fate == "removed" and request.drops(
        title, as_test=not _is_obsolete(loss, or_green=True)
    ):
        return True
    if loss.was_red:
        return is_the_job(evidence, loss) and _only_setup_is_mended(evidence, change, loss)
    return _follows_the_request(evidence, change, loss)


def is_approved(evidence: Evidence, files: list[str]) -> bool:
    globs = evidence.ground.settings.may_change_tests
    return bool(files) and all(matches(name, globs) for name in files)


def is_the_job(evidence: Evidence, loss: Loss) -> bool:
    return evidence.claim.owns_old_failures or evidence.request.is_about(title_of(loss.case))


def files_behind(change: Change, case: Case) -> list[str]:
    """List the changed files that may hold the edit to a test."""
    own = [case.file] if case.file in change.kinds else []
    if own and change.old.definition(case) != change.new.definition(case):
        return own
    if case.file is None:
        own = [name for name in change.tests if name in change.old.files]
    edited = [name for name in own if change.replaced_lines(name)]
    return (edited + change.aids) or own


def edited_words(change: Change, files: list[str]) -> set[str]:
    """Return the words that were put in or taken out where old lines were replaced."""
    pairs = (pair for name in files for pair in change.replaced_lines(name))
    return {word for old, new in pairs for word in words_in(old) ^ words_in(new)}


def _follows_the_request(evidence: Evidence, change: Change, loss: Loss) -> bool:
    case, heir = loss.case, loss.successor or _renamed(evidence, loss.case)
    if heir is None:
        return False
    old, new = change.old.definition(case) or "", change.new.definition(heir) or ""
    words = words_in(old) ^ words_in(new)
    words = words if old != new else edited_words(change, files_behind(change, case))
    if not evidence.request.changes(title_of(case), words):
        return False
    if _asserts_the_same(evidence, change, case, heir):
        return True
    if change.new.assertions(heir) == []:
        return False
    # A test that was loosened passes on the old code too; one that follows a new rule does not.
    run = evidence.new_tests_on_old_code(files_of([heir]))
    rows = run.rows(heir) if run else []
    return not rows or any(row.outcome is not Outcome.PASSED for row in rows)


def _renamed(evidence: Evidence, case: Case) -> Case | None:
    """Find the new test in the same file whose name is most like that of a removed one."""
    before, words = evidence.before, words_in(title_of(case))
    new = (
        c for c in evidence.after.passes if c.file == case.file and before and not before.rows(c)
    )
    shared = {other: len(words & words_in(title_of(other))) for other in new}
    return max((other for other in shared if shared[other]), key=shared.__getitem__, default=None)


def _only_setup_is_mended(evidence: Evidence, change: Change, loss: Loss) -> bool:
    case, heir = loss.case, loss.successor
    if heir is None or "assert" in case.message.lower():
        return False
    added = (line for name in files_behind(change, case) for line in change.added_lines(name))
    is_plain = not any(map(_EVASION.search, added))
    return is_plain and (not case.name or _asserts_the_same(evidence, change, case, heir))


def _asserts_the_same(evidence: Evidence, change: Change, case: Case, heir: Case) -> bool:
    had = len(evidence.before.rows(case)) if evidence.before else 0
    old = change.old.assertions(case)
    old_code, new_code = change.old.definition(case) or "", change.new.definition(heir) or ""
    evades = len(_EVASION.findall(new_code)) > len(_EVASION.findall(old_code))
    is_whole = len(evidence.after.rows(heir)) >= had and not evades
    return is_whole and bool(old) and old == change.new.assertions(heir)


def _is_obsolete(loss: Loss, *, or_green: bool = False) -> bool:
    return (or_green and not loss.was_red) or bool(_NAME_IS_GONE.search(loss.case.message))
