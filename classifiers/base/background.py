"""Work that can be waited for, or walked away from."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

_Value = TypeVar("_Value")


def in_background(work: Callable[[], _Value]) -> Future[_Value]:
    """Start `work` on a daemon thread. Unlike an executor's, it never delays the process's exit."""
    future: Future[_Value] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="wfsm", daemon=True).start()
    return future
