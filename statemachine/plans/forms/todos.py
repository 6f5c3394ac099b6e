"""Cursor's form: a list of `todos` in the front matter.

It is read by line, since a mark must go back into its line, and since an unquoted colon in a
todo's text would stop a YAML parser.
"""

import re

from classifiers.base.text import slugify
from statemachine.plans.document import Document
from statemachine.plans.labels import title_of
from statemachine.plans.model import Part
from statemachine.plans.status import OPEN, meaning

_ITEM = re.compile(r"(\s*)- ")
_FIELD = re.compile(r"[\s-]*(\w+):\s*(?:[>|][+-]?\s*$)?(.*)")


def find(document: Document) -> list[Part]:
    lines = document.front_matter
    start = next((n + 1 for n, line in enumerate(lines) if line.rstrip() == "todos:"), len(lines))
    end = next((n for n in range(start, len(lines)) if re.match(r"\w|---", lines[n])), start)
    items = [(n, item[1]) for n in range(start, end) if (item := _ITEM.match(lines[n]))]
    starts = [line for line, indent in items if indent == items[0][1]]
    return [
        _part(lines, range(first, following))
        for first, following in zip(starts, [*starts[1:], end], strict=False)
    ]


def _part(lines: list[str], span: range) -> Part:
    part = Part("", "", span)
    fields: dict[str, list[str]] = {}
    name = "content"
    for line in span:
        text = lines[line].strip(" -")
        if found := _FIELD.match(lines[line]):
            name, text = found.groups()
            if name == "status":
                part.marks.append((line, _mark))
        fields.setdefault(name, []).append(text)
    values = {name: " ".join(texts).strip(" \"'") for name, texts in fields.items()}
    part.key = slugify(values.get("id", ""), separator="-")
    part.name = title_of(values.get("content") or values.get("id") or "Todo")
    stated = meaning(values.get("status", ""))
    part.skipped = None if stated == OPEN else stated
    return part


def _mark(line: str, done: bool) -> str:
    value = "completed" if done else "pending"
    return re.sub(r"""(status:[ \t]?\s*["']?)[\w-]*""", rf"\g<1>{value}", line, count=1)
