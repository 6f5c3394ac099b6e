"""Reading a task's output: whether it is evidence at all, and the lines that it may add for us."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path

from classifiers.base import markdown
from classifiers.base.errors import BadInput
from classifiers.base.text import one_line, printable, read_text
from classifiers.judgments import is_service_error

_PARSED = 50_000  # Characters from each end of a long output, where all that we look for is.
_MAX_FOLDERS = 20_000
_FRONT_MATTER = re.compile(r"\A\s*+---\n(?:[\w-]+:.*\n)++---")
_COMMENT = re.compile(r"<!--[^<>]*-->")
# A label at the start of a line, in any dress: `Status: X`, `**Status:** X`, `- Status: X`.
_LABEL = r"(?im)^[ \t#*_>`+-]*+{}[ \t*_`]*+:[ \t*_`]*+(.*)"
_STATUS = re.compile(r"(?i)\W*+(done|blocked|too[ _-]?big)(?![^\W_])[\W_]*+(.*)")
_CITATION = re.compile(r"(?<![\w/.:@-])(/?[\w.-]++(?:/[\w.-]++)*+):\d")
_NO_FILE = re.compile(r"^[^.]*$|\.(?:\d+|com|org|net|io|dev|local|internal)$")
_NOTHING = re.compile(r"(?i)\W*(?:nothing|none|n/a)?\W*")


class Output:
    def __init__(self, path: Path) -> None:
        self.path, self._text, self._unreadable = path, "", None
        try:
            self._text = printable(read_text(path, lenient=True))
        except BadInput as error:
            self._unreadable = str(error) if path.is_file() else f"{path} does not exist."

    @property
    def problem(self) -> str | None:
        """What keeps it from being evidence of any work."""
        if self._unreadable or self.question or self.too_big:
            return self._unreadable
        if not any(kind != "heading" and re.search(r"[^\W_]", text) for kind, text in self._blocks):
            return f"{self.path} holds nothing but headings and white space."
        if is_service_error(self._text):
            return f"{self.path} holds only an error message: {one_line(self._text, 200)}"
        return None

    @property
    def question(self) -> str | None:
        """What a blocked agent asks: the text after its status, or else the passage before."""
        status, before, after = self._status
        return (
            one_line(after or before or "It does not say why.", 2000)
            if status == "blocked"
            else None
        )

    @property
    def too_big(self) -> bool:
        return self._status[0].startswith("too")

    @property
    def no_change(self) -> str | None:
        return self._reason("no[ _-]changes?")

    @property
    def no_test(self) -> str | None:
        return self._reason("no[ _-]tests?")

    @property
    def opening(self) -> str:
        """The first few lines of prose, which the prompt asks to be the answer."""
        prose = (text for kind, text in self._blocks if kind == "prose")
        return one_line(next(prose, ""), 600)

    @property
    def left_undone(self) -> str:
        lines, inside = [], False
        for kind, text in self._blocks:
            if kind == "heading":
                inside = "undone" in text.lower()
            elif inside and kind == "prose":
                own = re.split(_LABEL.format("(?:status|no[ _-](?:test|change)s?)"), text)[0]
                lines += [] if _NOTHING.fullmatch(own) else [one_line(own, 300)]
        return "\n".join(lines[:10])

    @property
    def cited_files(self) -> list[str]:
        """The files that it cites as `path:line`."""
        names = dict.fromkeys(_CITATION.findall(self._text))
        return [name for name in names if not _NO_FILE.search(name) and len(name) < 250][:200]

    def repeats(self, prompt: str) -> bool:
        """Tell whether it is long enough to judge, and nearly all of it stands in `prompt`."""
        own, given = (set(pairwise(re.findall(r"\w+", text))) for text in (self._text, prompt))
        return len(own) >= 15 and len(own & given) >= 0.9 * len(own)

    @cached_property
    def _blocks(self) -> list[tuple[str, str]]:
        """Its passages in order, each as a `heading`, `prose` or `code`."""
        text = _COMMENT.sub("", _FRONT_MATTER.sub("", self._text))
        if len(text) > 2 * _PARSED:
            text = f"{text[:_PARSED]}\n\n{text[-_PARSED:]}"
        tokens = markdown.tokens(text)
        kinds = {"heading_open": "heading", "paragraph_open": "prose"}
        return [
            (kinds.get(last.type, "prose") if token.type == "inline" else "code", token.content)
            for last, token in zip([*tokens[:1], *tokens], tokens, strict=False)
            if token.content
        ]

    @cached_property
    def _status(self) -> tuple[str, str, str]:
        """The status that ends it, with the passage before that and the text after."""
        after: list[str] = []
        blocks = [block for block in self._blocks if block[0] != "code"]
        for index in reversed(range(len(blocks))):
            kind, text = blocks[index]
            for line in reversed(list(re.finditer(_LABEL.format("status"), text))):
                if status := _STATUS.match(line[1]):
                    before = text[: line.start()].strip() or (blocks[index - 1][1] if index else "")
                    rest = " ".join([status[2], text[line.end() :], *reversed(after)])
                    return status[1].lower(), before, rest.strip()
            if kind == "heading" and not re.search("(?i)question|block", text):
                break  # A status further up is that of a section, such as a plan's phase.
            after += [text] if kind == "prose" else []
        return "", "", ""

    def _reason(self, label: str) -> str | None:
        prose = (text for kind, text in self._blocks if kind != "code")
        found = (match[1] for text in prose for match in re.finditer(_LABEL.format(label), text))
        return next((one_line(each, 300) for each in found if re.search(r"\w", each)), None)


def absent_among(names: Sequence[str], root: Path) -> list[str]:
    """List the names that are no file, from `root` or by their last part anywhere below it."""
    absent = [name for name in names if not os.path.exists(root / name)]
    for _, folders, files in islice(os.walk(root), _MAX_FOLDERS if absent else 0):
        folders[:] = [name for name in folders if name not in (".git", ".wfsm")]
        present = set(files)
        absent = [name for name in absent if os.path.basename(name) not in present]
    return absent
