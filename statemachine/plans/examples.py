"""Hiding a plan's examples and comments before it is parsed.

CommonMark has no fence inside another of the same length, and lets an open fence or comment run
to the end. Plans hold both, and a parser would then hide real work. So fences nest here. If one
is left open there is no telling which, so none may hide a heading: an example taken for work gets
noticed, and lost work does not.
"""

import re
from itertools import accumulate

_FENCE = re.compile(r"\s*(?:(?:[-*+]|\d{1,3}[.)]) +)?(`{3,}+(?=[^`]*$)|~{3,}+(?=[^~]*$))(.*)")
_WRAPPER = re.compile(r"`{3,}(?:markdown|md)\s*", re.IGNORECASE)


def without_examples(lines: list[str]) -> list[str]:
    """Return `lines` with those in code fences and HTML comments made empty."""
    lines = _unwrapped(lines)
    last_comment_end = max((n for n, line in enumerate(lines) if "-->" in line), default=-1)
    shown: list[str] = []
    fences: list[tuple[str, int]] = []
    ends: dict[int, int] = {}
    in_comment = False
    for index, line in enumerate(lines):
        opens_comment = not fences and index <= last_comment_end and line.lstrip()[:4] == "<!--"
        if in_comment or opens_comment:
            in_comment, line = "-->" not in line, ""
        elif fence := _FENCE.match(line):
            marker, is_labelled, line = fence[1], bool(fence[2].strip()), ""
            if not fences or (is_labelled and marker == fences[-1][0]):
                fences.append((marker, index))
            elif not is_labelled and marker.startswith(fences[-1][0]):
                ends[fences.pop()[1]] = index
        shown.append(line)
    return _without_fenced(shown, ends, is_balanced=not fences)


def _without_fenced(lines: list[str], ends: dict[int, int], *, is_balanced: bool) -> list[str]:
    """Empty the lines from each key of `ends` to its value."""
    headings_so_far = list(accumulate(int(line.startswith("##")) for line in lines))
    shown, hidden_to = [], -1
    for index, line in enumerate(lines):
        end = ends.get(index, -1)
        if is_balanced or headings_so_far[end] == headings_so_far[index]:
            hidden_to = max(hidden_to, end)
        shown.append(line if index > hidden_to else "")
    return shown


def _unwrapped(lines: list[str]) -> list[str]:
    """Drop a fence around the whole document, as in an answer that was pasted from a chat."""
    for first, line in enumerate(lines):
        if line.startswith("#"):
            break
        if _WRAPPER.fullmatch(line):
            closer = line.strip().rstrip("markdownMARKDOWN")
            last = max((n for n, each in enumerate(lines) if each.strip() == closer), default=first)
            return ["" if n in (first, last) else each for n, each in enumerate(lines)]
    return lines
