"""The Temporal server, behind blocking calls. The SDK's event loop has a thread of its own."""

import asyncio
import re
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial
from typing import TypeVar

from temporalio import activity
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.envconfig import ClientConfig
from temporalio.runtime import LoggingConfig, Runtime, TelemetryConfig
from temporalio.service import RPCError, RPCStatusCode
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from classifiers.base.background import in_background
from classifiers.base.errors import WfsmError
from classifiers.base.text import one_line
from commands.fleet.errors import Unreachable
from commands.fleet.schedule import TURN, Arguments, Schedule
from statemachine.config import TemporalSettings

# A turn is given a request's id and an event that asks it to stop. See `Schedule`.
Turn = Callable[[str, threading.Event], float | None]

_PATIENCE = 5.0
# The SDK's core prints a failure to connect as nested Rust values, with the cause quoted last.
_QUOTED_CAUSE = re.compile(r'tonic::transport::Error\((?:.*"([^"]+)"|(.*))', re.DOTALL)
_Answer = TypeVar("_Answer")


class Server:
    def __init__(self, settings: TemporalSettings) -> None:
        """Connect, with the TLS and keys of the SDK's own configuration."""
        self._settings, self._loop = settings, asyncio.new_event_loop()
        in_background(self._loop.run_forever)
        self._client = self._call(self._connect())

    def wake(self, queue: str, request_id: str, *, interrupt: bool = False) -> None:
        """Have the workers of `queue` look at a request. This is safe to repeat."""
        timeout = self._settings.heartbeat_timeout
        self._call(
            self._client.start_workflow(
                Schedule.run,
                Arguments(request_id, timeout),
                id=f"{queue}/{request_id}",
                task_queue=queue,
                task_timeout=timedelta(seconds=min(timeout, 10)),
                start_signal="wake",
                start_signal_args=[interrupt],
            )
        )

    def is_awake(self, queue: str, request_id: str) -> bool | None:
        """Tell whether a request has a turn scheduled. None: the server has never heard of it."""
        return self._call(self._is_running(f"{queue}/{request_id}"))

    @contextmanager
    def serving(self, queue: str, turn: Turn, *, slots: int) -> Iterator[None]:
        """Take turns from `queue` during the block. At its end, those under way are stopped."""
        worker = self._call(self._worker(queue, turn, slots))
        asyncio.run_coroutine_threadsafe(worker.run(), self._loop)
        try:
            yield
        finally:
            with suppress(WfsmError):  # What cannot be handed back is taken over, as after a crash.
                self._call(worker.shutdown())

    async def _connect(self) -> Client:
        options = ClientConfig.load_client_connect_config()
        options["target_host"] = str(self._settings.address)
        if self._settings.namespace:
            options["namespace"] = self._settings.namespace
        quiet = Runtime(telemetry=TelemetryConfig(logging=LoggingConfig(filter="off")))
        client = await Client.connect(**options, runtime=quiet)
        asked = DescribeNamespaceRequest(namespace=client.namespace)
        await client.workflow_service.describe_namespace(asked)
        return client

    async def _is_running(self, name: str) -> bool | None:
        try:
            found = await self._client.get_workflow_handle(name).describe()
        except RPCError as error:
            if error.status is RPCStatusCode.NOT_FOUND:
                return None
            raise
        return found.status is WorkflowExecutionStatus.RUNNING

    async def _worker(self, queue: str, turn: Turn, slots: int) -> Worker:
        beat = timedelta(seconds=self._settings.heartbeat_timeout / 4)
        return Worker(
            self._client,
            task_queue=queue,
            workflows=[Schedule],
            workflow_runner=UnsandboxedWorkflowRunner(),  # A sandbox would be built for each turn.
            activities=[_as_activity(turn)],
            max_concurrent_activities=slots,
            max_heartbeat_throttle_interval=beat,
            max_cached_workflows=0,  # A workflow that stuck to a lost worker would stall.
            disable_eager_activity_execution=True,
        )

    def _call(self, call: Coroutine[object, object, _Answer]) -> _Answer:
        future = asyncio.run_coroutine_threadsafe(asyncio.wait_for(call, _PATIENCE), self._loop)
        try:
            return future.result()
        except (RPCError, RuntimeError, ValueError, OSError) as error:
            inner = _QUOTED_CAUSE.search(str(error))
            said = inner[1] or inner[2] if inner else str(error)
            cause = one_line(said, 200) or f"it did not answer in {_PATIENCE:g} s"
            raise Unreachable(
                f"Cannot use the Temporal server at {self._settings.address}: {cause.rstrip('.')}.",
                "Start it, or correct [temporal] in wfsm.toml. The backlog is safe on the remote.",
                code="no-server",
            ) from None


def _as_activity(turn: Turn) -> Callable[[str], Coroutine[object, object, float | None]]:
    @activity.defn(name=TURN)
    async def take_turn(request_id: str) -> float | None:
        stop = threading.Event()
        limit = activity.info().heartbeat_timeout  # As set by whoever woke the request.
        taken = asyncio.wrap_future(in_background(partial(turn, request_id, stop)))
        while not taken.done():
            activity.heartbeat()
            try:
                await asyncio.wait([taken], timeout=limit.total_seconds() / 4 if limit else None)
            except asyncio.CancelledError:
                stop.set()
        return taken.result()

    return take_turn
