"""Noticing that a checkout has been switched, rebased or merged under a workflow."""

from contextlib import suppress

from statemachine.workspace.git import Git, GitError


def head_of(git: Git) -> list[str]:
    """Return the commit and the ref that are checked out, or nothing if there is no commit."""
    with suppress(GitError):
        return git.text("rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--").split()[:2]
    return []


def describe_move(git: Git, before: list[str], now: list[str]) -> str | None:
    """Say what has come into the checkout that is not the work's own. Its own commits are."""
    if not (before and now) or before == now:
        return None
    old, new = (ref.removeprefix("refs/heads/") for ref in (before[1], now[1]))
    if old != new:
        what = f"has been switched from {old} to {new}"
    elif _has_others_commits(git, before[0], now[0], new):
        what = "has been rebased, merged or reset"
    else:
        return None
    return f"The checkout {what} since the work began. What that changed counts as the work's own."


def _has_others_commits(git: Git, old: str, new: str, branch: str) -> bool:
    count = ("rev-list", "--count", new, f"^{old}")
    elsewhere = ("--not", f"--exclude={branch}", "--branches", "--remotes")
    try:
        return not git.is_ancestor(old, new) or git(*count) != git(*count, *elsewhere)
    except GitError:
        return True
