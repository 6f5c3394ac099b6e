"""Turn a review into a tree of headings, list items and paragraphs, less what it only quotes.

Markdown, plain text, YAML and simple HTML all arrive here. JSON is first rewritten as YAML, and
a table's rows become items with fields, so the later rules know one shape only.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from classifiers.judgments.patterns import any_of

# A block belongs to the nearest earlier one of less depth. Markdown's headings come first.
DEEPEST_HEADING = 6
_BOLD_TITLE, _NUMBERED_TITLE, _PARAGRAPH, _ITEM = 7, 8, 9, 10
_MAX_INDENT = 40
_TITLE_WORDS = 3

_HEADING = re.compile(r"(#{1,6})(?!\d) ?(.*)")
_BULLET = re.compile(r"(?:[-*+•◦▪–]|\(?\d{1,3}[.)]|\(?[a-z]\)|\[\d{1,3}\]) +(.*)")
_CHECKBOX = re.compile(r"(?:[\[(]([ xX✓✔*]?)[\])]|([☐⬜☑☒])) +(.*)")
_BOLD_LINE = re.compile(r"\W{0,4}(\*\*|__)[^*]{1,200}\1[:\s]{0,3}(?:\([^()]{0,60}\):?)?")
_CAPITALS = re.compile(r"[=\-\[\W]{0,12}[A-Z][A-Z \-/&]{3,40}(?:\(\d+\))?[=\-\]: ]{0,12}")
_RULED = any_of(
    r"[-=─━]{2,40} ?\w[^=─━]{1,80}[-=─━]{2,40}",
    r"(?:(?:previous|earlier|last|this|current|first|second) (?:review|round)|round \d)"
    r"(?: \(.{1,40}\))?",
)
_NUMBERED = any_of(r"\W{0,6}(?:\d{1,3}[.):]|[a-z]{1,2}-?\d{1,3}\b|(?:issue|finding) #?\d)")
_NUMBERED_SECTION = any_of(
    r"\d[.)] \W{0,2}(?:summary|verdict|decision|blockers|suggestions|nits"
    r"|(?:[\w-]+ )?issues)\W{0,3}",
)
_RULE = re.compile(r"[-=_*─━═ ]{3,}")
_TABLE_RULE = re.compile(r"[-:|+ ]{3,}")
_FIELD = re.compile(r"[\w ?/-]{1,30}(?::(?: |$)|=)")
_EMPHASIS = re.compile(r"\*{2,3}|(?<![\w*])[*_]{1,2}(?=[^\W_])|(?<=[^\s_*])[*_]{1,2}(?![\w*(])")
_STRUCK = re.compile(r"~~[^~]{1,1000}~~")


class Kind(Enum):
    HEADING = auto()
    ITEM = auto()
    PARAGRAPH = auto()
    FIELD = auto()  # A cell of a table's row, named for its column.


@dataclass(eq=False)
class Block:
    """One heading, item or paragraph, without its markup."""

    text: str
    kind: Kind
    depth: int
    ticked: bool | None = None  # None without a checkbox.
    struck: bool = False  # It opened with words that were struck through.
    parent: "Block | None" = field(default=None, repr=False)
    children: list["Block"] = field(default_factory=list)

    @property
    def is_code(self) -> bool:
        """Tell whether it is indented as far as Markdown's code is."""
        return self.kind is Kind.PARAGRAPH and self.depth >= _ITEM + 4

    @property
    def is_main_title(self) -> bool:
        """Tell whether it is the only top-level heading, which names the review and no section."""
        last_two = self.parent.children[-2:] if self.parent else []
        return [block for block in last_two if block.depth == 1] == [self]

    def ancestors(self) -> Iterator["Block"]:
        block = self
        while block.parent is not None:
            block = block.parent
            yield block

    def family(self) -> Iterator["Block"]:
        """Yield this block and all below it, in reading order."""
        yield self
        for child in self.children:
            yield from child.family()


def outline(lines: list[str]) -> Block:
    """Return the root of the tree that `lines` make."""
    root = Block("", Kind.HEADING, 0)
    path = [root]
    for block in _blocks(lines):
        while len(path) > 1 and not _holds(path[-1], block):
            path.pop()
        block.parent = path[-1]
        path[-1].children.append(block)
        path.append(block)
    return root


def _holds(parent: Block, block: Block) -> bool:
    if parent.kind is Kind.PARAGRAPH and block.kind is Kind.ITEM:
        introduces = parent.text.endswith(":") or _NUMBERED.match(parent.text)
        return (
            bool(introduces or len(parent.text.split()) <= _TITLE_WORDS)
            and parent.depth <= block.depth
        )
    if parent.kind is Kind.PARAGRAPH and block.depth == _NUMBERED_TITLE:
        return parent.text.endswith(":")
    return parent.depth < block.depth


def _blocks(lines: list[str]) -> list[Block]:
    blocks: list[Block] = []
    columns: list[str] = []
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        text = line.strip()
        if "|" not in text:
            columns = []
        if not text or _RULE.fullmatch(text) or _TABLE_RULE.fullmatch(text):
            continue
        if not columns and "|" in text and "|" in after and _TABLE_RULE.fullmatch(after):
            columns = _cells(text)
            blocks.append(Block(": ".join(columns), Kind.FIELD, _ITEM))
        elif columns or text.startswith("|"):
            blocks.extend(_row(columns, text))
        else:
            block = _block(line, underline=after.strip() if not before.strip() else "")
            if blocks and before.strip() and _continues(blocks[-1], block):
                blocks[-1].text += f" {block.text}"
            else:
                if blocks and _is_introduced(blocks[-1], block, adjacent=bool(before.strip())):
                    block.depth = _ITEM
                blocks.append(block)
    return blocks


def _block(line: str, underline: str) -> Block:
    text = line.strip()
    indent = min(len(line) - len(line.lstrip()), _MAX_INDENT)
    if heading := _HEADING.fullmatch(text):
        return _marked(heading[2].rstrip("# "), Kind.HEADING, len(heading[1]))
    if _NUMBERED_SECTION.fullmatch(text):
        return _marked(text, Kind.HEADING, _BOLD_TITLE)
    if bullet := _BULLET.fullmatch(text):
        return _marked(bullet[1], Kind.ITEM, _ITEM + indent)
    if _CHECKBOX.match(text):
        return _marked(text, Kind.ITEM, _ITEM + indent)
    if _RULE.fullmatch(underline) and len(text) < 60:
        return _marked(text, Kind.HEADING, 1 if "=" in underline else 2)
    if not indent and any(title.fullmatch(text) for title in (_BOLD_LINE, _CAPITALS, _RULED)):
        depth = _NUMBERED_TITLE if _NUMBERED.match(text) else _BOLD_TITLE
        return _marked(text.strip("=-─━ "), Kind.HEADING, depth)
    return _marked(text, Kind.PARAGRAPH, _ITEM + indent if indent else _PARAGRAPH)


def _marked(text: str, kind: Kind, depth: int) -> Block:
    ticked = None
    if box := _CHECKBOX.fullmatch(text):
        ticked, text = (box[1] or box[2] or " ") not in " ☐⬜", box[3]
    text = _EMPHASIS.sub("", text)
    struck = "~~" in text[:8] and bool(_STRUCK.search(text))
    return Block(" ".join(_STRUCK.sub("", text).split()), kind, depth, ticked, struck)


def _continues(previous: Block, block: Block) -> bool:
    """Tell whether `block` is only the next line of a wrapped sentence."""
    if block.kind is not Kind.PARAGRAPH or previous.kind in (Kind.HEADING, Kind.FIELD):
        return False
    if len(previous.text) > 5000 or previous.text.endswith((".", "!", "?", ":")):
        return False
    wrapped = block.text[:1].islower() or (len(previous.text) > 65 and " " in block.text)
    return wrapped and not _FIELD.match(block.text) and block.text[0].isascii()


def _is_introduced(previous: Block, block: Block, *, adjacent: bool) -> bool:
    """Tell whether a plain line belongs to a lead-in such as "Blockers:", as a list item would."""
    if block.depth != _PARAGRAPH or previous.kind is not Kind.PARAGRAPH or block.text.endswith(":"):
        return False
    if previous.text.endswith(":"):
        return adjacent or len(previous.text.split()) <= _TITLE_WORDS
    return adjacent and previous.depth == _ITEM


def _cells(row: str) -> list[str]:
    return [_EMPHASIS.sub("", cell).strip() for cell in row.strip("|").split("|")]


def _row(columns: list[str], row: str) -> Iterator[Block]:
    cells = _cells(row)
    named = list(zip(columns, cells, strict=False))
    if columns and cells[0].isdigit():
        cells = [f"{columns[0]} {cells[0]}", *cells[1:]] if columns[0].isalpha() else cells[1:]
    yield _marked((": " if len(cells) == 2 else " | ").join(cells), Kind.ITEM, _ITEM)
    for column, cell in named:
        yield _marked(f"{column}: {cell}", Kind.FIELD, _ITEM + 1)
