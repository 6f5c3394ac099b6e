"""Finding the lines of a plan that are meant as headings."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from classifiers.base.markdown import parser
from statemachine.plans.labels import label_of

if TYPE_CHECKING:
    from markdown_it.token import Token

TEXT_LEVEL = 7  # The level of a line of text that serves as a heading: "**Step 1: Parse**".

_TIGHT = re.compile(r"^( {0,3}#{1,6})(?=phase)|^( {0,3}#{2,6})(?=[^#\s])", re.IGNORECASE)


def headings(lines: list[str]) -> Iterator[tuple[int, int, str]]:
    """Yield the line, level and text of each heading."""
    # An HTML block such as <details> would swallow the headings that follow it closely.
    text = "\n".join(_TIGHT.sub(r"\1\2 ", line) for line in lines)
    text = text.replace("\0", "").replace("<", "\0")
    tokens: list[Token] = []
    parser().block.parse(text, parser(), {}, tokens)
    for token, inline in pairwise(tokens):
        if not token.map or inline.type != "inline":
            continue
        line, title = token.map[0], inline.content.replace("\0", "<").partition("\n")[0]
        if token.type == "heading_open" and _is_meant(token, inline, lines[line]):
            yield line, int(token.tag[1]), title
        elif token.level == 0 and (label := label_of(title)) and label.is_set_off:
            yield line, TEXT_LEVEL, title


def _is_meant(heading: "Token", inline: "Token", line: str) -> bool:
    """Tell a heading from one that is quoted, and from a sentence with a rule right under it."""
    if heading.markup.startswith("#"):
        return not line.lstrip().startswith(">")
    is_sentence = re.search(r"[:\n]|\.$", inline.content) and heading.markup == "-"
    return heading.level == 0 and bool(label_of(line) or not is_sentence)
