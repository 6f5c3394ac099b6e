"""The titles and tags by which a review ranks its findings."""

import re
from enum import Enum, auto

from classifiers.judgments.patterns import any_of, either, phrases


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
_PROBLEMS = r"(?:issues?|problems?|findings?|concerns?|bugs?|defects?|comments?|reasons?)"
_FILLER = either(
    r"items?|changes?|fix(?:es)?|things?|points?|actions?|errors?|priority|severity|security",
    r"correctness|found|identified|open|new|remaining|outstanding|unresolved|still|other|the|an?",
    r"and|or|to|be|of|for|with|i|we|have|see|there|is|are|some|few|only|just|that|this|it|these",
    r"what|can|needs?|needed|following|please|before|merge|merged|merging|approval|approve|count",
    r"requested|request|address|remains?|round|in|one|two|three|four|five|total|\d+",
)

# Titles.
_TITLE_WORD = phrases(_MINOR, _BLOCKING, _DONE, _PROBLEMS, _FILLER)
_MINOR_TITLE = phrases(_MINOR)
_SETTLED_TITLE = phrases(rf"(?<!be )(?<!not )(?<!yet )(?<!get ){_DONE}|no longer")
_NOT_BLOCKING_TITLE = any_of(
    r"\b(?:non|not|no|none|nothing|neither|t)[- ](?:\w+ ){0,4}(?:block|critical|requir|must|need)",
    r"should fix|found none|major changes|high level",
)
_BLOCKING_TITLE = phrases(
    r"block(?:ers?|ing)|must(?:[- ](?:be|fix|change|address|do)|$)|required(?! checks)|conditions",
    r"still (?:open|broken|failing|wrong|missing)|unresolved|outstanding",
    r"not (?:yet )?(?:fixed|addressed|resolved)|to fix|needs? fixing",
    r"before (?:\w+ ){0,4}(?:merg\w+|approv\w+|ship\w{0,4}|lands?|go(?:es)? in)",
    r"requested changes|changes (?:requested|needed)|(?:needs?|ha(?:s|ve)) to (?:be fixed|change)",
    r"please (?:fix|address)|blocks? (?:the )?merge",
)
_SEVERE_TITLE = phrases(_BLOCKING)
_ASIDE_TITLE = phrases(
    _MINOR,
    r"strengths?|positives?|good|well|liked?|highlights|summary|overview|walkthrough|context",
    r"checked|reviewed|verification|tested|testing|checklist|checks|recommendations|improvements",
    r"files(?: changed)?|what changed|^changes$|observations|ideas|next steps",
)
_PROBLEM_TITLE = phrases(_PROBLEMS)


def _tag(words: str) -> str:
    """Match `words` where they label an item: at its start, in brackets, or as a field's value."""
    tag = rf"(?:{words})(?: (?:issue|bug|problem|priority|severity|change|fix|#?\d{{1,3}}))?"
    counted = r"(?:(?:one|another|new|a|the|first|second|remaining|only|[a-z]?[1-9]\d?\W?) ){0,3}"
    return either(
        rf"^[^\w`\"]{{0,6}}{counted}{tag}(?: ?[:(\]|—–/!]|[.,] | - |$)",
        rf"[\[(](?:[\w ]{{1,20}}, ?)?{tag}(?:[,:;/][^()\[\]]{{0,60}})?[\])]",
        rf"(?:[|—–]| -|:(?! (?:high|major|required))) {tag}(?: [|—–-]|:|\.?$)",
        rf"\b(?:severity|priority|level|type|kind)\W{{1,5}}(?:{words})\b",
    )


# Tags.
_BLOCKS = r"\b(?:blocking|blocker|blocks merge|must fix|required)\??: \W{0,3}"
BLOCKING_TAG = any_of(
    _tag(_BLOCKING),
    r"^[🔴🛑⛔🚨🚫]|^(?-i:BLOCKER|BLOCKING|CRITICAL|MUST FIX)\b|severity\W{1,5}error",
    rf"{_BLOCKS}(?:true|yes)\b",
    r"\b(?:this|that|which|it)(?: one)?(?: is|'s) (?:still )?(?:a blocker|blocking(?! \w))",
)
NOT_BLOCKING_TAG = any_of(
    r"\b(?:non-?blocking|not (?:a )?block(?:er|ing))(?=[.,;:)\]]|$)|\bno longer block",
    rf"{_BLOCKS}(?:false|no)$",
)
NIT_TAG = any_of(_tag("nit(?:pick)?|optional|suggestion|minor"), NOT_BLOCKING_TAG.pattern)
MINOR_TAG = any_of(_tag(_MINOR), r"^[🟡🟢🔵💡💭]", NOT_BLOCKING_TAG.pattern)
SETTLED_TAG = any_of(
    rf"(?:^|[\[(|:—–→✅✔☑] ?|[.;,] | -{{1,2}}>? )(?:now |since |already |both |all )?{_DONE}"
    r"(?:$| ?[.,;:|()\]—–✅✔]| (?:in|by|now|with|since|and|as|-) )",
    # A defect may be told in the same words: "the file is closed twice", "links are resolved late".
    r"\b(?:(?:is|are) now|ha(?:s|ve) (?:since |now )?been) (?:fixed|resolved|addressed|corrected)",
    r"\b(?:is|are|was|were) (?:all |both )?(?:fixed|resolved|addressed|corrected|withdrawn)"
    r"(?:$|[.,;:)]| now| (?:in|by) (?:commit|this|the latest|round|#|[0-9a-f]{6}))",
    r"^[✅✔☑]|[✅✔☑]$|\bfalse (?:alarm|positive)\b|\bno longer (?:applies|an issue|a problem)",
)
OPEN_TAG = phrases(
    rf"(?:not|never|partially|partly|half|\w+n't) (?:yet |been |fully |really ){{0,2}}{_DONE}",
    r"still(?! (?:pass|work|fine|good|look))|unresolved|unaddressed|unfixed|outstanding|reopened",
    r"remains|persists|regressed|(?<=[:|(\[—–-] )open(?=$| ?[|.,)])|\(open\)|❌",
    rf"{_DONE}: (?:false|no)|(?:until|unless|once|before|when|if) .{{1,60}} (?:is|are) {_DONE}",
)
PLACEHOLDER = any_of(
    r"[\[{(](?:list|describe|insert|write|add|your|e\.g)[^<>]{0,200}[\]})]$|<[^<>]{0,200}>$",
    r"\W{0,6}(?:todo|tbd)\W{0,4}$",
)
# What stands where a list is empty: "None.", "[]", a count, or a template's placeholder.
NOTHING = any_of(
    r"\W{0,6}(?:none|nothing|nil|null|n/?a|no|zero|false|empty|yes|true|\d*)\W{0,4}$",
    r"[^\w`]{0,6}(?:none|nothing|n/a|0)(?!-\w)(?: ?[^\w\s]| (?:found|identified|remain\w{0,3}"
    r"|left|open|that|at|as|this|from|so|in this|to|here|now|new|any\w{0,4}|i|critical|outstanding"
    r"|major|of the[ms]e?|blocking|blocks(?! (?!this|the merge)\w))(?!\w))",
    r"\W{0,6}(?:(?:there (?:are|is|were)|i (?:found|see|have|saw)) )?(?:no|zero|0) "
    rf"(?:[\w-]+ (?:or |and )?){{0,3}}(?:{_PROBLEMS}|blockers?|items?|changes)\b"
    r"(?! (?:is|are) (?!needed|required|requested|identified)\w+ed\b)",
    r"\W{0,6}(?:i (?:found nothing|(?:did|could|do) ?n[o']t (?:find|see) any)|there aren't any)",
    r"i (?:checked|looked) .{1,160} found (?:none|nothing)\.?$",
    r"\W{0,6}(?:all (?:clear|good)|not applicable|see (?:below|above))\b",
    PLACEHOLDER.pattern,
)


def is_bare_title(text: str) -> bool:
    """Tell whether `text` only names a kind of finding, as "Two blocking issues:" does."""
    words = _words(text)
    return bool(words) and not _TITLE_WORD.sub("", words).strip(" -")


def is_minor_title(text: str) -> bool:
    return bool(_MINOR_TITLE.search(_words(text)))


def rank_of_title(text: str) -> Rank | None:
    """Return the rank that a heading or a lead-in gives to the items under it, if any."""
    words = _words(re.split(r"[.!?] (?=[A-Z])", text)[-1])
    if _SETTLED_TITLE.search(words) and not OPEN_TAG.search(words):
        return Rank.SETTLED
    if _NOT_BLOCKING_TITLE.search(words):
        return Rank.ASIDE
    if _BLOCKING_TITLE.search(words) or (_SEVERE_TITLE.search(words) and is_bare_title(words)):
        return Rank.BLOCKING
    if _ASIDE_TITLE.search(words):
        return Rank.ASIDE
    return Rank.UNRANKED if _PROBLEM_TITLE.search(words) else None


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+(?:-[^\W_]+)*", text[-200:].lower()))
