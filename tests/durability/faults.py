"""Ways for a disk to fail. Each changes the process for good, so they are for forks only."""

import errno
import io
import os
import resource
import signal
import sys
from pathlib import Path

_WRITING = os.O_WRONLY | os.O_RDWR
_CHANGES = {"os.rename": "rename", "os.mkdir": "mkdir", "os.remove": "remove"}


def before_each_change(react):
    """Call `react(operation)` before each create, write, sync, rename, mkdir and remove.

    A write is interrupted when half of its bytes are in the file.
    """
    project, real_open, real_sync = str(Path.cwd()), io.open, os.fsync

    def audit(event, arguments):
        if event in _CHANGES and str(arguments[0]).startswith(project):
            react(_CHANGES[event])
        elif event == "open" and str(arguments[0]).startswith(project) and arguments[2] & _WRITING:
            react("create")

    class Torn(io.FileIO):
        def write(self, data):
            written = super().write(data[: len(data) // 2])
            react("write")
            return written + super().write(data[written:])

    def open_torn(file, mode="r", *arguments, **options):
        if "b" in mode and "r" not in mode and str(file).startswith(project):
            return Torn(file, mode)
        return real_open(file, mode, *arguments, **options)

    def sync(descriptor):
        react("sync")
        real_sync(descriptor)

    sys.addaudithook(audit)
    io.open, os.fsync = open_torn, sync


def at_change(number, fault):
    """Call `fault` in place of the change with this number, and name that change on stderr."""
    seen = []

    def react(operation):
        seen.append(operation)
        if len(seen) == number + 1:
            print(f"injected at {operation}", file=sys.stderr)
            fault()

    before_each_change(react)


def io_error():
    raise OSError(errno.EIO, os.strerror(errno.EIO))


def sudden_death():
    os.kill(os.getpid(), signal.SIGKILL)


def no_space():
    """As on a full disk, files can be created and removed, but not filled."""

    def react(operation):
        if operation == "write":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before_each_change(react)


def small_files_only():
    """Have the kernel itself cut every write short, those of child processes too."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))


def read_only():
    """Unlike `chmod`, this holds for root too."""

    def react(_operation):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    before_each_change(react)
