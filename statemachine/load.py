"""Opening a workflow by its id or its checkpoint's path."""

import os
from pathlib import Path

from statemachine.storage.store import Store
from statemachine.workflow import Workflow


def sm_load(workflow: str | os.PathLike[str] | None = None) -> Workflow:
    """Open a workflow by its id, a unique start or end of it, or the path of a checkpoint.

    A checkpoint in a store is opened where it is. Any other, the bash original's included, is
    imported into this project's store and left as it was. With no argument, this opens the
    workflow that a command would act on.
    """
    store = Store.find()
    if workflow is None or (isinstance(workflow, str) and not names_file(workflow, store)):
        return Workflow(store, store.select(workflow, or_latest=True))
    path = Path(workflow)
    if holder := Store.holding(path):
        return Workflow(holder, holder.load(path.stem))

    from statemachine.storage.imports import import_checkpoint

    return import_checkpoint(path, store)


def names_file(typed: str, store: Store) -> bool:
    """Tell a path from an id. Ids hold no dot or slash."""
    return not store.has(typed) and ("/" in typed or "." in typed or os.path.isfile(typed))
