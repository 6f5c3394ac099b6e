"""The shared backlog as one clone sees it: its remote, its server and its replicas."""

import os
import re
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from classifiers.base.config import read_configs
from classifiers.base.errors import BadInput, WfsmError, warn
from classifiers.base.project import main_checkout
from classifiers.base.text import one_line
from commands.backlog.index import place_in_line
from commands.fleet.errors import Unreachable
from commands.fleet.remote import Remote
from commands.fleet.replica import Replica, replica_ids
from statemachine.backlog.rules import has_code_to_land, is_in_backlog
from statemachine.config import TemporalSettings
from statemachine.settings import settings_from
from statemachine.storage.checkpoint import is_id
from statemachine.storage.store import Store
from statemachine.workspace.placement import require_repository

if TYPE_CHECKING:
    from commands.fleet.server import Server

ADDRESS_VARIABLE = "WFSM_TEMPORAL_ADDRESS"


class SharedBacklog:
    def __init__(self, root: Path, settings: TemporalSettings) -> None:
        self.store, self._settings = Store.of(root), settings
        # Replicas name the root, so it must outlast the worktree that a command may be typed in.
        main = Path(main_checkout(str(root)))
        self.root = main if (main / ".git").exists() else root
        self.remote = Remote(require_repository(self.root), self.store.home, settings.remote)

    @classmethod
    def of(cls, root: Path) -> Self | None:
        """Return the project's, or None if it has no address. An empty variable turns that off."""
        settings = settings_from(read_configs(root, root), root).temporal
        address = os.environ.get(ADDRESS_VARIABLE, settings.address or "").strip()
        if address and not re.fullmatch(r"[^\s/]+:[0-9]{1,5}", address):
            raise BadInput(
                f"The Temporal address {one_line(address)!r} is not a host and a port.",
                f"Give one such as localhost:7233, in [temporal] address or {ADDRESS_VARIABLE}.",
            )
        return cls(root, replace(settings, address=address)) if address else None

    @cached_property
    def server(self) -> "Server":
        """Only the commands that change something connect, or pay for importing the SDK."""
        try:
            from commands.fleet.server import Server
        except ModuleNotFoundError as error:
            raise WfsmError(
                f"A shared backlog needs the package {error.name}.",
                "Install wfsm with its extra, as `wfsm[temporal]`.",
                code="no-temporal",
            ) from None
        return Server(self._settings)

    @cached_property
    def queue(self) -> str:
        return self._settings.task_queue or self.remote.backlog_name()

    def replica(self, request_id: str) -> Replica:
        return Replica(self.root, self.store, self.remote, request_id)

    def pull(self) -> dict[str, str]:
        """Bring the replicas up to date, and map each request's id to its commit."""
        known = replica_ids(self.store)  # Before the fetch, which may miss one that is being added.
        commits = {name: commit for name, commit in self.remote.fetch().items() if is_id(name)}
        for request_id, commit in commits.items():
            try:
                self.replica(request_id).follow(commit)
            except Unreachable:
                raise
            except WfsmError as error:
                warn(f"{request_id} cannot be read from {self.remote.name}: {error.message}")
        for request_id in known - commits.keys():
            self.replica(request_id).forget()
        return commits

    def require_base(self, base: str | None) -> str:
        """Return the tip of `base` on the remote, from which shared work starts."""
        if tip := base and self.remote.look_up(f"refs/heads/{base}"):
            return tip
        raise BadInput(
            f"Shared work starts from a branch of {self.remote.name}, and "
            f"{base or 'HEAD'} is not one.",
            "Push the branch, or name another with `wfsm add --base`.",
            code="no-base",
        )

    def share_the_rest(self) -> list[str]:
        """Push whatever of the backlog is only here, and list its ids."""
        own = [
            record.id
            for record in sorted(self.store.records(), key=place_in_line)
            if is_in_backlog(record)
            and (not record.finished or has_code_to_land(record))
            and not (record.shared or self.store.is_driven(record.id))
        ]
        for request_id in own:
            self.replica(request_id).share()
        return own
