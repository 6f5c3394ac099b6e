"""Looking through a project's own files. What cannot be read counts as absent."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

from classifiers.base.errors import BadInput
from classifiers.base.text import parse_json, read_text

_NOT_OWN = {"node_modules", "site-packages", "vendor", "venv", "target", "build", "dist"}
PYTHON_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile")
_MANIFESTS = (
    *PYTHON_MANIFESTS,
    *("pytest.ini", "manage.py", "package.json", "Cargo.toml", "go.mod"),
    *("pom.xml", "build.gradle", "build.gradle.kts"),
)


def folders(
    root: Path, *, depth: int = 50, without: Callable[[Path], bool] = lambda _: False
) -> Iterator[tuple[Path, list[str]]]:
    """Yield each folder with the names in it, nearest first.

    Links, hidden folders, dependencies and build outputs are left out.
    """
    waiting = deque([(root, 0)])
    while waiting:
        folder, level = waiting.popleft()
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            continue
        yield folder, [entry.name for entry in entries]
        for entry in entries if level < depth else ():
            own = entry.name not in _NOT_OWN and not entry.name.startswith(".")
            if own and entry.is_dir(follow_symlinks=False) and not without(Path(entry)):
                waiting.append((Path(entry), level + 1))


def is_project(folder: Path) -> bool:
    """Tell whether a folder has a manifest of its own. One in a folder of tests does not count."""
    has_manifest = any(os.path.exists(folder / name) for name in _MANIFESTS)
    return has_manifest and not folder.name.startswith("test")


def text_of(path: Path) -> str:
    try:
        return read_text(path, lenient=True)
    except BadInput:
        return ""


def package_json(folder: Path) -> object:
    try:
        return parse_json(text_of(folder / "package.json"))
    except ValueError:
        return None
