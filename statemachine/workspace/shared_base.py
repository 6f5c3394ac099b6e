"""The base of a workflow that several machines share: the remote's branch, not this clone's."""

from pathlib import Path

from classifiers.base.files import locked
from statemachine.record import Record
from statemachine.workspace.git import Git
from statemachine.workspace.hooks import HookError, run_hooked
from statemachine.workspace.pull_requests import Remote

SHARED_REFS = "refs/wfsm/shared/"  # Followed by an id, on the remote and as last fetched.


class SharedBase:
    def __init__(self, git: Git, home: Path, record: Record) -> None:
        self._git, self._home, self._record = git, home, record
        self._timeout = record.settings.task_timeout
        self._remote = Remote(git, str(record.base), self._timeout, name=record.shared)

    def tip(self) -> str:
        with locked(self._home / "fetch.lock", wait=self._timeout):
            return self._remote.fetch()

    def fast_forward(self, old: str, new: str) -> bool:
        """Move the branch. False if it is no longer at `old`.

        The push also names the workflow's own ref, so it fails if someone has abandoned the work.
        """
        branch, own = f"refs/heads/{self._record.base}", SHARED_REFS + self._record.id
        parcel = self._record.parcel
        leases = (f"--force-with-lease={branch}:{old}", f"--force-with-lease={own}:{parcel}")
        options = ("--quiet", "--atomic", "--no-follow-tags", *leases, "--", self._remote.name)
        try:
            targets = (f"{new}:{branch}", f"{parcel}:{own}")
            run_hooked(self._git, "push", *options, *targets, timeout=self._timeout)
        except HookError:
            if (tip := self.tip()) == old:
                raise
            return self._git.is_ancestor(new, tip)
        return True
