"""Checking the set-up. Nothing here calls a model, runs the tests or changes the project."""

import os
import re
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal, NamedTuple

from classifiers.base.errors import WfsmError, WfsmWarning
from classifiers.base.process import missing_program
from classifiers.base.project import project_root
from classifiers.base.secrets import hide_secrets
from classifiers.base.text import one_line
from classifiers.llm.agent_call import capture
from classifiers.llm.agents.invocation import Invocation
from classifiers.llm.backends import PROGRAMS, backend_name, model_for
from classifiers.llm.question import Fault
from classifiers.modes import BUILT_IN, asks_model, resolve_mode
from classifiers.plugins import load_plugin
from classifiers.settings import load_classifier_settings
from commands.agents import catalog
from commands.claude import install
from commands.claude.handover import STARTERS
from commands.claude.plugin import LAUNCHER, PLUGIN_FOLDER
from statemachine.config import Settings
from statemachine.settings import load_settings
from statemachine.storage.store import Store

# wfsm works in spite of a warning. A problem will make some command fail.
Health = Literal["ok", "warning", "problem"]
_Finding = tuple[Health, str]
_VERSION_WAIT = 20.0


class Check(NamedTuple):
    name: str
    status: Health
    detail: str


def examine() -> list[Check]:
    """Run every check, even after one has found a problem."""
    return [
        _check("mode", _mode),
        _check("backend", _backend),
        _check("plugin", _plugin),
        _check("store", _store),
        _check("test_command", _test_command),
        _check("agents", _agents),
    ]


def _check(name: str, look: Callable[[], _Finding]) -> Check:
    try:
        return Check(name, *look())
    except (WfsmError, OSError) as error:
        return Check(name, "problem", str(error))


def _mode() -> _Finding:
    settings = load_classifier_settings()
    mode = resolve_mode(settings.mode)
    if mode not in BUILT_IN:
        load_plugin(mode)
    return "ok", f"{mode}, unsure below {settings.confidence_threshold:g}"


def _backend() -> _Finding:
    settings = load_classifier_settings()
    mode = resolve_mode(settings.mode)
    if not asks_model(mode):
        return "ok", f"none is needed in the mode {mode}"
    if backend := backend_name(settings):
        model = model_for(backend, settings.model) or "its default model"
        return "ok", f"{backend}, for {model} (not called)"
    or_key = ", or set ANTHROPIC_API_KEY" if settings.backend == "auto" else ""
    cure = f"Put `{PROGRAMS.get(settings.backend, 'claude')}` on PATH{or_key}."
    if mode == "llm-only":
        return "problem", f"none, and llm-only needs one. {cure}"
    return "warning", f"none, so the rules will answer. {cure}"


def _plugin() -> _Finding:
    folder, cure = install.marketplace_folder(), "Run `wfsm install claude`."
    plugin, edited = folder / PLUGIN_FOLDER, install.edited_files(folder)
    if not plugin.exists():
        return "warning", f"not installed. {cure}"
    outdated = set(install.differing_files(folder)) - set(edited)
    if outdated or not os.access(folder / LAUNCHER, os.X_OK):
        return "warning", f"{plugin} is incomplete, or another wfsm installed it. {cure}"
    if not install.is_enabled():
        return "warning", f"{plugin} is not enabled in Claude Code. {cure}"
    for name in STARTERS:
        if (own := Path(project_root(), ".claude", "commands", f"{name}.md")).exists():
            return "warning", f"/{name} runs {own}. Type /wfsm:{name}, or remove that file."
    return "ok", f"{plugin}{', with your edits' if edited else ''}"


def _store() -> _Finding:
    store = Store.find()
    nearest = next(path for path in (store.home, *store.home.parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        return "problem", f"{nearest} is not a folder that can be written to. Set WFSM_HOME."
    if nearest != store.home:
        return "ok", f"{store.home} (the first workflow will create it)"
    with warnings.catch_warnings(record=True) as damage:
        warnings.simplefilter("always", WfsmWarning)
        finished = [record.finished for record in store.records()]
    if damage:
        more = f" Others that cannot be read: {len(damage) - 1}." if damage[1:] else ""
        return "problem", f"{damage[0].message}{more}"
    return "ok", f"{store.home} ({finished.count(False)} unfinished, {sum(finished)} finished)"


def _settings() -> Settings:
    return load_settings({}, root=Path(project_root()), start=Path.cwd())


def _test_command() -> _Finding:
    settings, cure = _settings(), "Set test_command in wfsm.toml."
    if not settings.test_command:
        return "warning", f"none is set or detected, so changes will end unverified. {cure}"
    shown = one_line(settings.test_command, 200)
    folder = Path(project_root(), settings.folders.get("tests", ""))
    if program := missing_program(settings.test_command, folder):
        return "problem", f"{shown}: `{program}` was not found. {cure}"
    return "ok", f"{shown} (not run)"


def _agents() -> _Finding:
    found = catalog.installed()
    with ThreadPoolExecutor() as pool:
        versions = list(pool.map(_with_version, found))
    settings = _settings()
    named = {f"agent under [roles.{role}]": own.agent for role, own in settings.roles.items()}
    for origin, agent in {"agent in wfsm.toml": settings.agent, **named}.items():
        if agent:
            catalog.require(agent, Path(project_root()), origin)
    agents = dict.fromkeys(each.strip() for each in (settings.agent, *named.values()) if each)
    commands = (hide_secrets(each) for each in agents if each not in catalog.DRIVERS)
    shown = ", ".join([*(f"`{one_line(each, 200)}` (not run)" for each in commands), *versions])
    if settings.agent is None and catalog.DEFAULT not in found:
        return "warning", f"{shown or 'none is on PATH'}. `wfsm run` needs `claude`, or --agent."
    return "ok", shown


def _with_version(agent: str) -> str:
    try:
        _, said, _ = capture(Invocation([agent, "--version"], ""), time.monotonic() + _VERSION_WAIT)
    except Fault:
        said = ""
    version = re.search(r"\d+(\.\d+)+", said)
    return f"{agent} {version[0] if version else '(version unknown)'}"
