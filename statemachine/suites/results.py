"""A test suite, and what one run of it showed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, Self


@dataclass(frozen=True)
class Suite:
    command: str
    workdir: Path
    timeout: float
    env: Mapping[str, str] = field(default_factory=dict)  # Added to this process's environment.
    report: str | None = None  # A JUnit file or glob that the command writes.


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"  # Also an expected failure, and a test that the run never reached.


@dataclass(frozen=True)
class Case:
    """One test. With no name, it is a file or package that could not be loaded, or was skipped."""

    file: str | None  # Relative to the suite's folder.
    name: str
    outcome: Outcome
    message: str = ""

    @property
    def id(self) -> str:
        """Name the test in the same way in every run, and in every copy of the project."""
        return "::".join(filter(None, (self.file, self.name)))

    @property
    def base_name(self) -> str:
        """The name without its parameters, which stand in brackets at its end."""
        head = self.name.partition("[")[0]
        is_title = not head or " " in head  # As in "parse > returns []".
        return head if self.name.endswith("]") and not is_title else self.name

    @property
    def base_id(self) -> str:
        """The id without parameters, which outlasts an edit to a table of examples."""
        return "::".join(filter(None, (self.file, self.base_name)))


class Ending(StrEnum):
    RAN = "ran"  # To its end, whether or not the tests passed.
    CUT_SHORT = "cut-short"  # The runner's process ended in the middle of its report.
    NO_TESTS = "no-tests"
    NOT_FOUND = "not-found"
    USAGE_ERROR = "usage-error"
    TIMED_OUT = "timed-out"


@dataclass(frozen=True)
class SuiteResult:
    exit_code: int
    cases: list[Case] | None = None  # None: there is no whole report, only the exit code.
    runner: str | None = None  # "pytest", or "jest+pytest" for a command that runs both.
    ending: Ending = Ending.RAN
    narrowed: bool = False  # Whether `only` was given, and every runner obeyed it.

    @property
    def could_run(self) -> bool:
        """Tell whether the command got as far as looking for tests."""
        return self.ending not in (Ending.NOT_FOUND, Ending.USAGE_ERROR)

    @property
    def failures(self) -> list[Case]:
        return [case for case in self.cases or () if case.outcome is Outcome.FAILED]

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Undo `dataclasses.asdict`, after a trip through JSON."""
        cases = stored["cases"] and [
            Case(**{**case, "outcome": Outcome(case["outcome"])}) for case in stored["cases"]
        ]
        return cls(**{**stored, "cases": cases, "ending": Ending(stored["ending"])})
