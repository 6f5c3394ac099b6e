"""Starting a workflow: from a request to a checkpoint with a folder of its own."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from classifiers.base.errors import BadInput, warn
from classifiers.base.files import locked, write_atomically
from classifiers.base.log import log_event
from classifiers.base.project import project_root
from classifiers.classification import ClassificationLike, Classifier
from statemachine.draft import Request, draft
from statemachine.folders import new_folder
from statemachine.follow_ups import settings_after, workdir_after
from statemachine.record import Driver, Record, Ticket
from statemachine.settings import load_settings
from statemachine.storage.store import Store
from statemachine.workflow import Workflow


def sm_init(
    description: str,
    command: str = "coordinate",
    classification: ClassificationLike | None = None,
    *,
    scope: str | None = None,
    plan: str | os.PathLike[str] | None = None,
    quick: bool = False,
    fallback: bool = False,
    workflow: str | None = None,
    size: str | None = None,
    mode: str | None = None,
    classifier: Classifier | None = None,
    **settings: object,
) -> Workflow:
    """Classify a request and start its workflow, in the state `initialize`.

    With a `classification`, a `scope`, a `workflow` or `quick`, no classifier is called;
    `fallback` then lets the rules answer in place of a classification that is invalid or unsure.
    Other keywords are settings, named as in `wfsm.toml`.
    """
    if settings.get("branch") or settings.get("worktree"):
        raise BadInput("sm_init does not run git.", "Use `wfsm init` with --branch or --worktree.")
    request = Request(
        description, command, classification, scope, plan, quick, fallback, workflow, size
    )
    root = Path(project_root())
    settled = load_settings({**settings, "size": size}, root=root, start=Path.cwd(), mode=mode)
    if settled.branch or settled.worktree:
        warn("sm_init does not run git, so `branch` and `worktree` in wfsm.toml do nothing here.")
        settled.branch = settled.worktree = False
    return create(draft(request, settled, root, classifier=classifier), Store.of(root))


def follow(earlier: Record, store: Store, description: str, **options: Any) -> Workflow:
    """Start a workflow that follows `earlier`. The options are `sm_init`'s."""
    asked = {each.name: options[each.name] for each in fields(Request) if each.name in options}
    classifier, mode = options.pop("classifier", None), options.pop("mode", None)
    flags = {name: value for name, value in options.items() if name not in asked or name == "size"}
    request = Request(description, **{"command": earlier.command, **asked}, usual_size="auto")
    settings, root = settings_after(earlier, flags, mode), workdir_after(earlier)
    return create(draft(request, settings, root, classifier=classifier, earlier=earlier), store)


def create(drafted: Record, store: Store, *, driver: Driver = "caller") -> Workflow:
    """Give a draft its folder and an id that no other workflow has, and save it."""
    if drafted.continues:
        with store.lock(drafted.continues):
            write_atomically(store.continuation_mark(drafted.continues), b"")
    with numbered_folder(drafted, store) as folder:
        return _save_new(replace(drafted, folder=drafted.relative(folder), driver=driver), store)


def enqueue(drafted: Record, store: Store, after: Iterable[str] = ()) -> Workflow:
    """Put a draft in the backlog. It gets its worktree and its folder when its work begins."""
    ticket = Ticket(time.time_ns(), list(dict.fromkeys(after)))
    return _save_new(replace(drafted, ticket=ticket, driver="runner"), store)


@contextmanager
def numbered_folder(drafted: Record, store: Store) -> Iterator[Path]:
    """Make a draft's folder. If the block raises, a new one is removed again."""
    unnumbered = drafted.path(drafted.folder)
    if drafted.continues and unnumbered.is_dir():
        yield unnumbered
        return
    # Worktrees get merged, so their numbers must differ from each other's too.
    siblings = Path(drafted.worktree.path).parent if drafted.worktree else store.worktrees
    with locked(siblings) if siblings.is_dir() else nullcontext():
        checkouts = (store.home.parent, *siblings.glob("*"))
        elsewhere = [checkout / Path(drafted.folder).parent for checkout in checkouts]
        with new_folder(unnumbered.parent, unnumbered.name, elsewhere) as folder:
            yield folder


def _save_new(record: Record, store: Store) -> Workflow:
    while not _save_if_new(record, store):
        record.id = record.id[:-4] + os.urandom(2).hex()
    for notice in record.notices:
        logging = replace(record.settings.classifier, home=store.home)
        log_event(logging, "notice", id=record.id, message=notice)
    return Workflow(store, record)


def _save_if_new(record: Record, store: Store) -> bool:
    with store.lock(record.id):
        if store.has(record.id):
            return False
        store.save(record)
        return True
