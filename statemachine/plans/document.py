"""A plan's outline: its sections and its checkboxes, with the lines on which they stand."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

from classifiers.base.markdown import parser
from statemachine.plans.examples import without_examples
from statemachine.plans.labels import label_of
from statemachine.plans.status import BOX, box_status
from statemachine.plans.topics import Topic, topic_of

if TYPE_CHECKING:
    from markdown_it.token import Token

LINE_LIMIT = 1000  # Patterns see no more of a line, which keeps reading linear.
BOLD_LEVEL = 7  # The level of a line of text that serves as a heading.

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_TIGHT_HEADING = re.compile(r"^( {0,3}#{1,6})(?=phase)|^( {0,3}#{2,6})(?=[^#\s])", re.IGNORECASE)
_FIELD = re.compile(r"[\w-]+:(?:\s|$)")


@dataclass(eq=False)
class Section:
    title: str
    level: int
    lines: range  # From the heading to the end of the last subsection.
    parent: "Section | None"

    def lineage(self) -> Iterator["Section"]:
        """Yield this section, then those around it."""
        yield self
        if self.parent:
            yield from self.parent.lineage()

    @cached_property
    def topic(self) -> Topic | None:
        """What the heading, or else the nearest one above it, says that the section is for."""
        above = self.parent.topic if self.parent else None
        return above if above is Topic.LATER else topic_of(self.title) or above


@dataclass(eq=False)
class Box:
    text: str
    lines: range  # With all that is indented under it.
    skipped: str | None
    section: Section
    parent: "Box | None"


class Document:
    def __init__(self, text: str, name: str) -> None:
        self.name = name
        self.source = text.split("\n")
        lines = [_COLOUR.sub("", line[:LINE_LIMIT]).replace("\xa0", " ") for line in self.source]
        self.front_matter = _front_matter(lines)
        body = len(self.front_matter)
        self.lines = [""] * body + without_examples(lines[body:])
        self.root = Section("", 0, range(len(lines)), None)
        self.title = ""
        self.sections = self._sections()
        self.boxes = self._boxes()

    def boxes_in(self, lines: range) -> list[Box]:
        first, last = (
            bisect_left(self.boxes, line, key=lambda box: box.lines.start)
            for line in (lines.start, lines.stop)
        )
        return self.boxes[first:last]

    def own_lines(self, section: Section) -> range:
        """Return the lines under a heading, up to the next heading of any level."""
        first = section.lines.start + 1
        place = bisect_left(self.sections, first, key=lambda each: each.lines.start)
        following = self.sections[place : place + 1]
        return range(first, following[0].lines.start if following else len(self.lines))

    def _sections(self) -> list[Section]:
        headings = list(_headings(self.lines))
        levels = [level for _, level, _ in headings]
        if levels[:1] == [1] and levels.count(1) == 1:
            self.title = headings[0][2]
            # "# Phase 2 of the migration" above other units is only the document's title.
            if not label_of(self.title) or any(label_of(text) for _, _, text in headings[1:]):
                del headings[0]
        sections, parent = [], self.root
        for line, level, text in headings:
            while parent.parent and parent.level >= level:
                parent.lines, parent = range(parent.lines.start, line), parent.parent
            parent = Section(text, level, range(line, len(self.lines)), parent)
            sections.append(parent)
        return sections

    def _boxes(self) -> list[Box]:
        """Nest boxes by indentation alone: plans indent by more and less than CommonMark allows."""
        starts = {section.lines.start: section for section in self.sections}
        boxes: list[Box] = []
        around: list[tuple[int, Box]] = []
        section = self.root
        for index, line in enumerate(self.lines):
            if not line.strip():
                continue
            section = starts.get(index, section)
            indent = len(wide := line.expandtabs(4)) - len(wide.lstrip())
            while around and (indent <= around[-1][0] or index in starts):
                ended = around.pop()[1]
                ended.lines = range(ended.lines.start, index)
            if found := BOX.match(line):
                parent = around[-1][1] if around else None
                skipped = box_status(found, parent.skipped if parent else None)
                box = Box(found["text"], range(index, len(self.lines)), skipped, section, parent)
                boxes.append(box)
                around.append((indent, box))
        return boxes


def _front_matter(lines: list[str]) -> list[str]:
    """Return the lines up to the end of the YAML block that opens the document, if one does."""
    rules = [index for index, line in enumerate(lines) if line.rstrip() == "---"][:2]
    if len(rules) < 2 or any(line.strip() for line in lines[: rules[0]]):
        return []
    block = lines[: rules[1] + 1]
    is_yaml = _FIELD.match(block[rules[0] + 1]) and not any(n.startswith("##") for n in block)
    return block if is_yaml else []


def _headings(lines: list[str]) -> Iterator[tuple[int, int, str]]:
    """Yield the line, level and text of each heading."""
    # An HTML block such as <details> would swallow the headings that follow it closely.
    text = "\n".join(_TIGHT_HEADING.sub(r"\1\2 ", line).replace("<", "\0") for line in lines)
    tokens: list[Token] = []
    parser().block.parse(text, parser(), {}, tokens)
    for token, inline in pairwise(tokens):
        if not token.map or inline.type != "inline":
            continue
        line, title = token.map[0], inline.content.replace("\0", "<").partition("\n")[0]
        if token.type == "heading_open" and _is_meant(token, title, lines[line]):
            yield line, int(token.tag[1]), title
        elif token.level == 0 and (label := label_of(title)) and label.is_set_off:
            yield line, BOLD_LEVEL, title


def _is_meant(heading: "Token", title: str, line: str) -> bool:
    """Tell a heading from one that is quoted, and from a sentence with a rule right under it."""
    if heading.markup.startswith("#"):
        return not line.lstrip().startswith(">")
    return heading.level == 0 and bool(label_of(title) or not re.search(r":|\.$", title))
