"""The git remote, where each request is a ref that moves only from a commit that its writer saw."""

import os
from contextlib import suppress
from pathlib import Path

from classifiers.base.files import locked, make_home
from classifiers.base.secrets import hide_secrets
from classifiers.base.text import one_line
from commands.fleet.errors import Overtaken, Unreachable
from statemachine.workspace.changes import plain_commit
from statemachine.workspace.git import Git
from statemachine.workspace.hooks import HookError, describe_exit, run_hooked
from statemachine.workspace.objects import Objects
from statemachine.workspace.shared_base import SHARED_REFS

_NAME = "_name"  # No request has this id. Its commit tells this backlog from others on a server.
_TRANSFER_SECONDS = 600.0
_ANSWER_SECONDS = 10.0
_GENERAL_ADVICE = "\nfatal: Could not read from remote repository."  # Git puts this after a cause.


class Remote:
    def __init__(self, top: Path, home: Path, name: str) -> None:
        self.name, self._home = name, home
        self._git = Git(top, config={"maintenance.auto": "false"})
        self.objects = Objects(top, home)  # Parcels hold snapshots, which are in the store.

    def look_up(self, ref: str) -> str | None:
        """Return where a ref is on the remote. Unlike a transfer, this fails soon."""
        rows = self._run(self._git, "ls-remote", "--", self.name, ref, timeout=_ANSWER_SECONDS)
        return next((row.split()[0] for row in rows.split("\n") if row.endswith(f"\t{ref}")), None)

    def fetch(self, request_id: str = "") -> dict[str, str]:
        """Fetch the requests whose ids begin so, and map each id to its commit."""
        refs = f"{SHARED_REFS}{request_id}*"
        quiet = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
        make_home(self._home)
        with locked(self._home / "fetch.lock", wait=_TRANSFER_SECONDS):
            self._run(self._git, "fetch", *quiet, "--prune", "--", self.name, f"+{refs}:{refs}")
            rows = self._git.text("for-each-ref", "--format=%(refname:strip=3) %(objectname)", refs)
        return {name: commit for name, commit in map(str.split, rows.splitlines()) if name != _NAME}

    def push(self, request_id: str, old: str | None, new: str) -> None:
        """Move a request's ref from `old`, or from nowhere. Raise Overtaken if it is elsewhere."""
        ref = SHARED_REFS + request_id
        options = ("--quiet", "--no-verify", "--no-follow-tags", "--no-recurse-submodules")
        lease = f"--force-with-lease={ref}:{old or ''}"
        try:
            self._run(self.objects.git, "push", *options, lease, "--", self.name, f"{new}:{ref}")
        except Unreachable:
            # Hosts word a lost race in many ways, and a reply may be lost, so ask where the ref is.
            if (there := self.look_up(ref)) == old:
                raise
            if there != new:
                raise Overtaken(
                    f"Another machine changed {request_id} meanwhile.",
                    "See how it stands now, then try again.",
                ) from None

    def backlog_name(self) -> str:
        """Return a name that all clones agree on, however they spell the remote's address."""
        ref = SHARED_REFS + _NAME
        if commit := self._git.resolve(ref):
            return f"wfsm-{commit[:12]}"
        first = plain_commit(self._git, self._git.text("mktree"), message=os.urandom(16).hex())
        with suppress(Overtaken):
            self.push(_NAME, None, first)
        self.fetch(_NAME)
        return f"wfsm-{self._git.text('rev-parse', ref)[:12]}"

    def _run(self, git: Git, *arguments: str, timeout: float = _TRANSFER_SECONDS) -> str:
        try:
            return run_hooked(git, *arguments, timeout=timeout)
        except HookError as error:
            said = one_line(hide_secrets(error.output.partition(_GENERAL_ADVICE)[0]), 300)
            raise Unreachable(
                f"Cannot use the git remote {one_line(self.name)}: `git {arguments[0]}` "
                f"{describe_exit(error.exit_status, timeout)}. {said}".rstrip(". ")
                + ".",
                "Mend that, or set [temporal] remote, and try again.",
            ) from None
