"""Reading a task's output: whether it is evidence at all, and the lines that it may add for us."""

import os
import re
from collections.abc import Iterator, Sequence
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
_OWN_LINES = re.compile(_LABEL.format("(?:status|no[ _-](?:test|change)s?)"))
_UNDONE = re.compile(r"(?im)^[*_]*+left undone[*_]*+(?::[ \t*_]*+|$)")
_PHASE = re.compile(r"(?i)[\W_]*+(?:phase|task|step|stage|milestone) \d")
_STATUS = re.compile(r"(?i)\W*+(done|blocked|too[ _-]?big|partial|incomplete)(?![^\W_])[\W_]*+(.*)")
_CITATION = re.compile(r"(?<![\w/.:@-])(/?[\w.-]++(?:/[\w.-]++)*+):\d")
_NO_FILE = re.compile(r"^[^.]*$|\.(?:\d+|com|org|net|io|dev|local|internal)$")
_NOTHING = re.compile(
    r"(?is)[\W_]*+(?:$|(?:nothing|none|n/a)"
    r"(?:[ *_]*+(?:$|[^\w ])| (?:else|further|remains|(?:(?:is|was) )?left|(?:in|for|from) this)\b)"
    r"(?!.*(?:\b(?:but|except|apart|other than|however|only|not|deferred|skipped)|n['’]t)\b))"
)
_NO_REASON = re.compile(r"(?i)[\W_]*+(?:none|n/a)?[\W_]*+")
_IN_A_LIST = 3  # The parser's level for the text of a list's item.
_DEEPEST_HEADING = 6


class _Block(NamedTuple):
    kind: str  # `heading`, `prose` or `code`.
    text: str
    level: int  # A heading's rank, or how deeply any other block is nested.
    line: int


class _Status(NamedTuple):
    word: str = ""  # As written.
    rest: str = ""  # Of its line.
    line: int = 0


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
        if word.lower() != "blocked":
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
        return self._status.word.lower().startswith("too")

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
        """The entries under that heading or label, each with what is nested in it."""
        entries: list[str] = []
        depth = 0  # Of the heading whose section is being read.
        for block in self._blocks:
            text = block.text
            if block.kind == "heading":
                if not 0 < depth < block.level:
                    depth = block.level if "undone" in text.lower() else 0
                continue
            if block.kind == "prose" and (label := _UNDONE.search(text)):
                depth, text = depth or _DEEPEST_HEADING, text[label.end() :]
            if depth and block.kind == "prose":
                own = _OWN_LINES.split(text)[0].strip()
                if entries and block.level > _IN_A_LIST:
                    entries[-1] += f" {own}"
                elif not _NOTHING.match(own):
                    entries.append(own)
        if self.too_big:
            return [*entries, "The rest, which was found too big."]
        is_partial = self._status.word.lower() in ("partial", "incomplete")
        return entries or (["Some of it, says its status."] if is_partial else [])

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
                int(last.tag[1]) if last.type == "heading_open" else token.level,
                token.map[0] if token.map else 0,
            )
            for last, token in zip([*tokens[:1], *tokens], tokens, strict=False)
            if token.content
        ]

    @cached_property
    def _status(self) -> _Status:
        """The last status in capitals, as the prompt has it, or else one in the last section."""
        headings = [block for block in self._blocks if block.kind == "heading"]
        end = max(
            (b.line for b in headings if not re.search("(?i)question|block", b.text)), default=0
        )
        phases = [block.line for block in headings if _PHASE.match(block.text)]
        # In a plan, a status before the last phase or right under its heading is a phase's own.
        of_phases = range(phases[0], self._line_after(phases[-1]) + 1) if phases[1:] else ()
        stated = [
            _Status(found[1], found[2], line)
            for line, value in self._labelled("status")
            if (found := _STATUS.match(value)) and line not in of_phases
            # Under a heading "Status", a sentence may merely begin with such a word.
            if found[1].isupper() or _OWN_LINES.search(self._lines[line])
        ]
        # A reviewer that goes on to its verdict has said what it thinks of the change.
        verdict = max((line for line, _ in self._labelled("verdict")), default=0)
        capitals = [each for each in stated if each.word.isupper() and each.line >= verdict]
        return (capitals or [each for each in stated if each.line >= end] or [_Status()])[-1]

    def _reason(self, label: str) -> str | None:
        values = (value for _, value in self._labelled(label) if not _OWN_LINES.match(value))
        return next(
            (one_line(each, 300) for each in values if not _NO_REASON.fullmatch(each)), None
        )

    def _labelled(self, label: str) -> Iterator[tuple[int, str]]:
        """Yield each value of a label, and its line. One that stands alone has the next line's."""
        for kind, text, _, start in (b for b in self._blocks if b.kind != "code"):
            ending = ":" if kind == "heading" and ":" not in text else ""
            for found in re.finditer(_LABEL.format(label), text + ending):
                line = start + text.count("\n", 0, found.start())
                if found[1].strip():
                    yield line, found[1]
                elif (below := self._line_after(line)) != line:
                    yield below, self._lines[below]

    def _line_after(self, line: int) -> int:
        """Find the next line that is not blank, or stay on the last."""
        return next((n for n in range(line + 1, len(self._lines)) if self._lines[n].strip()), line)


def absent_among(names: Sequence[str], root: Path) -> list[str]:
    """List the names that are no file, from `root` or by their last part anywhere below it."""
    absent = [name for name in names if not os.path.exists(root / name)]
    for _, folders, files in islice(os.walk(root), _MAX_FOLDERS if absent else 0):
        folders[:] = [name for name in folders if name not in (".git", ".wfsm")]
        present = set(files)
        absent = [name for name in absent if os.path.basename(name) not in present]
    return absent
