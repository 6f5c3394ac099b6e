"""Snapshots of the working tree, to tell what an agent changed from what was already there.

A snapshot is a git tree, made through a scratch index and kept in wfsm's own object folder. The
repository's index, objects and refs are never written. Outside git there are no snapshots.
"""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from classifiers.base.errors import warn
from classifiers.base.project import git_root


class Snapshots:
    def __init__(self, workdir: Path, home: Path, ignored: Sequence[Path] = ()) -> None:
        self._workdir = workdir
        self._objects = home / "objects"
        self._ignored = [home, *ignored]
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
                # Status 1 means that some file could not be read; the others are in.
                self._git("add", "--all", "--ignore-errors", index=index, tolerated=1)
                return self._git("write-tree", index=index).decode().strip()
        except (OSError, subprocess.SubprocessError) as error:
            _cannot(error)
            return None

    def changed(self, before: str | None, after: str | None = None) -> list[str] | None:
        """List the files that differ between two snapshots, or one and now. None if unknown."""
        names = self._compare(before, after, "--name-only", "-z", "--no-renames")
        return None if names is None else [os.fsdecode(n) for n in names.split(b"\0") if n]

    def patch(self, before: str | None, after: str | None) -> bytes | None:
        return self._compare(before, after, "--patch", "--find-renames")

    def _compare(self, before: str | None, after: str | None, *options: str) -> bytes | None:
        if self._top is None or before is None or (after := after or self.take()) is None:
            return None
        excluded = [
            f":(top,literal,exclude){path.relative_to(self._top)}"
            for path in self._ignored
            if self._top in path.parents
        ]
        excluded.append(":(top,glob,exclude)**/__pycache__/**")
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


def is_prose(name: str) -> bool:
    """Tell a file whose change is taken not to bear on the tests."""
    return name.lower().endswith((".md", ".rst", ".adoc"))


def name_files(names: Sequence[str], most: int = 20) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def _cannot(error: Exception) -> None:
    said = getattr(error, "stderr", None)
    cause = os.fsdecode(said).strip().splitlines()[0] if said else error
    warn(f"git cannot show what changed, so that is not checked: {cause}")
