"""The workflow that every contender walks, and the command line that the peers share."""

import json
import os
import sys
import time
from collections.abc import Callable
from typing import Protocol, TypedDict

REQUEST = "add retries with backoff to the upload client"
FIRST = "initialize"
STEPS = ("research", "plan", "implement", "test", "debug", "document", "complete")


class Move(TypedDict):
    source: str
    dest: str
    at: float


class Run(TypedDict):
    request: str
    state: str
    history: list[Move]


class Engine(Protocol):
    def start(self) -> None: ...

    def step(self) -> None:
        """Load the run, move it to its next state, and return once that is on disk."""

    def load(self) -> Run: ...


def new_run() -> Run:
    return Run(request=REQUEST, state=FIRST, history=[])


def moved(run: Run, dest: str) -> Run:
    move = Move(source=run["state"], dest=dest, at=time.time())
    return Run(request=run["request"], state=dest, history=[*run["history"], move])


def main(open_engine: Callable[[str], Engine]) -> None:
    """Do `start`, `step` or `history` on a SQLite database in the current folder."""
    engine = open_engine(os.path.abspath("run.db"))
    match sys.argv[1:]:
        case ["start"]:
            engine.start()
        case ["step"]:
            engine.step()
        case ["history"]:
            print(json.dumps([move["dest"] for move in engine.load()["history"]]))
        case _:
            sys.exit(f"usage: {sys.argv[0]} start|step|history")
