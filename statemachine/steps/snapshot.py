"""Snapshots of the working tree, to tell what an agent changed from what was already there.

A snapshot is a git tree, made through a scratch index and kept in wfsm's own object folder. The
repository's index, objects and refs are never written. Outside git there are no snapshots.
"""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from classifiers.base.errors import warn
from classifiers.base.project import git_root

MAX_UNTRACKED_BYTES = 10_000_000  # Each snapshot would read a larger file again, and keep a copy.

_NOT_CODE = re.compile(
    r"\.(?:md|rst|adoc)\Z|(?:^|/)(?:(?:\.coverage|coverage\.(?:xml|out)|lcov\.info)\Z|htmlcov/)",
    re.IGNORECASE,
)
_NUMBERED = "[0-9][0-9][0-9]*/**"


class Snapshots:
    """Work products are no change: the numbered folders in `specs`, and the `plan`."""

    def __init__(
        self, workdir: Path, home: Path, *, specs: Path | None = None, plan: Path | None = None
    ) -> None:
        self._workdir, self._home, self._specs, self._plan = workdir, home, specs, plan
        self._objects = home / "objects"
        top = git_root(str(workdir))
        self._top = Path(top) if top else None

    def take(self) -> str | None:
        """Snapshot every file that git does not ignore. None if that cannot be done."""
        if self._top is None:
            return None
        try:
            self._objects.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory() as scratch:
                index = Path(scratch, "index")
                if self._repository["index"].exists():
                    # Its timestamps spare git from reading the files that have not changed.
                    shutil.copy2(self._repository["index"], index)
                left_out = [f":(literal,exclude){name}" for name in self._too_large(self._top)]
                # Status 1 means that some file could not be read; the others are in.
                self._git(
                    "add", "--all", "--ignore-errors", "--", *left_out, index=index, tolerated=1
                )
                return self._git("write-tree", index=index).decode().strip()
        except (OSError, subprocess.SubprocessError) as error:
            _cannot(error)
            return None

    def changed(
        self,
        before: str | None,
        after: str | None = None,
        *,
        outside_specs: bool = False,
        with_new: bool = True,
    ) -> list[str] | None:
        """List the files that differ between two snapshots, or one and now. None if unknown."""
        options = ["--name-only", "-z", "--no-renames", *([] if with_new else ["--diff-filter=a"])]
        names = self._compare(before, after, options, "**" if outside_specs else _NUMBERED)
        return None if names is None else _names(names)

    def patch(self, before: str | None, after: str | None) -> bytes | None:
        return self._compare(before, after, ["--patch", "--find-renames"], _NUMBERED)

    def _too_large(self, top: Path) -> list[str]:
        untracked = _names(self._git("ls-files", "--others", "--exclude-standard", "-z"))
        return [name for name in untracked if _size(top / name) > MAX_UNTRACKED_BYTES]

    def _compare(
        self, before: str | None, after: str | None, options: list[str], in_specs: str
    ) -> bytes | None:
        if self._top is None or before is None or (after := after or self.take()) is None:
            return None
        excluded = [":(top,glob,exclude)**/__pycache__/**"]
        for path, within in ((self._home, "/**"), (self._plan, ""), (self._specs, f"/{in_specs}")):
            if path and self._top in path.parents:
                literal = re.sub(r"[*?[\\]", r"\\\g<0>", str(path.relative_to(self._top)))
                excluded.append(f":(top,glob,exclude){literal}{within}")
        try:
            return self._git(
                "diff-tree", "-r", *options, "--end-of-options", before, after, "--", *excluded
            )
        except (OSError, subprocess.SubprocessError) as error:
            _cannot(error)
            return None

    @cached_property
    def _repository(self) -> dict[str, Path]:
        asked = ["git", "rev-parse", "--git-path", "index", "--git-path", "objects"]
        lines = subprocess.run(asked, cwd=self._workdir, capture_output=True, check=True).stdout
        index, objects = (self._workdir / os.fsdecode(line) for line in lines.splitlines())
        return {"index": index, "objects": objects}

    def _git(self, *arguments: str, index: Path | None = None, tolerated: int = 0) -> bytes:
        shared = str(self._repository["objects"]).replace("\\", "\\\\").replace('"', '\\"')
        environment = {
            **os.environ,
            "GIT_OBJECT_DIRECTORY": str(self._objects),
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": f'"{shared}"',  # Quoted, for a path with a colon.
            **({"GIT_INDEX_FILE": str(index)} if index else {}),
        }
        done = subprocess.run(
            ["git", "-c", "core.splitIndex=false", "-c", "core.safecrlf=false", *arguments],
            cwd=self._top,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        if done.returncode != tolerated:
            done.check_returncode()
        return done.stdout


def code_among(names: Sequence[str] | None) -> list[str]:
    """Leave out prose and coverage reports, whose change is taken not to bear on the tests."""
    return [name for name in names or () if not _NOT_CODE.search(name)]


def name_files(names: Sequence[str], most: int = 20) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def _names(listing: bytes) -> list[str]:
    return [os.fsdecode(name) for name in listing.split(b"\0") if name]


def _size(path: Path) -> int:
    try:
        return path.lstat().st_size
    except OSError:
        return 0


def _cannot(error: Exception) -> None:
    said = getattr(error, "stderr", None)
    cause = os.fsdecode(said).strip().splitlines()[0] if said else error
    warn(f"git cannot show what changed, so that is not checked: {cause}")
