"""Putting a workflow's task in the terms of an agent: who does it, and what they may do."""

import os
from pathlib import Path

from classifiers.llm.agents.report import Usage
from commands.agents import catalog
from commands.agents.access import Access
from commands.agents.protocol import Agent, Job, Session
from statemachine.config import RoleSettings, Settings
from statemachine.lease import DrivenWorkflow
from statemachine.prompts import Task
from statemachine.record import Assignment, Record
from statemachine.tries import session_for
from statemachine.workspace.environments import environment_in


def agent_for(role: str, settings: Settings) -> Agent:
    return catalog.agent_named(_role_settings(role, settings).agent or settings.agent)


def require_agents(settings: Settings, workdir: Path) -> None:
    """Refuse a run if one of its agents plainly cannot be started."""
    for origin, agent in _agents_in_use(settings).items():
        catalog.require(agent, workdir, origin)


def uncapped_agents(settings: Settings) -> list[str]:
    """Name the agents whose spending --max-cost may not see."""
    agents = map(catalog.agent_named, _agents_in_use(settings).values())
    return list(dict.fromkeys(agent.name for agent in agents if not agent.reports_cost))


def job_for(workflow: DrivenWorkflow, task: Task, agent: Agent, budget: float | None) -> Job:
    record, assignment, logs = workflow.record, workflow.assignment(task.id), workflow.logs
    settings = record.settings
    earlier_tries = len(list(logs.glob(f"{task.id}.*.log")))
    return Job(
        prompt=task.prompt,
        output=task.output,
        workdir=workflow.workdir,
        log=logs / f"{task.id}.{earlier_tries + 1}.log",
        timeout=settings.task_timeout,
        access=_access(record, assignment, logs),
        model=_role_settings(task.role, settings).model,
        budget=budget,
        session=_session(record, assignment, agent),
        env=_variables(workflow, task),
    )


def _role_settings(role: str, settings: Settings) -> RoleSettings:
    return settings.roles.get(role, RoleSettings())


def _agents_in_use(settings: Settings) -> dict[str, str | None]:
    """Give each agent that is named, by where it is named."""
    roles = {f"agent under [roles.{role}]": own.agent for role, own in settings.roles.items()}
    return {"--agent": settings.agent} | {origin: it for origin, it in roles.items() if it}


def _access(record: Record, task: Assignment, logs: Path) -> Access:
    settings, researches = record.settings, task.role == "researcher"
    checks = [settings.test_command] if task.edits or researches else []
    if task.edits:
        own_step = settings.steps.get(task.step)
        checks += [*settings.checks.values(), own_step.check if own_step else None]
    if checks and settings.folders:
        checks.append("cd")  # Some of them run in a subfolder.
    tools = _role_settings(task.role, settings).allowed_tools
    return Access(
        edits=task.edits,
        web=researches,
        checks=tuple(filter(None, checks)),
        allowed_commands=tuple(settings.allow_commands) if task.edits else (),
        allowed_tools=None if tools is None else tuple(tools),
        readable=tuple(dict.fromkeys((logs, *(record.path(it).parent for it in task.reading)))),
    )


def _session(record: Record, task: Assignment, agent: Agent) -> Session | None:
    kept = session_for(record, task)
    if kept is None or kept.agent != agent.name:
        return None
    return Session(kept.id, Usage(kept.input_tokens, kept.output_tokens, kept.cost_usd))


def _variables(workflow: DrivenWorkflow, task: Task) -> dict[str, str]:
    variables = {
        **environment_in(workflow.workdir),
        "WFSM_HOME": str(workflow.home),
        "WFSM_ID": workflow.id,
        "WFSM_STATE": workflow.state,
        "WFSM_TASK": task.id,
        "WFSM_ROLE": task.role,
    }
    if "CLAUDE_PROJECT_DIR" in os.environ:
        variables["CLAUDE_PROJECT_DIR"] = str(workflow.workdir)
    return variables
