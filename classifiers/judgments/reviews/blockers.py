"""List what a review says must still be fixed before merging."""

import re
from collections.abc import Iterator, Mapping
from enum import Enum, auto

from classifiers.judgments.patterns import any_of, either, phrases
from classifiers.judgments.reviews.outline import Block, Kind
from classifiers.judgments.reviews.voice import Voice


class Rank(Enum):
    BLOCKING = auto()
    UNRANKED = auto()  # A problem, which blocks only if the verdict asks for changes.
    ASIDE = auto()  # A nit, a question, praise or a summary.
    SETTLED = auto()


_BLOCKING = either(
    r"(?:merge[- ])?block(?:ers?|ing)|critical|must(?:[- ](?:be )?(?:fix|address|change)(?:ed)?)?",
    r"required|mandatory|show-?stoppers?|p[01]|sev[- ]?[01]|high|major|severe|serious|fatal",
)
_MINOR = either(
    r"non[- ]?block(?:ing|ers?)|not (?:a )?block(?:ing|ers?)|non[- ]?critical|not required",
    r"nit(?:pick)?s?|minor|low|medium|moderate|trivial|cosmetic|style|optional(?:ly)?|p[2-4]",
    r"suggestions?|warnings?|questions?|follow[- ]?ups?|info|fyi|praise|notes?|thoughts?|consider",
    r"nice[- ]to[- ]haves?|should[- ]fix|pre-?existing|out of scope|later|future",
)
_DONE = r"(?:resolved|fixed|addressed|done|closed|withdrawn|retracted|waived|verified|corrected)"
_FILLER = (
    r"(?:issues?|problems?|items?|findings?|concerns?|bugs?|defects?|comments?|changes?|fix(?:es)?"
    r"|things?|points?|actions?|errors?|priority|severity|security|correctness|found|identified"
    r"|open|new|remaining|outstanding|unresolved|still|other|the|a|an|and|or|to|be|of|for|with|i|we"
    r"|have|see|there|is|are|some|few|only|just|that|this|it|these|what|can|needs?|following|please"
    r"|before|merge|merged|merging|approval|approve|requested|request|address|fixed|remains?"
    r"|round|in|one|two|three|four|five|\d+)"
)
_BLOCKING_TITLE = phrases(
    _BLOCKING,
    r"before (?:\w+ ){0,4}(?:merg\w+|approv\w+|ship\w{0,4}|lands?|go(?:es)? in)|still open|unresolved",
    r"requested changes|changes (?:requested|needed)|(?:needs?|ha(?:s|ve)) to (?:be fixed|change)",
    r"to fix|needs? fixing|please (?:fix|address)|blocks? (?:the )?merge",
)
_ASIDE_TITLE = phrases(
    _MINOR,
    r"strengths?|positives?|good|well|liked?|highlights|summary|overview|walkthrough|context",
    r"checked|reviewed|verification|tested|testing|checklist|checks|recommendations|improvements",
    r"files(?: changed)?|what changed|observations|ideas|next steps",
)
_PROBLEM_TITLE = phrases(r"issues?|problems?|findings?|concerns?|bugs?|defects?|comments|reasons?")
_SETTLED_TITLE = phrases(rf"(?<!be )(?<!not ){_DONE}|no longer")
_ONLY_A_TITLE = any_of(rf"(?:(?:{_BLOCKING}|{_MINOR}|{_DONE}|{_FILLER})\b ?){{1,12}}+")
_PATH = re.compile(r"\W{0,3}[\w/.-]{1,120}\.[a-z]{1,4}\W{0,3}")


def _tag(words: str) -> re.Pattern[str]:
    """Match `words` where they label an item: at its start, in brackets, or as a field's value."""
    named = rf"(?:{words})(?: (?:issue|bug|problem|priority|severity|change|fix|#?\d{{1,3}}))?"
    return any_of(
        rf"^[^\w`\"]{{0,6}}(?:(?:one|another|new|a|the|first|second|remaining|only|[a-z]?\d{{1,3}}\W?) ){{0,3}}{named}(?: ?[:(\]|—–/!]|[.,] | - |$)",
        rf"[\[(](?:[\w ]{{1,20}}, ?)?{named}(?:[,:;/][^()\[\]]{{0,60}})?[\])]",
        rf"(?:[|—–:]| -) {named}(?: [|—–-]|:|\.?$)",
        rf"\b(?:severity|priority|level|type|kind)\W{{1,5}}(?:{words})\b",
    )


_BLOCKING_TAG = any_of(
    _tag(_BLOCKING).pattern,
    r"^[🔴🛑⛔🚨🚫]|^(?-i:BLOCKER|BLOCKING|CRITICAL|MUST FIX)\b|severity\W{1,5}error",
    r"\b(?:blocking|blocker|blocks[ _]merge|must[ _]fix|required)\??: \W{0,3}(?:true|yes)\b",
    r"\b(?:this|that|which|it)(?: one)?(?: is|'s) (?:still )?(?:a blocker|blocking)(?! (?:call|the|i/o))",
)
_MINOR_TAG = any_of(
    _tag(_MINOR).pattern,
    r"^[🟡🟢🔵💡💭]|\b(?:non-?blocking|not (?:a )?block(?:er|ing))(?=[.,;:)]|$)|\bno longer block",
    r"\b(?:blocking|blocker|blocks[ _]merge|must[ _]fix|required)\??: \W{0,3}(?:false|no)$",
)
_SETTLED_TAG = any_of(
    rf"(?:^|[\[(|:—–→✅✔☑] ?|[.;,] | -+>? )(?:now |since |already |both |all )?{_DONE}(?:$| ?[.,;:|()\]—–✅✔]| (?:in|by|now|with|since|and|as|-) )",
    rf"\b(?:is|are|was|were|ha(?:s|ve) (?:since |now )?been) (?:now |all |both )?{_DONE}\b(?!-)",
    r"^[✅✔☑]|[✅✔☑]$|\bfalse (?:alarm|positive)\b|\bno longer (?:applies|an issue|a problem)",
)
_OPEN_TAG = phrases(
    rf"(?:not|never|partially|partly|only half|\w+n't) (?:yet |been |fully |actually |really ){{0,2}}{_DONE}",
    r"still(?! (?:pass|work|fine|good|look))|unresolved|unaddressed|unfixed|outstanding|reopened",
    rf"remains|persists|regressed|(?<=[:|(\[—–-] )open(?=$| ?[|.,)])|\(open\)|{_DONE}: (?:false|no)|❌",
    rf"(?:until|unless|once) .{{1,60}} {_DONE}",
)
_NONE = any_of(
    r"\W{0,6}(?:none|nothing|nil|null|n/?a|no|0|zero|false|empty)\W{0,4}$|\W{0,9}$|\d+\W?$|(?:yes|true)$",
    r"\W{0,6}(?:none|nothing|n/a|0)(?: ?[^\w\s]| (?:found|identified|remain|left|open|that|at|this|from|so|in|block|to|here|now|new|any|i|critical|outstanding|major|of (?:these|them|the above))\w{0,3}\b)",
    r"\W{0,6}(?:(?:there (?:are|is|were)|i (?:found|see|have|saw)) )?(?:no|zero|0) (?:[\w-]+ (?:or |and )?){0,3}"
    r"(?:issues?|blockers?|problems?|concerns?|findings?|items?|bugs?|changes|defects?)\b",
    r"\W{0,6}i (?:found nothing|(?:did not|didn't|could not|couldn't|don't) (?:find|see) any)",
    r"\W{0,6}(?:all (?:clear|good)|not applicable|see (?:below|above))\b",
    r"[<\[{(](?:list|describe|insert|write|add|your|e\.g)[^<>]{0,200}[>\]})]$|<[^<>]{0,200}>$|todo$|tbd$",
)
_FIELD = any_of(
    r"(?:severity|priority|level|status|state|type|kind|category|id|blocking|resolved|fixed): "
)
_MESSAGE = any_of(r"(?:message|description|title|text|issue|body|comment|summary|details?): ")
_CLOSING = any_of(r"\W{0,6}(?:\w+ )?(?:verdict|decision|recommendation|status|result|overall)\b")


def blockers(root: Block, voices: Mapping[Block, Voice], rank: Rank = Rank.BLOCKING) -> list[str]:
    """Describe the open items of one rank. `voices` has the blocks that count."""
    found = (block for block, own in _items(root, None, voices) if own is rank)
    return list(dict.fromkeys(text for block in found for text in _described(block)))


def says_none(text: str) -> bool:
    """Tell whether `text` stands where a list is empty: "None.", "[]", or a placeholder."""
    return bool(_NONE.match(text))


def is_aside(block: Block) -> bool:
    """Tell whether `block` is marked as optional, or sits under a title that is."""
    titles = (_label(other.text) for other in block.ancestors() if other.depth > 1)
    return bool(_MINOR_TAG.search(block.text)) or any(
        re.search(rf"\b{_MINOR}\b", t) for t in titles
    )


def _items(
    section: Block, rank: Rank | None, voices: Mapping[Block, Voice]
) -> Iterator[tuple[Block, Rank]]:
    """Yield the items in `section`, each with its own rank or else the section's."""
    children = [
        block for block in section.children if voices.get(block, Voice.QUOTED) is not Voice.QUOTED
    ]
    entries = _entries(children) if rank else set()
    for block in children:
        if block.kind is Kind.FIELD:
            continue
        earlier = voices[block] is Voice.EARLIER
        if (titled := _rank_as_title(block, rank)) is not None:
            yield from _items(block, titled, voices)
        elif _PATH.fullmatch(block.text) and block.children:
            yield from _items(block, rank, voices)
        elif own := _rank_as_item(block, rank if block in entries else None, earlier=earlier):
            yield block, own
        elif block.kind is Kind.ITEM and rank is None and not earlier and not block.ticked:
            inner = list(_items(block, None, voices))
            yield from inner if Rank.BLOCKING in dict(inner).values() else [(block, Rank.UNRANKED)]
        else:
            yield from _items(block, Rank.SETTLED if earlier else None, voices)


def _entries(blocks: list[Block]) -> set[Block]:
    """Pick the blocks of a section that are its items, and not the prose around them."""
    if not blocks or says_none(blocks[0].text):
        return set()
    listed = {b for b in blocks if b.kind in (Kind.HEADING, Kind.ITEM) or b.children or b.struck}
    listed |= {b for b in blocks if re.match(r"\W{0,3}[A-Z]{1,2}-?\d{1,3}\b", b.text)}
    located = {b for b in blocks if re.match(r".{0,30}\w\.[a-z]{1,4}:\d", b.text)}
    return {
        b
        for b in listed or {blocks[0], *located}
        if not _CLOSING.match(b.text)
        and not re.fullmatch(r"\W*(?:APPROVED|CHANGES.REQUESTED|NEEDS.DISCUSSION|LGTM)\W*", b.text)
    }


def _label(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+(?:-[^\W_]+)*", text[-200:].lower()))


def _rank_as_title(block: Block, inherited: Rank | None) -> Rank | None:
    """Return the rank that `block` gives to what it holds, if it is a title and not an item."""
    if not block.children:
        return None
    label = _label(re.split(r"[.!?] (?=[A-Z])", block.text)[-1])
    pure = _ONLY_A_TITLE.fullmatch(label) and not re.fullmatch(
        r"\w+ \d+", label[:1] and block.text.strip(" :").lower()
    )
    leads_list = block.kind is Kind.PARAGRAPH and block.text.endswith(":")
    tagged = _BLOCKING_TAG.search(block.text) or re.match(r"\W{0,3}[A-Z]?\d", block.text)
    names_section = block.kind is Kind.HEADING and block.depth > 1 and len(label.split()) <= 5
    if not (
        pure or leads_list or (names_section and not tagged and inherited is not Rank.BLOCKING)
    ):
        return None
    if _SETTLED_TITLE.search(label) and not _OPEN_TAG.search(label):
        return Rank.SETTLED
    denied = re.search(
        r"\b(?:non|not|no|none|nothing|neither|t)\b[- ]?(?:\w+ ){0,4}(?:block|critical|requir|must|need)|should fix",
        label,
    )
    if (
        _BLOCKING_TITLE.search(label)
        and not denied
        and (pure or leads_list or re.search(r"block|must|before|required", label))
    ):
        return Rank.BLOCKING
    if denied or _ASIDE_TITLE.search(label):
        return Rank.ASIDE
    return (
        (inherited or Rank.UNRANKED) if pure or leads_list or _PROBLEM_TITLE.search(label) else None
    )


def _rank_as_item(block: Block, inherited: Rank | None, *, earlier: bool) -> Rank | None:
    if block.struck and not _OPEN_TAG.search(block.text):
        return Rank.SETTLED
    fields = [c.text for c in block.children if c.kind is Kind.FIELD or _FIELD.match(c.text)]
    marks = [block.text.replace("_", " "), *fields]
    replies = [child.text for child in block.children if inherited and not child.children]
    label, colon, value = block.text.partition(":")
    counted = colon and _ONLY_A_TITLE.fullmatch(_label(label)) and says_none(value.strip())
    if (counted or says_none(block.text)) and not fields:
        return Rank.SETTLED if not block.children else None
    is_open = any(_OPEN_TAG.search(text) for text in marks)
    settled = any(map(_SETTLED_TAG.search, marks)) or any(map(_SETTLED_TAG.match, replies))
    if (settled or block.ticked) and not is_open and (inherited or not block.children or fields):
        return Rank.SETTLED
    if any(map(_MINOR_TAG.search, marks)) and (
        not _BLOCKING_TAG.match(marks[0])
        or re.search(r"non.?blocking|not block", " ".join(marks), re.I)
    ):
        return Rank.ASIDE if block.kind is not Kind.HEADING or inherited or fields else None
    blocking = any(map(_BLOCKING_TAG.search, marks))
    if earlier or inherited is Rank.SETTLED:
        return Rank.BLOCKING if is_open and (inherited or blocking) else None
    if blocking and (
        inherited or not _ONLY_A_TITLE.fullmatch(_label(block.text)) or block.children
    ):
        return Rank.BLOCKING
    return inherited if block.kind is not Kind.PARAGRAPH or inherited is Rank.BLOCKING else None


def _described(block: Block) -> list[str]:
    """Put an item and its details in one line. A line that lists several gives one for each."""
    label, colon, value = block.text.partition(": ")
    if colon and _ONLY_A_TITLE.fullmatch(_label(label)) and not block.children:
        several = re.search(r"s\b", label)
        separator = (
            r"\(?\b\d\) |\", ?\"" if re.search(r"\b2\) |\", ?\"", value) else r"; (?:and )?|, and "
        )
        parts = re.split(separator, value) if several else [value]
        return [text for part in parts if (text := part.strip(' ,;[]"'))]
    lines = [
        each.text
        for each in block.family()
        if each.kind is not Kind.FIELD and not _CLOSING.match(each.text) and each.text != "…"
    ]
    lines = [line for line in lines if not _FIELD.match(line)] or lines or [block.text]
    lines.sort(key=lambda line: not _MESSAGE.match(line))
    return [
        " — ".join(
            line[found.end() :] if (found := _MESSAGE.match(line)) else line for line in lines
        )
    ]
