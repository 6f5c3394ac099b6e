"""Giving a workflow a branch or a checkout of its own. Nothing here discards, commits or pushes."""

import os
import shlex
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

from classifiers.base.errors import BadInput, WfsmError, warn
from classifiers.base.files import Busy, locked, make_home
from classifiers.base.process import run_group
from classifiers.base.project import git_root
from classifiers.base.text import one_line
from statemachine.record import Record
from statemachine.storage.store import Store
from statemachine.suites.detect import detect_test_command, for_worktree


def place(drafted: Record) -> Record:
    """Make the branch or worktree that a draft's settings ask for, and point the draft at it."""
    settings, root = drafted.settings, Path(drafted.workdir)
    store = Store.find()
    if not settings.worktree:
        _check_for_other_runs(drafted, store)
    if not (settings.branch or settings.worktree):
        return drafted
    top, home = require_repository(root), store.home
    if settings.worktree:
        _require_commit(root)
    wanted = branch_name(drafted, home)
    make_home(home)
    with locked(home, wait=300):  # Simultaneous starts must not choose the same name.
        branch = _unused(wanted, root)
        if not settings.worktree:
            _git(root, "switch", "--create", branch)
            if _git(root, "--no-optional-locks", "status", "--porcelain", "--untracked-files=no"):
                warn(f"Your uncommitted changes have come along to {branch}.")
            return replace(drafted, branch=branch)
        tree = store.worktrees / drafted.id
        _git(root, "worktree", "add", "-b", branch, str(tree))
    if uncommitted(root):
        warn(f"The worktree starts from HEAD, without the uncommitted changes in {root}.")
    workdir = tree / root.relative_to(top)
    plan = drafted.plan and _bring_plan(drafted.plan, root, workdir)
    (workdir / drafted.folder).parent.mkdir(parents=True, exist_ok=True)
    if settings.setup_command:
        _set_up(settings.setup_command, workdir, tree, settings.task_timeout)
    if settings.test_command and settings.test_command == detect_test_command(root):
        settings = replace(
            settings, test_command=for_worktree(settings.test_command, root, workdir)
        )
    return replace(
        drafted,
        settings=settings,
        branch=branch,
        workdir=str(workdir),
        plan=plan,
        given_plan=plan,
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


def merge_advice(record: Record, root: Path) -> list[str]:
    """List the commands that bring a worktree's work home to `root`, and lose none of it."""
    workdir, folder = Path(record.workdir), record.path(record.folder)
    tree = shlex.quote(git_root(record.workdir) or record.workdir)
    message = shlex.quote(one_line(record.description, 70))
    lines = [f"git -C {tree} add -A && git -C {tree} commit -m {message}"]
    if record.given_plan and not os.path.isabs(record.given_plan):
        original = str(root / record.given_plan)
        if _git(root, "ls-files", "--others", "--exclude-standard", "--", original):
            # An untracked file of the same name would block the merge.
            lines.append(shlex.join(["mv", original, f"{original}.orig"]))
    steps = [f"git merge {record.branch}"]
    if _git(workdir, "ls-files", "--others", "--ignored", "--exclude-standard", "--", str(folder)):
        specs = shlex.quote(str(root / folder.parent.relative_to(workdir)))
        steps += [f"mkdir -p {specs}", f"cp -R {shlex.quote(str(folder))} {specs}"]
    return [*lines, " && ".join([*steps, f"git worktree remove {tree}"])]


def _check_for_other_runs(drafted: Record, store: Store) -> None:
    for other in store.unfinished():
        if other.workdir == drafted.workdir and store.is_driven(other.id):
            cause, cure = f"{other.id} is running in this checkout.", "Use --worktree."
            if drafted.settings.branch:
                raise Busy(f"{cause} A new branch would be switched under it.", cure)
            warn(f"{cause} Each will see the other's edits as its own. {cure}")


def _require_commit(root: Path) -> None:
    if not _git(root, "rev-list", "--max-count=1", "--ignore-missing", "HEAD"):
        raise BadInput(
            "--worktree starts from the last commit, and this repository has none.",
            "Commit first, or leave the flag out.",
            code="no-repository",
        )


def _unused(wanted: str, root: Path) -> str:
    taken = _git(root, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split()
    if wanted.partition("/")[0] in taken:  # A branch `fix` rules out every `fix/...`.
        wanted = wanted.replace("/", "-")
    name, number = wanted, 1
    while any(other == name or other.startswith(f"{name}/") for other in taken):
        number += 1
        name = f"{wanted}-{number}"
    return name


def _bring_plan(plan: str, root: Path, workdir: Path) -> str:
    """Copy a plan into the worktree, since it may be uncommitted, and is marked as work goes on."""
    if os.path.isabs(plan):
        return plan
    copy = workdir / plan
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(root / plan, copy)
    return plan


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
