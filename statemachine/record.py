"""Everything that is remembered about a workflow, as plain typed records.

These types are the checkpoint's schema. Changing one changes the format: see checkpoint.py.
Each method that `dataclass` generates is compiled at every start, so unused ones are turned off.
"""

import time
from dataclasses import dataclass, field
from typing import Literal

from classifiers.base.bounds import Amount, Count, PositiveCount, Seconds
from classifiers.classification import Classification
from classifiers.scope import Scope
from classifiers.settings import ClassifierSettings
from statemachine.states import INITIALIZE, TEST, State

Status = Literal["active", "paused", "complete", "abandoned"]
TestStatus = Literal["passed", "failed", "running", "not-run"]
Verdict = Literal["APPROVED", "CHANGES_REQUESTED", "NEEDS_DISCUSSION"]
Role = Literal["researcher", "planner", "implementer", "reviewer", "debugger", "documenter"]
Driver = Literal["caller", "runner"]
PauseKind = Literal[
    "unsure",
    "diagnosis",
    "asked",
    "held",
    "needs-plan",
    "stray-edits",
    "review",
    "rounds",
    "cost",
    "task-failed",
]


@dataclass(eq=False, repr=False)
class RoleSettings:
    """A `[roles.NAME]` table. None keeps the default."""

    prompt: str | None = None
    model: str | None = None
    allowed_tools: list[str] | None = None
    agent: str | None = None


@dataclass(eq=False, repr=False)
class Settings:
    """The keys of `wfsm.toml`, as settled when the workflow started or was last resumed."""

    test_command: str | None = None
    test_timeout: Seconds = 1800.0
    test_retries: Count = 0
    baseline_tests: bool = True
    require_tests: bool = False
    test_report: str | None = None
    test_jobs: PositiveCount = 1
    old_failures: Literal["note", "block"] = "note"
    no_test_needed: list[str] | None = None
    may_change_tests: list[str] = field(default_factory=list)
    checks: dict[str, str] = field(default_factory=dict)
    max_rounds: PositiveCount = 3
    ask_before: list[State] = field(default_factory=list)
    yes: bool = False
    specs_dir: str | None = None
    agent: str | None = None
    allow_commands: list[str] = field(default_factory=list)
    jobs: PositiveCount = 4
    task_timeout: Seconds = 3600.0
    task_retries: Count = 2
    retry_wait: Amount = 5.0
    max_cost: Amount | None = None
    branch: bool = False
    worktree: bool = False
    worktree_dir: str | None = None
    setup_command: str | None = None
    copy_files: list[str] = field(default_factory=list)
    land: Literal["merge", "pr"] = "merge"
    land_specs: bool = False
    pr_command: str | None = None
    notify: str | None = None
    roles: dict[Role, RoleSettings] = field(default_factory=dict)
    classifier: ClassifierSettings = field(default_factory=ClassifierSettings)


@dataclass(eq=False, repr=False)
class Move:
    """One line of the history."""

    source: State
    dest: State
    at: str
    reason: str | None = None


@dataclass(eq=False, repr=False)
class Pause:
    """Why a person is needed, and what they can type."""

    kind: PauseKind
    reason: str


@dataclass(eq=False, repr=False)
class Assignment:
    """A task as it is stored. Its prompt is rendered from this when it is asked for."""

    id: str
    role: Role
    output: str
    subject: str
    brief: str = ""
    reading: list[str] = field(default_factory=list)
    # Set by a runner: a file is no evidence while its agent has not exited well.
    agent: Literal["started", "finished"] | None = None
    failures: Count = 0
    last_failure: str = ""


@dataclass(repr=False)
class Artifact:
    """An output that was accepted and still counts."""

    state: State
    path: str
    subject: str


@dataclass(eq=False, repr=False)
class Step:
    """One entry to a state. The next entry starts from a blank one."""

    settled: bool = False  # Its first tasks have been worked out.
    tasks: list[Assignment] = field(default_factory=list)
    phases: list[str] = field(default_factory=list)  # The plan's open phases, current one first.
    note: str = ""  # Why a person sent the workflow back here.
    tree: str | None = None  # The snapshot from when the current tasks began.
    backup: str | None = None  # The plan as it was before this revision.
    test_run: str | None = None  # The run of the test command that is being waited for.
    outcome: str | None = None  # Set once the evidence is judged; becomes the move's reason.
    failed: bool = False  # The outcome calls for another round.
    approvals: list[PauseKind] = field(default_factory=list)


@dataclass(eq=False, repr=False)
class Baseline:
    """How things stood before the first edit."""

    tree: str | None
    tests: TestStatus = "not-run"
    report: str = ""  # What to tell a debugger of whatever failed already.
    results: str | None = None  # The file with each test's result, relative to the run's folder.
    failing: list[str] = field(default_factory=list)  # The `[checks]` that failed already.


@dataclass(eq=False, repr=False)
class Record:
    """One workflow. Paths are absolute, and times are UTC."""

    id: str
    description: str
    command: str
    scope: Scope
    route: list[State]
    classification: Classification
    settings: Settings
    workdir: str
    folder: str
    created_at: str
    updated_at: str
    home: str = ""  # The store in which the paths were right: see relocating.py.
    state: State = INITIALIZE
    completed_states: list[State] = field(default_factory=list)
    status: Status = "active"
    pause: Pause | None = None
    driver: Driver = "caller"
    branch: str | None = None
    quick: bool = False
    diagnosis_only: bool = False
    given_plan: str | None = None  # A plan that existed before this workflow.
    plan: str | None = None  # The plan in force: the given one, or the planner's output.
    marked_phases: list[str] = field(default_factory=list)
    step: Step = field(default_factory=Step)
    artifacts: list[Artifact] = field(default_factory=list)
    serials: dict[str, Count] = field(default_factory=dict)
    unchecked: list[State] = field(default_factory=list)  # Left without showing evidence.
    baseline: Baseline | None = None
    tests: TestStatus = "not-run"
    tested_tree: str | None = None  # The snapshot on which the tests last passed.
    review: Verdict | None = None
    findings: str = ""  # What the last failed round found.
    rounds: Count = 0
    cost_usd: Amount | None = None
    history: list[Move] = field(default_factory=list)

    @property
    def finished(self) -> bool:
        return self.status in ("complete", "abandoned")

    @property
    def on_route(self) -> bool:
        return self.state is INITIALIZE or self.state in self.route

    @property
    def verified(self) -> bool:
        if self.status != "complete" or self.unchecked:
            return False
        reviewed = TEST not in self.route or self.review == "APPROVED"
        return not self.scope.changes_code or (self.tests == "passed" and reviewed)

    def void_checks(self) -> None:
        """Stop counting the results of the tests and the review."""
        self.tests, self.tested_tree, self.review = "not-run", None, None

    def next_serial(self, name: str) -> int:
        """Count up for `name`. Numbers are never reused, not even after a rewind."""
        self.serials[name] = self.serials.get(name, 0) + 1
        return self.serials[name]


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
