"""Results shared by the workers of one backlog, so that none repeats another's run."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from statemachine.proof.run import Run
from statemachine.proof.slots import first_free
from statemachine.proof.terms import RESULTS_VARIABLE
from statemachine.workspace.names import code_among

_Made = TypeVar("_Made", Run, Run | None)


def stored_run(key: str) -> Run | None:
    folder = os.environ.get(RESULTS_VARIABLE)
    return Run.load(Path(folder, f"{key}.json")) if folder else None


def cached(key: str, execute: Callable[[], _Made], *, again: bool = False) -> _Made:
    """Return the run stored under `key`, or make it. Others who want it wait meanwhile."""
    if not (folder := os.environ.get(RESULTS_VARIABLE)):
        return execute()
    path = Path(folder, f"{key}.json")
    path.parent.mkdir(parents=True, exist_ok=True)
    with first_free([path.with_suffix(".lock")]):
        if not again and (stored := Run.load(path)):
            return stored
        run = execute()
        # A machine can be mended with no change to the files, and files that changed under a run
        # are not the ones that its key names.
        if run and run.got_going and not code_among(run.rewritten):
            run.save(path)
        return run
