"""`advance`: judge the current step, move along the route, and hand out what comes next.

Each pass changes the record under the write lock, and saves nothing if it raises. What a pass
does outside the record (a mark in the plan, a started test run) is safe to do twice, so a crash
before the save costs nothing. Whatever can be slow, the tests and the model, happens between
passes, with the lock released.
"""

import functools
import math
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from classifiers.base.errors import BadInput, WfsmError, warn
from classifiers.base.text import read_text
from classifiers.judgments.review.record import Review
from classifiers.settings import ClassifierSettings
from statemachine.errors import Refused
from statemachine.moves import rewind_targets
from statemachine.record import Record
from statemachine.states import INITIALIZE, State
from statemachine.steps.entering import begin, enter_next
from statemachine.steps.judging import Judge, void_stale_verdict
from statemachine.steps.reading import shorter_reading
from statemachine.steps.workspace import Workspace
from statemachine.storage.store import Store

Editing = Callable[[], AbstractContextManager[Record]]


def advance(
    store: Store, seen: Record, editing: Editing, *, from_state: State | None, wait: float | None
) -> None:
    """Take one step. `seen` is the record as just read, and `editing` lends the newest one."""
    deadline = time.monotonic() + (math.inf if wait is None else wait)
    read_review = _review_reader(seen, Workspace(store, seen).judging)
    waited_for = None
    while True:
        with editing() as record:
            # Another process may have taken this very step while we were not looking.
            overtaken = waited_for is not None and record.step.test_run != waited_for
            if overtaken or not _is_due(record, from_state):
                return
            space = Workspace(store, record)
            space.require_workdir()
            _take_step(record, space, read_review, waited_for)
        waited_for = record.step.test_run if record.status == "active" else None
        if waited_for is None or not space.suite_run(waited_for).wait(deadline):
            break
    try:
        _trim_reading(record, seen, space.judging, editing)
    except (WfsmError, OSError) as error:  # The step is taken, and must not be reported as failed.
        warn(f"The tasks keep their whole reading list, which could not be shortened: {error}")


def _is_due(record: Record, from_state: State | None) -> bool:
    if from_state not in (None, record.state):
        if any(move.source is from_state for move in record.history):
            return False
        raise Refused(
            f"The workflow is in {record.state} and has not been in {from_state}.",
            f"Use --from {record.state}.",
            code="wrong-state",
        )
    if record.status == "active" and not record.on_route:
        raise Refused(
            f"{record.state} is off the route of {record.scope}.",
            f"Go back with `wfsm rewind {rewind_targets(record)[-1]}`, or use `wfsm correct`.",
            code="off-route",
        )
    return record.status == "active"


def _take_step(
    record: Record, space: Workspace, read_review: Callable[[Path], Review], waited_for: str | None
) -> None:
    void_stale_verdict(record, space)
    if record.state is not INITIALIZE and record.step.outcome is None:
        if record.step.settled:
            Judge(record, space, read_review=read_review, waited_for=waited_for).judge()
        else:
            begin(record, space)
    # A state with nothing to do has an outcome as soon as it begins, and is passed through.
    while record.status == "active" and (record.state is INITIALIZE or record.step.outcome):
        if not enter_next(record, space, waited_for=waited_for):
            break


def _review_reader(seen: Record, settings: ClassifierSettings) -> Callable[[Path], Review]:
    """Return a reader that has already read a waiting review, so no model is asked under lock."""

    @functools.cache
    def verdict_of(text: str) -> Review:
        from classifiers.judgments.review import parse_review

        return parse_review(text, settings=settings)

    def read(path: Path) -> Review:
        return verdict_of(read_text(path, lenient=True))

    for task in seen.step.tasks:
        if task.role == "reviewer" and seen.step.outcome is None:
            with suppress(BadInput):  # The judge will say what is wrong with it.
                read(Path(task.output))
    return read


def _trim_reading(
    record: Record, seen: Record, settings: ClassifierSettings, editing: Editing
) -> None:
    old = {task.id for task in seen.step.tasks}
    for task in record.step.tasks:
        if task.id not in old and (reading := shorter_reading(record, task, settings)) is not None:
            with editing() as newest:
                for stored in newest.step.tasks:
                    if stored.id == task.id:
                        stored.reading = reading
