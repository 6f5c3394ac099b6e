"""How much a finding matters, by its section's title, its own tag and its status."""

import re
from enum import Enum, auto

from classifiers.judgments.patterns import any_of, either, phrases
from classifiers.judgments.review.outline import Block, Kind
from classifiers.judgments.review.record import ISSUE_WIDTH
from classifiers.judgments.review.wording import EARLIER, words_of


class Rank(Enum):
    """Where a title has words of several ranks, the first of these wins."""

    SETTLED = auto()
    MINOR = auto()
    MEDIUM = auto()  # Listed as an issue only if a refusal names nothing worse.
    BLOCKING = auto()  # No approval stands beside such a finding.
    SERIOUS = auto()  # Blocks unless the reviewer approves.
    UNRANKED = auto()


_DONE = r"(?:resolved|fixed|addressed|closed|withdrawn|waived|corrected|repaired|done)"
_WORDS = {
    Rank.SETTLED: either(
        rf"(?<!be )(?<!not ){_DONE}|verified|verification|resolution|applied|status of",
        r"strengths|positives?|highlights|legend",
    ),
    Rank.MINOR: either(
        r"(?:non|not)[- ]?(?:a )?(?:block(?:ing|ers?)|critical)|nit(?:pick)?s?|minor|low",
        r"style|optional|p[34]|suggestions?|questions?|follow[- ]?ups?",
        r"info|notes?|nice[- ]to[- ]haves?|pre-?existing|out of scope|later|future|deferred",
        r"observations|recommendations|improvements|advisory|post-merge",
    ),
    Rank.MEDIUM: r"med(?:ium)?|moderate|p2|warn(?:ings?)?",
    Rank.BLOCKING: either(
        r"block(?:ers?|ing|s)|critical|p0|must[- ](?:fix|be|address|change)|unresolved|still open",
        r"(?:required|requested) (?:changes?|fix(?:es)?|actions?)|(?:changes|fixes) required",
        r"before (?:\w+ ){0,3}(?:merg\w+|approv\w+|go in)|vulnerabilities",
        r"(?<!race )(?<!, )conditions",
    ),
    Rank.SERIOUS: r"high|major|important|p1|should[- ]fix|potential issue|bug",
    Rank.UNRANKED: r"issues?|problems?|findings?|concerns?|bugs|defects?|comments",
}
_RANKS = {rank: phrases(words) for rank, words in _WORDS.items()}
_TITLE_WORD = phrases(
    *_WORDS.values(),
    r"items?|priority|severity|security|found|identified|open|new|remaining|outstanding|the|an?",
    r"and|or|to|for|that|of|fix|merge|approval|one|two|three|\d+|things?|needs?|change|since|from",
    r"previous(?:ly)?|prior|earlier|last|time|review|round|code|worth|doing|key|true|yes",
)
_KIND = phrases(
    r"issues|findings|blockers|items|vulnerabilities|before \w+|(?:changes|fixes) required"
)
_TAG = either(*(_WORDS[rank] for rank in Rank if rank not in (Rank.SETTLED, Rank.UNRANKED)))
_TAGGED = any_of(
    rf"^(?:\W|[a-z]{{0,3}}-?\d{{1,3}}\b|one|new|issue|finding){{0,8}}(?P<opening>{_TAG})"
    r"(?: (?:issue|bug|priority|severity|[a-z#]?-?\d{1,3}))?(?: ?[:(\]|—–/,]| - |-\d|\. )",
    rf"[\[(](?:[\w ]{{1,20}}, )?(?P<bracket>{_TAG})(?:[,:;/][^()\[\]]{{0,60}})?[\])]",
    rf"\b(?:severity|priority|level)\W{{1,4}}(?P<field>{_TAG})\b",
)
_RATING = any_of(r"severity|priority|level|sev\b|type|class|block.{0,12}: (?:yes|no|true|false)\b")
_BLOCKS = any_of(r"(?:blocking|blocker|blocks(?: merge)?)\??: (?:(?P<yes>yes|true)|no|false)\b")
_SETTLED = any_of(
    rf"(?:^|[\[(|:—–✅.;,] ?| - )(?:now |already |all |both |verified |fully )?{_DONE}"
    r"(?:$| ?[.,;:|()\]—–✅]| (?:in|by|with|and|-) )",
    r"\b(?:is|are|was|were|been) (?:now |all |both |fully )?(?:fixed|resolved|addressed)"
    r"(?:$|[.,;:]| in | by )|^(?:\[x\]|✅)",
    r"fix applied|false positive|no longer (?:applies|an issue)",
    r"\| (?:✅|(?:pass|mitigated|implemented|met)\b)",
)
_RECALLS = phrases(EARLIER.pattern, _DONE, r"verification of|status of|round \d")
_OPEN = phrases(
    rf"(?:not|partially|partly|\w+n't) (?:yet |been |fully ){{0,2}}{_DONE}|unresolved|unaddressed",
    r"still (?:open|present|there|broken|missing|fail\w*)|(?<=[:|] )open(?=$| \|)",
)
# What stands in a section that is empty.
NOTHING = any_of(
    r"[^\w`]{0,6}(?:none|nothing|nil|n/a|no|false|0|all (?:clear|good))?\W{0,4}$",
    r"[^\w`]{0,6}(?:none|nothing|n/a|0)(?: ?[^\w\s-]| - | (?:found|identified|remain\w*|left|open"
    r"|that|at|as|this|from|in this|to|new|blocking|noted|observed|outstanding|detected|for|i)\b)",
    r"\W{0,6}(?:there (?:are|were) |i (?:found|see) )?(?:no|zero|0) (?:(?!for |of |on )[\w/-]+,? )"
    r"{0,4}(?:issues?|problems?|findings?|concerns?|bugs?|blockers?|defects?|items|gaps|actions?"
    r"|vulnerabilit\w+|suggestions|critical|blocking)\b",
    r"\W{0,6}(?:no (?:\w+ )?changes (?:are )?(?:required|needed|requested)|there aren't any)",
    r"\W{0,6}i (?:.{0,160} found (?:none|nothing)|did ?n[o']t find any)",
)


def rank_of_title(block: Block, within: Rank | None) -> Rank | None:
    """Return the rank that `block` gives to what is under it, if it is the title of a group."""
    name, words = block.label, words_of(block.text[:ISSUE_WIDTH])
    bare = name and not names_something(name)
    is_one_finding = names_something(block.value) and not name.endswith("s")
    if not bare or (is_one_finding and not NOTHING.match(block.value)):
        # Any other title has to name a kind of finding, as "Critical path" does not.
        free = block.text.endswith(":") or within in (None, Rank.UNRANKED)
        if not (block.level > 1 and free and _KIND.search(name) and not _tag(words)):
            return None
    if block.kind in (Kind.ROW, Kind.CELL) or (block.level == 1 and "block" not in name):
        return None
    is_new = re.search("new|remaining|outstanding", name)
    recalled = (
        within is Rank.SETTLED
        and block.parent
        and _RECALLS.search(block.parent.label)
        and not is_new
    )
    if not _OPEN.search(words) and (
        recalled or EARLIER.search(name) or re.search(r"\b(?:no|zero|without)\b", name)
    ):
        return Rank.SETTLED
    named = next((rank for rank in Rank if _RANKS[rank].search(name)), None)
    # A gloss refines a vague name, as in "Important (fix before merge)", and may settle any.
    glossed = next((rank for rank in Rank if _RANKS[rank].search(words)), None)
    refines = named in (Rank.SERIOUS, Rank.UNRANKED) or glossed is Rank.SETTLED
    refines = refines or "(optional" in words
    rank = glossed if refines and not names_something(block.value) else named
    inherits = rank is Rank.UNRANKED or (rank is None and block.text.endswith(":"))
    return (within or rank) if inherits else rank


def rank_of_finding(block: Block, section: Rank | None) -> Rank | None:
    """Return the rank of `block` if it is a finding: an entry of `section`, or tagged as one."""
    words = words_of(block.text[:ISSUE_WIDTH])
    details = [words_of(child.text[:ISSUE_WIDTH]) for child in block.children]
    tag = next(filter(None, map(_tag, [*filter(_RATING.match, details), words])), None)
    is_count = re.match(r"[^|]{1,30} \| (?:\d+|none|-|—)(?:$| )", words)
    if is_count or block.level == 1 or block.kind is Kind.CELL or not (tag or section):
        return None
    if any(map(_OPEN.search, [words, *details])):
        return tag or (Rank.BLOCKING if section is Rank.SETTLED else section)
    if any(map(_SETTLED.search, [words, *(text.lstrip("✅") for text in details)])):
        return Rank.SETTLED
    # The section outranks the tag, unless it is vague or the tag says that the finding blocks.
    stands_out = tag is Rank.BLOCKING and (section is not Rank.SETTLED or block.kind is Kind.TEXT)
    elsewhere = block.parent and re.search("out of scope|pre-?existing", block.parent.label)
    vague = section in (None, Rank.UNRANKED, Rank.SERIOUS)
    return tag if tag and ((stands_out and not elsewhere) or vague) else section


def is_settled(text: str) -> bool:
    words = words_of(text[:ISSUE_WIDTH])
    return bool(_SETTLED.search(words)) and not _OPEN.search(words)


def names_something(text: str) -> bool:
    """Tell whether `text` says more than a title or a count does, brackets aside."""
    return bool(re.search(r"\w", _TITLE_WORD.sub("", words_of(text[:200]).partition("(")[0])))


def _tag(words: str) -> Rank | None:
    if answer := _BLOCKS.match(words):
        return Rank.BLOCKING if answer["yes"] else Rank.MINOR
    found = _TAGGED.search(words)
    word = found[found.lastgroup or 0] if found else ""
    return next((rank for rank, pattern in _RANKS.items() if pattern.fullmatch(word)), None)
