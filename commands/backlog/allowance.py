"""`--max-cost` and `--max-calls`: what all the workflows of one `work` may use between them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from commands.backlog.options import CALLS_EACH, Options
from statemachine.view import WorkflowView


@dataclass
class _Account:
    """The money of one run, in terms of its workflow's whole cost."""

    workflow: WorkflowView
    opening: float
    ceiling: float = 0.0  # Money up to this cost is promised to the agents under way.

    @property
    def cost(self) -> float:
        return self.workflow.cost_usd or 0.0


class Allowance:
    """Any thread may call any method."""

    def __init__(self, options: Options) -> None:
        self._options, self._lock = options, threading.RLock()
        self._open: dict[str, _Account] = {}
        self._closed_cost, self._calls = 0.0, 0
        self.workflows = 0  # How many workflows the backlog has had. It sets the default for calls.
        self.sharers = 1  # How many workflows are in hand, and share what money is left.

    @contextmanager
    def charging(self, workflow: WorkflowView) -> Iterator[None]:
        """Count what `workflow` spends during the block."""
        with self._lock:
            account = self._open[workflow.id] = _Account(workflow, workflow.cost_usd or 0.0)
        try:
            yield
        finally:
            with self._lock:
                self._closed_cost += account.cost - account.opening
                del self._open[workflow.id]

    def budget_for(self, workflow_id: str) -> float | None:
        """Promise a workflow its share of the money, for the agents that it is about to start."""
        if (cap := self._options.max_cost) is None:
            return None
        with self._lock:
            account = self._open[workflow_id]
            fair = (cap - self._spent()) / max(self.sharers, 1)
            share = max(min(fair, self._unpromised(cap, workflow_id)), 0.0)
            account.ceiling = account.cost + share
            return share

    def take_call(self, workflow_id: str) -> bool:
        """Count a try that is about to start, unless there is no room for it."""
        with self._lock:
            if not self.has_room(workflow_id):
                return False
            self._calls += 1
            return True

    def has_room(self, workflow_id: str) -> bool:
        cap = self._options.max_cost
        with self._lock:
            has_money = cap is None or self._unpromised(cap, workflow_id) > 0
            return has_money and self._calls < self._max_calls

    def shortage(self) -> str | None:
        """Say which cap has been reached, if one has."""
        with self._lock:
            spent, cap = self._spent(), self._options.max_cost
        if cap is not None and round(cap - spent, 8) <= 0:
            return f"${spent:.2f} is spent, and --max-cost is ${cap:.2f}."
        if self._calls >= self._max_calls:
            return f"The agents have had all the tries that --max-calls allows: {self._max_calls}."
        return None

    @property
    def _max_calls(self) -> int:
        given = self._options.max_calls
        return CALLS_EACH * self.workflows if given is None else given

    def _spent(self) -> float:
        return self._closed_cost + sum(each.cost - each.opening for each in self._open.values())

    def _unpromised(self, cap: float, asker: str) -> float:
        others = (account for key, account in self._open.items() if key != asker)
        promised = sum(max(account.ceiling - account.cost, 0.0) for account in others)
        return round(cap - self._spent() - promised, 8)
