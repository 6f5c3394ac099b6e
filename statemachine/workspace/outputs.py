"""Reading a task's output: whether it is evidence at all, and the lines that it may add for us."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from classifiers.base import markdown
from classifiers.base.errors import BadInput
from classifiers.base.text import one_line, printable, read_text
from classifiers.judgments import is_service_error

_PARSED = 50_000  # Characters from each end of a long output, where all that we look for is.
_MAX_FOLDERS = 20_000
_MAX_QUESTION = 4000
_FRONT_MATTER = re.compile(r"\A\s*+---\n(?:[\w-]+:.*\n)++---")
_COMMENT = re.compile(r"<!--[^<>]*-->")
# A label at the start of a line, in any dress: `Status: X`, `**Status:** X`, `- Status: X`.
_LABEL = r"(?im)^[ \t#*_>`+-]*+{}[ \t*_`]*+:[ \t*_`]*+(.*)"
_STATUS = re.compile(r"(?i)\W*+(done|blocked|too[ _-]?big)(?![^\W_])[\W_]*+(.*)")
_CITATION = re.compile(r"(?<![\w/.:@-])(/?[\w.-]++(?:/[\w.-]++)*+):\d")
_NO_FILE = re.compile(r"^[^.]*$|\.(?:\d+|com|org|net|io|dev|local|internal)$")
_NOTHING = re.compile(r"(?i)\W*(?:(?:nothing|none|n/a)(?: (?:in|for|from) this \w+)?)?\W*")
_IN_A_LIST = 3  # The parser's level for the text of a list's item.


class _Block(NamedTuple):
    kind: str  # `heading`, `prose` or `code`.
    text: str
    level: int
    line: int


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
        if not any(b.kind != "heading" and re.search(r"[^\W_]", b.text) for b in self._blocks):
            return f"{self.path} holds nothing but headings and white space."
        if is_service_error(self._text):
            return f"{self.path} holds only an error message: {one_line(self._text, 200)}"
        return None

    @property
    def question(self) -> str | None:
        """What a blocked agent asks, as written: what follows its status, or else its section."""
        word, rest, line = self._status
        if word != "blocked":
            return None
        after = "\n".join([rest, *self._lines[line + 1 :]]).strip()
        if re.search(r"[^\W_]", after):
            return after if len(after) <= _MAX_QUESTION else f"{after[:_MAX_QUESTION]}…"
        headings = (b.line for b in self._blocks if b.kind == "heading" and b.line < line)
        before = "\n".join(self._lines[max(headings, default=0) : line]).strip()
        if len(before) > _MAX_QUESTION:
            return f"…{before[-_MAX_QUESTION:]}"
        return before or "It does not say why."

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
        prose = (block.text for block in self._blocks if block.kind == "prose")
        return one_line(next(prose, ""), 600)

    @property
    def left_undone(self) -> list[str]:
        """The entries under that heading, each with what is nested in it."""
        entries: list[str] = []
        inside = False
        for block in self._blocks:
            if block.kind == "heading":
                inside = "undone" in block.text.lower()
            elif inside and block.kind == "prose":
                own = re.split(_LABEL.format("(?:status|no[ _-](?:test|change)s?)"), block.text)[0]
                if entries and block.level > _IN_A_LIST:
                    entries[-1] += f" {own}"
                elif not _NOTHING.fullmatch(own):
                    entries.append(own)
        return entries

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
    def _lines(self) -> list[str]:
        text = _FRONT_MATTER.sub("", self._text)
        if len(text) > 2 * _PARSED:
            text = f"{text[:_PARSED]}\n\n{text[-_PARSED:]}"
        return text.split("\n")

    @cached_property
    def _blocks(self) -> list[_Block]:
        # A comment leaves its line ends, so that each block keeps its place in `_lines`.
        text = _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), "\n".join(self._lines))
        tokens = markdown.tokens(text)
        kinds = {"heading_open": "heading", "paragraph_open": "prose"}
        return [
            _Block(
                kinds.get(last.type, "prose") if token.type == "inline" else "code",
                token.content,
                token.level,
                token.map[0] if token.map else 0,
            )
            for last, token in zip([*tokens[:1], *tokens], tokens, strict=False)
            if token.content
        ]

    @cached_property
    def _status(self) -> tuple[str, str, int]:
        """The status that ends it, the rest of that line, and the line's place in `_lines`."""
        for kind, text, _, start in reversed([b for b in self._blocks if b.kind != "code"]):
            for line in reversed(list(re.finditer(_LABEL.format("status"), text))):
                if status := _STATUS.match(line[1]):
                    return status[1].lower(), status[2], start + text.count("\n", 0, line.start())
            if kind == "heading" and not re.search("(?i)question|block", text):
                break  # A status further up is that of a section, such as a plan's phase.
        return "", "", 0

    def _reason(self, label: str) -> str | None:
        prose = (block.text for block in self._blocks if block.kind != "code")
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
