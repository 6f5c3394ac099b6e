"""Giving a workflow a branch or a worktree. Nothing here discards, commits or pushes."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from classifiers.base.errors import BadInput, WfsmError, warn
from classifiers.base.project import git_root
from classifiers.base.text import one_line
from classifiers.judgments.branch import classify_branch_type
from classifiers.llm.backends import with_agent
from statemachine.record import Record, Worktree
from statemachine.storage.store import Store
from statemachine.workspace.branches import (
    branches_locked,
    checkouts,
    current_branch,
    tip_of,
    uncommitted,
    unused_name,
)
from statemachine.workspace.changes import written_since
from statemachine.workspace.git import Git
from statemachine.workspace.hooks import run_hooked
from statemachine.workspace.ignored_work import IgnoredWork
from statemachine.workspace.orphans import setting_up
from statemachine.workspace.pull_requests import Remote
from statemachine.workspace.shared_base import SharedBase
from statemachine.workspace.workspace import Workspace
from statemachine.workspace.worktrees import (
    add_worktree,
    furnish,
    remove_worktree,
    worktrees_folder,
)


def branch_name(drafted: Record, home: Path | None) -> str:
    judging = with_agent(replace(drafted.settings.classifier, home=home), drafted.settings.agent)
    return classify_branch_type(drafted.description, settings=judging).branch


def require_repository(root: Path) -> Path:
    if top := git_root(str(root)):
        return Path(top)
    raise BadInput(
        f"--branch and --worktree need git, and {root} is not in a repository.",
        "Run `git init` and commit, or leave the flag out.",
        code="no-repository",
    )


def choose_base(root: Path, named: str | None = None) -> str | None:
    """Return the branch that a worktree is to start from: `named`, or the current one, if any."""
    git = Git(require_repository(root))
    if named is not None and not tip_of(git, named):
        raise BadInput(
            f"There is no branch '{one_line(named)}'.", "`git branch` lists them.", code="no-base"
        )
    if named is None and not git.resolve("HEAD"):
        raise BadInput(
            "--worktree starts from the last commit, and this repository has none.",
            "Commit first, or leave the flag out.",
            code="no-repository",
        )
    return named or current_branch(git)


def on_new_branch(store: Store, drafted: Record) -> Record:
    """Switch the draft's checkout to a new branch."""
    git, wanted = Git(require_repository(Path(drafted.workdir))), branch_name(drafted, store.home)
    with branches_locked(store.home):
        base, branch = current_branch(git), unused_name(git, wanted)
        run_hooked(git, "switch", "--create", branch, timeout=drafted.settings.task_timeout)
    if uncommitted(git, with_new=False):
        warn(f"Your uncommitted changes have come along to {branch}.")
    return replace(drafted, branch=branch, base=base)


@contextmanager
def in_new_worktree(store: Store, drafted: Record) -> Iterator[Record]:
    """Make a worktree from the tip of `drafted.base`, and give the draft as it is there.

    The block saves the record. If it raises instead, the worktree and its branch are removed.
    Whatever killed calls have left is removed first.
    """
    root, settings = Path(drafted.workdir), drafted.settings
    top = require_repository(root)
    tree = worktrees_folder(top, settings) / drafted.id
    if drafted.shared:  # It may have begun on another machine.
        base, begun = drafted.base, drafted.worktree
        start = begun.start if begun else SharedBase(Git(top), store.home, drafted).tip()
    else:
        base = choose_base(root, drafted.base)
        start = _start(Git(top), base, drafted, _merged_before(store, drafted))
    wanted = (drafted.shared and drafted.branch) or branch_name(drafted, store.home)
    with setting_up(store, drafted.id, top, tree, start) as announce:
        if tree.exists():
            remove_worktree(top, store.home, tree, checkouts(Git(top)).get(tree))
        with branches_locked(store.home):
            announce(branch := unused_name(Git(top), wanted))
            add_worktree(top, tree, branch, start, settings.task_timeout)
        placed = replace(drafted, workdir=str(tree / root.relative_to(top)))
        placed.path(placed.folder).parent.mkdir(parents=True, exist_ok=True)
        if drafted.plan:
            _bring_plan(drafted.path(drafted.plan), placed.path(drafted.plan))
        log = store.run_folder(drafted.id) / "setup.log"
        with IgnoredWork(tree).excusing():
            furnish(root, top, tree, store.home, settings, log)
        snapshots = Workspace(store, placed).snapshots
        local = written_since(snapshots, snapshots.of_commit(start))
        worktree = Worktree(str(tree), str(top), start, local)
        yield replace(placed, branch=branch, base=base, worktree=worktree)


def _start(git: Git, base: str | None, drafted: Record, merged: list[str]) -> str:
    """Pick the commit to start from. Pull requests are merged on the remote, which may be ahead."""
    start = git.text("rev-parse", f"refs/heads/{base}" if base else "HEAD")
    by_request = drafted.settings.land == "pr"
    if not (base and (by_request or merged)):
        return start
    remote = Remote(git, base, drafted.settings.task_timeout)
    if not (theirs := git.resolve(remote.tracking)):
        return start
    lacks_one = any(git.is_ancestor(c, theirs) and not git.is_ancestor(c, start) for c in merged)
    if lacks_one and not by_request:
        raise WfsmError(
            f"The work that it comes after is merged on {remote.name}, and your {base} lacks it.",
            f"Pull {base}.",
            code="base-behind",
        )
    return theirs if by_request and (lacks_one or git.is_ancestor(start, theirs)) else start


def _merged_before(store: Store, drafted: Record) -> list[str]:
    """List the commits by which the pull requests of the workflows in `--after` were merged."""
    others = filter(None, map(store.get, drafted.ticket.after if drafted.ticket else ()))
    return [
        each.landed for each in others if each.landed and each.worktree and each.worktree.pushed
    ]


def _bring_plan(plan: Path, copy: Path) -> None:
    """Copy a plan into the worktree, since it may be uncommitted, and is marked as work goes on."""
    if copy != plan and plan.is_file():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(plan, copy)
