"""Checkouts of a workflow's own, outside the project, where its tools do not walk into them."""

import os
import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path

from classifiers.base.errors import BadInput, WfsmError, warn
from classifiers.base.project import main_checkout
from statemachine.config import Settings
from statemachine.workspace.branches import branches_locked, checkouts, tip_of
from statemachine.workspace.dependencies import differing_manifests, reader_of, set_up
from statemachine.workspace.environments import own_code_environment
from statemachine.workspace.git import Git, GitError
from statemachine.workspace.hooks import describe_exit, run_hooked
from statemachine.workspace.ignored import Lender
from statemachine.workspace.names import name_files
from statemachine.workspace.objects import SUBMODULE, Objects


def worktrees_folder(top: Path, settings: Settings) -> Path:
    """Return the folder for the worktrees of the repository that has a checkout at `top`."""
    main = Path(main_checkout(str(top)))
    if settings.worktree_dir is None:
        data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
        return (
            data / "wfsm" / "worktrees" / f"{main.name}-{zlib.crc32(bytes(main)):08x}"
        ).resolve()
    folder = (main / os.path.expanduser(settings.worktree_dir)).resolve()
    if folder.is_relative_to(main):
        raise BadInput(
            f"worktree_dir is {folder}, inside the checkout, whose tests would find the worktrees.",
            "Name a folder outside it, such as '../worktrees'.",
            code="bad-setting",
        )
    return folder


def add_worktree(top: Path, tree: Path, branch: str, start: str, timeout: float) -> None:
    """Check `start` out at `tree`, on a new branch. The caller holds `branches_locked`."""
    tree.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    run_hooked(Git(top), "worktree", "add", "-q", "-b", branch, str(tree), start, timeout=timeout)


def furnish(root: Path, top: Path, tree: Path, home: Path, settings: Settings, log: Path) -> None:
    """Give a new worktree of the checkout `top` what its tests need. `root` is the project's."""
    objects = Objects(top, home)
    lender = Lender(objects, tree)
    lenders = [lender, *_clone_submodules(objects, tree)]
    lender.lend_named(root, settings.copy_files)
    if settings.setup_command:
        run_setup(settings, tree / root.relative_to(top), tree, top, log)
    elif differing := differing_manifests(
        Git(tree).fields("ls-files", "-z"), reader_of(top), reader_of(tree)
    ):
        warn(
            f"The worktree borrows the dependencies in {top}, whose {name_files(differing, 3)} "
            "differs from its own. Set setup_command to install its own."
        )
    for each in lenders:
        each.lend_ignored()
    if left_out := [name for each in lenders for name in each.left_out]:
        warn(f"Too large to copy to the worktree: {name_files(left_out, 5)}. See copy_files.")


def run_setup(settings: Settings, workdir: Path, tree: Path, top: Path, log: Path) -> None:
    assert settings.setup_command
    environment = own_code_environment(tree, [top])
    if code := set_up(settings.setup_command, workdir, log, settings.task_timeout, environment):
        raise WfsmError(
            f"setup_command {describe_exit(code, settings.task_timeout)}; its output is in {log}.",
            "Fix that and try again.",
            code="setup-failed",
        )


def remove_worktree(top: Path, home: Path, tree: Path, branch: str | None) -> None:
    """Remove a worktree and its branch, whatever they hold. This is safe to repeat."""
    git, discarded = Git(top), tree.with_name(f".{tree.name}.removed")
    with branches_locked(home):
        # A rename is one step, so a crash leaves no half of a worktree that looks like an edit.
        if tree.exists():
            shutil.rmtree(discarded, ignore_errors=True)
            tree.rename(discarded)
        known = checkouts(git)
        if tree in known:
            git("worktree", "remove", "--force", "--force", str(tree))
            del known[tree]
        if branch and branch not in known.values() and tip_of(git, branch):
            git("branch", "--quiet", "--delete", "--force", "--", branch)
    shutil.rmtree(discarded, ignore_errors=True)


def _clone_submodules(outer: Objects, tree: Path) -> Iterator[Lender]:
    """Fill a worktree's submodules from the checkout's own, which takes no network."""
    if not (tree / ".gitmodules").exists():
        return
    for row in Git(tree).fields("ls-files", "-z", "--stage"):
        (mode, commit, _), name = row.split("\t")[0].split(), row.split("\t", 1)[1]
        source, twin = outer.top / name, tree / name
        if mode != SUBMODULE or not (source / ".git").exists():
            continue
        if not (twin / ".git").exists():
            Git(tree)("clone", "--quiet", "--no-checkout", "--", str(source), str(twin))
            Git(twin)("remote", "remove", "origin")  # A push would reach the user's own.
        try:
            Git(twin)("checkout", "--quiet", "--detach", commit)
        except GitError:
            shutil.rmtree(twin / ".git")
            warn(f"{source} lacks the commit {commit:.10}, so the worktree's {name} is empty.")
            continue
        inner = Objects(source, outer.home)
        yield Lender(inner, twin)
        yield from _clone_submodules(inner, twin)
