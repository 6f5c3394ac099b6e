"""Choosing the back end and its model, without importing any back end."""

import os
import re
import shutil
from dataclasses import replace
from typing import Literal

from classifiers.llm.routes import needs_claude
from classifiers.settings import ClassifierSettings

AgentName = Literal["codex", "gemini", "opencode"]
BackendName = Literal["api", "cli"] | AgentName

# Set for the agent that answers a question, so that a wfsm it starts asks no further one.
NESTED_MARKER = "WFSM_IN_MODEL_CALL"

_AGENTS: tuple[AgentName, ...] = ("codex", "gemini", "opencode")
# What each back end but the SDK needs on PATH.
PROGRAMS: dict[str, str] = {"cli": "claude", **{agent: agent for agent in _AGENTS}}
_NONE_FOUND = "none"
_KEY_VARIABLES = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
_ALIASES = ("haiku", "sonnet", "opus")
_CLAUDE_MODEL = re.compile(rf"claude-[^/]*|{'|'.join(_ALIASES)}")
_DEFAULT_MODEL = ClassifierSettings().model


def backend_name(settings: ClassifierSettings) -> BackendName | None:
    """Return the back end that a model call would use, or None if there is none."""
    if settings.backend == _NONE_FOUND or os.environ.get(NESTED_MARKER):
        return None
    for agent in _AGENTS:
        if settings.backend == agent:
            return agent if shutil.which(agent) else None
    # Asked for by name, the SDK gets its chance without a key: it also knows of profiles.
    if settings.backend == "api" or (settings.backend == "auto" and _suits_the_sdk(settings)):
        return "api"
    return "cli" if shutil.which("claude") else None


def model_for(backend: BackendName, model: str) -> str:
    """Give the name by which `backend` knows `model`. An empty one leaves the choice to it."""
    if backend in _AGENTS:
        return "" if _CLAUDE_MODEL.fullmatch(model) else model
    alias = "haiku" if model == _DEFAULT_MODEL else model
    if alias not in _ALIASES:
        return model
    pinned = os.environ.get(f"ANTHROPIC_DEFAULT_{alias.upper()}_MODEL", "").strip()
    return pinned or (_DEFAULT_MODEL if alias == "haiku" and backend == "api" else model)


def with_agent(settings: ClassifierSettings, agent: str | None) -> ClassifierSettings:
    """Return the settings of a run: if `auto` finds no back end, its own named agent answers."""
    stands_in = settings.backend == "auto" and agent in _AGENTS and backend_name(settings) is None
    return replace(settings, backend=agent) if agent and stands_in else settings


def for_batch(settings: ClassifierSettings) -> ClassifierSettings:
    """Return settings for a batch, so that PATH is not searched in vain for every row."""
    in_vain = settings.backend == "auto" and backend_name(settings) is None
    return replace(settings, backend=_NONE_FOUND) if in_vain else settings


def _suits_the_sdk(settings: ClassifierSettings) -> bool:
    return (
        any(os.environ.get(name, "").strip() for name in _KEY_VARIABLES)
        and model_for("api", settings.model) not in _ALIASES  # Only `claude` knows what they mean.
        and not needs_claude(settings.root)
    )
