"""Looking through a project's own files. What cannot be read counts as absent."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

from classifiers.base.errors import BadInput
from classifiers.base.text import parse_json, read_text

_NOT_OWN = {"node_modules", "site-packages", "vendor", "venv", "target", "build", "dist"}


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
