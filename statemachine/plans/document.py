"""A plan's outline: its sections and its checkboxes, with the lines on which they stand."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from statemachine.plans.edits import COLOUR
from statemachine.plans.examples import without_examples
from statemachine.plans.headings import headings
from statemachine.plans.labels import label_of
from statemachine.plans.model import MAX_HEADINGS, BadPlan
from statemachine.plans.status import BOX, DEFERRED, box_status, heading_status
from statemachine.plans.tables import status_cells
from statemachine.plans.topics import CHECKS, Topic, topic_of, topic_of_item

_LINE_LIMIT = 1000  # Patterns see no more of a line, which keeps reading linear.

_YAML_FIELD = re.compile(r"[\w-]+:(?:\s|$)")
_IN_LIST = re.compile(r"\s|-?\[|[-*+•]\s|\d+[.)] ")
_LEAD_IN = re.compile(r"(?:\*\*[\w -]+:?\*\*:?|[\w -]+:)\s*")
_ITEM_NUMBER = re.compile(r"\**(\d+)(?:\.0?\s|(\.[1-9]))")


class Section:
    def __init__(self, title: str, level: int, lines: range, parent: "Section | None") -> None:
        self.title, self.level, self.parent = title, level, parent
        self.lines = lines  # From the heading to the end of the last subsection.
        self.label = label_of(title)
        self.status = heading_status(title)
        self.topic: Topic | None = topic_of(title) or (parent.topic if parent else None)
        self.is_put_off: bool = (
            self.topic is Topic.LATER
            or self.status == DEFERRED
            or bool(parent and parent.is_put_off)
        )

    def lineage(self) -> Iterator["Section"]:
        """Yield this section, then those around it."""
        yield self
        if self.parent:
            yield from self.parent.lineage()


@dataclass(eq=False)
class Box:
    text: str
    lines: range  # With all that belongs under it.
    skipped: str | None
    section: Section
    parent: "Box | None"
    topic: Topic | None  # The section's, unless its text or a lead-in such as "Criteria:" says.
    is_optional: bool  # It has Kiro's `*`, or is under a box that has.


class Document:
    def __init__(self, text: str, name: str) -> None:
        self.name = name
        self.source = text.split("\n")
        lines = [COLOUR.sub("", line[:_LINE_LIMIT]).replace("\xa0", " ") for line in self.source]
        self.front_matter = _front_matter(lines)
        body = len(self.front_matter)
        self.lines = [""] * body + without_examples(lines[body:])
        self._check_size(sum(line.startswith("#") for line in self.lines))
        self.root = Section("", 0, range(len(lines)), None)
        self.title, self.sections = self._outline()
        self.boxes = self._boxes()
        self.status_cells = status_cells(self.lines)

    @cached_property
    def labels_open_work(self) -> bool:
        return any("[NOT STARTED]" in section.title for section in self.sections)

    def boxes_in(self, lines: range) -> list[Box]:
        return _starting_in(self.boxes, lines)

    def sections_in(self, lines: range) -> list[Section]:
        return _starting_in(self.sections, lines)

    def own_lines(self, section: Section) -> range:
        """Return the lines under a heading, up to the next heading of any level."""
        under = section.lines[1:]
        inner = self.sections_in(under)
        return range(under.start, inner[0].lines.start) if inner else under

    def _check_size(self, heading_count: int) -> None:
        if heading_count > MAX_HEADINGS:
            raise BadPlan(
                f"{self.name} has more than {MAX_HEADINGS:,} headings.",
                "Split it into several plans.",
            )

    def _outline(self) -> tuple[str, list[Section]]:
        """Return the document's title, and the sections under it."""
        found = list(headings(self.lines))
        self._check_size(len(found))
        levels, title = [level for _, level, _ in found], ""
        if levels[:1] == [1] and levels.count(1) == 1:
            title = found[0][2]
            # "# Phase 2 of the migration" is a unit only if nothing under it is numbered.
            label = label_of(title)
            if not label or label.word != "phase" or any(label_of(t) for _, _, t in found[1:]):
                del found[0]
        sections, parent = [], self.root
        for line, level, text in found:
            while parent.parent and parent.level >= level:
                parent.lines, parent = range(parent.lines.start, line), parent.parent
            parent = Section(text, level, range(line, len(self.lines)), parent)
            sections.append(parent)
        return title, sections

    def _boxes(self) -> list[Box]:
        """Nest boxes by indentation alone: plans indent by more and less than CommonMark allows."""
        starts = {section.lines.start: section for section in self.sections}
        boxes: list[Box] = []
        around: list[tuple[int, Box]] = []
        section, topic = self.root, None
        for index, line in enumerate(self.lines):
            if not line.strip():
                continue
            section, found = starts.get(index, section), BOX.match(line)
            if index in starts or not _IN_LIST.match(line):
                topic = (topic_of(line) if _LEAD_IN.fullmatch(line) else None) or section.topic
            indent = len(wide := line.expandtabs(4)) - len(wide.lstrip())
            while around and (indent <= around[-1][0] or index in starts):
                if found and index not in starts and _is_subtask(found["text"], around[-1][1]):
                    break
                ended = around.pop()[1]
                ended.lines = range(ended.lines.start, index)
            if found:
                if section.topic in CHECKS and _carries_number(found["text"], section):
                    section.topic = topic = None
                parent = around[-1][1] if around else None
                skipped = box_status(found, parent.skipped if parent else None)
                if not skipped and (section.is_put_off or topic is Topic.LATER):
                    skipped = DEFERRED
                lines = range(index, len(self.lines))
                is_optional = bool(found["optional"] or (parent and parent.is_optional))
                own_topic = topic_of_item(found["text"]) or topic
                box = Box(found["text"], lines, skipped, section, parent, own_topic, is_optional)
                boxes.append(box)
                around.append((indent, box))
        return boxes


_Placed = TypeVar("_Placed", Box, Section)


def _starting_in(items: list[_Placed], lines: range) -> list[_Placed]:
    def place(line: int) -> int:
        return bisect_left(items, line, key=lambda item: item.lines.start)

    return items[place(lines.start) : place(lines.stop)]


def _is_subtask(text: str, box: Box) -> bool:
    """Whether an item is numbered "2.1" after a box numbered "2.". Kiro may not indent it."""
    inner, outer = _ITEM_NUMBER.match(text), _ITEM_NUMBER.match(box.text)
    return bool(inner and outer and inner[2] and not outer[2] and inner[1] == outer[1])


def _carries_number(text: str, section: Section) -> bool:
    """Whether an item is numbered "3.1" under "3. Review", and so is work whatever the heading."""
    item = _ITEM_NUMBER.match(text)
    return bool(item and item[2] and section.label and section.label.number == item[1])


def _front_matter(lines: list[str]) -> list[str]:
    """Return the lines up to the end of the YAML block that opens the document, if one does."""
    rules = [index for index, line in enumerate(lines) if line.rstrip() == "---"][:2]
    if len(rules) < 2 or any(line.strip() and line[:4] != "<!--" for line in lines[: rules[0]]):
        return []
    block = lines[rules[0] + 1 : rules[1]]
    is_yaml = _YAML_FIELD.match("\n".join(block).lstrip()) and not any(
        line.startswith(("##", "- [")) for line in block
    )
    return lines[: rules[1] + 1] if is_yaml else []
