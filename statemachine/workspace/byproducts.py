"""Telling the files that a project's own commands write in a worktree from the work.

A by-product is a new file that git does not ignore, such as a report or a database. One run made
it, and it is still as a run left it. Unless that first run came before any edit, a later one must
have written it again: a recorded snapshot, or a file that a person made meanwhile, is work.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from classifiers.base.files import write_atomically
from statemachine.workspace.git import GitError
from statemachine.workspace.ignored_work import IgnoredWork
from statemachine.workspace.snapshots import Snapshots


class _Sighting(NamedTuple):
    digest: str  # Of the content that the last run left.
    is_confirmed: bool


class ByProducts:
    """A worktree's by-products, noted in git's own folder for it, and so removed with it."""

    def __init__(self, snapshots: Snapshots) -> None:
        self._snapshots, index = snapshots, snapshots.objects.index
        self._notes = index and index.with_name("wfsm-by-products.json")

    def among(self, names: Iterable[str]) -> list[str]:
        seen = self._load()
        return [name for name in names if name in seen and seen[name] == (self._digest(name), True)]

    @contextmanager
    def watching(self, *, before_any_edit: bool = False) -> Iterator[None]:
        """Note what the commands that run in the block write."""
        seen = self._load()
        before = self._times(seen)
        with IgnoredWork(self._snapshots.top).excusing():
            yield
        if before is None or self._notes is None:
            return
        written = {
            name: _Sighting(self._digest(name), before_any_edit or name in seen)
            for name, time in (self._times(seen) or {}).items()
            if name not in before or (name in seen and time != before[name])
        }
        if written:
            write_atomically(self._notes, json.dumps(seen | written).encode())

    def _times(self, known: Iterable[str]) -> dict[str, int] | None:
        """Map the untracked files, and the `known` ones, to when they were last written."""
        snapshots, times = self._snapshots, {}
        try:
            names = snapshots.objects.git.fields("ls-files", "-z", "--others", "--exclude-standard")
        except GitError:
            return None
        for name in (name for name in (*names, *known) if name not in snapshots.products):
            with suppress(OSError):
                times[name] = (snapshots.top / name).lstat().st_mtime_ns
        return times

    def _digest(self, name: str) -> str:
        path = self._snapshots.top / name
        with suppress(OSError):
            if path.is_file():
                with path.open("rb") as file:
                    return hashlib.file_digest(file, "sha256").hexdigest()
        return ""

    def _load(self) -> dict[str, _Sighting]:
        with suppress(OSError, ValueError, TypeError, AttributeError):
            stored = json.loads(self._notes.read_bytes()) if self._notes else {}
            return {name: _Sighting(*row) for name, row in stored.items()}
        return {}
