"""Giving a workflow a branch or a checkout of its own. Nothing here discards, commits or pushes."""

import os
import shlex
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

from classifiers.base.errors import BadInput, WfsmError, warn
from classifiers.base.files import locked, make_home
from classifiers.base.process import run_group
from classifiers.base.project import git_root
from classifiers.base.text import one_line
from statemachine.record import Record
from statemachine.store import Store


def place(drafted: Record) -> Record:
    """Make the branch or worktree that a draft's settings ask for, and point the draft at it."""
    settings, root = drafted.settings, Path(drafted.workdir)
    if not (settings.branch or settings.worktree):
        return drafted
    top = require_repository(root)
    home = Store.find().home
    wanted = branch_name(drafted, home)
    make_home(home)
    with locked(home, wait=300):  # Simultaneous starts must not choose the same name.
        branch = _unused(wanted, root)
        if not settings.worktree:
            _git(root, "switch", "--create", branch)
            return replace(drafted, branch=branch)
        tree = home / "worktrees" / drafted.id
        _git(root, "worktree", "add", "-b", branch, str(tree))
    if uncommitted(root):
        warn(f"The worktree starts from HEAD, without the uncommitted changes in {root}.")
    workdir = tree / root.relative_to(top)
    plan = _bring_plan(drafted.plan, root, workdir)
    folder = workdir / Path(drafted.folder).relative_to(root)
    folder.parent.mkdir(parents=True, exist_ok=True)
    if settings.setup_command:
        _set_up(settings.setup_command, workdir, tree, settings.task_timeout)
    return replace(
        drafted, branch=branch, workdir=str(workdir), folder=str(folder), plan=plan, given_plan=plan
    )


def branch_name(drafted: Record, home: Path | None) -> str:
    from classifiers.judgments.branch import classify_branch_type

    judging = replace(drafted.settings.classifier, home=home)
    return classify_branch_type(drafted.description, settings=judging).branch


def require_repository(root: Path) -> Path:
    if top := git_root(str(root)):
        return Path(top)
    raise BadInput(
        f"--branch and --worktree need git, and {root} is not in a repository.",
        "Run `git init` and commit, or leave the flag out.",
        code="no-repository",
    )


def require_branch(record: Record) -> None:
    """Refuse to let an agent work on another branch than the workflow's."""
    if record.branch and (now := _git(Path(record.workdir), "branch", "--show-current")) != (
        record.branch
    ):
        raise WfsmError(
            f"{record.id} works on {record.branch}, but its checkout is on {now or 'no branch'}.",
            f"Run `git switch {record.branch}` in {record.workdir}, then resume.",
            code="wrong-branch",
        )


def uncommitted(workdir: Path) -> list[str]:
    listing = _git(workdir, "--no-optional-locks", "status", "--porcelain", "--no-renames", "-z")
    return [entry[3:] for entry in listing.split("\0") if entry]


def merge_advice(record: Record) -> list[str]:
    """List the commands that bring a worktree's work home."""
    tree = shlex.quote(git_root(record.workdir) or record.workdir)
    message = shlex.quote(one_line(record.description, 70))
    return [
        f"git -C {tree} add -A && git -C {tree} commit -m {message}",
        f"git merge {record.branch}",
        f"git worktree remove {tree}",
    ]


def _unused(wanted: str, root: Path) -> str:
    taken = _git(root, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split()
    if wanted.partition("/")[0] in taken:  # A branch `fix` rules out every `fix/...`.
        wanted = wanted.replace("/", "-")
    name, number = wanted, 1
    while any(other == name or other.startswith(f"{name}/") for other in taken):
        number += 1
        name = f"{wanted}-{number}"
    return name


def _bring_plan(plan: str | None, root: Path, workdir: Path) -> str | None:
    """Copy a plan into the worktree, since it may be uncommitted, and is marked as work goes on."""
    if plan is None or root not in Path(plan).parents:
        return plan
    copy = workdir / Path(plan).relative_to(root)
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(plan, copy)
    return str(copy)


def _set_up(command: str, workdir: Path, tree: Path, timeout: float) -> None:
    log = tree.with_suffix(".setup.log")
    with log.open("wb") as output:
        code = run_group(["/bin/sh", "-c", command], stdout=output, timeout=timeout, cwd=workdir)
    if code != 0:
        raise WfsmError(
            f"setup_command exited {code}; its output is in {log}.",
            f"Fix it and start again. `git worktree remove {shlex.quote(str(tree))}` tidies up.",
            code="setup-failed",
        )


def _git(folder: Path, *arguments: str) -> str:
    done = subprocess.run(
        ["git", *arguments], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True
    )
    if done.returncode != 0:
        said = one_line(os.fsdecode(done.stderr), 300)
        raise WfsmError(f"git failed in {folder}: {said}", "Fix that and try again.", code="git")
    return os.fsdecode(done.stdout).rstrip("\n")
