"""Telling a Markdown document's own lines from its examples and its comments."""

import re

LINE_LIMIT = 1000  # Patterns see no more of a line, which keeps reading linear.

# A line's index in the document, and its text.
Line = tuple[int, str]

_FENCE = re.compile(r"\s*(?:(?:[-*+]|\d{1,3}[.)]) +)?(`{3,}(?=[^`]*$)|~{3,})(.*)")
_WRAPPER = re.compile(r"```(?:markdown|md)\s*", re.IGNORECASE)


def prose_lines(text: str) -> list[Line]:
    """Return the lines that are not blank, in a code fence or in an HTML comment.

    If a fence or a comment is never closed, there is no telling what it was meant to hide. Every
    line is then returned, because an example taken for work gets noticed and lost work does not.
    """
    lines = [
        (index, line[:LINE_LIMIT].replace("\N{NO-BREAK SPACE}", " "))
        for index, line in enumerate(text.split("\n"))
        if line.strip()
    ]
    shown = _outside_blocks(_unwrapped(lines))
    return lines if shown is None else shown


def _unwrapped(lines: list[Line]) -> list[Line]:
    """Drop a fence around the whole document, as in an answer that was pasted from a chat."""
    first = next((each for each in lines if each[1][0] == "#" or _WRAPPER.fullmatch(each[1])), None)
    if first is None or first[1][0] == "#":
        return lines
    last = next((each for each in reversed(lines) if each[1].strip() == "```"), None)
    return [each for each in lines if each not in (first, last)]


def _outside_blocks(lines: list[Line]) -> list[Line] | None:
    """Return the lines outside fences and comments, or None if one of those is left open."""
    shown: list[Line] = []
    fences: list[str] = []
    in_comment = False
    for index, line in lines:
        if in_comment or (not fences and line.lstrip().startswith("<!--")):
            in_comment = "-->" not in line
        elif marker := _FENCE.match(line):
            _open_or_close(fences, marker[1], is_labelled=bool(marker[2].strip()))
        elif not fences:
            shown.append((index, line))
    return None if fences or in_comment else shown


def _open_or_close(fences: list[str], marker: str, *, is_labelled: bool) -> None:
    # Markdown has no fence inside another of the same length, but people write them.
    if not fences or (is_labelled and marker == fences[-1]):
        fences.append(marker)
    elif not is_labelled and marker.startswith(fences[-1]):
        fences.pop()
