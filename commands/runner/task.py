"""`run_task`: one try at one task, by its agent, and the record of how it went.

The runner, the queue and Temporal all come through here. It may be called from any thread.
"""

import threading
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import partial
from typing import Literal

from classifiers.base.process import TIMED_OUT
from classifiers.judgments.failure.record import Category, FailureAnalysis
from commands.agents.launch import run_agent
from commands.agents.protocol import Agent, Failure, Job, Result
from commands.runner.diagnosis import diagnose, limit_end
from commands.runner.jobs import agent_for, job_for
from commands.runner.main_checkout import watching_main_checkout
from commands.runner.progress import Progress, local_time
from statemachine.lease import DrivenWorkflow
from statemachine.record import Session
from statemachine.tries import Bill

# A conversation that went this way would mislead the next try.
_SPOILT = (Category.STUCK_LOOP, Category.MISUNDERSTOOD)


@dataclass(frozen=True)
class Try:
    """How a try ended. Whatever the outcome, the workflow may now be paused.

    `done`: the output is there. `failed`: it counts against `task_retries`. `limited`: the agent
    met a usage limit, which does not count. `stopped`: it was cancelled, or spent its budget.
    `skipped`: no agent was started, as the task is not open or the workflow is not active.
    """

    outcome: Literal["done", "failed", "limited", "stopped", "skipped"]
    retry_at: datetime | None = None  # No task should be tried before this.
    denied: tuple[str, ...] = ()


def run_task(
    workflow: DrivenWorkflow,
    task_id: str,
    *,
    budget: float | None = None,
    cancel: threading.Event | None = None,
    progress: Progress | None = None,
) -> Try:
    """Have the task's agent try it once, spending at most `budget` dollars if it can keep to that.

    Setting `cancel` ends the agent. All that happened is on disk when this returns.
    """
    progress = progress or Progress()
    if (task := workflow.start_task(task_id)) is None:
        return Try("skipped")
    agent = agent_for(task.role, workflow.record.settings)
    job = job_for(workflow, task, agent, budget)
    verb = "resumed" if job.session else "started"
    progress.say(f"{task_id} {verb}: {workflow.assignment(task_id).subject}")
    with watching_main_checkout(workflow, task_id):
        result = run_agent(
            agent,
            job,
            cancel=cancel,
            holding=[workflow.agents_lock],
            on_activity=partial(progress.note, task_id),
        )
    if result.denied:
        progress.say(f"{task_id} was denied: {', '.join(result.denied)}")
    bill = _bill(agent, result)
    if _was_stopped(result, budget):
        workflow.spend(task_id, bill)
        progress.say(f"{task_id} was stopped")
        return Try("stopped", denied=result.denied)
    problem = None if result.failure else workflow.problem_with(task_id)
    if not (result.failure or problem):
        workflow.finish_task(task_id, bill)
        progress.say(f"{task_id} done")
        return Try("done", denied=result.denied)
    analysis = diagnose(workflow, task_id, job, result)
    if until := limit_end(result, analysis):
        why = f"{task_id} met a usage limit, which lifts at {local_time(until)}."
        if workflow.wait_for_limit(task_id, bill, until, why):
            progress.say(why)
            return Try("limited", workflow.retry_at, result.denied)
    if analysis.category in _SPOILT or analysis.suggestion == "split":
        bill = bill._replace(session=None)
    detail = _detail(job, result, problem, task.role)
    record_failure(workflow, task_id, bill, analysis, detail, progress)
    return Try("failed", workflow.retry_at, result.denied)


def record_failure(
    workflow: DrivenWorkflow,
    task_id: str,
    bill: Bill,
    analysis: FailureAnalysis,
    detail: str,
    progress: Progress,
) -> None:
    rest = workflow.fail_task(task_id, bill, analysis, detail)
    progress.say(f"{task_id} failed ({analysis.category}): {analysis.summary} {detail}")
    if rest is not None and workflow.status == "active":
        progress.say(f"waiting {round(rest, 1):g} s before trying again")


def _bill(agent: Agent, result: Result) -> Bill:
    session = None
    if result.session:
        session = Session(result.session.id, agent.name, **asdict(result.session.spent))
    return Bill(**asdict(result.usage), session=session)


def _was_stopped(result: Result, budget: float | None) -> bool:
    match result.failure:
        case Failure(kind="cancelled"):
            return True
        case Failure(kind="budget"):
            # Without a cost to count towards the cap, the task would be tried for ever.
            return bool(budget and result.usage.cost_usd)
    return False


def _detail(job: Job, result: Result, problem: str | None, role: str) -> str:
    denied = ", ".join(result.denied)
    sentences = (
        problem,
        denied and f"It was denied {denied}; see allow_commands and [roles.{role}] allowed_tools.",
        "See --task-timeout." if result.exit_code == TIMED_OUT else "",
        f"Its log is {job.log}.",
    )
    return " ".join(filter(None, sentences))
