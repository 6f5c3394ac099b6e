"""Running one job with one agent. Nothing here knows of workflows."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from classifiers.base.files import write_atomically
from classifiers.base.process import STOPPED, TIMED_OUT, run_group
from classifiers.llm.agents.report import Usage
from commands.agents.failures import failure_in
from commands.agents.monitor import Monitor
from commands.agents.protocol import Agent, Failure, Job, Result, Session

_NOT_FOUND = 127  # As a shell reports it.


def run_agent(
    agent: Agent,
    job: Job,
    *,
    cancel: threading.Event | None = None,
    holding: Sequence[int] = (),
    on_activity: Callable[[str], None] = lambda doing: None,
) -> Result:
    """Do `job`, in its session if the agent still has that. No process outlives this call.

    The agent inherits the locks in `holding`. `on_activity` is given each of its tool calls.
    """
    cancel = cancel or threading.Event()
    result = _run(agent, job, cancel, holding, on_activity)
    if job.session and not result.session and _never_began(result):
        return _run(agent, replace(job, session=None), cancel, holding, on_activity)
    return result


def _never_began(result: Result) -> bool:
    return result.failure is not None and result.failure.kind == "other"


def _run(
    agent: Agent,
    job: Job,
    cancel: threading.Event,
    holding: Sequence[int],
    on_activity: Callable[[str], None],
) -> Result:
    report = agent.new_report()
    with _workplace(agent, job) as (job, scratch), job.log.open("wb") as log:
        invocation = agent.invocation(job, scratch)
        with job.log.open("rb") as follower:
            monitor = Monitor(follower, report, job.output, on_activity)
            try:
                exit_code = run_group(
                    invocation.argv,
                    stdin=invocation.stdin.encode(errors="replace"),
                    stdout=log,
                    timeout=job.timeout,
                    cwd=job.workdir,
                    env={**os.environ, **job.env, **invocation.env, "WFSM_OUTPUT": str(job.output)},
                    cancel=cancel,
                    watch=monitor.poll,
                    holding=holding,
                )
            except OSError as error:
                message = f"{invocation.argv[0]}: command not found: {error}"
                return Result(_NOT_FOUND, failure=Failure("other", message))
            if exit_code in (STOPPED, TIMED_OUT) and monitor.only_exit_is_left:
                exit_code = 0  # We ended it, so its closing event is what counts.
            report.close(exit_code, monitor.finish())
    failure = failure_in(report, exit_code, job.log)
    if failure and cancel.is_set():
        failure = Failure("cancelled", "It was stopped.")
    earlier = job.session.spent if job.session else Usage()
    usage = agent.own_share(report.usage, earlier)
    return Result(
        exit_code or int(failure is not None),
        report.message,
        usage,
        Session(report.session, earlier + usage) if report.session else None,
        tuple(report.denied),
        failure,
    )


@contextmanager
def _workplace(agent: Agent, job: Job) -> Iterator[tuple[Job, Path]]:
    """Give the job as the agent will see it, and its scratch folder. A draft becomes the output."""
    with tempfile.TemporaryDirectory(prefix="wfsm-", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder).resolve()
        if not agent.needs_draft(job):
            yield job, scratch
            return
        draft = scratch / job.output.parent.name / job.output.name
        draft.parent.mkdir(exist_ok=True)
        before = job.output.read_bytes() if job.output.is_file() else None  # A plan to revise.
        if before is not None:
            draft.write_bytes(before)
        prompt = job.prompt.replace(str(job.output), str(draft))
        yield replace(job, prompt=prompt, output=draft), scratch
        if draft.is_file() and (after := draft.read_bytes()) != before:
            write_atomically(job.output, after)
