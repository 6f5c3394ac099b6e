"""Landing by pull request: the only code in a landing that talks to a remote."""

import os
import re
from collections.abc import Set
from pathlib import Path

from classifiers.base.errors import WfsmError
from classifiers.base.process import run_group
from classifiers.base.text import one_line, read_text
from statemachine.workspace.changes import differences, holds
from statemachine.workspace.git import Git, without_repository
from statemachine.workspace.hooks import describe_exit, run_hooked

DEFAULT_COMMAND = (
    'gh pr create --title "$WFSM_TITLE" --body "$WFSM_BODY" '
    '--base "$WFSM_BASE" --head "$WFSM_BRANCH"'
)


class Remote:
    """The remote that is named, else the one that `base` follows, else `origin`."""

    def __init__(self, git: Git, base: str, timeout: float, *, name: str | None = None) -> None:
        self._git, self._base, self._timeout = git, base, timeout
        followed = name or git.text("config", "--get", f"branch.{base}.remote", tolerated=1)
        self.name = followed if followed not in ("", ".") else "origin"
        self.tracking = f"refs/remotes/{self.name}/{base}"

    def fetch(self) -> str:
        """Return the commit at which the remote's base is now."""
        quiet = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
        wanted = f"+refs/heads/{self._base}:{self.tracking}"
        run_hooked(self._git, "fetch", *quiet, "--", self.name, wanted, timeout=self._timeout)
        return self._git.text("rev-parse", self.tracking)

    def push(self, branch: str, commit: str, *, trailers: Set[str]) -> None:
        """Push one branch. Only a commit with one of `trailers` is ever replaced there."""
        git, ref = self._git, f"refs/heads/{branch}"
        listing = run_hooked(git, "ls-remote", "--", self.name, ref, timeout=self._timeout)
        there = "".join(re.findall(rf"^(\w+)\t{re.escape(ref)}$", listing, re.MULTILINE))
        known = there and git.resolve(f"{there}^{{commit}}")
        if there and not (
            known and trailers & {*git.text("cat-file", "commit", there).split("\n")}
        ):
            raise WfsmError(
                f"{branch} on {self.name} has a commit that a landing did not make.",
                "Push to that branch yourself, or delete it there.",
                code="pushed-by-another",
            )
        options = ("--quiet", "--no-follow-tags", f"--force-with-lease={ref}:{there}")
        run_hooked(git, "push", *options, "--", self.name, f"{commit}:{ref}", timeout=self._timeout)


def open_request(
    command: str | None, workdir: Path, log: Path, timeout: float, **values: str
) -> str:
    """Run `pr_command` with each of `values` as `WFSM_NAME`. Return its last line, often a URL."""
    variables = {f"WFSM_{name.upper()}": value for name, value in values.items()}
    with log.open("wb") as output:
        code = run_group(
            ["/bin/sh", "-c", command or DEFAULT_COMMAND],
            stdout=output,
            stdin=values["body"].encode(),
            timeout=timeout,
            cwd=workdir,
            env={**without_repository(os.environ), **variables},
        )
    last_line = one_line(read_text(log, lenient=True).strip().rpartition("\n")[2], 300)
    if code:
        raise WfsmError(
            f"The branch is pushed, but pr_command {describe_exit(code, timeout)}: {last_line}",
            f"Its output is in {log}. Fix that, and run `wfsm land --pr` again.",
            code="pr-failed",
        )
    return last_line


def merged_as(git: Git, commit: str, tip: str) -> str | None:
    """Find the commit by which the one-commit change `commit` got into `tip`, squashed or not."""
    if git.is_ancestor(commit, tip):
        return commit
    start = git.text("rev-parse", f"{commit}^")
    names = set(differences(git, start, commit))
    later = git.text("rev-list", "--first-parent", "--reverse", f"{start}..{tip}").split()
    touching = (each for each in later if names & set(differences(git, f"{each}^", each)))
    return next((each for each in touching if holds(git, each, start, f"{commit}^{{tree}}")), None)
