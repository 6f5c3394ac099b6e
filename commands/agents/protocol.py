"""What goes to an agent, what comes back, and what a driver adds in between."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal, Protocol

from classifiers.llm.agents.invocation import Invocation
from classifiers.llm.agents.report import Report, Usage
from commands.agents.access import Access


@dataclass(frozen=True)
class Session:
    """A conversation that an agent can take up again, and all that it has used so far."""

    id: str
    spent: Usage = field(default_factory=Usage)


@dataclass(frozen=True)
class Job:
    """One try at one task. It is done when the agent has written `output`."""

    prompt: str
    output: Path
    workdir: Path
    log: Path
    timeout: float
    access: Access = field(default_factory=Access)
    model: str | None = None
    budget: float | None = None  # In US dollars.
    session: Session | None = None
    env: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Failure:
    """Why a try did not succeed.

    `limit`: a usage limit, until `resets_at`. `login`: the service refused the credentials.
    `outage`: a rate limit, an overload or the network, which pass by themselves. `budget`: it
    spent the job's budget. `cancelled`: we ended it. `other`: the message is all that is known.
    """

    kind: Literal["limit", "login", "outage", "budget", "cancelled", "other"]
    message: str
    resets_at: datetime | None = None


@dataclass(frozen=True)
class Result:
    """How a try ended. `exit_code` is 0 exactly when there is no `failure`."""

    exit_code: int
    message: str = ""  # The last thing that the agent said.
    usage: Usage = field(default_factory=Usage)  # Of this try alone.
    session: Session | None = None
    denied: tuple[str, ...] = ()
    failure: Failure | None = None


class Agent(Protocol):
    """A driver. It knows one agent's command line and events, and starts nothing itself."""

    name: str
    reports_cost: bool  # Whether --max-cost has anything to count.

    def invocation(self, job: Job, scratch: Path) -> Invocation:
        """Say how to start the agent. `scratch` is an empty folder that lasts for this try."""

    def new_report(self) -> Report:
        """Return what will read the agent's output."""

    def needs_draft(self, job: Job) -> bool:
        """Tell whether the agent must write its output in `scratch`, for us to put in place."""

    def own_share(self, reported: Usage, earlier: Usage) -> Usage:
        """Take out of a resumed session's figures whatever its earlier tries have reported."""
        return reported
