"""What a check can find. The engine turns an outcome into changes to the record."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias, TypedDict, Unpack

if TYPE_CHECKING:
    from statemachine.record import PauseKind, Proof, Record, TestStatus, Verdict
    from statemachine.steps.step import Work
    from statemachine.workspace.workspace import Workspace

    Check: TypeAlias = Callable[[Record, Workspace], "Outcome"]


class Facts(TypedDict, total=False):
    """What a check learnt on the way, whatever its outcome."""

    proofs: Sequence[Proof]
    notices: Sequence[str]
    remarks: Mapping[str, str]  # For the person who reads the finished workflow.
    tree: str | None  # The snapshot that the proofs are of, if not the files as they now are.
    tests: TestStatus
    verdict: Verdict
    phases: Mapping[str, bool]  # The phases that were worked on, and whether each is complete.
    strayed: bool


class Outcome:
    def __init__(self, summary: str = "", **facts: Unpack[Facts]) -> None:
        self.summary, self.facts = summary, facts


class Passed(Outcome):
    """Go on to the next check. The last summary given is the step's."""


class Finished(Outcome):
    """The step is over, and the steps after it have nothing to work on."""


class TooBig(Outcome):
    """The short route will not do."""


class Failed(Outcome):
    """The work is wrong, which costs a round. `brief` is for whoever must put it right."""

    def __init__(self, summary: str, brief: str, key: str = "", **facts: Unpack[Facts]) -> None:
        super().__init__(summary, **facts)
        self.brief, self.key = brief, key


class Missing(Outcome):
    """The work is not shown to be done. `problems` maps each task's id to what it lacks."""

    def __init__(self, problems: dict[str, str]) -> None:
        super().__init__()
        self.problems = problems


class Ask(Outcome):
    """A person must decide. `keys` name the findings that their approval accepts."""

    def __init__(
        self, kind: PauseKind, summary: str, keys: Sequence[str] = (), **facts: Unpack[Facts]
    ) -> None:
        super().__init__(summary, **facts)
        self.kind, self.keys = kind, keys


class Undecided(Ask):
    """The step is over, and a person must decide whether to go on from it."""


class More(Outcome):
    """The step has further tasks. `once` names a send-back, which is not to be made again."""

    def __init__(
        self, work: Sequence[Work], once: str = "", then: Ask | None = None, **facts: Unpack[Facts]
    ) -> None:
        super().__init__(**facts)
        self.work, self.once, self.then = work, once, then


class Pending(Outcome):
    """Commands are running as `job`. The summary says what they are."""

    def __init__(self, job: str, summary: str, **facts: Unpack[Facts]) -> None:
        super().__init__(summary, **facts)
        self.job = job
