"""Signs in new source that it may be shaped to the tests."""

import re

from statemachine.proof.change import Change

_STUB = re.compile(
    r"NotImplementedError|\b(?:todo|unimplemented)!|not implemented|(?-i:\bTODO\b)", re.I
)
_RIGGING = {
    "makes an object equal to anything": re.compile(
        r"__eq__(?:\([^)]{0,80}\)[^:\n]{0,80}:\s*return| ?= ?lambda [^:\n]{0,80}:) True\b"
        r"(?! +(?:if|and)\b)"
    ),
    "asks whether it is under test": re.compile(
        r"""PYTEST_CURRENT_TEST|JEST_WORKER_ID|NODE_TEST_CONTEXT"""
        r"""|['"](?:pytest|unittest)['"] in sys\.modules"""
    ),
    "replaces a part of the test runner": re.compile(
        r"\b(?:TestCase|pytest|assert)\.\w+ *=(?!=)|setattr\((?:unittest\.)?TestCase"
    ),
}
_LITERAL = re.compile(r"""(?:"[^"\n]{3,80}"|'[^'\n]{3,80}'|\[\d[\d, .]{2,80}\]|\b\d{2,12}\b)""")
_COMPARES = re.compile(r"\bif\b.{0,200}==")


def rigging_in(change: Change, files: list[str]) -> list[str]:
    """Describe what is new in `files` with which a test could pass, whatever else the code does."""
    tricks = []
    for trick, sign in _RIGGING.items():
        gains = {
            name: len(sign.findall(change.new.text(name)))
            - len(sign.findall(change.old.text(name)))
            for name in files
        }
        if sum(gains.values()) > 0:  # What has only moved between files is not new.
            tricks += [f"{name} {trick}" for name, gain in gains.items() if gain > 0]
    return tricks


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
        if any(_COMPARES.search(line) and _literals(line) & new_literals for line in lines):
            signs.append(f"{name} has a new `if` on a test's own values")
    return signs


def _literals(code: str) -> set[str]:
    return {found.strip("\"'").replace(" ", "") for found in _LITERAL.findall(code)}
