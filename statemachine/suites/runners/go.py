"""`go test`: run with `-json`, whose events become a report and, for the log, text again."""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict, deque
from collections.abc import Iterable
from pathlib import Path

from statemachine.suites.launch import Launch
from statemachine.suites.probes import wfsm_report
from statemachine.suites.project_files import text_of
from statemachine.suites.results import Suite

# A test that starts, and never ends, has failed.
_OUTCOMES = {"run": "failed", "fail": "failed", "pass": "passed", "skip": "skipped"}
_FUNCTION = re.compile(r"^func ((?:Test|Example|Fuzz)\w*)\(", re.MULTILINE)
_PROGRESS = re.compile(r"\s*(=== [A-Z]+ |--- (PASS|SKIP): |PASS$)")
_RUNS_NO_TEST = {"-c", "-list", "-bench", "-fuzz", "-n", "-h"}


def attach(launch: Launch, _: Suite) -> None:
    launch.intercept_tests("go", __name__)


def main(argv: list[str]) -> int:
    """Stand in for `go [-C FOLDER] test [-C FOLDER] ...`."""
    go, *words = argv
    folder = "."
    if "-C" in words[:2]:
        at = words.index("-C")
        folder, words = words[at + 1], words[:at] + words[at + 2 :]
    flags = {word.partition("=")[0] for word in words}
    only = wfsm_report.selection()
    wfsm_report.hide_from_tests()
    if words[0] != "test" or flags & _RUNS_NO_TEST:
        os.execv(go, argv)

    writer = wfsm_report.Writer("go")
    narrowing = [] if only is None or "-run" in flags else [f"-run=^({'|'.join(_wanted(only))})$"]
    command = [go, "test", "-json", *narrowing, *(w for w in words[1:] if w != "-failfast")]
    events = Events(as_json="-json" in flags, verbose="-v" in flags)
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        for line in process.stdout or ():
            sys.stdout.buffer.write(events.read(line))
            sys.stdout.buffer.flush()
    for package, place in _folders(go, folder, events.outcomes).items():
        events.report(package, place, writer)
    writer.finish(narrowed=bool(narrowing))
    return process.returncode


class Events:
    """The outcome and last output of each test, by package. The test "" is the package itself."""

    def __init__(self, *, as_json: bool, verbose: bool) -> None:
        self.as_json, self.verbose = as_json, verbose
        self.outcomes: dict[str, dict[str, str]] = defaultdict(dict)
        self.output: dict[tuple[str, str], deque[str]] = defaultdict(lambda: deque(maxlen=20))

    def read(self, line: bytes) -> bytes:
        """Take in one line, and return what the command would have printed for it."""
        try:
            event = {key: each for key, each in json.loads(line).items() if isinstance(each, str)}
            action = event["Action"]
        except (ValueError, AttributeError, KeyError, RecursionError):
            # Before Go 1.24, a package that does not compile is named in plain text.
            if failed := re.match(rb"FAIL\s+(\S+) \[\w+ failed]", line):
                self.outcomes[os.fsdecode(failed[1])][""] = "failed"
            return line
        package = event.get("Package") or event.get("ImportPath", "")
        test, text = event.get("Test", ""), event.get("Output", "")
        if action in _OUTCOMES:
            self.outcomes[package][test] = _OUTCOMES[action]
        if build := event.get("FailedBuild"):
            self.output[package, ""] = self.output[build, ""]
        is_progress = _PROGRESS.match(text)
        if text and not is_progress:
            self.output[package, test].append(text)
        if self.as_json:
            return line
        return b"" if is_progress and not self.verbose else text.encode(errors="replace")

    def report(self, package: str, folder: Path, writer: wfsm_report.Writer) -> None:
        tests = dict(self.outcomes[package])
        files = sorted(map(str, folder.glob("*_test.go")))
        homes = {name: file for file in files for name in _functions(file)}
        if tests.pop("", None) == "failed" and "failed" not in tests.values():
            for file in files or [str(folder)]:
                writer.add(file, "", "failed", "".join(self.output[package, ""]))
        for test, outcome in tests.items():
            function, _, subtest = test.partition("/")
            name = f"{function}[{subtest}]" if subtest else function
            message = "" if outcome == "passed" else "".join(self.output[package, test])
            writer.add(homes.get(function, str(folder)), name, outcome, message)


def _functions(file: str) -> list[str]:
    return _FUNCTION.findall(text_of(Path(file)))


def _wanted(only: set[str]) -> list[str]:
    return [name for file in sorted(only) for name in _functions(file)]


def _folders(go: str, folder: str, packages: Iterable[str]) -> dict[str, Path]:
    """Find where each package lies. One that Go cannot name is taken to be in `folder`."""
    command = [go, "list", "-e", "-find", "-f", "{{.ImportPath}} {{.Dir}}", "--", *packages]
    listed = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout
    places = dict(line.partition(" ")[::2] for line in listed.splitlines())
    return {package: Path(places.get(package) or folder).resolve() for package in packages}
