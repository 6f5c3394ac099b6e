"""Installing a file among the user's own, without losing the one that it replaces."""

import itertools
import os
import shutil
from pathlib import Path

from classifiers.base.files import write_atomically


def write_keeping_backup(path: Path, content: bytes, mode: int = 0o644) -> Path | None:
    """Write `path`, with `mode` if it is new. Return the backup, if it held something else."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)
        path.chmod(mode)
    if path.read_bytes() == content:
        return None
    suffixes = itertools.chain([".bak"], (f".bak.{number}" for number in itertools.count(2)))
    backup = next(name for end in suffixes if not os.path.lexists(name := f"{path}{end}"))
    shutil.copy2(path, backup)
    write_atomically(path, content)
    return Path(backup)
