"""The work in a worktree as git sees it: what it changes, and how it sits on a newer base.

Merges are worked out on trees, away from any checkout, so a conflict leaves no rebase half done.
"""

import os
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from classifiers.base.errors import WfsmError
from statemachine.workspace.byproducts import ByProducts
from statemachine.workspace.git import Git, terminated
from statemachine.workspace.names import is_coverage_report, is_env_file
from statemachine.workspace.objects import SUBMODULE, scratch_index
from statemachine.workspace.snapshots import Snapshots

# Commits that only feed a merge, or keep files safe, need no identity of the user's.
_NOBODY = {
    f"GIT_{who}_{what}": value
    for who in ("AUTHOR", "COMMITTER")
    for what, value in (("NAME", "wfsm"), ("EMAIL", "wfsm@localhost"))
}


@dataclass(frozen=True)
class WorktreeChanges:
    """How a worktree differs from a commit."""

    snapshot: str
    work: list[str]
    withheld: list[str]  # New `.env` files, which are never committed.
    by_products: list[str]  # New files that the project's own commands write.


def changes_since(snapshots: Snapshots, commit: str, local: Mapping[str, str]) -> WorktreeChanges:
    """Compare the files with `commit`, but for those that are as setting up left them: `local`."""
    before, now = snapshots.of_commit(commit), snapshots.take()
    names = snapshots.changed(before, now) if now else None
    if before is None or now is None or names is None:
        raise WfsmError(f"What changed in {snapshots.top} is not known.", "Fix that and try again.")
    old, new = snapshots.objects.entries(before), snapshots.objects.entries(now)
    names = [name for name in names if name not in new or local.get(name) != new[name].id]
    added = [name for name in names if name not in old]
    withheld, by_products = list(filter(is_env_file, added)), ByProducts(snapshots).among(added)
    left_out = {*withheld, *by_products, *filter(is_coverage_report, added)}
    return WorktreeChanges(
        now, [name for name in names if name not in left_out], withheld, by_products
    )


def written_since(snapshots: Snapshots, before: str | None) -> dict[str, str]:
    """Map the files that have been written since the snapshot `before` to their blobs' ids."""
    now = snapshots.take()
    names = snapshots.changed(before, now) if now else None
    entries = snapshots.objects.entries(now) if now and names else {}
    return {name: entries[name].id for name in names or () if name in entries}


def edited_submodules(snapshots: Snapshots, changes: WorktreeChanges, top: Path) -> list[str]:
    """List the inner repositories whose state is a commit that only the worktree has, or none."""
    entries = snapshots.objects.entries(changes.snapshot)
    return [
        name
        for name in changes.work
        if name in entries
        and entries[name].mode == SUBMODULE
        and not (
            (top / name / ".git").exists()
            and Git(top / name).resolve(f"{entries[name].id}^{{commit}}")
        )
    ]


def tree_with(git: Git, commit: str, names: Sequence[str]) -> str:
    """Store in the repository the tree of `commit` with `names` as they are on disk."""
    gone = [name for name in names if not _is_entry(git.folder / name)]
    with scratch_index(git) as scratch:
        scratch("read-tree", commit)
        if gone:
            scratch("update-index", "--force-remove", "-z", "--stdin", stdin=terminated(gone))
        present = terminated(sorted({*names} - {*gone}))
        scratch("update-index", "--add", "--replace", "-z", "--stdin", stdin=present)
        return scratch.text("write-tree")


def plain_commit(git: Git, tree: str, *parents: str, message: str = "wfsm") -> str:
    """Make a commit on no branch, without hooks or a signature."""
    options = ["--no-gpg-sign", "-m", message, *(word for id in parents for word in ("-p", id))]
    return git.having(**_NOBODY).text("commit-tree", *options, tree)


def merge(git: Git, start: str, tree: str, tip: str) -> tuple[str, list[str]]:
    """Replay the change from `start` to `tree` on `tip`. Return the result, and the conflicts.

    The result has conflict markers, with the side of `tip` first.
    """
    if start == tip:
        return tree, []
    # Giving both sides the parent `start` makes it the merge's base, even if `tip` was rewritten.
    sides = [plain_commit(git, side, start) for side in (f"{tip}^{{tree}}", tree)]
    merged, conflicts = _merge_tree(git, sides)
    if conflicts and (rules := git.resolve(f"{tip}:.gitattributes")):
        # Git reads attributes such as `merge=union` from the checkout, which may be behind `tip`.
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(git("cat-file", "blob", rules))
            config = {**git.config, "core.attributesFile": file.name}
            retried = _merge_tree(replace(git, config=config), sides)
        if set(retried[1]) < set(conflicts):
            return retried
    return merged, conflicts


def _merge_tree(git: Git, sides: Sequence[str]) -> tuple[str, list[str]]:
    options = ("--write-tree", "--name-only", "--no-messages", "-z")
    fields = git.fields("merge-tree", *options, *sides, tolerated=1)
    if not fields:
        raise git.error("the work could not be merged")
    return fields[0], list(dict.fromkeys(filter(None, fields[1:])))


def holds(git: Git, commit: str, start: str, tree: str) -> bool:
    """Tell whether `commit` already has the change from `start` to `tree`, however it got there."""
    return merge(git, start, tree, commit) == (git.resolve(f"{commit}^{{tree}}"), [])


def differences(git: Git, old: str, new: str) -> dict[str, str]:
    """Map the files that differ between two trees to git's letter for the change."""
    fields = git.fields("diff-tree", "-r", "-z", "--name-status", "--no-renames", old, new)
    return dict(zip(fields[1::2], fields[::2], strict=True))


def rewrite_files(git: Git, old: str, new: str) -> None:
    """Turn the files of the tree `old` into those of `new`, and touch no other. Safe to repeat."""
    changed = differences(git, old, new)
    for path in (git.folder / name for name, status in changed.items() if status == "D"):
        if _is_entry(path) and not (path.is_dir() and not path.is_symlink()):
            path.unlink()
            with suppress(OSError):
                os.removedirs(path.parent)
    with scratch_index(git) as scratch:
        scratch("read-tree", new)
        written = terminated(name for name, status in changed.items() if status != "D")
        scratch("checkout-index", "--force", "-z", "--stdin", stdin=written)


def with_conflict_markers(git: Git, start: str, tree: str) -> list[str]:
    """List the files to which `tree` adds the marker that a conflict from `merge` begins with."""
    options = ("-r", "-z", "--name-only", "--pickaxe-regex", "-S^<{7} [0-9a-f]{40}")
    return git.fields("diff-tree", *options, start, tree)


def _is_entry(path: Path) -> bool:
    """Tell whether git would track something at `path`: a file, a link or a repository."""
    is_tracked_kind = path.is_symlink() or path.is_file() or (path / ".git").exists()
    return is_tracked_kind and path.parent.resolve() == path.parent
