"""Finding the project's root and wfsm's folder in it.

Hooks import this on every tool call, so it starts no git and uses `os.path`: importing
`pathlib` alone would cost a hook a third of its time.
"""

import os

CONFIG_NAME = "wfsm.toml"


def project_root(start: str | None = None) -> str:
    """Return `CLAUDE_PROJECT_DIR`, else the git root above `start`, else `start` (the cwd)."""
    if named := os.environ.get("CLAUDE_PROJECT_DIR"):
        return os.path.realpath(named)
    start = os.path.realpath(start or os.getcwd())
    return git_root(start) or start


def wfsm_home(root: str) -> str:
    """Return `WFSM_HOME`, else `.wfsm` in the checkout that all worktrees share."""
    if named := os.environ.get("WFSM_HOME"):
        return os.path.realpath(os.path.expanduser(named))
    return os.path.join(main_checkout(root), ".wfsm")


def git_root(folder: str) -> str | None:
    # The store poses as a repository, so that `git clean` spares it.
    while not os.path.exists(os.path.join(folder, ".git")) or os.path.basename(folder) == ".wfsm":
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent
    return folder


def main_checkout(root: str) -> str:
    # In a linked worktree, .git is a file that names a folder, whose `commondir` names the
    # repository. A submodule has the file but no `commondir`.
    try:
        private = os.path.join(root, _first_line(root, ".git").removeprefix("gitdir: "))
        common = os.path.realpath(os.path.join(private, _first_line(private, "commondir")))
    except OSError:
        return root
    return os.path.dirname(common) if os.path.basename(common) == ".git" else common


def _first_line(folder: str, name: str) -> str:
    with open(os.path.join(folder, name), "rb") as file:
        return os.fsdecode(file.readline().strip())
