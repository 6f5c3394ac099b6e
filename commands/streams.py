"""Writing to a stream whose reader may have gone."""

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


def discard(stream: TextIO) -> None:
    """Send a broken stream nowhere, or Python fails again when it flushes at exit."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, stream.fileno())
    os.close(nowhere)
