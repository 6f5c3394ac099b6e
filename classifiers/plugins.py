"""Classifiers that others wrote: finding them, and holding them to the interface."""

import functools
import sys
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from typing import TYPE_CHECKING

from classifiers.base.errors import BadInput, WfsmError
from classifiers.base.secrets import hide_secrets
from classifiers.base.text import one_line
from classifiers.classification import Classification, ClassificationLike, Classifier
from classifiers.draft import read_classification

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINT_GROUP = "wfsm.classifiers"


class PluginFailed(WfsmError):
    """A plug-in could not be loaded, raised an exception or returned nonsense."""

    code = "plugin-failed"

    def __init__(self, name: str, what: str) -> None:
        cause = one_line(hide_secrets(what), 300).removesuffix(".")
        super().__init__(
            f"The classifier plug-in {name!r} {cause}.",
            "Fix or reinstall it, or choose another mode such as regex-only.",
        )
        self.name = name


@functools.cache
def installed_plugins() -> dict[str, "EntryPoint"]:
    """Return the plug-ins by name, unloaded. This reads every installed package's metadata."""
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in entry_points(group=ENTRY_POINT_GROUP)}


def load_plugin(name: str) -> Callable[[str], Classification]:
    try:
        with _stdout_to_stderr():
            plugin: Classifier = installed_plugins()[name].load()
    except (Exception, SystemExit) as error:
        raise PluginFailed(name, f"cannot be loaded: {_describe(error)}") from error

    def call(text: str) -> ClassificationLike:
        with _stdout_to_stderr():
            return plugin(text)

    return checked(call, name)


def checked(plugin: Classifier, name: str) -> Callable[[str], Classification]:
    """Wrap `plugin` so that its answers are validated and its faults carry its name."""

    def classify(text: str) -> Classification:
        try:
            answer = plugin(text)
        except (Exception, SystemExit) as error:
            raise PluginFailed(name, f"raised {_describe(error)}") from error
        try:
            return read_classification(answer, text, source=name)
        except BadInput as error:
            raise PluginFailed(name, f"gave a bad answer. {error.message}") from None

    return classify


def _stdout_to_stderr() -> AbstractContextManager[object]:
    """Send a plug-in's prints to stderr, where they cannot spoil `--json` or `--env`.

    Threads share `sys.stdout`, so it is left alone in a host program that has several.
    """
    return redirect_stdout(sys.stderr) if threading.active_count() == 1 else nullcontext()


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
