"""Stopping a run from outside."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from classifiers.base.errors import WfsmError


class _Signalled(BaseException):
    """Like KeyboardInterrupt, this must pass through every handler of ordinary errors."""


@contextmanager
def stoppable(resume_command: str) -> Iterator[None]:
    """Let Ctrl-C, SIGTERM and a closed terminal unwind the run, which ends its agents."""

    def interrupt(number: int, _: object) -> None:
        raise _Signalled(number)

    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # As under nohup.
        numbers.append(signal.SIGHUP)
    on_main_thread = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, interrupt) for number in numbers if on_main_thread}
    try:
        yield
    except _Signalled as stop:
        hint = f"Finished tasks are kept. Go on with `{resume_command}`."
        error = WfsmError("The run was interrupted.", hint, code="interrupted")
        error.exit_code = 128 + stop.args[0]
        raise error from None
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
