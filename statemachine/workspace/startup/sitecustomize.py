"""Make a project's Python import from another checkout than the one that was installed.

This runs in the project's interpreter, which may be older than wfsm's and cannot import wfsm.
Replacing the installed paths, instead of going before them, keeps out modules that only they have.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable


def reaim(sources: list[str], target: str) -> None:
    """Replace each import path that lies in one of `sources` by the same path in `target`."""
    spared = (target, sys.prefix, sys.base_prefix)

    def moved(path: str) -> str:
        real = os.path.realpath(path)
        for source in sources if os.path.isabs(path) and "site-packages" not in real else ():
            inner = (each for each in spared if _holds(source, each))
            if _holds(source, real) and not any(_holds(each, real) for each in inner):
                return target + real[len(source) :]
        return path

    sys.path[:] = map(moved, sys.path)
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):  # From setuptools.
            _move(getattr(module, "MAPPING", {}), moved)
            for paths in getattr(module, "NAMESPACES", {}).values():
                paths[:] = map(moved, paths)
        elif name == "editables.redirector":  # From Hatch and PDM.
            _move(module.RedirectingFinder._redirections, moved)


def _move(paths: dict[str, str], moved: Callable[[str], str]) -> None:
    paths.update({name: moved(path) for name, path in paths.items()})


def _holds(folder: str, path: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def _start() -> None:
    target, *sources = os.environ.get("WFSM_CHECKOUTS", "").split("\n")
    here = os.path.dirname(__file__)
    sys.path[:] = [path for path in sys.path if path != here]
    reaim(sources, target)
    # The interpreter may have a `sitecustomize` of its own, which this one has hidden.
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = this


if __name__ == "sitecustomize":
    _start()
