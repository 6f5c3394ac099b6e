"""Cursor's form: a list of `todos` in the front matter.

It is read by line, since a mark must go back into its line, and since an unquoted colon in a
todo's text would stop a YAML parser.
"""

import re
from itertools import pairwise

from classifiers.base.text import slugify
from statemachine.plans.document import Document
from statemachine.plans.labels import title_of
from statemachine.plans.model import Mark, Part
from statemachine.plans.status import OPEN, meaning

_ITEM = re.compile(r"(\s*)- ")
_FIELD = re.compile(r"[\s-]*(\w+):\s*(?:[>|][+-]?\s*$)?(.*)")


def find(document: Document) -> list[Part]:
    """A plan has one list, or one for each of its `phases`."""
    lines = document.front_matter
    parts, end = [], 0
    for index, line in enumerate(lines):
        if index >= end and line.strip() == "todos:":
            end = _end_of_list(lines, index)
            items = [(n, item[1]) for n in range(index, end) if (item := _ITEM.match(lines[n]))]
            starts = [start for start, indent in items if indent == items[0][1]]
            parts += [_part(lines, range(*span)) for span in pairwise([*starts, end])]
    return parts


def _end_of_list(lines: list[str], key: int) -> int:
    """Return the first line that is not under the one at `key`. Items may be level with it."""
    depth = lines[key].index("todos:")
    inside = re.compile(rf"\s*$|\s*#|\s{{{depth}}}(?:\s|- )")
    return next((n for n in range(key + 1, len(lines)) if not inside.match(lines[n])), len(lines))


def _part(lines: list[str], span: range) -> Part:
    marks: list[tuple[int, Mark]] = []
    fields: dict[str, list[str]] = {}
    name = "content"
    for line in span:
        text = lines[line].strip(" -")
        if found := _FIELD.match(lines[line]):
            name, text = found.groups()
            if name == "status":
                marks.append((line, _mark))
        fields.setdefault(name, []).append(text)
    values = {name: " ".join(texts).strip(" \"'") for name, texts in fields.items()}
    stated = meaning(values.get("status", ""))
    return Part(
        key=slugify(values.get("id", ""), separator="-"),
        name=title_of(values.get("content") or values.get("id", "")),
        lines=span,
        skipped=None if stated == OPEN else stated,
        marks=marks,
    )


def _mark(line: str, done: bool) -> str:
    value = "completed" if done else "pending"
    return re.sub(r"""(status:[ \t]?\s*["']?)[\w-]*""", rf"\g<1>{value}", line, count=1)
