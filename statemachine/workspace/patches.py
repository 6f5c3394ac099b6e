"""The difference between two trees as a patch of bounded size, which shows no secrets."""

import os
import subprocess
from collections.abc import Sequence

from statemachine.workspace.git import Git
from statemachine.workspace.names import is_private, name_files

MAX_PATCH_BYTES = 2_000_000
_MAX_SHOWN_FILE = "core.bigFileThreshold", "1m"  # Git shows a larger file as it does a binary one.


def make_patch(git: Git, before: str, after: str, hidden: Sequence[str], *, stat: bool) -> bytes:
    """Show all that differs but for the `hidden` files; with `stat`, only how much."""
    git = Git(git.folder, git.variables, dict([*git.config.items(), _MAX_SHOWN_FILE]))
    excluded = [f":(top,literal,exclude){name}" for name in hidden]
    options = ("-r", "--stat=100" if stat else "--patch", "--find-renames", "--end-of-options")
    with subprocess.Popen(
        git.argv("diff-tree", *options, before, after, "--", *excluded),
        cwd=git.folder,
        env=git.environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as process:
        assert process.stdout
        patch = process.stdout.read(MAX_PATCH_BYTES + 1)
    if len(patch) > MAX_PATCH_BYTES:
        whole_lines = patch[: patch.rfind(b"\n") + 1]
        patch = whole_lines + b"# The diff is cut here, at %d MB.\n" % (MAX_PATCH_BYTES // 10**6)
    elif process.returncode:
        raise git.error("a snapshot's files are no longer stored")
    if private := [name for name in hidden if is_private(name)]:
        patch += os.fsencode(f"# Changed, but private and not shown: {name_files(private)}\n")
    return patch
