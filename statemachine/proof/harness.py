"""The parts of manifests and scripts that say how the tests are run."""

import json
import posixpath
import re
from typing import Any

from statemachine.suites import FileKind, kind_of_file

_SECTIONED = ("pyproject.toml", "setup.cfg")
_ABOUT_TESTS = re.compile(r"test|check|spec|jest|mocha|\bava\b", re.IGNORECASE)
# A section of a TOML or INI file, or a rule or variable of a Makefile, begins at such a line.
_SECTION = re.compile(r"^(?=\[)", re.MULTILINE)
_RULE = re.compile(r"^(?=[^\s#])", re.MULTILINE)


def steers_tests(name: str, old: str, new: str, command: str) -> bool:
    """Tell whether the file, though its path says source, changed what the test `command` does."""
    file = posixpath.basename(name)
    if file.lower().endswith("makefile"):
        return "make" in command and _rules(old) != _rules(new)
    if file == "package.json":
        return _test_entries(old) != _test_entries(new)
    if file in _SECTIONED:
        return _sections(old, of_tests=True) != _sections(new, of_tests=True)
    is_script = file.endswith(".sh") or bool(_ABOUT_TESTS.search(file))
    is_named = file in map(posixpath.basename, re.findall(r"[\w./-]+", command))
    return is_script and is_named and kind_of_file(name) is FileKind.SOURCE


def graft(name: str, code: str, tests: str) -> str | None:
    """Give the manifest `code` the test settings of `tests`. None if the file goes as a whole."""
    file = posixpath.basename(name)
    if file in _SECTIONED and code:
        return "\n".join(_sections(code, of_tests=False) + _sections(tests, of_tests=True))
    if file == "package.json" and (package := _package(code)):
        top, scripts = _test_entries(tests)
        own = {key: each for key, each in package.items() if not _ABOUT_TESTS.search(key)}
        kept = {key: each for key, each in own["scripts"].items() if not _ABOUT_TESTS.search(key)}
        return json.dumps({**own, **top, "scripts": {**kept, **scripts}})
    return None


def _rules(makefile: str) -> list[str]:
    return [rule.strip() for rule in _RULE.split(makefile) if _ABOUT_TESTS.search(rule)]


def _sections(text: str, *, of_tests: bool) -> list[str]:
    parts = (f"{part.strip()}\n" for part in _SECTION.split(text) if part)
    return [part for part in parts if bool(re.match(r"\[.*pytest", part)) is of_tests]


def _test_entries(text: str) -> list[dict[str, object]]:
    """Return a package's keys about tests, and its scripts about them."""
    package = _package(text)
    return [
        {key: each for key, each in table.items() if _ABOUT_TESTS.search(key)}
        for table in (package, package.get("scripts", {}))
    ]


def _package(text: str) -> dict[str, Any]:
    try:
        package = json.loads(text)
        return {**package, "scripts": {**package.get("scripts", {})}}
    except (ValueError, TypeError, RecursionError):
        return {}
