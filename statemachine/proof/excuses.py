"""Deciding whether the loss of an old test was asked for, or approved in advance."""

import re

from statemachine.proof.change import Change
from statemachine.proof.evidence import Comparison, Evidence, files_of
from statemachine.proof.globs import matches
from statemachine.proof.losses import Loss
from statemachine.proof.request import words_in
from statemachine.proof.run import error_of, title_of
from statemachine.proof.versions import Version
from statemachine.suites import Case, Outcome

_NAME_IS_GONE = re.compile(
    r"Import|ModuleNotFound|Attribute|NameError|not a function|not defined|not find|not provide"
)
_NAME = re.compile(r"\w+")
_QUOTED = re.compile(r""""[^"\n]*"|'[^'\n]*'""")
_EVASION = re.compile(r"\b(?:except|catch|suppress|return|if)\b|mock|patch", re.IGNORECASE)


def is_excused(evidence: Comparison, loss: Loss) -> bool:
    request, title = evidence.request, title_of(loss.case)
    if is_approved(evidence, files_behind(evidence.change, loss.case)):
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
    return _follows_the_request(evidence, loss)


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
    return (edited + change.aids) or own or change.tests


def edited_words(change: Change, files: list[str]) -> set[str]:
    """Return the words that took each other's place in these files' old lines."""
    pairs = (pair for name in files for pair in change.replaced_lines(name))
    return {word for old, new in pairs for word in _swapped_words(old, new)}


def _swapped_words(old_code: str, new_code: str) -> set[str]:
    """Return the words in which two texts differ, or none if the second only adds to the first."""
    old, new = words_in(old_code), words_in(new_code)
    if old - new:
        return old ^ new
    # A name can go while its words stay, as when `total` becomes `grand_total`.
    old, new = set(_NAME.findall(old_code)), set(_NAME.findall(new_code))
    return words_in(" ".join(old ^ new)) if words_in(" ".join(old - new)) else set()


def _goes_with_its_subject(evidence: Comparison, case: Case) -> bool:
    """Tell whether a test uses, or its class is named for, something that was removed as asked."""
    change = evidence.change
    if (code := change.old.definition(case)) is None:  # The test is inherited, or made in a loop.
        code = "\n".join(old for old, _ in change.replaced_lines(case.file)) if case.file else ""
    owner = case.base_name.rpartition("::")[0]
    named = {owner.removeprefix("Test"), re.sub(r"Test(?:s|Case)?$", "", owner)}
    gone = change.names_gone.intersection([*named, *_NAME.findall(code)])
    return any(map(evidence.request.retires, gone))


def _follows_the_request(evidence: Comparison, loss: Loss) -> bool:
    change, case = evidence.change, loss.case
    if (heir := loss.successor or _renamed(evidence, case)) is None:
        return False
    old, new = _words_of(change.old, case), _words_of(change.new, heir)
    old_code, new_code = change.old.definition(case), change.new.definition(heir)
    is_untouched = old_code == new_code
    if is_untouched:
        words = edited_words(change, files_behind(change, case))
    else:
        # A name that is only added tells nothing, since any test may call the new function.
        quoted = words_in(" ".join(_QUOTED.findall(new_code or ""))) - old
        swapped = _swapped_words(old_code or "", new_code or "")
        words = (swapped or quoted) if loss.successor else old - new
    if not evidence.request.changes(title_of(case), words):
        return False
    if not (is_untouched and change.reaches_every_test) and _asserts_the_same(evidence, case, heir):
        return True
    if change.old.assertions(case) and not change.new.assertions(heir):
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


def _words_of(version: Version, case: Case) -> set[str]:
    return words_in(version.definition(case) or "")


def _only_setup_is_mended(evidence: Comparison, loss: Loss) -> bool:
    case, heir = loss.case, loss.successor
    if heir is None or "assert" in error_of(case).lower():
        return False
    added = (
        line
        for name in files_behind(evidence.change, case)
        for line in evidence.change.added_lines(name)
    )
    is_plain = not any(map(_EVASION.search, added))
    return is_plain and (not case.name or _asserts_the_same(evidence, case, heir))


def _asserts_the_same(evidence: Comparison, case: Case, heir: Case) -> bool:
    change = evidence.change
    had = len(evidence.before.rows(case)) if evidence.before else 0
    old = change.old.assertions(case)
    old_code, new_code = change.old.definition(case) or "", change.new.definition(heir) or ""
    evades = len(_EVASION.findall(new_code)) > len(_EVASION.findall(old_code))
    is_whole = len(evidence.after.rows(heir)) >= had and not evades
    return is_whole and bool(old) and old == change.new.assertions(heir)
