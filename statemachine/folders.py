"""Where a workflow's products go: `specs/NNN_subject/`."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from classifiers.base.errors import BadInput
from classifiers.base.files import locked
from statemachine.errors import NotSynced


def specs_root(workdir: Path, specs_dir: str | None) -> Path:
    if specs_dir is None:
        beside_claude = workdir / ".claude" / "specs"
        return beside_claude if beside_claude.is_dir() else workdir / "specs"
    root = Path(os.path.normpath(workdir / specs_dir))
    if workdir not in root.parents:
        raise BadInput(
            f"specs_dir cannot be {specs_dir!r}.",
            "Name a folder inside the project, relative to its root.",
            code="bad-setting",
        )
    return root


def next_folder(root: Path, subject: str, beside: Iterable[Path] = ()) -> Path:
    """Name the next folder in `root`, with a number that is free in the roots `beside` it too."""
    names = [name for each in (root, *beside) if each.is_dir() for name in os.listdir(each)]
    numbers = [int(match[1]) for name in names if (match := re.match(r"(\d{3,6})[_-]", name))]
    return root / f"{max(numbers, default=0) + 1:03}_{subject}"


@contextmanager
def new_folder(root: Path, subject: str, beside: Iterable[Path] = ()) -> Iterator[Path]:
    """Create a folder whose number no other has. If the block raises, it is removed again."""
    root.mkdir(parents=True, exist_ok=True)
    with locked(root):
        folder = next_folder(root, subject, beside)
        folder.mkdir()
    try:
        yield folder
    except BaseException as error:
        if not isinstance(error, NotSynced):  # Then the checkpoint that names it is there.
            with suppress(OSError):
                folder.rmdir()
        raise
