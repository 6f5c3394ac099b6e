"""Public names that are imported on first use, so that a command pays only for what it uses."""

import sys
from importlib import import_module


def load_export(package: str, homes: dict[str, str], name: str) -> object:
    """Serve a package's `__getattr__`; `homes` maps each public name to its module."""
    if name not in homes:
        raise AttributeError(f"module {package!r} has no attribute {name!r}")
    value: object = getattr(import_module(homes[name]), name)
    setattr(sys.modules[package], name, value)
    return value
