"""The Temporal workflow: take a request's next turn until it has none.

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

TURN = "wfsm.step"  # Running requests have this name in their histories.

# The engine gives each agent and command its own time limit.
_UNLIMITED = timedelta(days=365)
# An activity fails only with its worker, and the turn itself gives up after a few of those.
_TAKE_OVER = RetryPolicy(initial_interval=timedelta(seconds=0.1))
# Requests under way go before new ones, or all would begin before any ended.
_UNDER_WAY = Priority(priority_key=1)


@dataclass(frozen=True)
class Arguments:
    id: str
    heartbeat_timeout: float


@workflow.defn(name="wfsm.request")
class Schedule:
    """This ends when its request waits for a person or other work, and `wake` starts it anew."""

    def __init__(self) -> None:
        self._woken = False
        self._turn: asyncio.Task[float | None] | None = None

    @workflow.run
    async def run(self, arguments: Arguments) -> None:
        while not workflow.info().is_continue_as_new_suggested():
            self._woken = False
            rest = await self._take_turn(arguments)
            if rest is None and not self._woken:
                return
            if rest:
                with suppress(TimeoutError):
                    await workflow.wait_condition(lambda: self._woken, timeout=rest)
        workflow.continue_as_new(arguments)

    @workflow.signal
    def wake(self, interrupt: bool) -> None:
        """Look at the request again. With `interrupt`, the turn under way is out of date."""
        self._woken = True
        if interrupt and self._turn:
            self._turn.cancel()

    async def _take_turn(self, arguments: Arguments) -> float | None:
        """Return the seconds until the next turn, or None if there is none."""
        self._turn = workflow.start_activity(
            TURN,
            arguments.id,
            start_to_close_timeout=_UNLIMITED,
            heartbeat_timeout=timedelta(seconds=arguments.heartbeat_timeout),
            retry_policy=_TAKE_OVER,
            priority=_UNDER_WAY if self._turn else Priority.default,
        )
        try:
            rest: float | None = await self._turn
        except (ActivityError, asyncio.CancelledError) as error:
            if self._woken and is_cancelled_exception(error):
                return 0
            raise
        return rest
