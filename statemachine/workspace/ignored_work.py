"""Files that the work made in a worktree and that git ignores, such as a fixture under `data/`.

Tests in the worktree see them, but no commit takes them. They are told from the other ignored
files by noting all that is written while wfsm sets the worktree up or runs its commands.
"""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from classifiers.base.files import write_atomically
from statemachine.workspace.git import Git, GitError
from statemachine.workspace.ignored import project_files_under


class IgnoredWork:
    """Its notes are in git's own folder for the worktree `top`, and so are removed with it."""

    def __init__(self, top: Path) -> None:
        self._top, self._git = top, Git(top)
        self._aside = top.with_name(f".{top.name}.aside")  # On the same file system.

    def names(self, origin: Path) -> list[str]:
        """List the files, but for those that the checkout `origin` has too."""
        made = self._times().keys() - self._excused()
        return sorted(name for name in made if not os.path.lexists(origin / name))

    @contextmanager
    def excusing(self) -> Iterator[None]:
        """Note that what is written during the block is no work."""
        before = self._times()
        yield
        if written := {name for name, _ in self._times().items() - before.items()}:
            notes = json.dumps(sorted(self._excused() | written))
            write_atomically(self._notes, notes.encode())

    @contextmanager
    def set_aside(self, names: Iterable[str]) -> Iterator[None]:
        try:
            _move(names, self._top, self._aside)
            yield
        finally:
            self.put_back()

    def put_back(self) -> None:
        """Return what was set aside, also by a process that was killed."""
        aside = self._aside
        files = [path for path in aside.rglob("*") if path.is_symlink() or path.is_file()]
        _move((str(path.relative_to(aside)) for path in files), aside, self._top)
        shutil.rmtree(aside, ignore_errors=True)

    @cached_property
    def _notes(self) -> Path:
        return Path(self._git.text("rev-parse", "--absolute-git-dir"), "wfsm-ignored.json")

    def _excused(self) -> set[str]:
        with suppress(OSError, ValueError, TypeError):
            return set(json.loads(self._notes.read_bytes()))
        return set()

    def _times(self) -> dict[str, int]:
        times = {}
        with suppress(GitError):
            for name in self._git.ignored():
                for path in project_files_under(self._top / name):
                    with suppress(OSError):
                        times[str(path.relative_to(self._top))] = path.lstat().st_mtime_ns
        return times


def _move(names: Iterable[str], source: Path, target: Path) -> None:
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        os.replace(source / name, target / name)
