"""Everything that is remembered about a workflow, as plain typed records.

These types and those of config.py are the checkpoint's schema: see storage/checkpoint.py. Paths
are relative to `Record.workdir` where they lie inside it, and times are UTC.
"""

import os
import time
from pathlib import Path
from typing import Literal

from classifiers.base.bounds import Amount, Count
from classifiers.base.records import Struct, Value, field
from classifiers.classification import Classification, Size
from classifiers.scope import Scope
from statemachine.config import Settings
from statemachine.states import INITIALIZE, State

Status = Literal["active", "paused", "complete", "abandoned"]
TestStatus = Literal["passed", "failed", "running", "not-run"]
Verdict = Literal["APPROVED", "CHANGES_REQUESTED", "NEEDS_DISCUSSION"]
Result = Literal["passed", "failed", "noted", "not-checked"]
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
    "question",
    "tests-changed",
    "setup",
]


class FlowStep(Struct):
    """A step's place in a flow: all that routing and reading need, without loading its code."""

    name: str
    kind: str  # The module of `steps` that says what it is.
    state: State  # What it shows as.
    edits: bool = False
    judges: bool = False  # It gives a verdict on the code, which an edit makes stale.
    on_failure: str | None = None  # The step that a failure leads to, at the cost of a round.
    on_demand: bool = False  # Only a failure leads here.


class Flow(Struct):
    """The steps that a workflow goes through, in order, and the states that they show as."""

    name: str
    steps: list[FlowStep]
    route: list[State]
    deep: bool = True  # False in a workflow begun in format 1, which proves only by exit code.

    def find(self, name: str | None) -> FlowStep | None:
        return next((step for step in self.steps if step.name == name), None)

    def has(self, kind: str) -> bool:
        return any(step.kind == kind for step in self.steps)

    @property
    def edits(self) -> bool:
        """Whether changing the project is its purpose, and not just its answer to a failure."""
        return any(step.edits and not step.on_demand for step in self.steps)

    @property
    def author(self) -> FlowStep | None:
        """The step that makes the change: the first that edits, by preference a built-in one.
        A step that only answers failures is the last choice."""
        editors = (step for step in self.steps if step.edits)
        return min(editors, key=lambda s: (s.on_demand, s.name != s.kind), default=None)


class Ticket(Struct):
    """A workflow's place in the backlog, and what `work` must remember about it."""

    order: int  # The lowest goes first.
    after: list[str] = field(default_factory=list)  # The workflows that it waits for.
    started: bool = False  # It has its worktree and its folder.
    taken_at: str | None = None  # The progress when a run took it; None once that run has ended.
    deaths: Count = 0  # The runs in a row that died with no progress between them.
    obstacle: str | None = None  # Why `work` did not land it, where no debugger could help.
    held_back: bool = False  # Only a person may land it.


class Move(Struct):
    """One line of the history."""

    source: State
    dest: State
    at: str
    reason: str | None = None


class Pause(Struct):
    """Why a person is needed, and what they can type."""

    kind: PauseKind
    reason: str
    keys: list[str] = field(default_factory=list)  # The findings that an approval accepts.


class Assignment(Struct):
    """A task as it is stored. Its prompt is rendered from this when it is asked for."""

    id: str
    step: str
    role: str
    edits: bool
    output: str
    subject: str
    instructions: str
    form: str
    brief: str = ""
    reading: list[str] = field(default_factory=list)
    backup: str | None = None  # If the output is a file of the user's: that file as it was.
    redoes: str | None = None  # The first task of those that this one follows up.
    # Set by a runner: a file is no evidence while its agent has not exited well.
    agent: Literal["started", "finished"] | None = None
    failures: Count = 0
    last_failure: str = ""
    limits: Count = 0  # Tries that met a usage limit, which are no failures.


class Artifact(Value):
    """An output that was accepted and still counts."""

    step: str
    path: str
    subject: str


class Visit(Struct):
    """One entry to a step. The next entry starts from a blank one."""

    step: str | None = None  # None in a state that has no step.
    settled: bool = False  # Its first tasks have been worked out.
    tasks: list[Assignment] = field(default_factory=list)
    phases: list[str] = field(default_factory=list)  # The plan's open phases, current one first.
    note: str = ""  # Why a person sent the workflow back here.
    tree: str | None = None  # The snapshot from when the current tasks began.
    job: str | None = None  # The run of commands whose result this visit needs.
    waiting_for: str | None = None  # What that job is doing, for as long as it is.
    answered: bool = False  # A person has answered its tasks' question.
    outcome: str | None = None  # Set once the evidence is judged; becomes the move's reason.
    failed: bool = False  # The outcome calls for another round.
    approvals: list[PauseKind] = field(default_factory=list)


class Baseline(Struct):
    """How things stood before the first edit."""

    tree: str | None
    tests: TestStatus = "not-run"
    report: str = ""  # What to tell a debugger of whatever failed already.
    results: str | None = None  # The file with each test's result, relative to the run's folder.
    failing: list[str] = field(default_factory=list)  # The `[checks]` that failed already.


class Proof(Struct):
    """What one check showed. It counts until its step is reopened."""

    check: str
    result: Result
    detail: str
    step: str | None = None


class Failure(Struct):
    """What the last failed round found."""

    step: str
    brief: str
    key: str = ""  # Equal for the same failure on the same files.
    repeated: bool = False  # The round before ended with the same key.


class Session(Struct):
    """A conversation that an agent can take up again, and all that it has used so far."""

    id: str
    agent: str
    input_tokens: Count = 0
    output_tokens: Count = 0
    cost_usd: Amount | None = None


class Usage(Struct):
    """What runners have used on a workflow, over all its resumes."""

    calls: Count = 0  # Every try that was started, killed ones too.
    input_tokens: Count = 0
    output_tokens: Count = 0
    seconds: Amount = 0.0
    retry_at: str | None = None  # When a limit or a back-off ends. The next try clears it.
    limited: str | None = None  # The agent whose usage limit that is, if it is one.
    sessions: dict[str, Session] = field(default_factory=dict)  # By the task that began each.


class Worktree(Struct):
    """A workflow's own checkout, and how far its work has come on the way to `base`."""

    path: str
    origin: str  # The top of the checkout that it was made from.
    start: str  # The commit on which the work sits.
    local: dict[str, str] = field(default_factory=dict)  # What setting up wrote, with blob ids.
    moving: list[str] = field(default_factory=list)  # During a move: both trees, the new `start`.
    seen: str | None = None  # The snapshot as a landing last left it.
    edited: list[str] = field(default_factory=list)  # The code that no review has seen.
    commit: str | None = None  # The last that was proved, and offered to `base`.
    by_request: bool = False  # The last landing was to be a pull request.
    pushed: str | None = None
    pull_request: str | None = None  # What `pr_command` said.
    failure: str | None = None  # Why the last landing failed, if a debugger could help.
    failures: Count = 0
    removed: bool = False


class Record(Struct):
    """One workflow."""

    id: str
    description: str
    command: str
    scope: Scope
    flow: Flow
    classification: Classification
    settings: Settings
    workdir: str  # Absolute.
    folder: str
    created_at: str
    updated_at: str
    home: str = ""  # The store in which `workdir` was right: see storage/relocation.py.
    state: State = INITIALIZE
    completed_states: list[State] = field(default_factory=list)
    status: Status = "active"
    pause: Pause | None = None
    driver: Driver = "caller"
    branch: str | None = None
    base: str | None = None  # The branch that it came from.
    landed: str | None = None  # The commit by which its work reached `base`.
    worktree: Worktree | None = None
    head: list[str] = field(default_factory=list)  # The commit and ref last seen checked out.
    shared: str | None = None  # The git remote through which several machines share it.
    parcel: str | None = None  # The commit there from which this machine last took it up.
    size: Size | None = None
    quick: bool = False
    diagnosis_only: bool = False
    ticket: Ticket | None = None
    continues: str | None = None
    earlier_requests: list[str] = field(default_factory=list)
    open_requests: list[str] = field(default_factory=list)  # Earlier ones not yet carried out.
    answers: list[str] = field(default_factory=list)  # Agents' questions, each with its answer.
    given_plan: str | None = None  # A plan that existed before this workflow.
    plan: str | None = None  # The plan in force: the given one, or the planner's output.
    phases: dict[str, bool] = field(default_factory=dict)  # Those worked on: is each complete?
    visit: Visit = field(default_factory=Visit)
    # The steps that need no further visit, each with the snapshot that it last saw.
    done: dict[str, str | None] = field(default_factory=dict)
    artifacts: list[Artifact] = field(default_factory=list)
    serials: dict[str, Count] = field(default_factory=dict)
    unchecked: list[State] = field(default_factory=list)  # Left without showing evidence.
    baseline: Baseline | None = None
    strayed: bool = False  # A read-only step changed code.
    tests: TestStatus = "not-run"
    review: Verdict | None = None
    proofs: list[Proof] = field(default_factory=list)
    final_tree: str | None = None  # The snapshot that the proofs cover, once it is complete.
    accepted: list[str] = field(default_factory=list)  # The findings that a person has allowed.
    sent_back: list[str] = field(default_factory=list)  # The send-backs made, each only once.
    failure: Failure | None = None
    rounds: Count = 0
    rechecks: Count = 0  # How often a verdict was lost because the files changed after it.
    gave_up: bool = False  # A person chose to finish unverified, so no further round begins.
    remarks: dict[str, str] = field(default_factory=dict)  # What to show a person at the end.
    notices: list[str] = field(default_factory=list)
    cost_usd: Amount | None = None
    usage: Usage = field(default_factory=Usage)
    history: list[Move] = field(default_factory=list)

    @property
    def finished(self) -> bool:
        return self.status in ("complete", "abandoned")

    @property
    def has_worktree(self) -> bool:
        """A checkpoint of format 1 has no `worktree` until it is landed or cleaned."""
        return bool(self.worktree or (self.settings.worktree and self.branch))

    @property
    def awaits_landing(self) -> bool:
        is_settled = self.landed or (self.worktree and self.worktree.removed)
        return self.status == "complete" and self.has_worktree and not is_settled

    @property
    def is_queued(self) -> bool:
        """Whether it is in the backlog and has not begun. It may be on hold there."""
        return self.ticket is not None and not self.ticket.started and not self.finished

    @property
    def on_route(self) -> bool:
        return self.state is INITIALIZE or self.state in self.flow.route

    @property
    def step(self) -> FlowStep | None:
        return self.flow.find(self.visit.step)

    @property
    def verified(self) -> bool:
        """Completion adds a proof that is `not-checked` for each required one that is missing."""
        return self.status == "complete" and not (self.unchecked or self.shortfalls)

    @property
    def shortfalls(self) -> list[Proof]:
        """The proofs that stand in the way: a failed one, or a required one not passed."""
        required = {"changed", "tests", *self.settings.checks, *(s.name for s in self.flow.steps)}
        return [
            proof
            for proof in self.proofs
            if proof.result == "failed" or (proof.result != "passed" and proof.check in required)
        ]

    @property
    def failure_to_mend(self) -> Failure | None:
        """The last round's failure, if the current step is the one that it leads to."""
        failed = self.flow.find(self.failure.step) if self.failure else None
        return self.failure if failed and failed.on_failure == self.visit.step else None

    def path(self, stored: str) -> Path:
        """Return the absolute form of a path that this record holds."""
        return Path(self.workdir, stored)

    def relative(self, path: str | Path) -> str:
        """Return the form in which this record holds `path`."""
        return os.fspath(path).removeprefix(os.path.join(self.workdir, ""))

    def next_serial(self, name: str) -> int:
        """Count up for `name`. Numbers are never reused, not even after a rewind."""
        self.serials[name] = self.serials.get(name, 0) + 1
        return self.serials[name]


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
