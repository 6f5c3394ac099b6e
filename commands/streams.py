"""Writing to standard error, which may be a terminal, a file, or a pipe whose reader has gone."""

import os
import sys
from typing import TextIO


def tell(text: str) -> None:
    """Write to stderr if that can be done. A remark that nobody can read must not stop the work."""
    if sys.stderr is None:
        return
    try:
        sys.stderr.write(text)
        sys.stderr.flush()
    except OSError:
        discard(sys.stderr)


def can_redraw() -> bool:
    """Tell whether stderr is a terminal on which a line can be erased and drawn again."""
    return sys.stderr is not None and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def discard(stream: TextIO) -> None:
    """Send a broken stream nowhere, or Python fails again when it flushes at exit."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, stream.fileno())
    os.close(nowhere)
