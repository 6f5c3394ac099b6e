"""Arrange a review's own words as a tree: each line under the title or the item that it is about.

Code, quotations and struck-out words are left out, since they may be someone else's verdict.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING

from classifiers.base.markdown import tokens
from classifiers.judgments.patterns import any_of
from classifiers.judgments.review.source import as_markdown, from_data
from classifiers.judgments.review.wording import words_of

if TYPE_CHECKING:
    from markdown_it.token import Token

# Titles that are no headings rank below those that are: a bold line, then a line ending in ":".
_BOLD, LEAD_IN = 7, 8
_WRAP_WIDTH = 60  # A shorter line was ended on purpose, and not by wrapping.

_FIELD = re.compile(
    r"(?:(?:verdict|stage|part) \w ?[—–:-] (?=spec|code|task|quality))?"
    r"(?P<label>[^:|?=]{1,60}?) ?(?:[:|?=]| [—–-] |(?= [✅❌])|(?<=verdict) (?=[^\w(&/]))"
    r" ?:? ?(?P<value>.*)",
    re.IGNORECASE,
)
_DECORATION = re.compile(r"^(?:[^\w+]|\d{1,2}[.)] )*|\([^()]{0,60}\)|[^\w)]{1,9}$")
_STRUCK = re.compile(r"~~[^~]{1,500}~~")
_OPENS_LINE = re.compile(r"[^\w`\"(]|[\w -]{1,30}(?: \([\w -]{1,20}\))?:(?: |$)")
_SHOWS_OWN_WORDS = any_of(r"\W{0,4}(?:\w+ )?(?:verdict|decision|blockers|blocking issues)\W{0,4}$")


class Kind(Enum):
    TITLE = auto()
    TEXT = auto()
    ITEM = auto()
    ROW = auto()
    CELL = auto()  # As "Header: content".


@dataclass(eq=False)
class Block:
    kind: Kind
    text: str = ""
    level: int = 0  # Of a title. A title holds what follows, up to the next one as high as itself.
    parent: "Block | None" = None
    children: "list[Block]" = field(default_factory=list)

    def add(self, kind: Kind, text: str = "", level: int = 0) -> "Block":
        self.children.append(Block(kind, text, level, self))
        return self.children[-1]

    def walk(self) -> "Iterator[Block]":
        """Yield everything under this block, in the order of the text."""
        for child in self.children:
            yield child
            yield from child.walk()

    def ancestors(self) -> "Iterator[Block]":
        """Yield what holds this block, nearest first, short of the root."""
        block = self.parent
        while block and block.parent:
            yield block
            block = block.parent

    @cached_property
    def label(self) -> str:
        """The words before the colon in "Label: value", or those of a line that has none."""
        found = _FIELD.match(self.text)
        words = words_of(found["label"] if found else self.text[:100])
        return " ".join(_DECORATION.sub("", words).split())

    @cached_property
    def value(self) -> str:
        found = _FIELD.match(self.text)
        return found["value"] if found else ""

    @property
    def is_heading(self) -> bool:
        return 0 < self.level < LEAD_IN

    @property
    def is_main_title(self) -> bool:
        holds_all = self.parent and not self.parent.parent and self.parent.children == [self]
        return self.level == 1 or bool(self.level and holds_all)


def outline(review: str) -> Block:
    """Return the root of the tree."""
    builder = _Builder()
    builder.read(as_markdown(review))
    return builder.root


class _Builder:
    def __init__(self) -> None:
        self.root = self.holder = Block(Kind.TITLE)
        self.last = ""  # The line before, which tells whose words a quotation or a fence holds.
        self.headers: list[str] = []

    def read(self, markdown: str, *, fenced: bool = False) -> None:
        stream = tokens(markdown)
        hidden_below: int | None = None
        for place, token in enumerate(stream):
            if hidden_below is not None:
                hidden_below = None if token.level == hidden_below else hidden_below
            elif token.type == "blockquote_open":
                # Straight under a heading, or as an alert, a quotation is only emphasis.
                is_alert = any(t.content.startswith("[!") for t in stream[place : place + 3])
                under_heading = stream[place - 1].type == "heading_close" and place > 0
                if not (under_heading or is_alert or _SHOWS_OWN_WORDS.match(self.last)):
                    hidden_below = token.level
                    self._end_lead_in()
            elif token.type in ("fence", "code_block") and not fenced:
                self._read_code(token, closing=token is stream[-1])
            elif token.type == "inline":
                self._read_inline(token, stream[place - 1])
            else:
                self._read_structure(token)

    def _read_structure(self, token: "Token") -> None:
        if token.type == "list_item_open":
            self.holder = self.holder.add(Kind.ITEM)
        elif token.type == "list_item_close":
            holders = (self.holder, *self.holder.ancestors())
            item = next(block for block in holders if block.kind is Kind.ITEM)
            self.holder = item.parent or self.root
        elif token.type == "table_open":
            self.headers = []
        elif token.type == "tr_open" and self.headers:
            self.holder.add(Kind.ROW)
        elif token.type == "hr":
            self._close_titles(_BOLD)
        elif token.type.endswith(("list_close", "table_close")):
            self._end_lead_in()

    def _read_code(self, token: "Token", *, closing: bool) -> None:
        """Read a fence that is the review or its verdict, and skip one that shows something."""
        data = from_data(token.content)
        whole = closing and not self.last and token.info in ("markdown", "md")
        # After a colon comes an illustration, unless the writer says that it is the review.
        shown = self.last.endswith(":") and not re.search(r"\b(?:my|the) review\b", self.last)
        opens_with_verdict = self.last and token.content.lower().startswith("verdict")
        concludes = closing and not shown and (data or opens_with_verdict)
        if whole or concludes or _SHOWS_OWN_WORDS.match(self.last):
            self.read(data or token.content, fenced=True)
        self._end_lead_in()

    def _read_inline(self, token: "Token", opening: "Token") -> None:
        lines = _lines(token)
        text = " ".join(line for line, _ in lines)
        if opening.type == "th_open":
            self.headers.append(text)
        elif opening.type == "td_open":
            row = self.holder.children[-1]
            row.text += f" | {text}" if row.children else text
            row.add(Kind.CELL, f"{self.headers[len(row.children)]}: {text}")
        elif opening.type == "heading_open":
            # A rule straight under a paragraph makes a heading of all its lines.
            for line, bold in lines[:-1]:
                self._add_line(line, bold)
            self._add_title(lines[-1][0], int(opening.tag[1]))
        elif text.startswith(("{", "[{")) and (data := from_data(token.content)):
            self.read(data, fenced=True)
        elif not text.startswith("$ "):  # A pasted command, with its output.
            for line, bold in lines:
                self._add_line(line, bold)
            if self.holder.children:
                self._end_lead_in()

    def _add_line(self, text: str, bold: bool) -> None:
        holder = self.holder
        if holder.kind is Kind.ITEM and not (holder.text or holder.children):
            holder.text = self.last = text or "(withdrawn)"
        elif text.endswith(":") or (bold and not text.endswith(".")):
            self._add_title(text, _BOLD if bold else LEAD_IN)
        elif text:
            self.last = holder.add(Kind.TEXT, text).text

    def _add_title(self, text: str, level: int) -> None:
        self._close_titles(level)
        if text:
            self.holder = self.holder.add(Kind.TITLE, text, level)
            self.last = text

    def _end_lead_in(self) -> None:
        """A lead-in holds only the one paragraph, list or table that follows it."""
        self._close_titles(LEAD_IN)

    def _close_titles(self, level: int) -> None:
        while self.holder.level >= level and self.holder.parent:
            self.holder = self.holder.parent


def _lines(inline: "Token") -> list[tuple[str, bool]]:
    """Return a paragraph's lines as plain text, unwrapped, each with whether it is all bold."""
    pieces: list[list[tuple[str, bool]]] = [[]]
    depth = 0
    for token in inline.children or ():
        depth += token.nesting if token.tag == "strong" else 0
        if token.type.endswith("break"):
            pieces.append([])
        elif token.type != "image":
            content = f"`{token.content}`" if token.type == "code_inline" else token.content
            pieces[-1].append((content, depth > 0))
    lines: list[tuple[list[str], bool]] = []
    for line in pieces:
        text = " ".join(_STRUCK.sub("", "".join(content for content, _ in line)).split())
        bold = {strong for content, strong in line if any(map(str.isalnum, content))} == {True}
        before = lines[-1][0][-1] if lines else ":"
        wrapped = text[:1].islower() or (len(before) > _WRAP_WIDTH and not text.isupper())
        if wrapped and not (bold or before.endswith(":") or _OPENS_LINE.match(text)):
            lines[-1][0].append(text)
        else:
            lines.append(([text], bold))
    return [(" ".join(parts), bold and len(parts) == 1) for parts, bold in lines]
