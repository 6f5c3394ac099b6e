"""Describing the edit to an old test: where it lies, what it is about, and what it takes away."""

import posixpath
import re
from functools import lru_cache

from statemachine.proof.change import Change
from statemachine.proof.evidence import Comparison
from statemachine.proof.request import symbols_in, words_in
from statemachine.proof.run import error_of
from statemachine.suites import Case

NAME = re.compile(r"\w+")

_QUOTED = re.compile(r""""[^"\n]*"|'[^'\n]*'""")
_VALUE = re.compile(rf"{_QUOTED.pattern}|\b(?:\d+|None|null|nil|undefined)\b")
_IMPORT_LINE = re.compile(r"^.*\b(?:import|require)\b.*", re.MULTILINE)
_EXPECTS_AN_ERROR = re.compile(r"raises|throw|rejects", re.IGNORECASE)
ERROR_WORDS = words_in("raises throws rejects error exception")
_EVASION = re.compile(r"\b(?:except|catch|suppress|return|if)\b|mock|patch", re.IGNORECASE)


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


def words_of_rewrite(change: Change, case: Case, heir: Case, *, is_renamed: bool) -> set[str]:
    """Return the words and symbols that tell what the edit from `case` to `heir` is about."""
    old, new = change.old.definition(case) or "", change.new.definition(heir) or ""
    if old == new:
        return (
            _shared_words(change, case) if old else edited_words(change, files_behind(change, case))
        )
    old_symbols, new_symbols = (symbols_in(" ".join(_VALUE.findall(code))) for code in (old, new))
    if is_renamed:  # The heir may be just a new test of the request, so only what is gone counts.
        return (words_in(old) - words_in(new)) | (old_symbols - new_symbols)
    # A name that is only added tells nothing, since any test may call the new function.
    quoted = words_in(" ".join(_QUOTED.findall(new))) - words_in(old)
    return (_swapped_words(old, new) or quoted) | (old_symbols ^ new_symbols)


def _shared_words(change: Change, case: Case) -> set[str]:
    """Return the words of the edits that may bear on a test whose own code is as it was."""
    pairs = [p for name in files_behind(change, case) for p in change.replaced_outside_tests(name)]
    if fails_an_assertion(case):  # It got past its imports.
        pairs = [(_IMPORT_LINE.sub("", old), _IMPORT_LINE.sub("", new)) for old, new in pairs]
    return {word for old, new in pairs for word in _swapped_words(old, new)}


def new_words_in_error(change: Change, case: Case) -> set[str]:
    """Return the words of the source's new names and messages at which a test stops."""
    if fails_an_assertion(case):
        return set()
    error = error_of(case)
    names, messages = _new_in_source(change)
    found = [*names.intersection(NAME.findall(error)), *(m for m in messages if m[1:-1] in error)]
    return words_in(" ".join(found))


@lru_cache(maxsize=1)  # Asked once for each broken test, of which there may be thousands.
def _new_in_source(change: Change) -> tuple[set[str], list[str]]:
    """Return the names that the source gained, and the quoted messages in its new lines."""
    old, new = (
        {name for file in change.source for name in NAME.findall(version.text(file))}
        for version in (change.old, change.new)
    )
    added = "\n".join(line for file in change.source for line in change.added_lines(file))
    return new - old, [text for text in _QUOTED.findall(added) if " " in text]


def stops_expecting_an_error(change: Change, case: Case, heir: Case) -> bool:
    old, new = change.old.definition(case) or "", change.new.definition(heir) or ""
    return bool(_EXPECTS_AN_ERROR.search(old)) and not _EXPECTS_AN_ERROR.search(new)


def fails_an_assertion(case: Case) -> bool:
    return "assert" in error_of(case).lower()


def asserts_the_same(evidence: Comparison, case: Case, heir: Case) -> bool:
    change = evidence.change
    had = len(evidence.before.rows(case)) if evidence.before else 0
    old = change.old.assertions(case)
    old_code, new_code = change.old.code(case) or "", change.new.code(heir) or ""
    evades = len(_EVASION.findall(new_code)) > len(_EVASION.findall(old_code))
    is_whole = len(evidence.after.rows(heir)) >= had and not evades
    return is_whole and bool(old) and old == change.new.assertions(heir)


def may_ask_less(change: Change, case: Case) -> bool:
    """Tell whether the files behind a test lose an input, or gain a way round a failure."""
    return any(
        _loses_an_input(change, name, case) or any(map(_EVASION.search, change.added_lines(name)))
        for name in files_behind(change, case)
    )


def _loses_an_input(change: Change, name: str, case: Case) -> bool:
    """An input is a literal value in code, and any line in a file of another type."""
    edits = change.replaced_lines(name)
    if posixpath.splitext(name)[1] != posixpath.splitext(case.file or name)[1]:
        return bool(edits)
    return any(_values_in(old) - _values_in(new) for old, new in edits)


def _values_in(code: str) -> set[str]:
    return set(_VALUE.findall(_IMPORT_LINE.sub("", code)))


def _swapped_words(old_code: str, new_code: str) -> set[str]:
    """Return the words in which two texts differ, or none if the second only adds to the first."""
    old, new = words_in(old_code), words_in(new_code)
    if old - new:
        return old ^ new
    # A name can go while its words stay, as when `total` becomes `grand_total`.
    old, new = set(NAME.findall(old_code)), set(NAME.findall(new_code))
    return words_in(" ".join(old ^ new)) if words_in(" ".join(old - new)) else set()
