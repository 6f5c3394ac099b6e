"""Settling a workflow's settings: flags win over the environment, which wins over `wfsm.toml`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from classifiers.base.config import (
    CONFIG_NAME,
    bad_setting,
    check_table,
    read_config,
    validate_settings,
)
from classifiers.base.errors import BadInput, choose
from classifiers.base.project import project_root
from classifiers.modes import resolve_mode
from classifiers.settings import load_classifier_settings
from statemachine.record import Role, RoleSettings, Settings
from statemachine.states import State
from statemachine.steps.detect import detect_test_command


def load_settings(flags: Mapping[str, object], *, mode: str | None = None) -> Settings:
    """Settle a new workflow's settings. A flag that is None was not given."""
    root = Path(project_root())
    classifier = load_classifier_settings(mode=mode)
    classifier = replace(classifier, mode=resolve_mode(classifier.mode), home=None)
    settings = replace(_from_file(root), classifier=classifier)
    if settings.test_command is None and flags.get("test_command") is None:
        settings.test_command = detect_test_command(root)
    return change_settings(settings, flags)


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


def check_config() -> None:
    """Raise BadInput if the project's `wfsm.toml` has an unknown key or a bad value."""
    _from_file(Path(project_root()))


def _from_file(root: Path) -> Settings:
    where = str(root / CONFIG_NAME)
    values = dict(check_table(read_config(root), Settings, where))
    values.pop("classifier", None)  # The classifier stage reads its own table.
    roles = values.get("roles", {})
    if not isinstance(roles, dict):
        raise bad_setting(f"roles in {where} must be a table, such as [roles.planner].")
    values["roles"] = {
        choose("role", name, get_args(Role)): check_table(
            table, RoleSettings, f"[roles.{name}] of {where}"
        )
        for name, table in roles.items()
    }
    return _validated(values, {name: f"{name} in {where}" for name in values})


def _validated(values: dict[str, Any], origins: Mapping[str, str]) -> Settings:
    states = values.get("ask_before", [])
    if isinstance(states, str | list | tuple):
        names = [states] if isinstance(states, str) else states
        values["ask_before"] = [State.parse(str(name)) for name in names]
    settings = validate_settings(Settings, values, origins)
    for name, value in vars(settings).items():
        if isinstance(value, str) and "\0" in value:
            raise bad_setting(f"{origins.get(name, name)} holds a NUL byte.")
    if settings.agent is not None and not settings.agent.strip():
        raise bad_setting(f"{origins.get('agent', 'agent')} is empty.", "Name a command.")
    if settings.test_command is not None:
        settings.test_command = settings.test_command.strip()  # Empty turns detection off.
    return settings
