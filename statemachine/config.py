"""The tables of `wfsm.toml`, as plain typed records. A checkpoint holds them: see record.py."""

from typing import Literal

from classifiers.base.bounds import Amount, Count, PositiveCount, Seconds
from classifiers.base.records import Struct, field
from classifiers.settings import ClassifierSettings

# The steps that need no `[steps.NAME]` table, each with its role.
BUILT_IN = {
    "research": "researcher",
    "plan": "planner",
    "implement": "implementer",
    "test": None,
    "review": "reviewer",
    "debug": "debugger",
    "document": "documenter",
}


class RoleSettings(Struct):
    """A `[roles.NAME]` table. None keeps the default."""

    prompt: str | None = None
    model: str | None = None
    allowed_tools: list[str] | None = None
    agent: str | None = None


class StepSettings(Struct):
    """A `[steps.NAME]` table."""

    kind: Literal["report", "edit", "review"]
    prompt: str
    check: str | None = None
    after: str | None = None


class WorkflowSettings(Struct):
    """A `[workflows.NAME]` table."""

    steps: list[str]


class TemporalSettings(Struct):
    """The `[temporal]` table. With an address, the backlog is shared between machines."""

    address: str | None = None
    remote: str = "origin"
    namespace: str | None = None
    task_queue: str | None = None
    heartbeat_timeout: Seconds = 30.0


class Settings(Struct):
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
    ask_before: list[str] = field(default_factory=list)
    size: Literal["auto", "small", "large"] | None = None
    skip: list[str] = field(default_factory=list)
    steps: dict[str, StepSettings] = field(default_factory=dict)
    workflows: dict[str, WorkflowSettings] = field(default_factory=dict)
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
    roles: dict[str, RoleSettings] = field(default_factory=dict)
    classifier: ClassifierSettings = field(default_factory=ClassifierSettings)
    temporal: TemporalSettings = field(default_factory=TemporalSettings)
    # Where commands from a subfolder's `wfsm.toml` run: "tests", or a check's or step's name.
    folders: dict[str, str] = field(default_factory=dict, metadata={"own": True})
