"""A batch that is a Markdown list: each item is one request, with all that is indented under it."""

import re
import textwrap
from collections.abc import Iterator

from classifiers.base.errors import warn
from classifiers.base.markdown import tokens
from classifiers.base.text import one_line

_BULLET = re.compile(r"^( *)[•◦▪] ?", re.MULTILINE)  # As word processors save a list.
_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])\s*(?:\[ ?\](?!\S)\s*)?")
_DONE = re.compile(r"\[[xX]\](?!\S)|~~.*~~\s*$", re.MULTILINE)
_TEXT_BLOCKS = ("paragraph_open", "fence", "code_block", "blockquote_open", "table_open")


def requests_in(text: str) -> list[tuple[int, str]] | None:
    """Return each open item's line number and text, or None if `text` has no list."""
    text = _BULLET.sub(r"\1- ", text)
    lines, blocks = text.split("\n"), [(each, each.map) for each in tokens(text) if each.map]
    items = [span for each, span in blocks if (each.type, each.level) == ("list_item_open", 1)]
    if not items:
        return None
    for start, _ in (span for each, span in blocks if each.type in _TEXT_BLOCKS and not each.level):
        warn(f"Text outside the list is left out, at line {start + 1}: {one_line(lines[start])}")
    return list(_open_items(lines, items))


def _open_items(lines: list[str], spans: list[list[int]]) -> Iterator[tuple[int, str]]:
    for start, end in spans:
        first = _MARKER.sub("", lines[start], count=1)
        rest = textwrap.dedent("\n".join(lines[start + 1 : end]))
        request = f"{first}\n{rest}".strip()
        if request and not _DONE.match(request):
            yield start + 1, request
