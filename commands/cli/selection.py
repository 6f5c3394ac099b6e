"""Finding the workflow that a command acts on."""

from argparse import ArgumentParser, Namespace

from statemachine.storage.store import Store
from statemachine.workflow import Workflow


def add_id(parser: ArgumentParser, default: str = "the only unfinished") -> None:
    parser.add_argument(
        "--id", help=f"the workflow's id, or its start or end (default: WFSM_ID, else {default})"
    )


def selected(args: Namespace, *, or_latest: bool = False) -> Workflow:
    store = Store.find()
    return Workflow(store, store.select(args.id, or_latest=or_latest))
