"""The work in a workflow's worktree, and moving it to a newer base.

Between calls the worktree is always as an agent expects it: on its branch, with the work in its
files. A move is noted in the checkpoint before it starts, so the next call finishes a broken one.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from classifiers.base.errors import BadInput, WfsmError, warn
from classifiers.base.files import locked
from classifiers.base.project import git_root, main_checkout
from statemachine.errors import Refused, being_landed
from statemachine.record import Baseline, Record, Worktree
from statemachine.storage.store import Store
from statemachine.workspace.branches import current_branch, require_branch, require_workdir, tip_of
from statemachine.workspace.changes import (
    WorktreeChanges,
    changes_since,
    differences,
    merge,
    plain_commit,
    rewrite_files,
    tree_with,
    written_since,
)
from statemachine.workspace.dependencies import differing_manifests
from statemachine.workspace.git import Git, terminated
from statemachine.workspace.ignored_work import IgnoredWork
from statemachine.workspace.names import name_files
from statemachine.workspace.pull_requests import Remote
from statemachine.workspace.shared_base import SharedBase
from statemachine.workspace.workspace import Workspace
from statemachine.workspace.worktrees import run_setup


class Work:
    """A workflow's worktree and its state. Whoever changes either holds `work_locked`."""

    def __init__(self, store: Store, record: Record) -> None:
        self.store, self.record = store, record
        self.space = Workspace(store, record)
        self.state = record.worktree or _adopt(record)
        self.top, origin = Path(self.state.path), Path(self.state.origin)
        self.origin = origin if origin.is_dir() else store.home.parent  # The project has moved.
        self.git = Git(self.top, config={"maintenance.auto": "false"})
        self.repository = Git(self.origin)  # For when the worktree may be gone.
        self.base = record.base or _base_of(self.origin)
        self.snapshots = self.space.snapshots
        self.ignored = IgnoredWork(self.top)

    def note(self, **fields: Any) -> None:
        """Save fields of the worktree's record."""
        self.state = replace(self.state, **fields)
        with self.store.editing(self.record.id) as record:
            record.worktree, record.base = self.state, self.base
        self.record = record

    def tip(self) -> str:
        if self.record.shared:
            return SharedBase(self.repository, self.store.home, self.record).tip()
        if tip := tip_of(self.repository, self.base):
            return tip
        raise WfsmError(
            f"{self.record.id} came from the branch {self.base}, which is gone.",
            f"Make it again, as with `git branch {self.base}`.",
            code="no-base",
        )

    def remote(self) -> Remote:
        timeout = self.record.settings.task_timeout
        return Remote(self.repository, self.base, timeout, name=self.record.shared)

    def start(self, tip: str | None) -> str:
        """Return the commit on which the work sits, which a person's own rebase may have moved."""
        others = [self.state.start, *filter(None, [tip])]
        return self.git.text("merge-base", "HEAD", *others, tolerated=1) or self.state.start

    def changes(self, start: str) -> WorktreeChanges:
        return changes_since(self.snapshots, start, self.state.local)

    def names(self, changes: WorktreeChanges) -> list[str]:
        """List all that is to be committed."""
        if not self.record.settings.land_specs:
            return changes.work
        wanted = reports_of(self.record)
        inside = [f":(literal){path}" for path in wanted if path.is_relative_to(self.top)]
        options = ("--cached", "--others", "--exclude-standard", "--")
        found = self.git.fields("ls-files", "-z", *options, *inside) if inside else []
        return [*changes.work, *(name for name in found if not name.endswith((".diff", ".log")))]

    def merged(self, tip: str, start: str, changes: WorktreeChanges) -> tuple[str, str, list[str]]:
        """Return the work's tree, the same on `tip`, and the files that conflict there."""
        tree = tree_with(self.git, start, self.names(changes))
        return tree, *merge(self.git, start, tree, tip)

    def baseline(self) -> Baseline:
        """Describe the worktree without the work. Results are known only if it has not moved."""
        changes, known = self.changes(self.state.start), self.record.baseline
        tree = self.snapshots.mix(changes.snapshot, self.state.start, changes.work)
        is_same = known and tree and self.snapshots.changed(known.tree, tree) == []
        return known if known and is_same else Baseline(tree)

    def move(self, tree: str, merged: str, tip: str) -> None:
        """Turn the files of `tree` into those of `merged`, uncommitted on `tip`."""
        if tree == merged and self.git.resolve("HEAD") == tip == self.state.start:
            return
        self.keep(tree)
        if reports := self._reports_at_risk(tree, merged):
            merged = tree_with(self.git, merged, reports)
        self.note(moving=[tree, merged, tip])
        self._finish_move()

    def unstage(self, tree: str, tip: str) -> None:
        """Leave `tree` uncommitted on `tip`. Its ignored files stay staged, to count as work."""
        git = self.git
        git("reset", "--quiet", tip, "--")
        added = [f"./{name}" for name, how in differences(git, tip, tree).items() if how == "A"]
        if forced := git.ignored_among(added):
            git("update-index", "--add", "--remove", "-z", "--stdin", stdin=terminated(forced))

    def recover(self) -> None:
        """Require the worktree, on its branch, and mend what a killed process may have left."""
        require_branch(self.record)
        files = (
            "index",
            "HEAD",
            "ORIG_HEAD",
            f"refs/heads/{self.record.branch}",
            kept_ref(self.record),
        )
        asked = [word for name in files for word in ("--git-path", f"{name}.lock")]
        for lock in self.git.text("rev-parse", *asked).split("\n"):
            (self.top / lock).unlink(missing_ok=True)
        self.ignored.put_back()
        if self.state.moving:
            # A person may have edited since, and finishing the move overwrites files.
            self.keep(tree_with(self.git, "HEAD", self.changes("HEAD").work))
            self._finish_move()

    def keep(self, tree: str) -> str:
        """Save `tree`, the branch's commits and all that was saved before under a ref; name it."""
        ref = kept_ref(self.record)
        parents = dict.fromkeys(filter(None, (self.git.resolve("HEAD"), self.git.resolve(ref))))
        message = f"Keep the work of {self.record.id}"
        self.git("update-ref", ref, plain_commit(self.git, tree, *parents, message=message))
        return ref

    def _reports_at_risk(self, tree: str, merged: str) -> list[str]:
        """List the reports and plans that a move would overwrite, and whose edits `tree` lacks."""
        products = self.snapshots.products
        moved = [name for name in differences(self.git, tree, merged) if name in products]
        return list(differences(self.git, tree, tree_with(self.git, tree, moved))) if moved else []

    def _finish_move(self) -> None:
        tree, merged, tip = self.state.moving
        rewrite_files(self.git, tree, merged)
        self.unstage(merged, tip)
        manifests = differing_manifests(
            differences(self.git, tree, merged),
            lambda name: self.snapshots.read(tree, name),
            lambda name: self.snapshots.read(merged, name),
        )
        local = self.state.local | (self._install(manifests) if manifests else {})
        self.note(moving=[], start=tip, seen=self.snapshots.take(), local=local)

    def _install(self, manifests: list[str]) -> dict[str, str]:
        """Install what the new base depends on, and return the files that this wrote."""
        settings = self.record.settings
        if not settings.setup_command:
            warn(
                f"{self.base} has changed {name_files(manifests, 3)}, but the worktree keeps its "
                "dependencies. Set setup_command to have them installed."
            )
            return {}
        before, log = self.snapshots.take(), self.store.run_folder(self.record.id) / "setup.log"
        with self.ignored.excusing():
            run_setup(settings, Path(self.record.workdir), self.top, self.origin, log)
        return written_since(self.snapshots, before)


@contextmanager
def work_locked(store: Store, workflow_id: str) -> Iterator[None]:
    """Keep a landing, a clean-up and a rewind of one workflow apart."""
    store.run_folder(workflow_id).mkdir(parents=True, exist_ok=True)
    with locked(store.landing_lock(workflow_id), wait=2, busy=being_landed(workflow_id)):
        yield


def kept_ref(record: Record) -> str:
    return f"refs/wfsm/kept/{record.id}"


def reports_of(record: Record) -> list[Path]:
    return [record.path(path) for path in (record.folder, record.plan) if path]


def _adopt(record: Record) -> Worktree:
    """Work out what a checkpoint of format 1 does not say about its worktree."""
    if record.ticket and not record.ticket.started:
        raise Refused(
            f"{record.id} has not begun, so it has no work.",
            f"`wfsm status --id {record.id}` shows where it stands.",
            code="not-complete",
        )
    if not record.has_worktree:
        raise BadInput(
            f"{record.id} has no worktree: its work is already in {record.workdir}.",
            "Commit it as you would your own, and use --worktree next time.",
            code="no-worktree",
        )
    require_workdir(record)
    top = git_root(record.workdir) or record.workdir
    origin = main_checkout(top)
    start = Git(Path(origin)).text("merge-base", "HEAD", f"refs/heads/{record.branch}")
    return Worktree(top, origin, start)


def _base_of(origin: Path) -> str:
    if branch := current_branch(Git(origin)):
        return branch
    raise WfsmError(
        f"The work came from no branch, and {origin} is on none.",
        "Switch that to the branch that should get the work.",
        code="no-base",
    )
