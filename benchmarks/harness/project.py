"""A scratch git repository in which the installed `wfsm` command is run."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from classifiers.base.log import LOG_NAME
from harness.timing import Sample, execute
from peers import flow
from statemachine.storage.checkpoint import encode
from statemachine.storage.store import Store

WFSM = Path(sys.executable).with_name("wfsm")


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.store = Store(folder / ".wfsm")
        folder.mkdir()
        execute("git", "init", "--quiet", cwd=folder)

    def wfsm(self, *arguments: str | Path) -> Sample:
        return execute(WFSM, *arguments, cwd=self.folder)

    def ask(self, *arguments: str) -> Any:
        return json.loads(self.wfsm(*arguments, "--json").output)

    def start(self, *states: str) -> str:
        """Start a workflow, take it through `states`, and return its id."""
        workflow = self.ask("init", flow.REQUEST, "--scope", "full-implementation")
        for state in states:
            self.wfsm("transition", state)
        return str(workflow["id"])

    def fill(self, count: int) -> None:
        """Leave `count` finished workflows in a new store, each with its line in the log.

        One is run for real. The rest are copies of it, since running each would take hours.
        """
        record = self.store.load(self.start(*flow.STEPS))
        for number in range(1, count):
            copy = replace(record, id=f"{record.id}-{number}")
            self.store.path(copy.id).write_bytes(encode(copy))
            self.store.run_folder(copy.id).mkdir()
        log = self.store.home / LOG_NAME
        log.write_bytes(log.read_bytes() * count)
