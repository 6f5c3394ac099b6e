"""Turning what people type and save into text, within stated limits."""

import re
from pathlib import Path

from classifiers.base.errors import BadInput
from classifiers.base.secrets import hide_secrets

MAX_REQUEST_BYTES = 100_000
MAX_FILE_BYTES = 5_000_000
MAX_NESTING = 200  # The limit of the parser behind `parse_json`.

# The escape sequences of ECMA-48.
_ESCAPE = r"""(?x)
    (?:\x1b\[|\x9b) [0-?]*+ [ -/]*+ [@-~]                 # Colours and cursor moves
  | \x1b[\]PX^_] [^\x07\x1b\x9c\n]*+ (?:[\x07\x9c]|\x1b\\)  # Titles, links and images
  | \x1b [ -/]*+ [0-~]                                    # Character sets and the like
"""


def decode(data: bytes, name: str, *, limit: int = MAX_FILE_BYTES, lenient: bool = False) -> str:
    """Return `data` as text with `\\n` line ends. `lenient` replaces what is not UTF-8."""
    if len(data) > limit:
        raise _too_large(name, limit)
    return decode_verbatim(data, name, lenient=lenient).replace("\r\n", "\n").replace("\r", "\n")


def decode_verbatim(data: bytes, name: str, *, lenient: bool = False) -> str:
    """Read UTF-8, or the encoding that a byte-order mark names, and leave the line ends alone."""
    import webencodings

    try:
        return webencodings.decode(data, "utf-8", "replace" if lenient else "strict")[0]
    except UnicodeDecodeError as error:
        raise BadInput(
            f"{name} is not UTF-8 text (at byte {error.start}).", "Save it as UTF-8."
        ) from None


def read_bytes(path: Path, *, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise unreadable(path, error) from None
    if len(data) > limit:
        raise _too_large(str(path), limit)
    return data


def read_text(path: Path, *, limit: int = MAX_FILE_BYTES, lenient: bool = False) -> str:
    return decode(read_bytes(path, limit=limit), str(path), limit=limit, lenient=lenient)


def unreadable(path: Path, error: OSError) -> BadInput:
    return BadInput(
        f"Cannot read {path}: {error.strerror}.", "Check the path.", code="unreadable-file"
    )


def parse_json(text: str) -> object:
    """Parse JSON that others wrote. Any fault, too deep a nesting included, is a ValueError."""
    from pydantic_core import from_json

    return from_json(text.encode(errors="replace"))


def check_request(text: str) -> str:
    """Return `text` without terminal escape sequences, if it can be a request."""
    if not isinstance(text, str):
        raise BadInput(f"A request is text, not {type(text).__name__}.", "Pass a string.")
    request = strip_escapes(text)
    if not request.replace("\ufeff", "").strip():
        raise BadInput(
            "The request is empty.",
            'Say what you want, for example "add rate limiting".',
            code="empty-request",
        )
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise BadInput("The request is not UTF-8 text.", "Convert it to UTF-8.") from None
    if size > MAX_REQUEST_BYTES:
        raise _too_large("The request", MAX_REQUEST_BYTES)
    if "\0" in text:
        raise BadInput("The request holds a NUL byte.", "Pass text, not a binary file.")
    return request


def one_line(text: str, width: int = 100) -> str:
    """Shorten `text` to one line that is safe to print on a terminal."""
    line = printable(" ".join(strip_escapes(text).split(maxsplit=width)))
    return line if len(line) <= width else line[: width - 1] + "…"


def count(number: int, noun: str, verb: str = "") -> str:
    """Give "1 test fails" or "2 tests fail"."""
    words = (noun, verb and f"{verb}s") if number == 1 else (f"{noun}s", verb)
    return " ".join(filter(None, (str(number), *words)))


def printable(text: str) -> str:
    """Drop escape sequences and mark other control characters, which could take over a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", strip_escapes(text))


def strip_escapes(text: str) -> str:
    """Drop whole terminal escape sequences, and leave all else."""
    return re.sub(_ESCAPE, "", text) if "\x1b" in text or "\x9b" in text else text


def slugify(text: str, *, limit: int = 50, separator: str = "_") -> str:
    """Reduce `text` to lower-case ASCII words, cut between words. The result may be empty.

    Slugs name folders and branches, which get committed, so a pasted secret is left out.
    """
    import unicodedata

    letters = unicodedata.normalize(
        "NFKD", hide_secrets(strip_escapes(text))[: limit * 20]
    ).casefold()
    words = re.findall(r"[a-z0-9]+", re.sub("[\u0300-\u036f']", "", letters))
    slug = separator.join(words)
    if len(slug) <= limit:
        return slug
    return slug[: limit + 1].rpartition(separator)[0] or slug[:limit]


def _too_large(name: str, limit: int) -> BadInput:
    size = f"{limit // 1_000_000} MB" if limit >= 1_000_000 else f"{limit // 1000} kB"
    return over_limit(name, size)


def over_limit(name: str, limit: str) -> BadInput:
    return BadInput(
        f"{name} is over the limit of {limit}.",
        "Shorten it, or move the detail to a separate file and name that.",
        code="too-large",
    )
