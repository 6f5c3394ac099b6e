"""Snapshots of the working tree, to tell what an agent changed from what was already there.

A snapshot is a git tree, made through a scratch index and kept in the store. It leaves out wfsm's
products, so the same files have the same id in any checkout. Names are relative to `top`.
None always means "not known".
"""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, wraps
from pathlib import Path, PurePosixPath
from typing import ParamSpec, TypeVar

from classifiers.base.errors import warn
from classifiers.base.project import git_root
from statemachine.workspace.git import GitError
from statemachine.workspace.names import Products, code_among, is_private
from statemachine.workspace.objects import Objects
from statemachine.workspace.patches import make_patch
from statemachine.workspace.scan import scan

_Arguments = ParamSpec("_Arguments")
_Answer = TypeVar("_Answer")


def _or_unknown(method: Callable[_Arguments, _Answer]) -> Callable[_Arguments, _Answer | None]:
    @wraps(method)
    def guarded(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Answer | None:
        try:
            return method(*args, **kwargs)
        except (OSError, GitError) as error:
            warn(f"What changed is not known: {getattr(error, 'message', error)}")
            return None

    return guarded


class Snapshots:
    """The states of one checkout. `folder` holds a workflow's reports, and `specs` such folders."""

    def __init__(
        self,
        workdir: Path,
        home: Path,
        *,
        specs: Path | None = None,
        folder: Path | None = None,
        plan: Path | None = None,
    ) -> None:
        self.workdir, self.home = workdir.resolve(), home
        self.top = Path(git_root(str(self.workdir)) or self.workdir)
        self.products = Products(self.top, home=home, specs=specs, folder=folder, plan=plan)

    @cached_property
    def objects(self) -> Objects:
        return Objects(self.top, self.home)

    @_or_unknown
    def take(self) -> str | None:
        """Snapshot every file that git does not ignore."""
        return scan(self.objects, self.products)

    @_or_unknown
    def of_commit(self, ref: str) -> str | None:
        """Return the snapshot that a clean checkout of `ref` would give."""
        if (tree := self.objects.tree_of(ref)) is None:
            return None
        products = [name for name in self.objects.entries(tree) if name in self.products]
        return self.objects.edit(tree, dict.fromkeys(products)) if products else tree

    @_or_unknown
    def changed(
        self, before: str | None, after: str | None = None, *, with_new: bool = True
    ) -> list[str] | None:
        """List the files that differ between two snapshots, or between one and now."""
        if before is None or (after := after or self.take()) is None:
            return None
        shown, _ = self._differences(before, after)
        return [name for name, status in shown.items() if with_new or status != "A"]

    @_or_unknown
    def patch(
        self,
        before: str | None,
        after: str | None = None,
        *,
        only: Iterable[str] | None = None,
        stat: bool = False,
    ) -> bytes | None:
        """Show what `changed` lists, up to a limit, and without the content of private files."""
        if before is None or (after := after or self.take()) is None:
            return None
        if only is not None and (after := self.mix(before, after, only)) is None:
            return None
        shown, hidden = self._differences(before, after)
        return make_patch(
            self.objects.git, before, after, [*hidden, *filter(is_private, shown)], stat=stat
        )

    def read(self, tree: str, name: str) -> bytes | None:
        """Return a file's content, or None if the snapshot has no such file."""
        try:
            return self.objects.git("cat-file", "blob", f"{tree}:{name}")
        except (OSError, GitError):
            return None

    @_or_unknown
    def files(self, tree: str) -> list[str] | None:
        return [name for name in self.objects.entries(tree) if name not in self.products]

    @_or_unknown
    def mix(self, base: str, other: str, names: Iterable[str]) -> str | None:
        """Return `base` with `names` as they are in `other`, which may mean gone."""
        ours, theirs = self.objects.entries(base), self.objects.entries(other)
        edits = {name: theirs.get(name) for name in names}
        is_all = {name: entry for name, entry in (ours | edits).items() if entry} == theirs
        return self.objects.tree_of(other) if is_all else self.objects.edit(base, edits)

    def is_named_in_code(self, tree: str, names: Sequence[str]) -> bool:
        """Tell whether code mentions one of these files, as a doctest of the README would.

        It is True if that is not known.
        """
        words = [word for name in names for word in ("-e", PurePosixPath(name).name)]
        if not words:
            return False
        try:
            found = self.objects.git.fields("grep", "-lIFz", *words, tree, "--", tolerated=1)
        except (OSError, GitError):
            return True
        return bool(code_among([row.removeprefix(f"{tree}:") for row in found]))

    def _differences(self, before: str, after: str) -> tuple[dict[str, str], list[str]]:
        """Return git's letter for each change, and the names that differ but are no change."""
        if before == after:
            return {}, []
        options = ("-r", "-z", "--no-renames", "--ignore-submodules=none", "--end-of-options")
        fields = self.objects.git.fields("diff-tree", *options, before, after, "--")
        rows = dict(zip(fields[1::2], map(str.split, fields[::2]), strict=True))
        gone = {name: row[2] for name, row in rows.items() if row[4] == "D"}
        # A snapshot in a checkpoint of format 1 holds products.
        hidden = {name for name in rows if name in self.products} | self._merely_ignored(gone)
        return {name: row[4] for name, row in rows.items() if name not in hidden}, sorted(hidden)

    def _merely_ignored(self, gone: dict[str, str]) -> set[str]:
        """Find the files that left the snapshots unchanged, because git now ignores them."""
        git = self.objects.git
        present = [f"./{name}" for name in gone if "\n" not in name and _is_file(self.top / name)]
        if not present:
            return set()
        ignored = git.ignored_among(present, "--no-index")
        ids = git.text("hash-object", "--stdin-paths", stdin=os.fsencode("\n".join(ignored)))
        pairs = zip((name.removeprefix("./") for name in ignored), ids.split(), strict=True)
        return {name for name, id in pairs if gone[name] == id}


def _is_file(path: Path) -> bool:
    return path.is_file() and path.resolve() == path
