"""The one Markdown parser, for plans, reviews and evidence: CommonMark with tables."""

import functools
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token


@functools.cache
def parser() -> "MarkdownIt":
    """Return the shared parser, which is imported on first use. Do not reconfigure it."""
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table")


def tokens(text: str) -> "list[Token]":
    """Parse `text` into a flat list of block tokens, whose `map` gives their lines."""
    return parser().parse(text)
