"""Finding the agent that a setting names."""

import shutil
from pathlib import Path

from classifiers.base.errors import BadInput
from classifiers.base.process import missing_program
from commands.agents.claude import Claude
from commands.agents.codex import Codex
from commands.agents.gemini import Gemini
from commands.agents.opencode import Opencode
from commands.agents.protocol import Agent
from commands.agents.shell import Shell

DRIVERS: dict[str, Agent] = {
    agent.name: agent for agent in (Claude(), Codex(), Gemini(), Opencode())
}
DEFAULT = "claude"


def agent_named(setting: str | None) -> Agent:
    """Return the driver with exactly this name. Anything else is a shell command."""
    name = (setting or DEFAULT).strip()
    return DRIVERS.get(name) or Shell(name)


def installed() -> list[str]:
    return [name for name in DRIVERS if shutil.which(name)]


def require(setting: str | None, workdir: Path, origin: str = "--agent") -> None:
    """Refuse an agent that plainly cannot be started. `origin` is where it was named."""
    name = agent_named(setting).name
    if name not in DRIVERS:
        if program := missing_program(name, workdir):
            cause = f"The agent `{program}` was not found from {workdir}."
            raise BadInput(cause, f"Check {origin}.", code="no-agent")
    elif not shutil.which(name):
        program = "Claude Code" if name == DEFAULT else "it"
        cure = f"Install {program}, or name another agent with {origin}."
        found = f" Found on PATH: {', '.join(others)}." if (others := installed()) else ""
        raise BadInput(f"`{name}` is not on PATH.", cure + found, code="no-agent")
