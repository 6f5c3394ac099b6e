"""One run of a command on one state of the files, as the proof remembers it."""

import json
import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

from classifiers.base.files import write_atomically
from classifiers.base.process import NEEDS_TERMINAL, NEEDS_TERMINAL_CAUSE
from classifiers.base.text import one_line
from statemachine.prompts import quote
from statemachine.record import TestStatus
from statemachine.suites import Case, Ending, Outcome, SuiteResult

_ERROR = re.compile(r"^(?:E +)?(\w[\w.]*(?:Error|Exception)\b.*)", re.MULTILINE)
_ENDINGS = {
    Ending.TIMED_OUT: "timed out (see --test-timeout)",
    Ending.NOT_FOUND: "could not start, since a program is not found",
    Ending.USAGE_ERROR: "could not start, since it refused its arguments",
    Ending.CUT_SHORT: "ended in the middle of the tests",
    Ending.NO_TESTS: "ran no tests",
}


@dataclass(frozen=True)
class Run:
    """The files of its cases are relative to the top of the checkout, as a snapshot's are."""

    command: str
    result: SuiteResult
    log: str
    tail: str  # How the output ends.
    rewritten: list[str] = field(default_factory=list)  # The files that changed while it ran.
    in_copy: bool = False
    seconds: float = 0.0

    @property
    def cases(self) -> list[Case]:
        return self.result.cases or []

    @property
    def failures(self) -> list[Case]:
        return self.result.failures

    @property
    def passes(self) -> list[Case]:
        return [case for case in self.cases if case.outcome is Outcome.PASSED]

    @property
    def has_report(self) -> bool:
        return self.result.cases is not None

    @property
    def succeeded(self) -> bool:
        return self.result.exit_code == 0 and not self.failures

    @property
    def status(self) -> TestStatus:
        if self.result.ending is Ending.NO_TESTS:
            return "not-run"
        return "passed" if self.succeeded and self.result.ending is Ending.RAN else "failed"

    @property
    def could_start(self) -> bool:
        return self.result.could_run and self.result.exit_code != NEEDS_TERMINAL

    @property
    def got_going(self) -> bool:
        """Tell whether the command got past loading its tests, and ended in time."""
        unloadable = self.failures and not any(case.name for case in self.cases)
        in_time = self.result.ending is not Ending.TIMED_OUT
        return self.could_start and in_time and not unloadable

    @property
    def ending(self) -> str:
        code = self.result.exit_code
        exited = NEEDS_TERMINAL_CAUSE if code == NEEDS_TERMINAL else f"exited {code}"
        return f"`{one_line(self.command)}` {_ENDINGS.get(self.result.ending, exited)}"

    @property
    def output(self) -> str:
        """Describe the run for whoever must act on it. The first line can stand alone."""
        end = f"\nIt ends:\n{quote(self.tail)}" if self.tail else ""
        return f"{self.ending}. Its output is in {self.log}.{end}"

    def find(self, case: Case) -> Case | None:
        """Return the same test in this run, or else its file if that was not loaded."""
        return self._by_id.get(case.id) or self._by_id.get(case.file or "")

    def rows(self, case: Case) -> list[Case]:
        """Return the same test with any parameters."""
        return self._by_base_id.get(case.base_id, [])

    def titled(self, title: str) -> list[Case]:
        return self._by_title.get(title, [])

    def in_file(self, file: str | None) -> list[Case]:
        return self._by_file.get(file, [])

    def failing_like(self, case: Case) -> list[Case]:
        """Return the failures with the same name and error, in any file and with any parameters."""
        return self._failures_by_error.get(_name_and_error(case), [])

    def outcome(self, case: Case) -> Outcome | None:
        found = self.find(case)
        return found.outcome if found else None

    @cached_property
    def _by_id(self) -> dict[str, Case]:
        return {case.id: case for case in self.cases}

    @cached_property
    def _by_base_id(self) -> dict[str | None, list[Case]]:
        return _group(self.cases, lambda case: case.base_id)

    @cached_property
    def _by_title(self) -> dict[str | None, list[Case]]:
        return _group(self.cases, title_of)

    @cached_property
    def _by_file(self) -> dict[str | None, list[Case]]:
        return _group(self.cases, lambda case: case.file)

    @cached_property
    def _failures_by_error(self) -> dict[str | None, list[Case]]:
        return _group(self.failures, _name_and_error)

    def save(self, path: Path) -> None:
        write_atomically(path, json.dumps(asdict(self)).encode(), durable=False)

    @classmethod
    def load(cls, path: Path) -> Self | None:
        """Read what `save` wrote. None if the file is missing or damaged."""
        with suppress(OSError, ValueError, TypeError, KeyError):
            stored = json.loads(path.read_bytes())
            return cls(**{**stored, "result": SuiteResult.from_dict(stored["result"])})
        return None


def title_of(case: Case) -> str:
    """Return the name under which a test is defined; for a whole file, the file's."""
    return re.split(r"::| > ", case.base_name)[-1] or module_name(case.file or "")


def error_of(case: Case) -> str:
    """Return the line of a failure's message that says what went wrong."""
    is_traceback = not _ERROR.match(case.message) and _ERROR.search(case.message)
    return _ERROR.findall(case.message)[-1] if is_traceback else case.message.partition("\n")[0]


def module_name(name: str) -> str:
    folder, file = posixpath.split(posixpath.splitext(name)[0])
    return posixpath.basename(folder) if file in ("__init__", "index") else file


def _name_and_error(case: Case) -> str:
    return f"{case.base_name}\n{error_of(case)}"


def _group(cases: list[Case], key: Callable[[Case], str | None]) -> dict[str | None, list[Case]]:
    groups: dict[str | None, list[Case]] = {}
    for case in cases:
        groups.setdefault(key(case), []).append(case)
    return groups
