"""Reading the JUnit XML files that a command wrote during one run."""

import glob
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

from classifiers.base.errors import BadInput
from classifiers.base.text import read_bytes
from statemachine.suites.project_files import folders
from statemachine.suites.reports import Report, make_case
from statemachine.suites.results import Case, Outcome

MAX_REPORT_BYTES = 50_000_000

_BY_DEFAULT = {
    "pom.xml": "target/*-reports/TEST-*.xml",
    "build.gradle": "build/test-results/*/TEST-*.xml",
    "build.gradle.kts": "build/test-results/*/TEST-*.xml",
}
_SOURCES = ("{}.py", "src/test/java/{}.java", "src/test/kotlin/{}.kt")
_MARKS = {"failure": Outcome.FAILED, "error": Outcome.FAILED, "skipped": Outcome.SKIPPED}


class ReportFiles:
    """Made before a run, so that a file left by an earlier one is never taken for its report."""

    def __init__(self, workdir: Path, pattern: str | None) -> None:
        self._workdir = workdir
        self._patterns = [pattern] if pattern else list(_default_patterns(workdir))
        self._before = self._change_times()

    def read(self) -> list[Report]:
        """Read the files written since. Raise BadInput if one of them cannot be read."""
        written = [file for file, _ in sorted(self._change_times() - self._before)]
        return [read_junit(file, self._workdir) for file in written]

    def _change_times(self) -> set[tuple[Path, int]]:
        found = set()
        for pattern in self._patterns:
            # The pattern may be a plain name that holds brackets.
            for name in (pattern, *glob.glob(pattern, root_dir=self._workdir, recursive=True)):
                with suppress(OSError):
                    if (file := self._workdir / name).is_file():
                        found.add((file, file.stat().st_ctime_ns))
        return found


def _default_patterns(workdir: Path) -> Iterator[str]:
    for folder, names in folders(workdir, depth=4):
        for build_file in _BY_DEFAULT.keys() & names:
            yield f"{glob.escape(str(folder))}/{_BY_DEFAULT[build_file]}"


def read_junit(file: Path, workdir: Path, runner: str = "junit") -> Report:
    try:
        root = ElementTree.fromstring(read_bytes(file, limit=MAX_REPORT_BYTES).lstrip())
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise BadInput(f"{file} cannot be read as XML: {error}") from None
    if root.tag.rpartition("}")[2] not in ("testsuites", "testsuite"):
        raise BadInput(f"{file} is not a JUnit report.", "Check `test_report`.")
    modules = [workdir, *(folder for folder in file.parents if workdir in folder.parents)]
    tests = root.findall(".//{*}testcase")
    classes = {test.get("classname") or test.get("name", "") for test in tests}
    places = {name: _locate(name, modules) for name in classes}
    return Report(runner, [_case(test, places, workdir) for test in tests], whole=True)


def _case(
    test: ElementTree.Element, places: dict[str, tuple[str | None, str]], workdir: Path
) -> Case:
    owner, name = test.get("classname", ""), test.get("name", "")
    file, inner = places[owner or name]  # A module that fails to load has a name and no class.
    name = "::".join(filter(None, (inner, owner and name)))
    file = file or test.get("file")
    if not (file or name):
        name = "(unnamed)"
    for tag, outcome in _MARKS.items():
        if (mark := test.find(f"{{*}}{tag}")) is not None:
            return make_case(workdir, file, name, outcome, mark.get("message") or mark.text or "")
    return make_case(workdir, file, name, Outcome.PASSED, "")


def _locate(dotted: str, modules: list[Path]) -> tuple[str | None, str]:
    """Split a class's full name into its source file, if that is found, and the rest."""
    parts = dotted.replace("$", ".").split(".", 30)
    for end, module, source in product(range(len(parts), 0, -1), modules, _SOURCES):
        if os.path.isfile(file := module / source.format("/".join(parts[:end]))):
            return str(file), "::".join(parts[end:])
    return None, dotted
