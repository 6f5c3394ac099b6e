"""Keep the two ends of a log of any size: the task is at the start, and the cause at the end."""

import io
import os
from pathlib import Path
from typing import IO

from classifiers.base.errors import BadInput
from classifiers.base.text import unreadable

HEAD_BYTES = 8_000
TAIL_BYTES = 120_000
GAP = "\n[…]\n"


def excerpt_of(output: str | bytes | Path) -> str:
    """Return the start and the end of a log as text. The middle of a file is never read."""
    if isinstance(output, Path):
        try:
            with output.open("rb") as file:
                return read_excerpt(file)
        except OSError as error:
            raise unreadable(output, error) from None
    if isinstance(output, bytes):
        return read_excerpt(io.BytesIO(output))
    if isinstance(output, str):
        return shorten(output, HEAD_BYTES + TAIL_BYTES).encode(errors="replace").decode("utf-8-sig")
    raise BadInput(
        f"A task's output cannot be {type(output).__name__}.", "Pass a string, bytes or a Path."
    )


def read_excerpt(stream: IO[bytes]) -> str:
    """Return the start and the end of a file or a pipe, holding no more than that in memory."""
    head = stream.read(HEAD_BYTES)
    size, tail = len(head), b""
    if stream.seekable():
        here = stream.tell()
        size += stream.seek(max(here, stream.seek(0, os.SEEK_END) - TAIL_BYTES)) - here
    while chunk := stream.read(TAIL_BYTES):
        size += len(chunk)
        tail = (tail + chunk)[-TAIL_BYTES:]
    return _decode(head, tail, size)


def shorten(text: str, length: int) -> str:
    """Cut the middle out of `text`, keeping a little of its start and much of its end."""
    if len(text) <= length:
        return text
    start = length // 16
    return text[:start] + GAP + text[start - length :]


def _decode(head: bytes, tail: bytes, size: int) -> str:
    import webencodings

    if size == len(head) + len(tail):
        return webencodings.decode(head + tail, "utf-8")[0]
    start, encoding = webencodings.decode(head, "utf-8")
    return start + GAP + webencodings.decode(tail, encoding)[0]
