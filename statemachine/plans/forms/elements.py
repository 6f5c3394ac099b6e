"""GSD's form: `<task>` elements in Markdown, which is not XML that a parser would take."""

import re

from statemachine.plans.document import Document
from statemachine.plans.labels import label_of, title_of
from statemachine.plans.model import Part
from statemachine.plans.status import OPEN, heading_status, meaning

_START = re.compile(r"\s*(?:<tasks>\s*)?<(?:task|feature)(?:\s[^<>]*)?>")
_END = re.compile(r"</(?:task|feature)>")
_NAMES = [
    re.compile(pattern)
    for pattern in (
        r"<(?:name|title|n)>\s*([^\n]{1,300}?)\s*</",
        r'\A[^>]*\b(?:name|title)="([^"]+)"',
        r">\s*([^<\s][^<\n]*)",
    )
]
_STATUS = re.compile(r'\A[^>]*\bstatus="([^"]*)"|<status>([^<]*)<')


def find(document: Document) -> list[Part]:
    starts = [index for index, line in enumerate(document.lines) if _START.match(line)]
    return [
        _part(document, range(start, following))
        for start, following in zip(starts, [*starts[1:], len(document.lines)], strict=False)
    ]


def _part(document: Document, room: range) -> Part:
    last = next((line for line in room if _END.search(document.lines[line])), room[-1])
    text = "\n".join(document.lines[room.start : last + 1])
    name = next((found[1] for pattern in _NAMES if (found := pattern.search(text))), "")
    stated = _STATUS.search(text)
    skipped = meaning(stated[1] or stated[2] or "") if stated else heading_status(name)
    label = label_of(name)
    return Part(
        key=label.number if label else "",
        name=label.name if label else title_of(name),
        lines=range(room.start, last + 1),
        skipped=None if skipped == OPEN else skipped,
    )
