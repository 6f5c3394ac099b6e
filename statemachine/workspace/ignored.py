"""Giving a second checkout the ignored files that its tests need.

They are copied, never linked: whatever is written there stays there.
"""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from classifiers.base.errors import BadInput
from statemachine.workspace.environments import layer_virtualenv
from statemachine.workspace.names import is_private
from statemachine.workspace.objects import Objects

MAX_BYTES = 100_000_000  # For each ignored file or folder, unless it holds dependencies.

_DEPENDENCIES = ("node_modules", "vendor", ".yarn")
# Caches and logs are stale elsewhere, and the rest belongs to other tools.
_NOT_NEEDED = re.compile(
    r"__pycache__|.*\.(?:py[co]|log|tsbuildinfo)|\.(?:[\w-]*cache|coverage.*|hypothesis|vite|turbo)"
    r"|\.(?:git|wfsm|claude|idea|tox|nox|next|gradle|direnv|terraform)|htmlcov|coverage|target"
)
# A folder with one of these is a cache, a checkout, or a build that remembers its source's path.
_MARKS = ("CACHEDIR.TAG", ".git", "CMakeCache.txt", "meson-private", "conda-meta")


class Lender:
    """Copies from the checkout of `objects` to `target` whatever is not there yet."""

    def __init__(self, objects: Objects, target: Path) -> None:
        self._objects, self._source, self._target = objects, objects.top, target
        self.left_out: list[str] = []  # Too large, or unreadable.

    def lend_ignored(self) -> None:
        done: set[Path] = set()
        for name in self._objects.git.ignored():
            path = self._source / name
            if done.isdisjoint(path.parents) and _is_needed(path) and not self._is_outer(path):
                self.lend(path)
            done.add(path)  # Git may list a folder's files after the folder.

    def lend_named(self, folder: Path, patterns: Sequence[str]) -> None:
        """Copy what `copy_files` names, from `folder`, however private or large it is."""
        for path in named_files(folder, patterns):
            if self._source in path.parents and not (twin := self._twin(path)).exists():
                twin.parent.mkdir(parents=True, exist_ok=True)
                (shutil.copytree if path.is_dir() else shutil.copy2)(path, twin)

    def lend(self, path: Path) -> None:
        twin, name = self._twin(path), str(path.relative_to(self._source))
        if os.path.lexists(twin) or twin.parent.resolve() != twin.parent:
            return
        try:
            twin.parent.mkdir(parents=True, exist_ok=True)
            if path.name in _DEPENDENCIES and path.is_dir():
                self._copy_dependencies(path, twin)
            elif (path / "pyvenv.cfg").exists() or not _is_too_large(path):
                self._copy(path, twin)
            else:
                self.left_out.append(name)
        except OSError:
            self.left_out.append(name)

    def reaim(self, link: Path) -> None:
        """Make a link in the target lead where it led in the source, or to the twin of that."""
        text = link.readlink()
        original = self._source / link.relative_to(self._target)
        end = Path(os.path.normpath(original.parent / text))
        is_inside = end.is_relative_to(self._source)
        if text.is_absolute() == is_inside:
            link.unlink()
            link.symlink_to(self._twin(end) if is_inside else end)

    def _copy(self, path: Path, twin: Path) -> None:
        if (path / "pyvenv.cfg").exists():
            layer_virtualenv(path, twin, self._source, self._target)
        elif path.is_symlink():
            twin.symlink_to(path.readlink())
            self.reaim(twin)
        elif path.is_dir():
            twin.mkdir()
            for child in filter(_is_needed, path.iterdir()):
                self._copy(child, twin / child.name)
        elif path.is_file():
            shutil.copy2(path, twin)  # With its old time, so that `make` rebuilds it.

    def _copy_dependencies(self, path: Path, twin: Path) -> None:
        shutil.copytree(path, twin, symlinks=True, ignore=shutil.ignore_patterns(".cache", ".vite"))
        for entry in _walk(twin):
            if entry.is_symlink():
                self.reaim(Path(entry.path))

    def _twin(self, path: Path) -> Path:
        return self._target / path.relative_to(self._source)

    def _is_outer(self, path: Path) -> bool:
        return any(each.is_relative_to(path) for each in (self._target, self._objects.home))


def named_files(folder: Path, patterns: Sequence[str]) -> list[Path]:
    found: list[Path] = []
    for pattern in patterns:
        try:
            found += folder.glob(pattern.strip("/") or "*")
        except (ValueError, IndexError):  # Python 3.11 raises the second for ".".
            raise BadInput(
                f"copy_files cannot have {pattern!r}.",
                "Use a path in the project, or a glob such as '**/*.env'.",
                code="bad-setting",
            ) from None
    return [Path(os.path.normpath(path)) for path in found]


def project_files_under(path: Path) -> Iterator[Path]:
    """Yield the files at or under the ignored `path` that are no dependency, cache or secret."""
    is_installed = path.name in _DEPENDENCIES or os.path.exists(path / "pyvenv.cfg")
    if is_installed or not _is_needed(path):
        return
    if path.is_symlink() or not path.is_dir():
        yield path
        return
    with suppress(OSError):
        for child in path.iterdir():
            yield from project_files_under(child)


def _is_needed(path: Path) -> bool:
    if os.path.exists(path / "pyvenv.cfg"):
        return True
    is_marked = any(os.path.exists(path / mark) for mark in _MARKS)
    return not (is_marked or is_private(path.name) or _NOT_NEEDED.fullmatch(path.name))


def _is_too_large(path: Path) -> bool:
    total = path.lstat().st_size
    for entry in () if path.is_symlink() else _walk(path):
        # Counting each file as a block or more bounds their number too.
        total += max(entry.stat(follow_symlinks=False).st_size, 4096)
        if total > MAX_BYTES:
            break
    return total > MAX_BYTES


def _walk(folder: Path | str) -> Iterator[os.DirEntry[str]]:
    with suppress(NotADirectoryError), os.scandir(folder) as entries:
        for entry in entries:
            yield entry
            if entry.is_dir(follow_symlinks=False):
                yield from _walk(entry.path)
