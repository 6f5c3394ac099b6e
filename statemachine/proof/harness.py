"""Telling whether an edit to a manifest or a script bears on how the tests are run."""

import json
import posixpath
import re

from statemachine.suites import FileKind, kind_of_file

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
        return _scripts(old) != _scripts(new)
    if file in ("pyproject.toml", "setup.cfg"):
        return _sections(old) != _sections(new)
    is_script = file.endswith(".sh") or bool(_ABOUT_TESTS.search(file))
    is_named = file in map(posixpath.basename, re.findall(r"[\w./-]+", command))
    return is_script and is_named and kind_of_file(name) is FileKind.SOURCE


def _rules(makefile: str) -> list[str]:
    return [rule.strip() for rule in _RULE.split(makefile) if _ABOUT_TESTS.search(rule)]


def _sections(text: str) -> list[str]:
    return [part.strip() for part in _SECTION.split(text) if re.match(r"\[.*pytest", part)]


def _scripts(text: str) -> object:
    try:
        package = json.loads(text)
        entries = {**package, **package.get("scripts", {})}
    except (ValueError, TypeError, AttributeError, RecursionError):
        return {}
    return {key: value for key, value in entries.items() if _ABOUT_TESTS.search(key)}
