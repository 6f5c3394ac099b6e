"""The ways to rewrite one line so that it says done or open. Each is a `Mark`."""

import re

from statemachine.plans import status

COLOUR = re.compile(r"\x1b\[[\d;]{0,30}m")

_BOX = re.compile(r"\[([^\[\]]?)\](?!\()")
_HEADING_START = re.compile(rf"(?:{COLOUR.pattern}|[\s#])*")
_HEADING_END = re.compile(rf"(?: {{1,9}}#{{1,9}})?(?:{COLOUR.pattern}|\s){{0,99}}$")


def box(line: str, done: bool) -> str:
    def toggled(found: re.Match[str]) -> str:
        return found[0] if (found[1] in status.TICKS) == done else "[x]" if done else "[ ]"

    return _BOX.sub(toggled, line, count=1)


def value(line: str, done: bool, *, column: int) -> str:
    """Change the status that starts at `column`, in its own style. A remark after it stays."""
    for code in COLOUR.finditer(line):  # The column was counted without colour codes.
        column += len(code[0]) if code.start() <= column else 0
    old = status.VALUE.match(line, column)
    if not old or not (old["sign"] or old["word"]):
        return line
    sign = old["sign"] and ("✅" if done else "⬜") + " " * old["sign"].endswith(" ")
    word = old["word"] and ("Complete" if done else "Not started")
    if word and (old["word"].isupper() or old["word"].islower()):
        word = word.upper() if old["word"].isupper() else word.lower()
    return f"{line[:column]}{sign or ''}{old['gap']}{word or ''}{line[old.end() :]}"


def heading(line: str, done: bool, *, open_label: str = "") -> str:
    """Put a label at the end of the heading's text, in place of any status that it has."""
    if status.BOX.match(line):
        return box(line, done)
    start = len(line) - len(_HEADING_START.sub("", line, count=1))
    end = start + len(_HEADING_END.sub("", line[start:], count=1))
    label = "[COMPLETE]" if done else open_label
    text = f"{status.without_status(line[start:end])} {label}".rstrip()
    return line[:start] + text + line[end:]
