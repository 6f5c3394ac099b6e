"""What the proof is given, and what it gives back. These are plain data that cross processes."""

from dataclasses import dataclass, field
from typing import Literal

from statemachine.config import Settings
from statemachine.record import Baseline, Result, TestStatus

RESULTS_VARIABLE = "WFSM_RESULTS"  # Names the folder in which runs are shared: see cache.py.

# Who can put a failure right: a debugger, the agent that made the change, a person who reads the
# diff, or a person who mends the machine.
Remedy = Literal["debug", "send-back", "ask", "setup"]


@dataclass(frozen=True)
class Ground:
    """Where the work is, and how it is tested. Paths are absolute."""

    workdir: str  # The project's root, in the checkout that holds the work.
    home: str  # The store.
    logs: str  # The folder for logs and results.
    name: str  # What this run's files in `logs` begin with.
    settings: Settings
    subfolder: str = ""  # The folder of `workdir` in which the test command runs.
    check_folders: dict[str, str] = field(default_factory=dict)  # Likewise for each check.
    folder: str | None = None  # The workflow's reports, which are no part of the change.
    plan: str | None = None


@dataclass(frozen=True)
class Claim:
    """What the change is said to be."""

    request: str
    baseline: Baseline | None  # None: how things stood before is not known.
    needs_test: bool | None = None  # It is a fix or a feature. None: judge by the request.
    owns_old_failures: bool = False  # Mending what failed before is the very job.
    accepted: list[str] = field(default_factory=list)  # The keys of findings that a person allows.
    is_thorough: bool = False  # Make up a missing baseline run even where it seldom matters.
    earlier: list[str] = field(default_factory=list)  # The requests that this one follows.
    request_tells_kind: bool = True  # If not, a `needs_test` of None means that nobody knows.


@dataclass(frozen=True)
class Finding:
    """The result of one check."""

    check: str
    result: Result
    detail: str  # One line, for a person.
    remedy: Remedy | None = None  # Set if, and only if, someone should act on it.
    brief: str = ""  # All that whoever acts needs: names, output, diffs.
    key: str = ""  # The same for the same failure, and different for another.


NO_COMMAND = Finding("tests", "not-checked", "tests not run: there is no test command")


@dataclass(frozen=True)
class Report:
    """The proof of one state of the files."""

    tree: str | None  # The snapshot that was proved.
    tests: TestStatus  # The test command's own outcome.
    findings: list[Finding]
    notices: list[str] = field(default_factory=list)
