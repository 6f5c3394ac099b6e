"""How plans say that work is done, put off or open: in boxes, headings and status fields.

A status stands at the start or the end of a heading. In the middle it is part of the title, as in
"Strip the [DONE] sentinel".
"""

import functools
import re

TICKED, COMPLETE, DEFERRED, OPEN = "ticked", "marked complete", "deferred", "open"

_WORDS = {
    OPEN: r"not[ _]started|in[ _-]progress|blocked|pending|planned|to ?do|wip|partial(?:ly \w+)?"
    r"|(?:not(?: yet)?|mostly|nearly|almost|partly) (?:completed?|done|finished|implemented)",
    DEFERRED: r"deferred|skipped|postponed|cancell?ed|dropped|abandoned|obsolete|superseded"
    r"|descoped|on hold|future|later|out of scope|post-mvp|won'?t (?:do|fix)|not needed"
    r"|(?:optional, )?not (?:in|part of) this \w+",
    COMPLETE: r"(?:already |100% )?"
    r"(?:completed?|done|finished|implemented|shipped|merged|verified)",
}
_TICK = r"[✅✔✓☑]\ufe0f?+"
_SIGN = rf"(?:{_TICK}|[⏳🚧🔄⬜⏸⏭❌🔴🟡🟢🔲⚠]\ufe0f?+)"
_WORD = rf"(?:{'|'.join(_WORDS.values())})\b"
_CAPITALS = "COMPLETED?|DONE|DEFERRED|SKIPPED|POSTPONED"
_ASIDE = r"\([^()]{0,120}\)"
# A date, a reason or a commit may follow a status word. "Implemented in Rust" is no status.
_REMARK = (
    r"(?:(?: ?[–—:;(✅]| -|(?<!led),| \d|(?<!implemented)(?<!(?-i:complete))(?<!later)"
    r" (?:on|in|to|until|by|at|for|via|as|with|work|enhancement|phase|scope)\b)[^\[\]]{0,120}?)?"
)
_BRACKETED = rf"[\[(](?:status: )?(?:{_SIGN} ?)?{_WORD}{_REMARK}[\])]"
# What may stand between a status and the end: "(2 days)", "🎯 MVP", "- see the log".
_TAIL = rf"(?: {_ASIDE}| \[[^\[\]]{{0,40}}\]| [^\w\s]{{1,3}}(?: MVP)?){{0,3}}(?: [-–—] .*)?$"
_AT_END = re.compile(
    rf"(?:[-–—|] )?(?:(?:{_SIGN} ?)?(?P<bold>[*_`]{{0,2}}){_BRACKETED}(?P=bold)"
    rf"|(?<!/){_SIGN}(?: ?(?P<strong>\*{{0,2}}){_WORD}{_REMARK}(?P=strong))?"
    rf"|(?<= [-–—|] )\**{_WORD}(?: [\d-]{{4,10}})?\**"
    rf"|(?<= [-–—|] )(?-i:{_CAPITALS})(?::| to| until) .*"
    rf"|(?<=[\w)*:] )(?<!as )(?<!to )(?<!is )(?<!not )(?<!yet )(?<!ly )(?<!most )"
    rf"\**(?-i:{_CAPITALS})\**"
    rf"|\[[ x]\])(?=[*_]{{0,2}}{_TAIL})",
    re.IGNORECASE,
)
_AT_START = re.compile(
    rf"(?:(?:- )?[*_]{{0,2}}(?:{_BRACKETED}|\[[ x]\]|{_SIGN}(?!/)(?: {_WORD}:)?"
    rf"|(?-i:{_CAPITALS}):) *)++",
    re.IGNORECASE,
)
# After "Phase 2:", a status is followed by the title, which begins with a capital.
_AFTER_LABEL = re.compile(
    rf"(?:(?<=\d[:.])|(?<=\d)|(?<= (?-i:[A-Z]))) "
    rf"(?:{_SIGN}(?=[: ])|(?:{_BRACKETED}|\[[ x]\])(?=:| (?-i:[A-Z\[])| [-–—]))",
    re.IGNORECASE,
)
_MAY_HAVE_STATUS = re.compile(rf"{_SIGN}|\[[ x]\]|{_WORD}", re.IGNORECASE)
_STRUCK = re.compile(r"\**(?:(?:\w+ )?\w?[\d.]+:? )?~~.{8,}~~")
# What puts an item off, besides the statuses that a heading may have.
_ITEM_PUT_OFF = re.compile(
    r"(?:^|[-–—] |\*\*|\()(?:DEFERRED|SKIPPED|POSTPONED)(?::|\*\*| -| to\b)"
    r"|^\w?[\d.]{1,9} (?:\[\w{1,4}\] ){0,2}\[(?:DEFERRED|SKIPPED|POSTPONED)\]"
    r"|(?: [-–—] |\()[*_]{0,2}(?:(?i:deferred|postponed) (?:to|until)\b|N/A(?:[,:]| [-–—]))"
)

VALUE = re.compile(rf"(?P<sign>{_SIGN} ?)?(?P<gap>[*\[]{{0,3}})(?P<word>{_WORD})?", re.IGNORECASE)
FIELD = re.compile(r"(?:[-*+>] |[^|].*? \| )?[*_]{0,2}(?:Status|STATUS)[ *_]{0,3}:[ *_`]{0,4}")
BOX = re.compile(
    r"\s*(?:(?:[-*+•]|\d{1,4}[.)]|#{2,6}(?: -)?)\s+(?:\*\*|~~)?|-|(?=\[[ xX]\] ))"
    r"\[(?P<tick>[ xX✓✔✅~/>!?-]?)\](?![(\[])(?P<optional>\\?\*(?!\*))?\s*(?P<text>.*)"
)
TICKS = frozenset("xX✓✔✅")


@functools.lru_cache(maxsize=1024)
def split_status(heading: str) -> tuple[str, tuple[str, ...]]:
    """Return a heading's text without its statuses, and those statuses."""
    text, found = heading.strip(), []
    for find in (_AT_END.search, _AT_END.search, _AT_START.match, _AFTER_LABEL.search):
        if _MAY_HAVE_STATUS.search(text) and (status := find(text)):
            found.append(status[0])
            before, after = text[: status.start()].rstrip(), text[status.end() :]
            text = (before + after).strip()
    return text, tuple(found)


def without_status(heading: str) -> str:
    return split_status(heading)[0]


def heading_status(heading: str) -> str | None:
    """Return COMPLETE, DEFERRED or OPEN, or None if the heading does not say."""
    text, found = split_status(heading)
    stated = next(filter(None, map(meaning, found)), None)
    return stated or (DEFERRED if _STRUCK.match(text) else None)


def meaning(status: str) -> str | None:
    """Read a status such as "✅ Done (May)". Its first word counts for more than a sign."""
    words = re.sub(r"^[\W_]*(?:x\] *|status: \W*)?", "", status.lower())
    for result, pattern in _WORDS.items():
        if found := re.match(rf"(?:{pattern})\b(,? \(?(?:except|but)\b)?", words):
            return OPEN if found[1] else result
    is_ticked = re.search(rf"{_TICK}|\[[xX]\]", status) and not words[:1].isalpha()
    return COMPLETE if is_ticked else None


def box_status(box: re.Match[str], of_parent: str | None) -> str | None:
    """Say why a box is not to be done. Any mark but a tick, such as Kiro's `[-]`, is open."""
    if box["tick"] in TICKS:
        return TICKED
    text = box["text"]
    is_passed_over = of_parent == DEFERRED or (of_parent == TICKED and box["optional"])
    is_put_off = _ITEM_PUT_OFF.search(text) or heading_status(text) == DEFERRED
    return DEFERRED if is_passed_over or is_put_off else None
