"""Tell what a reviewer says now from earlier rounds, templates and examples."""

import re
from enum import Enum, auto

from classifiers.judgments.patterns import any_of, either, phrases
from classifiers.judgments.review.marks import Rank, is_bare_title, rank_of_title
from classifiers.judgments.review.outline import DEEPEST_HEADING, Block, Kind
from classifiers.judgments.review.source import introduces_quotation

_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_CARDINALS = ("one", "two", "three", "four", "five")
_ROUND = phrases(
    r"(?:round|iteration|pass|revision|review|attempt|patch ?set)[ :#_]{1,2}"
    rf"(\d{{1,2}}|{either(*_CARDINALS)})",
    rf"({either(*_ORDINALS)})[ -](?:round|pass|review)",
)
_EARLIER = phrases(
    r"(?:previous|prior|earlier|last|original|initial|old|past)(?:[ _]\w+)?[ _]"
    r"(?:rounds?|reviews?|verdicts?|pass|iteration|time|decision|status|blockers?|issues|findings"
    r"|feedback|comments)",
    r"previous(?:ly)?|history|superseded|outdated|archived?|dismissed",
)
_CURRENT = phrases(r"(?:current|new|this) (?:verdict|review|round|blockers?)")
_SINCE = phrases(r"since|new|remaining|still|re-?review|follow-?up to")
_ABOUT_ITEMS = phrases(r"blockers?|issues|findings|feedback|comments|items|concerns|points|fixes")
_ILLUSTRATION = any_of(
    r"\W{0,4}(?:(?:an? |for )?example|sample|(?:review |verdict )?template|instructions|legend"
    r"|(?:output|response|expected|required) (?:format|output)|expected"
    r"|(?:pr|commit) (?:description|message)"
    r"|author's (?:notes?|summary|self-review)|self-review)\b"
)
_MAX_TITLE = 80


class Voice(Enum):
    OWN = auto()
    EARLIER = auto()  # Its verdict has lapsed, but an item in it may be marked as still open.
    QUOTED = auto()


def voices(root: Block) -> dict[Block, Voice]:
    """Say whose words each block holds. The result is in reading order."""
    blocks = list(root.family())[1:]
    latest = max((_round_of(block) or 0 for block in blocks), default=0)
    if latest == 1 and any(_CURRENT.match(_title(block)) for block in blocks):
        latest = 2  # "Round 1" beside "This round" is not the latest.
    found = {root: Voice.OWN}
    for before, block in zip([root, *blocks], blocks, strict=False):
        inherited = found[block.parent or root]
        if _is_listed_blocker(block):
            found[block] = inherited
        elif _is_quoted(block, before):
            found[block] = Voice.QUOTED
        elif inherited is Voice.EARLIER and (
            _is_current(block, latest) or _closes_recap(block, blocks[-1], found)
        ):
            found[block] = Voice.OWN
        elif inherited is Voice.OWN and _is_earlier(block, latest):
            found[block] = Voice.EARLIER
        else:
            found[block] = inherited
    del found[root]
    return found


def _is_listed_blocker(block: Block) -> bool:
    """Under "Blockers", an item such as "Template: input is not escaped" is about the code."""
    title = block.parent.text if block.parent and block.kind is Kind.ITEM else ""
    return is_bare_title(title) and rank_of_title(title) is Rank.BLOCKING


def _title(block: Block) -> str:
    """Return the part of a block that names its subject: a heading, or the words before a colon."""
    if block.kind is Kind.HEADING:
        return block.text[:_MAX_TITLE]
    if block.children and block.text.endswith(":"):
        return re.split(r"[.!?] ", block.text[-2 * _MAX_TITLE :])[-1]
    label = re.match(r"[^:.|,—–]{1,40}(?:: \d{1,2}$|(?=[:|—–]))", block.text)
    return label[0] if label else ""


def _round_of(block: Block) -> int | None:
    if not (found := _ROUND.search(_title(block))):
        return None
    word = (found[1] or found[2]).lower()
    return int(word) if word.isdigit() else (_ORDINALS + _CARDINALS).index(word) % 5 + 1


def _is_current(block: Block, latest: int) -> bool:
    return _round_of(block) == latest or bool(_CURRENT.match(_title(block)))


def _is_earlier(block: Block, latest: int) -> bool:
    title = _title(block)
    if _SINCE.search(title):
        return False
    if number := _round_of(block):
        return number < latest or bool(_ABOUT_ITEMS.search(title) and "from" in title)
    return bool(_EARLIER.search(title.replace("_", " ")) and (latest or not block.is_main_title))


def _closes_recap(block: Block, last: Block, found: dict[Block, Voice]) -> bool:
    """Tell whether `block` is this round's conclusion, left under the heading of a recap."""
    section = block.parent
    if section is None or section.kind is not Kind.HEADING or block.kind is Kind.ITEM:
        return False
    if section.parent and found[section.parent] is Voice.EARLIER:
        return False
    if _ABOUT_ITEMS.search(section.text):
        return not block.children
    if block is not last or _round_of(section):
        return False
    return any("verdict" in other.text.lower() for other in section.children[:-1])


def _is_quoted(block: Block, before: Block) -> bool:
    if block.kind is Kind.HEADING and _ILLUSTRATION.match(block.text):
        return not block.is_main_title
    if _ILLUSTRATION.match(_title(block)):
        return True
    if before.kind is Kind.HEADING or block.kind is Kind.ITEM or block.depth <= DEEPEST_HEADING:
        return False
    lead_in = block.parent.text if block.parent and block.parent.kind is Kind.PARAGRAPH else ""
    if introduces_quotation(lead_in) if lead_in.endswith(":") else lead_in and block.is_code:
        return True
    if before.text.endswith(":"):
        set_off = block.text.startswith("`") or block.is_code
        return introduces_quotation(before.text) or (set_off and len(before.text.split()) > 4)
    # A sentence that breaks off at "the script prints" goes on in the next line.
    breaks_off = before.kind is Kind.PARAGRAPH and before.text[-1:].islower()
    return breaks_off and introduces_quotation(before.text.split()[-1])
