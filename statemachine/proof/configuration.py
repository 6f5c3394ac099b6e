"""What a change means for `wfsm.toml` files: the commands it edits, the folders it touches."""

import posixpath
from pathlib import Path

from classifiers.base.project import CONFIG_NAME
from statemachine.proof.change import Change
from statemachine.proof.versions import Version

# The keys that say what is run, or what a later proof lets pass.
_GUARDED = (
    "test_command",
    "test_report",
    "setup_command",
    "pr_command",
    "notify",
    "agent",
    "allow_commands",
    "skip",
    "no_test_needed",
    "may_change_tests",
)


def changed_commands(change: Change) -> dict[str, list[str]]:
    """Map each edited `wfsm.toml` to those of its guarded keys that changed."""
    found = {}
    for name in filter(_is_config, change.kinds):
        old, new = _commands(change.old, name), _commands(change.new, name)
        if keys := [key for key in {**old, **new} if old.get(key) != new.get(key)]:
            found[name] = keys
    return found


def other_folders(change: Change, folder: str) -> list[str]:
    """List the configured folders, other than `folder`, that are nearest to a changed file."""
    configured = {posixpath.dirname(name) for name in change.new.files if _is_config(name)}
    nearest = {
        max((each for each in configured if name.startswith(f"{each}/")), key=len, default="")
        for name in change.kinds
    }
    return sorted(each or "." for each in nearest & configured if (each or ".") != folder)


def _is_config(name: str) -> bool:
    return posixpath.basename(name) == CONFIG_NAME


def _commands(version: Version, name: str) -> dict[str, object]:
    from classifiers.base.config import parse_config  # Every test run would load pydantic for it.

    try:
        table = parse_config(version.text(name), Path(name))
        return {
            **{key: table[key] for key in _GUARDED if key in table},
            **{f"checks.{key}": command for key, command in table.get("checks", {}).items()},
            **{
                f"steps.{key}.check": step.get("check")
                for key, step in table.get("steps", {}).items()
            },
            **{
                f"roles.{key}.agent": role.get("agent")
                for key, role in table.get("roles", {}).items()
            },
        }
    except (ValueError, AttributeError):
        return {}
