"""Branches: naming one, finding where it is checked out, and moving it on without harm."""

import os
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from classifiers.base.errors import WfsmError
from classifiers.base.files import locked, make_home
from statemachine.record import Record
from statemachine.workspace.git import Git
from statemachine.workspace.hooks import HookError, run_to_the_end
from statemachine.workspace.names import name_files

_LOCK_WAITS, _LOCK_POLL = 20, 0.1  # Editors take the index's lock for a moment, to show a status.
# The files in git's folder that show an operation to be under way.
_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-apply/applying": "`git am`",
}
# These name the branch that a detached checkout will return to.
_DETACHING = {
    "rebase-merge/head-name": "rebase",
    "rebase-apply/head-name": "rebase",
    "BISECT_START": "bisection",
}


class InTheWay(WfsmError):
    """The user's uncommitted work, or unfinished git command, bars a landing. No agent can help."""

    code = "uncommitted"


@contextmanager
def branches_locked(home: Path) -> Iterator[int]:
    """Keep other processes from choosing the same name, or reading a worktree that is half made."""
    make_home(home)
    with locked(home, wait=600) as descriptor:
        yield descriptor


def current_branch(git: Git) -> str | None:
    return git.text("branch", "--show-current") or None


def require_workdir(record: Record) -> None:
    if not Path(record.workdir).is_dir():
        kind = "worktree" if record.has_worktree else "checkout"
        raise WfsmError(
            f"The workflow's {kind}, {record.workdir}, is not there: it was deleted or moved.",
            f"Put it back, or give the workflow up with `wfsm abandon --id {record.id}`.",
            code="no-workdir",
        )


def require_branch(record: Record) -> None:
    """Refuse to work anywhere but in the workflow's own checkout, on its own branch."""
    require_workdir(record)
    if record.branch and (now := current_branch(Git(Path(record.workdir)))) != record.branch:
        raise WfsmError(
            f"{record.id} works on {record.branch}, but its checkout is on {now or 'no branch'}.",
            f"Run `git switch {record.branch}` in {record.workdir}, then go on.",
            code="wrong-branch",
        )


def tip_of(git: Git, branch: str) -> str | None:
    return git.resolve(f"refs/heads/{branch}")


def unused_name(git: Git, wanted: str) -> str:
    """Return `wanted`, or a name like it that no branch has, here or on a remote."""
    refs = git.text("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").split()
    taken = {ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1] for ref in refs}
    if wanted.partition("/")[0] in taken:  # A branch `fix` rules out every `fix/...`.
        wanted = wanted.replace("/", "-")
    taken |= {str(folder) for name in taken for folder in PurePosixPath(name).parents}
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted}-{number}"
    return name


def checkouts(git: Git) -> dict[Path, str | None]:
    """Map each of the repository's checkouts to its branch."""
    found: dict[Path, str | None] = {}
    for line in git.text("worktree", "list", "--porcelain").split("\n"):
        key, _, value = line.partition(" ")
        if key == "worktree":
            found[folder := Path(value)] = None
        elif key == "branch":
            found[folder] = value.removeprefix("refs/heads/")
    return found


def uncommitted(git: Git, *, with_new: bool = True) -> list[str]:
    untracked = f"--untracked-files={'all' if with_new else 'no'}"
    return [row[3:] for row in git.fields("status", "--porcelain", "--no-renames", "-z", untracked)]


def require_room(git: Git, home: Path, branch: str, names: Collection[str]) -> None:
    """Refuse to move `branch` if that would write `names` over someone's uncommitted work."""
    with branches_locked(home):
        _checkout_with_room(git, branch, names)


def fast_forward(
    git: Git, home: Path, branch: str, old: str, new: str, *, timeout: float, holding: Sequence[int]
) -> bool:
    """Move `branch`, and the files where it is checked out.

    False means that someone else's git came between, and that another try may do.
    """
    names = git.fields("diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new)
    with branches_locked(home):
        checkout = _checkout_with_room(git, branch, names)
        if tip_of(git, branch) != old or (checkout and current_branch(Git(checkout)) != branch):
            return False
        arguments: tuple[str, ...]
        if checkout:
            careful = ("--no-autostash", "--no-overwrite-ignore", "--no-squash")
            arguments = ("merge", "--quiet", "--ff-only", *careful, new)
        else:  # Unlike `update-ref`, this refuses a branch that is being rebased or bisected.
            quiet = ("--quiet", "--no-write-fetch-head", "--no-recurse-submodules", "--no-tags")
            arguments = ("fetch", *quiet, ".", f"{new}:refs/heads/{branch}")
        there = Git(checkout or git.folder, config={"maintenance.auto": "false"})
        try:
            run_to_the_end(there, *arguments, timeout=timeout, holding=holding)
        except HookError as error:
            # A hook may fail after the branch has moved, and a person may have committed before.
            if tip_of(git, branch) in (old, None) and "index.lock" not in error.output:
                raise
        # Even after a merge that worked: a person may have switched branches just before it.
        return (tip := tip_of(git, branch)) is not None and git.is_ancestor(new, tip)


def _checkout_with_room(git: Git, branch: str, names: Collection[str]) -> Path | None:
    found = {path: name for path, name in checkouts(git).items() if (path / ".git").exists()}
    for path in (path for path, name in found.items() if name in (branch, None)):
        if operation := _operation_on(Git(path), branch, is_detached=found[path] is None):
            raise InTheWay(
                f"{branch} cannot move during your {operation} in {path}.",
                "Finish or abort that, then run `wfsm land` again.",
            )
    if (checkout := next((path for path in found if found[path] == branch), None)) is None:
        return None
    there = Git(checkout)
    edited, tracked = set(uncommitted(there)), set(there.fields("ls-files", "-z"))
    # A file that git does not track is in the way even if it is ignored.
    blocked = [
        name
        for name in names
        if name in edited or (name not in tracked and (checkout / name).is_file())
    ]
    if blocked:
        raise InTheWay(
            f"Landing would overwrite your uncommitted {name_files(blocked, 5)} in {checkout}.",
            "Commit, stash or move that, then run `wfsm land` again.",
        )
    return checkout


def _operation_on(git: Git, branch: str, *, is_detached: bool) -> str | None:
    """Name what a person has begun on `branch` in this checkout, and has not finished."""
    folder = Path(git.text("rev-parse", "--absolute-git-dir"))
    if is_detached:
        for name, operation in _DETACHING.items():
            with suppress(OSError):
                named = os.fsdecode((folder / name).read_bytes()).strip()
                if named.removeprefix("refs/heads/") == branch:
                    return operation
        return None
    if begun := [operation for name, operation in _OPERATIONS.items() if (folder / name).exists()]:
        return begun[0]
    if git("ls-files", "--unmerged"):
        return "unresolved conflict"
    for _ in range(_LOCK_WAITS):
        if not (folder / "index.lock").exists():
            return None
        time.sleep(_LOCK_POLL)
    return "git command, which holds index.lock,"
