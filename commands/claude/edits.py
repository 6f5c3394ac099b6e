"""Which files an agent's editing tools may touch, given where its workflow stands."""

import os
from collections.abc import Mapping
from pathlib import Path

from classifiers.base.project import git_root, main_checkout
from commands.claude.places import SESSIONS
from statemachine.record import Record

EDITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
READING_TOOLS = ("Read", "Glob", "Grep")
_BOOKKEEPING = ("checkpoints", "active", "runs", SESSIONS)


def files_in(tool_input: Mapping[str, str], cwd: str) -> list[Path]:
    """List the files that a tool may mean: `..` after a symlink can be read in two ways."""
    path = tool_input.get("file_path") or tool_input.get("notebook_path") or tool_input["path"]
    typed = os.path.join(cwd, os.path.expanduser(path))
    return [_real(typed), _real(os.path.normpath(typed))]


def is_bookkeeping(file: Path, home: Path) -> bool:
    return any(file.is_relative_to(_real(home / name)) for name in _BOOKKEEPING)


def is_read_only(record: Record) -> bool:
    """Go by the tasks in hand, and without any by the step. wfsm's own step holds nobody back."""
    if tasks := record.visit.tasks:
        return not any(task.edits for task in tasks)
    return record.step is None or not (record.step.edits or record.step.judges)


def is_stray(file: Path, record: Record, home: Path) -> bool:
    """Tell a file of the project from a work product, and from a file that is somewhere else."""
    products = [os.path.dirname(record.folder), *(task.output for task in record.visit.tasks)]
    if any(file.is_relative_to(_real(record.path(product))) for product in products):
        return False
    checkout, home = _checkout(record), _real(home)
    in_store = file.is_relative_to(home) and not checkout.is_relative_to(home)
    return file.is_relative_to(checkout) and not in_store


def worktree_of(record: Record) -> Path | None:
    return _checkout(record) if record.has_worktree else None


def is_in_wrong_checkout(file: Path, record: Record, home: Path) -> bool:
    """Tell whether `file` is in the main checkout while the work is in a worktree."""
    if (worktree := worktree_of(record)) is None:
        return False
    exempt = (worktree, _real(home), *(_real(record.path(t.output)) for t in record.visit.tasks))
    origin = record.worktree.origin if record.worktree else main_checkout(str(worktree))
    return file.is_relative_to(_real(origin)) and not any(map(file.is_relative_to, exempt))


def _checkout(record: Record) -> Path:
    return _real(git_root(record.workdir) or record.workdir)


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))
