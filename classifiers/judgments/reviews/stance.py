"""What one sentence, or the value after "Verdict:", says about merging.

An approval must fill a clause of its own, so "I would have said LGTM" and "claims are approved"
are none. An objection may stand anywhere, because missing one is the worse mistake.
"""

import re

from classifiers.judgments.patterns import any_of, either, phrases
from classifiers.judgments.reviews.record import Verdict

_CHANGE = (
    r"(?:this|it|that|everything|the rest"
    r"|(?:this|the|these|your) (?:pr|mr|pull request|changes?|patch|diff|code|branch|work|one"
    r"|implementation|fix))"
)
_IS = (
    rf"(?:(?:i think |i believe )?(?:{_CHANGE}(?: is|'s| are| looks?| seems)|we're|you're|looks) )"
)
_MERGE = r"(?:merg(?:e|ed|ing)|ship(?:ped|ping|s)?|land(?:ed|ing|s)?|go(?:es)? in|approv\w+)"
_NOT = r"(?:not|cannot|can't|won't|don't|wouldn't|shouldn't|mustn't|isn't|aren't|unable to|never)"
_FIXED = r"(?:fixed|addressed|resolved|corrected|changed|added|removed|handled|reverted|reworked)"

_SIGN_OFF = either(
    r"lgtm|ship it|shipit|merge away|r\+|no objections? to merging",
    rf"{_IS}?(?:now |all )?(?:good|ready|ok|okay|fine|safe|clear(?:ed)?) "
    r"(?:to (?:be )?(?:go(?: in)?|merged?|ship|land)|for merg(?:e|ing))",
    rf"(?:i|we)(?:'ll| will| hereby| can now| can| now|'m going to)? (?:approve|sign off(?: on)?)"
    rf"(?: {_CHANGE})?",
    rf"(?:i'm |i am )?(?:now )?(?:approving|signing off(?: on)?)(?: {_CHANGE})?",
    rf"(?:i'm |i am |i'd be )?(?:happy|glad|fine) (?:to (?:approve|merge|sign off)(?: {_CHANGE})?"
    rf"|for {_CHANGE} to (?:go in|merge|land|be merged)|with merging(?: {_CHANGE})?)",
    rf"{_CHANGE}(?: is|'s| are) (?:now )?approved|{_CHANGE} can (?:now )?(?:be merged|merge|go in|land)",
    rf"(?:go ahead and|feel free to|please|let's|you can|you may) (?:merge|ship|land)(?: {_CHANGE})?",
    rf"(?:merge|land|ship) {_CHANGE}|merge(?= when| at will)",
    r"(?:you have|it has|this has|this gets) my (?:approval|sign-off|blessing)",
    r"(?:i )?recommend (?:approval|approving|merging)(?: this| it)?",
)
# These could as well be states in the code under review, so they count only as a sentence opens.
_APPROVED = r"(?:approved?|accept(?:ed)?|ack|(?:code-review ?)?\+[12])"
_AFTERWORD = (
    r"(?=$| ?[^\w\s?'/|=]| (?:with|as[ -]is|as it stands|now|overall|then|from|for|to merge"
    r"|by me|on my|anyway|otherwise|modulo|apart|aside|except|but|and|once|after|if|when\w{0,4}"
    r"|provided|pending|assuming|subject|as (?:long|soon) as|on condition|conditional\w{0,2}"
    r"|contingent|since|because|thanks|despite|though|in principle)\b)"
)
_OPENER = r"(?:(?:so|and|but|overall|otherwise|ok|okay|yes|yep|now|still|then|therefore),? ){0,2}"
_APPROVAL = any_of(
    rf"(?:^|[,;:—–] ?| - | so | and ){_OPENER}{_SIGN_OFF}{_AFTERWORD}",
    rf"(?:^|[;—–] ?| - |, so ){_OPENER}{_APPROVED}{_AFTERWORD}",
    rf", {_APPROVED}$(?<!, accepted)",
)
_PRAISE = any_of(
    rf"(?:^|[,;:—–] ?| and ){_OPENER}(?:{_CHANGE} )?(?:all |now )?"
    rf"(?:looks? (?:good|great|fine)(?: to me)?|all good){_AFTERWORD}(?! for| from| with)"
)
_CONDITION = phrases(
    r"once|provided|providing|assuming|pending|subject to|as (?:long|soon) as|contingent",
    r"conditional(?:ly)?|conditions?|(?:only )?if(?! you (?:like|want|wish|prefer|feel|have time))",
    rf"when (?:you|.{{1,60}} (?:is|are) {_FIXED})|with (?:the )?(?:required|mandatory|following) \w+",
    rf"after (?:you(?!'ve)|fixing|addressing|adding|removing|.{{1,60}} (?:is|are|gets?) {_FIXED})",
    r"with (?:fixes|changes)|except|but (?:please )?(?:fix|only|not)|in principle",
    rf"with .{{1,40}} {_FIXED}(?=,? (?:i'll|i will|i'd|it will|this will))",
)
_HARMLESS = phrases(
    r"(?:once|when|if|after|pending|assuming|provided|as soon as) (?:a |the )?(?:green )?"
    r"(?:ci|checks|build|pipeline)(?: (?:is|are|goes|turns|stays))?(?: green| pass\w{0,3}| run)?",
    r"(?:when|once|if) (?:you're |you are )?ready|(?:except|with) (?:for )?(?:\w+ ){0,3}(?:nits?|typos?)",
    r"(?:more than|at|only|just) once|race conditions?|(?:no|without) conditions",
)
_OPTIONAL = phrases(
    r"nit(?:pick)?s?|optional(?:ly)?|non[- ]?blocking|not (?:a )?block\w+|follow[- ]?ups?",
    r"up to you|your call|no need|(?:later|separate|future) (?:pr|change|commit)",
)
_REFUSAL = phrases(
    rf"{_NOT} (?:(?:be|yet|quite|able to|going to|ready to|comfortable|willing to|in good conscience"
    rf"|recommend|think (?:we|this|it) (?:can|should)|happy to|let {_CHANGE}|give (?:it |this )?(?:an?|my)) ){{0,3}}"
    r"(?:approv(?:e|ed|ing|al)|sign(?:ing)? off|lgtm|merge|merged(?! yet)|merging|mergeable|ship|land|go in)",
    rf"{_NOT} (?:yet |quite |think (?:this|it) is )?(?:ready|safe|good|ok|fit) (?:to (?:be )?|for )(?:{_MERGE}|go|production)",
    rf"(?:^|{_CHANGE}(?: is|'s)? )(?:not|isn't) (?:quite |yet )?(?:ready|there yet)",
    r"withh[oe]ld(?:ing)? (?:my )?approval|(?:withdraw|retract|revok|rescind)\w{0,3} (?:my|the|that) approval",
    r"approval (?:is )?(?:withheld|denied|withdrawn|revoked)|hold(?:ing)? off (?:on )?(?:merging|approv\w+)",
)
_DEMAND = phrases(
    r"request(?:ing)? (?:some |a few )?changes|(?:i'm|i am) (?:rejecting|blocking)|nac?k",
    r"(?:^|(?<=[,;:—–] )|(?<=so )|(?<=as ))changes? (?:is |are )?(?:requested|required|needed)(?! (?:in|by|last|earlier|have|were|was|are)\b)",
    r"^(?:reject(?:ed|ing)?|blocked|blocking|no[- ]go|(?:code-review ?)?-[12])(?= ?[^\w\s]|$| (?:until|on|this|for|from))",
    rf"(?:^|{_CHANGE} |still )(?:needs?|requires?) (?:some |more |a bit more |significant )?"
    r"(?:work|changes|rework|revisions?|fix(?:es|ing)|another (?:round|pass))",
    r"send(?:ing)? (?:this|it) back|(?:and|then) (?:resubmit|re-?request)|^must[- ]fix",
    rf"(?:must|has to|have to|needs? to) be {_FIXED}|(?:you|we) (?:must|have to|need to) fix|please fix",
    r"(?:must|has to|have to|needs?|should|please|required|fix|address|i'd like|i want)\b.{0,160}"
    rf"(?:before|prior to) (?:{_CHANGE} |we |i |you )?(?:can |could |is |gets )?(?:be )?{_MERGE}",
    rf"before (?:{_CHANGE} |we |i |you )?(?:can |is )?(?:be )?{_MERGE}\b.{{0,80}}(?:must|needs?|please|ha(?:s|ve) to)",
    rf"(?:is|are|'s|remains?) (?:still )?(?:a |an open )?(?:blocker|blockers|show-?stopper|deal-?breaker)",
    rf"blocks? (?:the )?(?:merge|merging|approval|release|this pr)|^blockers: [1-9]\d?$",
    rf"(?:i'll|i will|i'd|i would|i can|then i can) (?:\w+ )?(?:approve|sign off)(?: {_CHANGE})? (?:once|after|when|if|as soon)",
    r"^(?:please )?(?:fix|address|add|remove|sort|revert)\b.{1,120} (?:and|then) (?:i'll|i will|i can|it's|this is|we're) (?:\w+ )?(?:approve|good|ready|sign off)",
)
_DISCUSSION = phrases(
    r"(?:needs?|requires?|warrants?) (?:a |some |more |further )?(?:\w+ )?(?:discussion|decision|clarification)",
    r"(?:let's|we should|we need to|(?:can|could|should) we|i'd like to|want to) (?:discuss|talk|decide|agree|sync)",
    r"(?:someone|somebody|maintainers?|owners?|human|team|lead|product|you) (?:\w+ ){0,4}(?:to|should|must) (?:decide|weigh in|make (?:the|this|that) call)",
    r"neither approv\w+|approv\w+ n?or (?:reject|request|block)\w{0,3}|(?:can't|cannot|unable to) (?:decide|give a verdict|reach a verdict)",
    r"(?:defer(?:ring)?|escalating) (?:this )?to|not my call|on the fence|second opinion|undecided|abstain(?:ing)?|no verdict",
    r"(?:needs?|pending|awaiting|until|waiting (?:for|on)) (?:\w+ ){0,4}(?:sign-off|signs off|input|decides|confirms|weighs in)",
)
_DENIED = any_of(
    r"\b(?:no|not|none|nothing|neither|without|never|zero|\w+n't)\b"
    r"(?:(?! but | so | and )[^,;:—–]){0,60}$"
)
_REPORTED = phrases(
    r"said|wrote|flagged|noted|previously|originally|initially|earlier|(?:i|we) (?:had )?asked",
    r"(?:last|previous|first|prior) (?:round|time|review|pass)|round (?:one|1)",
)
_STILL = phrases(r"still|remains?|again|unresolved|(?:but|so) (?:now|i)|this time")
_ABOUT_CODE = any_of(
    r"\b(?:users?|managers?|admins?|authors?|requests|claims?|orders?|accounts?|rows?|records?|"
    r"items?|entries|ones|that|which|who) (?:\w+ ){0,2}$"
)

_VALUES = {
    Verdict.CHANGES_REQUESTED: any_of(
        r"changes? (?:are )?(?:requested|required|needed)|request(?:ed|ing|s)? changes?",
        r"(?:needs?|requires?) (?:more )?(?:changes?|work|fix(?:es)?|revisions?|rework|improvements?)",
        r"reject(?:ed)?|block(?:ed)?|den(?:y|ied)|declined?|(?:un|dis|not (?:yet )?)approved?",
        r"revise|rework|(?:major |minor )?revisions?|not ready|do not merge|no[- ]go|nac?k|-[12]",
        r"conditional(?:ly)? (?:approv|accept|pass)\w{0,3}|with fixes|fix(?:es)? (?:first|required)",
    ),
    Verdict.NEEDS_DISCUSSION: any_of(
        r"(?:needs? |requires? )?(?:further )?(?:discussion|discuss|clarification|decision)",
        r"needs? (?:human|input|info)\w{0,7}|undecided|inconclusive|abstain|escalate|(?:on )?hold",
    ),
    Verdict.APPROVED: any_of(rf"(?:{_APPROVED}|{_SIGN_OFF}){_AFTERWORD}"),
}
# These answer "Verdict:" or "Ready to merge?", but after "Status:" they may be about a test run.
_ANSWERS = {
    Verdict.CHANGES_REQUESTED: any_of(
        r"(?:no|false|not yet|fail(?:ed)?)(?= ?[^\w\s]|$)|[❌🚫⛔👎🛑🔴]$"
    ),
    Verdict.NEEDS_DISCUSSION: any_of(r"(?:comment(?:ed)?|pending|tbd|unsure|maybe|unclear)\b"),
    Verdict.APPROVED: any_of(
        rf"(?:yes|true|pass(?:ed)?|go|ok|merge|ship|ready|looks good(?: to me)?){_AFTERWORD}|[✅✔👍🚢🟢]$"
    ),
}
_OPTION = r"(?:approved?|changes requested|request changes|needs discussion|reject(?:ed)?|yes|no|pass|fail)"
_MENU = any_of(
    rf"\b{_OPTION}\W{{0,3}}(?:[|/,]|\bor\b)\W{{0,3}}(?:or )?{_OPTION}\W{{0,3}}(?:$|[|/,]|or\b)"
)
_QUOTED = re.compile(r"`[^`]{0,300}`|\"[^\"]{0,300}\"|(?<!\w)'[^']{1,120}'(?!\w)|«[^»]{0,300}»")
_SYMBOLS = re.compile(r":[a-z_+1]{2,30}:(?<!:shipit:)|[^\w\s!-~—–]")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) ")


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def words_of(text: str) -> str:
    """Reduce `text` to what the patterns read: lower case, no emoji, and nothing it quotes."""
    text = _SYMBOLS.sub(" , ", _QUOTED.sub("that", text)).replace("_", " ").lower()
    return " ".join(text.split()).replace(" ,", ",").strip(" ,.!:/[]")


def stance_of(words: str) -> Verdict | None:
    """Return the verdict that a sentence gives, if any. `words` comes from `words_of`."""
    if _MENU.search(words):
        return None
    current = not _REPORTED.search(words) or _STILL.search(words)
    if current and not is_optional(words) and _affirms(_DISCUSSION, words):
        return Verdict.NEEDS_DISCUSSION
    if current and _objects(words):
        return Verdict.CHANGES_REQUESTED
    if words.endswith("?"):
        return None
    if _APPROVAL.search(words):
        return Verdict.CHANGES_REQUESTED if _is_conditional(words) else Verdict.APPROVED
    return Verdict.CHANGES_REQUESTED if _PRAISE.search(words) and _is_conditional(words) else None


def is_praise(words: str) -> bool:
    """Tell whether a sentence calls the whole change good, which is short of signing it off."""
    return bool(_PRAISE.search(words)) and not words.endswith("?")


def is_optional(words: str) -> bool:
    return bool(_OPTIONAL.search(words))


def verdict_named(value: str, *, answers: bool = False) -> Verdict | None:
    """Return the verdict that opens `value`. With `answers`, "yes" and "fail" are verdicts too."""
    value = re.split(r" ?(?:→|->|=>) ?(?=[A-Z_ ]{8,}$)", value)[-1].strip()
    words = words_of(sentences(re.sub(r"^\W{0,3}[`\"']([^`\"']*)[`\"']", r"\1", value))[0])
    if _MENU.search(words) or value.startswith(("<", "{", "$")):
        return None
    for table in (_VALUES, _ANSWERS) if answers else (_VALUES,):
        for verdict, pattern in table.items():
            if (found := pattern.match(words or value)) and not words[found.end() :][:1].isalnum():
                return _qualified(words) if verdict is Verdict.APPROVED else verdict
    return None


def _qualified(approval: str) -> Verdict:
    if approval.endswith("?") or _affirms(_DISCUSSION, approval):
        return Verdict.NEEDS_DISCUSSION
    return Verdict.CHANGES_REQUESTED if _is_conditional(approval) else Verdict.APPROVED


def _is_conditional(words: str) -> bool:
    clauses = re.split(r"[;—–]| - ", _HARMLESS.sub("", words))
    return any(_CONDITION.search(clause) and not is_optional(clause) for clause in clauses)


def _objects(words: str) -> bool:
    for found in _REFUSAL.finditer(words):
        if not _ABOUT_CODE.search(words[max(0, found.start() - 40) : found.start()]):
            return True
    return _affirms(_DEMAND, words)


def _affirms(pattern: re.Pattern[str], words: str) -> bool:
    """Tell whether `pattern` occurs with no "nothing" or "not" earlier in its clause."""
    return any(
        not _DENIED.search(words[max(0, found.start() - 70) : found.start()])
        for found in pattern.finditer(words)
    )
