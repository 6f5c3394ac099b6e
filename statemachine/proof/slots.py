"""Taking turns to run tests in one repository, whose suites share ports and databases."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from classifiers.base.files import acquire, make_home

_POLL_SECONDS = 0.05
_MOST_SLOTS = 1000  # A larger `test_jobs` means "no limit".


@contextmanager
def take_slot(home: Path, slots: int) -> Iterator[int]:
    """Wait, for as long as it takes, until one of the slots is free. They count from 1."""
    make_home(home)
    (home / "slots").mkdir(exist_ok=True)
    numbers = range(1, min(slots, _MOST_SLOTS) + 1)
    with first_free([home / "slots" / f"{number}.lock" for number in numbers]) as index:
        yield index + 1


@contextmanager
def first_free(locks: list[Path]) -> Iterator[int]:
    """Hold whichever of the locks comes free first, and give its index."""
    while True:
        for index, lock in enumerate(locks):
            if (descriptor := acquire(lock)) is not None:
                try:
                    yield index
                finally:
                    os.close(descriptor)
                return
        time.sleep(_POLL_SECONDS)
