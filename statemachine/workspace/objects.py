"""Git's objects as snapshots see them: read from the repository, and written to the store."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from classifiers.base.files import locked, make_home
from statemachine.workspace.git import Git, GitError, terminated

SUBMODULE = "160000"

_OBJECT_ID = re.compile(r"[0-9a-f]{40,64}")
_CONFIG = {
    "core.splitIndex": "false",
    "core.safecrlf": "false",
    "core.fsmonitor": "false",
    "core.ignoreStat": "false",
    "core.hooksPath": os.devnull,
    "index.sparse": "false",
}
# A folder that is not in git has seldom said what to ignore.
_USUALLY_IGNORED = (
    "node_modules/ .venv/ venv/ .tox/ .nox/ target/ .*_cache/ .hypothesis/ *.egg-info/ .DS_Store"
)


class Entry(NamedTuple):
    """One file of a tree."""

    mode: str
    id: str


class Objects:
    """A checkout's objects and the store's, together. The repository is never written.

    Where there is no repository, or git does not trust it, a private one in the store stands in.
    """

    def __init__(self, top: Path, home: Path) -> None:
        self.top, self.home, self._own = top, home, home / "objects"
        self.index: Path | None = None  # None: the private repository stands in.
        self.shared: Path | None = None
        self._entries: dict[str, dict[str, Entry]] = {}
        self._trees: dict[str, str] = {}
        self._last_kept = ""
        variables = {"GIT_OBJECT_DIRECTORY": str(self._own)}
        with suppress(OSError, GitError):
            found = (top / ".git").stat()
            self.index, self.shared = _index_and_objects(top, (found.st_ino, found.st_ctime_ns))
        if self.shared:
            quoted = str(self.shared).replace("\\", "\\\\").replace('"', '\\"')
            variables["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = f'"{quoted}"'  # It may hold a colon.
        else:
            variables |= {"GIT_DIR": str(_private_repository(home)), "GIT_WORK_TREE": str(top)}
        self._git = Git(top, variables, _CONFIG)

    @property
    def git(self) -> Git:
        if not self._own.is_dir():
            make_home(self.home)
            self._own.mkdir(exist_ok=True)
        return self._git

    def tree_of(self, name: str) -> str | None:
        """Return the id of the tree that `name` leads to, or None if there is none."""
        if tree := self._trees.get(name):
            return tree
        tree = self.git.resolve(f"{name}^{{tree}}")
        if tree and _OBJECT_ID.fullmatch(name):  # Any other name may move.
            self._trees |= {name: tree, tree: tree}
        return tree

    def entries(self, tree: str) -> dict[str, Entry]:
        """List the files of the tree or commit with the id `tree`."""
        tree = self._trees.get(tree, tree)
        if tree not in self._entries:
            rows = self.git.fields("ls-tree", "-r", "-z", "--end-of-options", tree)
            pairs = (row.split("\t", 1) for row in rows)
            self._entries[tree] = {name: Entry(*about.split()[::2]) for about, name in pairs}
        return self._entries[tree]

    def edit(self, tree: str, entries: dict[str, Entry | None]) -> str:
        """Return `tree` with `entries` put in, or taken out where they are None."""
        with scratch_index(self.git) as git:
            git("read-tree", "--end-of-options", tree)
            stage(git, entries, id_length=len(tree))
            return git.text("write-tree")

    def keep(self, tree: str) -> None:
        """Copy into the store whatever of `tree` a `git gc` could take, such as staged files."""
        if not self.shared or tree == self._last_kept:
            return
        uncommitted = self.git.text(
            "rev-list", "--objects", "--no-object-names", "--ignore-missing", tree, "^HEAD^{tree}"
        )
        if borrowed := [id for id in uncommitted.split() if not self._is_own(id)]:
            (self._own / "pack").mkdir(exist_ok=True)
            stem = self._own / "pack" / "pack"
            name = self.git.text("pack-objects", "-q", str(stem), stdin=_lines(borrowed))
            os.utime(f"{stem}-{name}.pack")  # `clean` goes by its time, and it may not be new.
        self._last_kept = tree

    def switch_off_filters(self) -> bool:
        """Read files as they are from now on. False if no filter was in use."""
        keys = self.git.fields("config", "-z", "--name-only", "--list")
        drivers = {key.rpartition(".")[0] for key in keys if key.startswith("filter.")}
        off = {"clean": "", "smudge": "", "process": "", "required": "false"}
        config = {f"{driver}.{key}": value for driver in drivers for key, value in off.items()}
        before, self._git = self._git, Git(self.top, self._git.variables, _CONFIG | config)
        return self._git != before

    def _is_own(self, id: str) -> bool:
        return (self._own / id[:2] / id[2:]).exists()


@contextmanager
def scratch_index(git: Git, *, like: Path | None = None) -> Iterator[Git]:
    """Give a git whose index is thrown away afterwards, and which runs no hooks."""
    with tempfile.TemporaryDirectory() as scratch:
        index = Path(scratch, "index")
        if like and like.exists():
            # Its timestamps spare git from reading the files that have not changed.
            shutil.copy2(like, index)
        variables = {**git.variables, "GIT_INDEX_FILE": str(index)}
        yield Git(git.folder, variables, {**_CONFIG, **git.config})


def stage(git: Git, entries: dict[str, Entry | None], *, id_length: int) -> None:
    """Set entries of the index, or remove those that are None, without reading any file."""
    absent = Entry("0", "0" * id_length)
    removals_first = sorted(entries.items(), key=lambda pair: pair[1] is not None)
    rows = [f"{' '.join(entry or absent)}\t{name}" for name, entry in removals_first]
    if rows:
        git("update-index", "-z", "--index-info", stdin=terminated(rows))


@lru_cache(maxsize=256)
def _index_and_objects(top: Path, _stamp: tuple[int, int]) -> tuple[Path, Path]:
    """Ask git where they are. The answer holds for as long as `.git` keeps its stamp."""
    paths = Git(top).text("rev-parse", "--git-path", "index", "--git-path", "objects")
    index, objects = paths.split("\n")
    return top / index, top / objects


def _private_repository(home: Path) -> Path:
    repository = home / "snapshots.git"
    exclude = repository / "info" / "exclude"
    if not exclude.exists():
        make_home(home)
        exclude.parent.mkdir(parents=True, exist_ok=True)
        with locked(repository):
            Git(repository)("init", "--quiet", "--bare", "--template=")
            exclude.write_bytes(_lines(_USUALLY_IGNORED.split()))
    return repository


def _lines(words: Iterable[str]) -> bytes:
    return "".join(f"{word}\n" for word in words).encode()
