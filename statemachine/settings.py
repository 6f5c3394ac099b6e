"""Settling a workflow's settings: flags win over the environment, which wins over `wfsm.toml`.

A subfolder's file wins over the root's, key by key, and its commands run in its own folder.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from classifiers.base.config import (
    bad_setting,
    check_table,
    read_configs,
    validate_settings,
)
from classifiers.base.errors import BadInput, choose, fold
from classifiers.base.project import CONFIG_NAME, project_root
from classifiers.modes import resolve_mode
from classifiers.scope import Scope
from classifiers.settings import load_classifier_settings
from statemachine.config import (
    BUILT_IN,
    RoleSettings,
    Settings,
    StepSettings,
    TemporalSettings,
    WorkflowSettings,
)
from statemachine.flows import flow_for
from statemachine.states import State
from statemachine.suites.detect import detect_test_command

MAX_STEPS = 50

_TABLES = {"roles": RoleSettings, "steps": StepSettings, "workflows": WorkflowSettings}
_REQUIRED_KEYS = {"steps": ("kind", "prompt"), "workflows": ("steps",)}
_BUILT_IN_ROLES = [role for role in BUILT_IN.values() if role]
_PROOFS = ("changed", "tests", "tests-kept", "fail-to-pass")
_NAME = re.compile(r"[a-z][a-z0-9_-]{0,39}")


def load_settings(
    flags: Mapping[str, object], *, root: Path, start: Path | None = None, mode: str | None = None
) -> Settings:
    """Settle the settings of a workflow begun in the folder `start`. A flag of None is absent."""
    classifier = load_classifier_settings(mode=mode, root=root, start=start)
    classifier = replace(classifier, mode=resolve_mode(classifier.mode), home=None)
    tables = read_configs(root, start or root)
    settings = replace(settings_from(tables, root), classifier=classifier)
    nearest = max((path.parent for path in tables), default=root)
    if settings.test_command is None or flags.get("test_command") is not None:
        found = None if flags.get("test_command") is not None else detect_test_command(nearest)
        if nearest != root and (found or flags.get("test_command")):
            settings.folders["tests"] = str(nearest.relative_to(root))
        elif flags.get("test_command") is None:
            found = found or detect_test_command(root)
        settings.test_command = found
    settings = change_settings(settings, flags)
    for name in settings.workflows:
        flow_for(Scope.RESEARCH_ONLY, replace(settings, skip=[]), name=name)
    return settings


def settings_from(tables: Mapping[Path, Mapping[str, Any]], root: Path) -> Settings:
    """Merge and check the contents of `wfsm.toml` files, given by their paths, outermost first."""
    values: dict[str, Any] = {}
    origins: dict[str, str] = {}
    folders: dict[str, str] = {}
    for path, table in tables.items():
        for key, value in check_table(table, Settings, str(path)).items():
            origins[key] = f"{key} in {path}"
            is_table = key in (*_TABLES, "checks")
            values[key] = values.get(key, {}) | _entries(key, value, path) if is_table else value
        check_table(table.get("temporal", {}), TemporalSettings, f"[temporal] of {path}")
        commands = [*table.get("checks", {}), *table.get("steps", {})]
        commands += ["tests"] if "test_command" in table else []
        folders |= dict.fromkeys(commands, str(path.parent.relative_to(root)))
    values.pop("classifier", None)  # The classifier stage reads its own table.
    values["folders"] = {name: folder for name, folder in folders.items() if folder != "."}
    return _validated(values, origins)


def check_config() -> None:
    """Raise BadInput if the current folder's `wfsm.toml` has an unknown key or a bad value."""
    root = Path(project_root())
    settings_from(read_configs(root, Path.cwd()), root)


def change_settings(settings: Settings, flags: Mapping[str, object]) -> Settings:
    given = {name: value for name, value in flags.items() if value is not None}
    check_table(given, Settings, "the arguments")
    origins = {name: "--" + name.replace("_", "-") for name in given}
    changed = _validated({**vars(settings), **given}, origins)
    if changed.require_tests and not changed.test_command:
        raise BadInput(
            "Tests are required, but no test command was given or detected.",
            f"Give --test-command, or set test_command in {CONFIG_NAME}.",
            code="no-test-command",
        )
    return changed


def _entries(key: str, table: object, path: Path) -> dict[str, Any]:
    if not isinstance(table, dict):
        example = f"[{key}]" if key == "checks" else f"[{key}.NAME]"
        raise bad_setting(f"{key} in {path} must be a table, such as {example}.")
    for name, entry in table.items() if key in _TABLES else ():
        where = f"[{key}.{name}] of {path}"
        check_table(entry, _TABLES[key], where)
        if lacking := [each for each in _REQUIRED_KEYS.get(key, ()) if each not in entry]:
            raise bad_setting(f"{where} has no {lacking[0]}.", "Add that key.")
    return table


def _validated(values: dict[str, Any], origins: Mapping[str, str]) -> Settings:
    for key in ("ask_before", "skip", "may_change_tests"):
        if isinstance(values.get(key), str):
            values[key] = [values[key]]
    if isinstance(values.get("size"), str):
        values["size"] = fold(values["size"])
    settings = validate_settings(Settings, values, origins)
    for name, value in vars(settings).items():
        if _holds_nul(value):
            raise bad_setting(f"{origins.get(name, name)} holds a NUL byte.")
    if settings.agent is not None and not settings.agent.strip():
        raise bad_setting(f"{origins.get('agent', 'agent')} is empty.", "Name a command.")
    if settings.test_command is not None:
        settings.test_command = settings.test_command.strip()  # Empty turns detection off.
    _check_own_names(settings)
    _resolve_names(settings)
    return settings


def _holds_nul(value: object) -> bool:
    if isinstance(value, str):
        return "\0" in value
    inner = getattr(value, "__dict__", value)
    parts = list(inner.values()) if isinstance(inner, dict) else inner
    return isinstance(parts, list) and any(map(_holds_nul, parts))


def _check_own_names(settings: Settings) -> None:
    """A step's name is also its role's, its proof's and a part of its files' names."""
    taken = {*State, *BUILT_IN, *_BUILT_IN_ROLES, *_PROOFS}
    if len(settings.steps) > MAX_STEPS:
        raise bad_setting(f"[steps] has more than {MAX_STEPS} steps.")
    for name, step in settings.steps.items():
        if name in taken or not _NAME.fullmatch(name):
            rule = "Use lower-case letters, digits, - and _, and none of wfsm's own names."
            raise bad_setting(f"A step cannot be called {name!r}.", rule)
        if not step.prompt.strip():
            raise bad_setting(f"The prompt of [steps.{name}] is empty.", "Say what it is to do.")
    for name, command in settings.checks.items():
        if name in (*_PROOFS, *BUILT_IN, *settings.steps) or not name.strip():
            raise bad_setting(f"A check cannot be called {name!r}.", "That name is taken.")
        if not command.strip():
            raise bad_setting(f"The check {name!r} is empty.", "Name a command, or leave it out.")


def _resolve_names(settings: Settings) -> None:
    """Check each mention of a step, a state or a role, and spell it as it was defined."""
    steps = [*BUILT_IN, *settings.steps]
    places = dict.fromkeys([*map(str, State), *steps])
    settings.ask_before = [
        _choose("state", name, places, "ask_before") for name in settings.ask_before
    ]
    settings.skip = [_choose("step", name, steps, "skip") for name in settings.skip]
    roles = [*_BUILT_IN_ROLES, *settings.steps]
    settings.roles = {
        _choose("role", name, roles, "[roles]"): own for name, own in settings.roles.items()
    }
    for name, workflow in settings.workflows.items():
        workflow.steps = [
            _choose("step", each, steps, f"[workflows.{name}]") for each in workflow.steps
        ]
    scopes = {fold(scope): str(scope) for scope in Scope}
    settings.workflows = {scopes.get(fold(n), n): own for n, own in settings.workflows.items()}
    for name, step in settings.steps.items():
        step.after = step.after and _choose("step", step.after, steps, f"[steps.{name}]")
    for name in settings.steps:
        chain = [name]
        while (own := settings.steps.get(chain[-1])) and own.after:
            if own.after in chain:
                circle = " after ".join([*chain, own.after])
                raise bad_setting(f"The steps go round in a circle: {circle}.")
            chain.append(own.after)


def _choose(kind: str, typed: str, choices: Iterable[str], where: str) -> str:
    try:
        return choose(kind, typed, choices)
    except BadInput as error:
        raise BadInput(f"{error.message[:-1]} in {where}.", error.hint, code=error.code) from None
