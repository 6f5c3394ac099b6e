"""Noticing Python bytecode that could stand in for newer source."""

from contextlib import suppress
from pathlib import Path

from statemachine.suites.project_files import folders

_SECOND = 10**9


def may_be_stale(root: Path) -> bool:
    """Tell whether a source file was edited within a second of being compiled.

    Python takes bytecode as current if the source has the same size and the same whole second,
    so a quick small fix could be tested as the code that it replaced.
    """
    caches = ((folder, names) for folder, names in folders(root) if folder.name == "__pycache__")
    for cache, names in caches:
        for name in names:
            with suppress(OSError):
                edited = (cache.parent / f"{name.partition('.')[0]}.py").stat().st_mtime_ns
                if 0 <= edited - (cache / name).stat().st_mtime_ns < _SECOND:
                    return True
    return False
