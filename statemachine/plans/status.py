"""How plans say that work is done, put off or open: in boxes, headings and status lines.

A status stands at the start or the end of a heading. In the middle it is part of the title, as in
"Strip the [DONE] sentinel".
"""

import re

TICKED, COMPLETE, DEFERRED, OPEN = "ticked", "marked complete", "deferred", "open"

_DONE = r"completed?|done|finished|implemented|shipped|merged"
_PUT_OFF = (
    r"deferred|skipped|postponed|cancell?ed|dropped|abandoned|obsolete|superseded|descoped"
    r"|on hold|future|later|out of scope|post-mvp|won'?t (?:do|fix)|not needed"
)
_OPEN = r"not[ _]started|in[ _-]progress|blocked|pending|to ?do|wip|partial(?:ly \w+)?"
_WORD = rf"(?:{_DONE}|{_PUT_OFF}|{_OPEN})\b"
_TICK = r"[✅✔✓☑]\ufe0f?+"
_SIGN = rf"(?:{_TICK}|[⏳🚧🔄⬜⏸⏭❌🟡🟢]\ufe0f?+)"
# What may follow a status word: a date, a reason or a commit, but not the rest of a phrase.
_REMARK = (
    r"(?:(?: ?[-–—:,;(✅]| \d| (?:on|in|to|until|by|at|for|via|as|with|work)\b)[^\[\]]{0,120}?)?"
)
_BRACKETED = rf"[\[(](?:{_SIGN} ?)?{_WORD}{_REMARK}[\])]"
_AT_END = re.compile(
    rf"(?:(?:[-–—|] )?(?:{_SIGN} ?)?[*_`]{{0,2}}{_BRACKETED}"
    rf"|(?:[-–—|] )?(?<![/\w]){_SIGN}(?: ?\**{_WORD}{_REMARK}| \([^()]*\))?"
    rf"|(?<= )[-–—|]{{1,2}} \**{_WORD}(?: \([^()]*\)| [\d-]+)?"
    rf"|(?<=\w )(?<!as )(?<!to )\**(?-i:COMPLETED?|DONE|DEFERRED|SKIPPED)(?: \([^()]*\))?"
    rf"|\[[ x]\])[*_`]{{0,2}}$",
    re.IGNORECASE,
)
_AT_START = re.compile(
    rf"[*_]{{0,2}}(?:{_BRACKETED}|\[[ x]\]|{_SIGN}(?!/)(?: {_WORD}:)?|(?-i:DONE|COMPLETED?):) ?",
    re.IGNORECASE,
)
# After "Phase 2:", a status is followed by a title, which begins with a capital.
_AFTER_LABEL = re.compile(
    rf"(?:(?<=\d:)|(?<=\d)|(?<=\d\.)) (?:{_BRACKETED}|{_SIGN})(?=:| (?-i:[A-Z])| [-–—])",
    re.IGNORECASE,
)
_STRUCK = re.compile(r"\**(?:\w+ [\d.]+: )?~~.+~~")

BOX = re.compile(
    r"\s*(?:(?:[-*+•]|\d{1,4}[.)])\s+(?:\*\*|~~)?|-|(?=\[[ xX]\] ))"
    r"\[(?P<tick>[ xX✓✔✅~/>!?-]?)\](?![(\[])(?:\\?\*(?!\*))?\s*(?P<text>.*)"
)
STATUS_LINE = re.compile(
    r"(?P<field>[\s>*_+-]{0,12}status[ *_]{0,4}:[ *_]{0,4})(?P<value>\S.*?)(?P<end>[*_\s]*)$",
    re.IGNORECASE,
)


def split_status(heading: str) -> tuple[str, list[str]]:
    """Return a heading's text without its statuses, and those statuses."""
    text, found = heading.strip(), []
    for find in (_AT_END.search, _AT_END.search, _AT_START.match, _AFTER_LABEL.search):
        if status := find(text):
            found.append(status[0])
            text = (text[: status.start()] + text[status.end() :]).strip()
    return text, found


def without_status(heading: str) -> str:
    return split_status(heading)[0]


def heading_status(heading: str) -> str | None:
    """Return COMPLETE, DEFERRED or OPEN, or None if the heading does not say."""
    text, found = split_status(heading)
    if stated := [status for status in map(meaning, found) if status]:
        return stated[0]
    return DEFERRED if _STRUCK.match(text) else None


def meaning(status: str) -> str | None:
    """Read a status such as "✅ Done (May)". Its first word counts for more than a sign."""
    words = re.sub(r"^[\W_]+(?:x\] *)?", "", status.lower())
    for pattern, result in ((_OPEN, OPEN), (_PUT_OFF, DEFERRED), (_DONE, COMPLETE)):
        if re.match(rf"(?:{pattern})\b(?! (?:except|but)\b)", words):
            return result
    return COMPLETE if re.search(rf"{_TICK}|\[[xX]\]", status) and not words[:1].isalpha() else None


def box_status(box: re.Match[str], of_parent: str | None) -> str | None:
    """Say why a box is not to be done. Any mark but a tick, such as Kiro's `[-]`, is open."""
    if box["tick"] and box["tick"] in "xX✓✔✅":
        return TICKED
    is_put_off = of_parent == DEFERRED or heading_status(box["text"]) == DEFERRED
    return DEFERRED if is_put_off else None


def mark_box(line: str, done: bool) -> str:
    return re.sub(r"\[[^\[\]]?\](?!\()", "[x]" if done else "[ ]", line, count=1)


def mark_status_line(line: str, done: bool) -> str:
    if not (found := STATUS_LINE.match(line)):
        return line
    value = "Complete" if done else "Not started"
    value = value.upper() if found["value"].isupper() else value
    return found["field"] + (f"[{value}]" if found["value"][0] == "[" else value) + found["end"]


def mark_heading(line: str, done: bool) -> str:
    """Put the status at the end of the heading's text, in place of any that it has."""
    start, end = re.match(r"\s*#*\s*", line), re.search(r"(?<![\s#])(?:\s+#+)?\s*$", line)
    if not start or not end:
        return line
    text = line[start.end() : end.start()]
    if re.match(r"\[[ xX]\]", text):
        return mark_box(line, done)
    return f"{start[0]}{without_status(text)} [{'COMPLETE' if done else 'NOT STARTED'}]{end[0]}"
