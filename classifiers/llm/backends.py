"""Choosing the back end, without importing any."""

import os
import shutil
from dataclasses import replace
from typing import Literal

from classifiers.settings import ClassifierSettings

BackendName = Literal["api", "cli"]

# Set for the `claude` that answers a question, so that a wfsm it starts asks no further one.
NESTED_MARKER = "WFSM_IN_MODEL_CALL"
_NONE_FOUND = "none"
_KEY_VARIABLES = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")


def backend_name(settings: ClassifierSettings) -> BackendName | None:
    """Return the back end that a model call would use, or None if there is none."""
    if settings.backend == _NONE_FOUND or os.environ.get(NESTED_MARKER):
        return None
    # Asked for by name, the SDK gets its chance without a key: it also knows of profiles.
    if settings.backend == "api" or (settings.backend == "auto" and _has_key()):
        return "api"
    return "cli" if shutil.which("claude") else None


def searched_once(settings: ClassifierSettings) -> ClassifierSettings:
    """Return settings for a batch, so that PATH is not searched in vain for every row."""
    in_vain = settings.backend == "auto" and backend_name(settings) is None
    return replace(settings, backend=_NONE_FOUND) if in_vain else settings


def _has_key() -> bool:
    return any(os.environ.get(name, "").strip() for name in _KEY_VARIABLES)
