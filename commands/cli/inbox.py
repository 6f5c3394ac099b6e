"""`list`: the inbox."""

from argparse import Namespace

from commands.backlog.inbox import entries, render
from commands.cli.command import Command, Result
from statemachine.storage.store import Store
from statemachine.workflow import Workflow

_EMPTY = 'No workflows yet. Start one with `wfsm init "REQUEST"`, or queue one with `wfsm add`.'


def _list(args: Namespace) -> Result:
    store = Store.find()
    records = {record.id: record for record in store.records()}
    listed = entries(store, records.values(), records.get)
    if args.json:
        return Result({"workflows": [Workflow(store, each.record).to_dict() for each in listed]})
    return Result(None, render(listed) or _EMPTY)


COMMANDS = {"list": Command(lambda _: None, _list, "wfsm list", "wfsm list --json")}
