"""Files that survive a crash, and locks that die with their process."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from classifiers.base.errors import WfsmError


class Busy(WfsmError):
    """Another process holds what this one needs."""

    code = "busy"


def write_atomically(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Replace `path` in one step, keeping its permissions. A failure leaves the old file.

    Without `durable` a power cut may lose the write, which suits a cache.
    """
    scratch = path.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        with scratch.open("xb") as file:
            with suppress(FileNotFoundError):
                os.fchmod(file.fileno(), path.stat().st_mode & 0o777)
            file.write(data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        os.replace(scratch, path)
    except BaseException:
        with suppress(OSError):
            scratch.unlink()
        raise
    if durable:
        # Sync the folder too, or a power cut can undo the rename.
        sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def make_home(home: Path) -> None:
    """Create wfsm's own folder: private, ignored by git, and spared by `git clean -fdx`."""
    ignore = home / ".gitignore"
    if not ignore.exists():
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(ignore, b"*\n", durable=False)
    if home.name == ".wfsm":  # Any other folder was chosen by the user, who may share it.
        with suppress(OSError):
            if (mode := home.stat().st_mode) & 0o077:
                home.chmod(mode & 0o700)
            _pose_as_repository(home, home.parent / ".git")


def _pose_as_repository(home: Path, repository: Path) -> None:
    # `git clean` spares a folder that is a repository, but git then reads no .gitignore in it.
    # The empty repository lies beside the rule that hides it, so that neither outlives the other.
    empty = repository / "wfsm"
    if not repository.is_dir() or ((empty / "HEAD").exists() and (home / ".git").exists()):
        return
    for folder in (repository / "info", empty / "objects", empty / "refs"):
        folder.mkdir(parents=True, exist_ok=True)
    with (repository / "info" / "exclude").open("a+b") as exclude:
        exclude.seek(0)
        if b"/.wfsm/" not in exclude.read().splitlines():
            exclude.write(b"\n/.wfsm/\n")
    write_atomically(empty / "HEAD", b"ref: refs/heads/main\n", durable=False)
    write_atomically(home / ".git", b"gitdir: ../.git/wfsm\n", durable=False)


def acquire(path: Path, *, wait: float = 0.0) -> int | None:
    """Lock a file or folder; return the descriptor, or None if it stays taken for `wait` seconds.

    The lock lasts until every copy of the descriptor is closed, those of child processes too.
    """
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR | os.O_CREAT, 0o666)
    deadline = time.monotonic() + wait
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                os.close(descriptor)
                return None
            time.sleep(0.002)
        else:
            return descriptor


@contextmanager
def locked(path: Path, *, wait: float = 30.0, busy: Busy | None = None) -> Iterator[int]:
    """Hold the lock on `path` for a block. Raise `busy` if it stays taken for `wait` seconds."""
    descriptor = acquire(path, wait=wait)
    if descriptor is None:
        raise busy or Busy(f"Another process has held {path} for {wait:g} s.", "Try again.")
    try:
        yield descriptor
    finally:
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)


def is_locked(path: Path) -> bool:
    """Tell whether a live process holds the lock on `path`. This writes nothing."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except OSError:
        return False
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    finally:
        os.close(descriptor)
    return False
