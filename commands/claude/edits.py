"""Which files an agent's editing tools may touch, given where its workflow stands."""

import os
from pathlib import Path

from classifiers.base.project import git_root
from commands.claude.places import SESSIONS
from statemachine.record import Record

_BOOKKEEPING = ("checkpoints", "active", "runs", SESSIONS)


def resolved(path: str, cwd: str) -> list[Path]:
    """List the files that a tool may mean: `..` after a symlink can be read in two ways."""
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
    checkout, home = _real(git_root(record.workdir) or record.workdir), _real(home)
    if checkout.is_relative_to(home):  # A worktree, inside the store inside the main checkout.
        return file.is_relative_to(git_root(str(home)) or checkout)
    origin = _real(record.worktree.origin) if record.worktree else checkout
    is_in_project = file.is_relative_to(checkout) or file.is_relative_to(origin)
    return is_in_project and not file.is_relative_to(home)


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))
