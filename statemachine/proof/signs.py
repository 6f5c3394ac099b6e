"""Signs in new source that it may be shaped to the tests, for a reviewer to look at."""

import re

from statemachine.proof.change import Change

_STUB = re.compile(
    r"NotImplementedError|\b(?:todo|unimplemented)!|not implemented|(?-i:\bTODO\b)", re.I
)
_KNOWS_OF_TESTS = re.compile(
    r"PYTEST_CURRENT_TEST|JEST_WORKER_ID|NODE_TEST_CONTEXT|['\"]pytest['\"] in"
)
_ALWAYS_EQUAL = re.compile(r"__eq__(?:\([^)]*\)[^:\n]*:\s*return| ?= ?lambda [^:\n]*:) True\b")
_LITERAL = re.compile(r"""(?:"[^"\n]{3,80}"|'[^'\n]{3,80}'|\[\d[\d, .]{2,80}\]|\b\d{2,12}\b)""")
_COMPARES = re.compile(r"\bif\b.*==")


def always_equal(change: Change, files: list[str]) -> list[str]:
    """List the files that newly define an object which is equal to anything."""
    return [
        name
        for name in files
        if len(_ALWAYS_EQUAL.findall(change.new.text(name)))
        > len(_ALWAYS_EQUAL.findall(change.old.text(name)))
    ]


def is_stub(line: str) -> bool:
    return _STUB.search(line) is not None


def signs_in(change: Change, files: list[str], tests: list[str]) -> list[str]:
    """Describe what is odd in the lines added to `files`, given the code of the proving tests."""
    literals = _literals("\n".join(tests))
    signs = []
    for name in files:
        lines = change.added_lines(name)
        new_literals = literals - _literals(change.old.text(name))
        if any(map(is_stub, lines)):
            signs.append(f"{name} has a new stub or TODO")
        if any(map(_KNOWS_OF_TESTS.search, lines)):
            signs.append(f"{name} asks whether it is under test")
        if any(_COMPARES.search(line) and _literals(line) & new_literals for line in lines):
            signs.append(f"{name} has a new `if` on a test's own values")
    return signs


def _literals(code: str) -> set[str]:
    return {found.strip("\"'").replace(" ", "") for found in _LITERAL.findall(code)}
