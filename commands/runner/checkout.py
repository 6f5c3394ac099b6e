"""Starting a workflow in this checkout, on a new branch, or in a worktree of its own."""

from pathlib import Path

from classifiers.base.errors import warn
from classifiers.base.files import Busy
from statemachine.record import Driver, Record
from statemachine.start import create
from statemachine.storage.store import Store
from statemachine.workflow import Workflow
from statemachine.workspace.branches import uncommitted
from statemachine.workspace.git import Git
from statemachine.workspace.placement import in_new_worktree, on_new_branch


def start_in_checkout(store: Store, drafted: Record, *, driver: Driver = "caller") -> Workflow:
    """Make the branch or worktree that a draft's settings ask for, and create its workflow."""
    if drafted.branch:  # A follow-up stays where the earlier work is.
        return create(drafted, store, driver=driver)
    if not drafted.settings.worktree:
        _check_for_others(store, drafted)
        placed = on_new_branch(store, drafted) if drafted.settings.branch else drafted
        return create(placed, store, driver=driver)
    with in_new_worktree(store, drafted) as placed:
        if uncommitted(Git(Path(drafted.workdir))):
            warn(
                f"The worktree starts from {placed.base or 'HEAD'}, "
                f"without the uncommitted changes in {drafted.workdir}."
            )
        return create(placed, store, driver=driver)


def _check_for_others(store: Store, drafted: Record) -> None:
    cure = "Use --worktree."
    for other in (each for each in store.unfinished() if each.workdir == drafted.workdir):
        if store.is_driven(other.id):
            cause = f"{other.id} is running in this checkout."
            if drafted.settings.branch:
                raise Busy(f"{cause} A new branch would be switched under it.", cure)
            warn(f"{cause} Each will see the other's edits as its own. {cure}")
        elif drafted.settings.branch and (other.branch or other.baseline):
            warn(f"{other.id} is unfinished here, and the new branch is switched under it. {cure}")
