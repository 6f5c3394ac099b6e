"""The Temporal workflow: take a request's next step until it has none.

Servers replay this code against running requests, so a change to what it schedules needs
`workflow.patched`. It imports nothing of wfsm, and has no effects of its own.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from temporalio import workflow
from temporalio.common import Priority, RetryPolicy
from temporalio.exceptions import ActivityError, is_cancelled_exception

STEP = "wfsm.step"

# The engine gives each agent and command its own time limit.
_UNLIMITED = timedelta(days=365)
# An activity fails only with its worker, and the step itself gives up after a few of those.
_TAKE_OVER = RetryPolicy(initial_interval=timedelta(seconds=0.1))
# Requests under way go before new ones, or all would begin before any ended.
_UNDER_WAY = Priority(priority_key=1)


@dataclass(frozen=True)
class Order:
    id: str
    heartbeat_timeout: float


@workflow.defn(name="wfsm.request")
class Schedule:
    """It ends when the request waits for a person or for other work, and `wake` starts it anew."""

    def __init__(self) -> None:
        self._woken = False
        self._step: asyncio.Task[float | None] | None = None

    @workflow.run
    async def run(self, order: Order) -> None:
        while not workflow.info().is_continue_as_new_suggested():
            self._woken = False
            rest = await self._take_step(order)
            if rest is None and not self._woken:
                return
            if rest:
                with suppress(TimeoutError):
                    await workflow.wait_condition(lambda: self._woken, timeout=rest)
        workflow.continue_as_new(order)

    @workflow.signal
    def wake(self, interrupt: bool) -> None:
        """Look at the request again. With `interrupt`, the step under way is out of date."""
        self._woken = True
        if interrupt and self._step:
            self._step.cancel()

    async def _take_step(self, order: Order) -> float | None:
        """Return the seconds until the next step, or None if there is none."""
        self._step = workflow.start_activity(
            STEP,
            order.id,
            start_to_close_timeout=_UNLIMITED,
            heartbeat_timeout=timedelta(seconds=order.heartbeat_timeout),
            retry_policy=_TAKE_OVER,
            priority=_UNDER_WAY if self._step else Priority.default,
        )
        try:
            rest: float | None = await self._step
        except (ActivityError, asyncio.CancelledError) as error:
            if self._woken and is_cancelled_exception(error):
                return 0
            raise
        return rest
