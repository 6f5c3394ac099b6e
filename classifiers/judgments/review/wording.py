"""The words in which reviewers approve, object and hedge. They are matched against `words_of`."""

import re

from classifiers.judgments.patterns import any_of, either, phrases

_QUOTED = re.compile(r"`[^`]{0,300}`|\"[^\"]{0,300}\"|(?<!\w)'[^']{1,120}'(?!\w)")
_SYMBOL = re.compile(r"(?<!\w):[a-z_]{2,30}:|[^\w\s!-~—–✅❌]|[_*]")
_JOINER = re.compile(r"-(?=request|change|discuss|work\b|with|fix|to-)|(?<=\bnot)-|(?<=with)-")
_MARKS = str.maketrans("✔✓☑👍✗✘✖👎·→", "✅✅✅✅❌❌❌❌;—")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!^\d\.)(?<!^\w\d\.) ")


def words_of(text: str) -> str:
    """Reduce `text` to lower-case words, punctuation, ✅ and ❌, with nothing that it quotes."""
    text = _QUOTED.sub("x", text.replace(":+1:", "+1")).translate(_MARKS).lower()
    return " ".join(_JOINER.sub(" ", _SYMBOL.sub(" ", text)).split()).strip(" ,.!:")


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


_WORK = either(
    r"this|it|everything",
    r"(?:this|the|these|your) (?:\w+ )?(?:pr|mr|pull request|changes?|patch|diff|code|branch"
    r"|work|implementation|fix(?:es)?|task|story|feature|phase|commit|refactor(?:ing)?)",
    r"(?:task|story|phase|pr) #?[\d.]{1,6}|implementation|code",
)
_MERGE = (
    r"(?:merg(?:e[sd]?|ing)\b(?! the (?!pr|branch|change))|approv|accept|shipping|landing"
    r"|(?<!it )(?:go(?:es)? in|lands?)\b)"
)
_NOT = r"(?:not|cannot|can't|won't|don't|wouldn't|shouldn't|mustn't|isn't|aren't|unable to)"
_FIXED = r"(?:fixed|addressed|resolved|corrected|reverted|reworked)"
_READY = (
    r"(?:good|ready|ok|okay|fine|safe|clear(?:ed)?) (?:to (?:be )?|for )(?:merg\w+|go|ship|land"
    r"|proceed|commit|release|deploy\w*|production|integration|done|(?:the )?next)"
)
_CHANGES = either(
    r"(?:changes?|fix(?:es)?|revisions?|rework) (?:is |are )?(?:requested|required|needed)",
    r"request(?:ed|ing|s)? (?:\w+ )?(?:changes?|revisions?|fixes)",
    r"(?:needs?|requires?) (?:(?!no )\w+ ){0,2}(?:changes?|work|fix(?:es|ing)?|revisions?|rework"
    r"|improvements?|attention|another (?:round|pass|iteration))",
    r"(?:not (?:yet )?|un|dis)(?:approved?|(?:\w+-)?ready|mergeable|lgtm|accept\w+)",
    r"do not (?:merge|approve|ship)|conditional(?:ly)? (?:approv|accept|pass|go)\w{0,3}|nac?k",
    r"(?:findings?|issues?|blockers?) remains?|patch is incorrect",
)

# Labels: of the whole change, and of a gate that has to pass for the whole to pass.
_FINAL = "final|overall|revised|updated|consolidated|combined|current"
VERDICT_LABEL = any_of(
    rf"(?:(?:{_FINAL}|my|the|code|pr|qa|merge|(?:re-?)?review(?:er)?(?:'s)?"
    r"|approval|gate|task|executive|recommended|\w+ (?:and|&|/)) ){0,3}"
    r"(?:(?P<asks>(?:verdicts?|decision)(?: (?:for|on|and|&|/) .{1,30})?|approval|readiness"
    rf"|(?P<question>mergeable|approved?|(?:is (?:it|this) )?{_READY}))"
    r"|recommendation|outcome|conclusion|disposition|assessment"
    r"|results?|status|state|event|overall|correctness|call|gate|sign-?off|judge?ment"
    r"|bottom line|tl;dr|summary|review(?: of .{1,30})?|action|go ?/ ?no[ -]go)$"
)
FINAL_LABEL = any_of(rf"(?:{_FINAL}) (?:\w+ )?(?:verdict|decision)")
GATE_LABEL = any_of(
    r"(?:(?:task|code|overall|stage|part|verdict|\d|[a-c])\W{1,3}){0,3}(?:spec(?:ification)?"
    r"|quality)(?:[ -](?:compliance|compliant|review|verdict|assessment|status|gate)){0,2}$",
    r"(?!previous|prior|last|earlier|original|first|initial|plan|design|round|finding)"
    r".{1,30} (?:review|verdict)$|reviewer \w+$|[^ -~]{2,6}$",
)

# "Approved" and "Ready to merge" are labels only before an answer, and otherwise verdicts.
ANSWERED = any_of(r"\?|[:=|]\W{0,4}(?:yes|no|true|false|with|not|almost)\b(?! block| issue)|❌")

# Rounds, and lines that lead in to someone else's words or to an illustration.
ROUND = any_of(r"\b(?:round|iteration|cycle|re-?review) #?(\d{1,2})\b(?![-/.]\d)")
LATER_ROUND = any_of(
    r"\W{0,3}(?:\w+ )?(?:re-?review|(?:second|third|follow-up|this) (?:review|round|look)"
    r"|addendum)",
    r"\W{0,3}(?:(?:update|edit|correction)(?= ?[^a-z ]|$)|(?:after|post)[ -](?:the )?fix)",
)
EARLIER = phrases(
    r"previous(?:ly)?|prior(?! to)|earlier|original|initial|last (?:round|time|review)"
)
QUOTING = any_of(
    r"^(?!.{0,200}\bmy (?:\w+ )?(?:review|verdict)).{0,300}\b(?:examples?|samples?|templates?"
    r"|fixtures?|(?:was|am) (?:asked|told)|says|said|wrote|writes|commented|prints|outputs?"
    r"|(?:reply|respond|end(?:s|ed)?) with|one of|is now)\b[^.]{0,80}:$"
)

# What a label's value opens with. A `weak` word may as well be the result of one check.
YES = any_of(
    r"(?:approved?|approving|approval(?=$| granted| recommended| with)|lgtm|ship(?: it)?|ack|\+[12]"
    rf"|accept(?:ed)?|{_READY}|merge(?:able)?|(?:production|merge)[ -]ready|patch is correct"
    r"|(?P<weak>pass(?:ed|es)?|go|clean|ok|ready|(?:spec[ -])?compliant|all findings addressed"
    r"|no (?:\w+ )?(?:issues|findings|blockers|changes)(?: found| needed| required)?))"
    r"(?=$| ?[^\w\s/'-]| -| (?:with|as|for (?!review)\w+|to|and|but|after|once|if|when|pending"
    r"|provided|subject|only|from|now|despite|on|conditional\w*|modulo|except|this)\b)"
)
CHANGES = phrases(_CHANGES)
NO = any_of(
    rf"(?:{_CHANGES}|reject(?:ed|ing)?|revise|rework|no[ -]go|sen[dt] back|m(?:aj|in)or revisions?"
    r"|with (?:\w+ )?(?:fixes|changes)|fix(?:es)? (?:\w+ )?(?:first|before|then|and)"
    r"|(?P<weak>(?:fail(?:ed|s)?|block(?:ed|ing)?|denied|declined?|hold|-[12]|incomplete|partial"
    r"|(?:issues|gaps) found|has issues|(?:not|non)[ -](?:spec[ -])?compliant)"
    r"(?=$| ?[^\w\s]| (?:on|until|by|with|merge)\b)))\b"
)
UNDECIDED = any_of(
    r"(?:needs? (?:\w+ )?(?:discussion|decision|clarification|input)|discuss|escalated?|neither"
    r"|(?P<weak>(?:comment(?:ed)?|concerns|pending|tbd|inconclusive|undecided)(?=$| ?[^\w\s])))\b"
)
# With no label, a word that may also be an order, as in "Merge and sort", is no verdict.
ORDER = any_of(
    r"\W{0,5}(?:x\] )?(?:merge|accept|ship|reject|revise|rework|fix|discuss|ack) (?!it\b|with)\w",
    r"approve (?:and (?!merge)|on |from |only )",
)
MENU = any_of(r"approved? ?(?:[/|]|or ) ?(?:changes|request|needs|reject)|/ ?approved?$")

# What a sentence says. An approval has to fill a clause of its own.
_OPENS = r"(?:^|[,;:—–✅] ?| - |\b(?:so|and|but|overall|otherwise) )"
_ENDS = (
    r"(?=$| ?[^\w\s?'/-]| (?:-|with|as|now|from|for|to merge|once|after|if|when|but|and|only"
    r"|except|modulo|pending|provided|overall|since|anyway)\b)"
)
APPROVAL = any_of(
    rf"{_OPENS}(?:lgtm|ship it|(?:i'm |i am )?approving|reviewed-by|signed off|(?:i|we) approve"
    r"|merging is fine|(?:i |we )?recommend(?:ed for)? (?:approv|merg)\w+"
    rf"|(?:please )?go ahead (?:and|with the) merge)(?: {_WORK})?{_ENDS}",
    rf"(?:^|[;—–✅] ?|, so )(?:approved?|\+1|merge it|merge when ready){_ENDS}",
    r"approved these changes|code-review ?\+2",
    rf"(?:{_OPENS}|\b{_WORK}(?: is|'s| are| looks?| seems| appears| should be) )(?:now |all )?"
    rf"(?:{_READY}|production[ -]ready)\b|(?:happy to|comfortable) (?:approv|merg)\w+",
    rf"\b{_WORK}(?: is|'s| are) (?:now )?approved|^marking {_WORK} (?:as )?approved",
    rf"\b{_WORK}(?: is .{{1,60}} and)? can (?:now )?be (?:merged|approved)",
    r"\b(?:is|are|looks) (?:(?!not|almost|nearly)[\w-]+,? (?:and )?){0,2}"
    r"(?:(?:ready|safe|good) (?:to|for) (?:be )?merg|approved for (?:merg|production))",
    r"^(?:code )?review (?:passed|approved)$",
    r"(?:has|have) my approval|(?:green light|thumbs up|a yes|✅) from me",
)
PRAISE = any_of(
    rf"{_OPENS}(?:{_WORK} |they )?(?:looks? (?:good|great|solid|correct)(?: to me)?|all good)"
    rf"{_ENDS}|^✅ spec compliant",
    r"^(?:✅ )?(?:i )?(?:(?:found |see )?no|did(?: not|n't) \w+ any) (?:[\w-]+,? ){0,4}"
    r"(?:issues|bugs|problems|findings|blockers|regressions)(?: were)?(?: found| identified)?"
    r"(?:$| in (?:this|the) )",
    r"(?:not|n't|nothing|none of \w+) blocks? (?:acceptance|approval|(?:the )?merg)",
    r"^actionable comments posted: 0|generated no (?:new )?comments",
    r"^no changes (?:are )?(?:requested|required|needed)$",
)
CONDITION = phrases(
    r"(?<!at )(?<!than )once(?! again| more)|provided|assuming|pending|subject to|contingent",
    r"as (?:long|soon) as|conditional(?:ly)?|(?<!race )(?<!no )conditions?|except|modulo",
    r"after (?!the rebase|re-?review|review|read|check|verif|runn|test|round|fix round)\w+",
    r"if(?! you (?:like|want|wish|prefer)| desired)|when .{1,60} (?:is|are) \w+ed",
    r"with (?!no |.{0,9}(?:disclosed|documented|justified))"
    r"(?:[\w-]+ ){0,3}(?:fix(?:es)?|changes?|revisions?|corrections?|modifications?"
    r"|required|mandatory|must)(?! applied| verified| suggest)",
    r"but (?:please )?(?:fix|address|only|not)|(?:fix|address) .{0,60}first",
    r"(?:before|until) (?!.{0,40}whether).{0,40}(?:ready|safe|can be)",
)
ROUTINE = phrases(
    r"(?:once|when|if|after|pending|assuming|provided) (?:a |the )?(?:green )?(?:ci|checks"
    r"|pipeline)",
    r"after (?:commit|merg\w+|[0-9a-f]{7,}|.{0,30}(?:all|were|fixes) (?:applied|made|verified))",
    r"(?:except|modulo) (?:\w+ ){0,3}(?:nits?|typos?)",
)
OPTIONAL = phrases(
    r"nit(?:pick)?s?|optional(?:ly)?|non[- ]?blocking|not (?:a )?block\w+|follow[- ]?ups?|consider",
    r"(?:later|separate|future|next) (?:pr|change|commit|task|phase)|or after",
)
IN_PART = phrases(
    r"(?:lgtm|approved?) (?:for|on) the (?!next|merge)\w+|point of view|(?:that|this) part|so far",
    r"whether (?:this|it)|(?:writes|wrote|says|said|claims)(?::| that| this| it)",
)
# Words that hold the merge back, whatever the verdict line says.
REFUSAL = any_of(
    rf"(?:^|[,;:—–❌] |\b(?:i|we|i'm|please|{_WORK}|but is)(?:'s)? )"
    rf"(?:(?:do|is|are|am|can|must|should|will|would|still) )?{_NOT} "
    r"(?:(?:be|yet|quite|ready|safe|to|for|recommend|think|we|this|it|should|is) ){0,4}"
    r"(?:approv(?:e|ed|ing)|sign off|lgtm|accept(?:ed)?|merg(?:e|ed|ing|eable)|ship|land|go in"
    r"|deployed|production|ready)"
    r"(?=$| ?[^\w\s-]| (?:this|it|yet|until|as|in its|on this|while|without|like)\b)",
)
DEMAND = any_of(
    r"\b(?:must|ha(?:s|ve) to|needs?|should|please|required|fix|address|resolve|want|like to see)\b"
    rf".{{0,160}}(?:before|prior to) (?:(?:{_WORK}|we|i) )?(?:can |is )?(?:be )?{_MERGE}",
    rf"^before (?:(?:{_WORK}|we|i) )?(?:can )?(?:be )?{_MERGE}.{{0,80}}\b(?:must|need|please|fix)",
    rf"(?:^|[,;:—–] |\b(?:i'm|i am|i|so) )request(?:ing)? changes|^{_WORK} (?:still )?{_CHANGES}\b",
    r"^\S{1,40} requested changes$|code-review ?-[12]|withdraw\w{0,3} (?:my|that) approval",
    r"\b(?:is|are|remains?) (?:still )?(?:a|one|two) blockers?|blockers? remains?|^must fix$"
    r"|^review failed|\bblocks (?:the )?merg\w+$",
    r"^(?:has )?(?:blockers|blocking(?: issues)?|critical(?: issues)?) ?[:=] ?(?:[1-9]\d?|true)$",
    rf"\bmust be {_FIXED} (?:first|before)|approval (?:is|will have to) (?:blocked|contingent"
    r"|wait)",
    rf"\b(?:blocker|b\d)\b.{{0,60}}(?:not (?:yet |been ){{0,2}}{_FIXED}|still open)",
    r"(?:^|[—–] )(?:fix|address|resolve) .{0,120}(?:first\b|then (?:merge|ship)|and merge)",
    r"\bmerging (?:\w+ )?(?:will|would) (?:break|take down|corrupt|lose|expose|crash)",
)
# Words that ask for a change, and count only where no verdict is given.
REQUEST = any_of(
    rf"\b(?:must|should|ha(?:s|ve) to|needs? to|'d like) (?:(?:be )?{_FIXED}|changed?\b|go$)",
    rf"\bneeds? (?:fixing|a fix)|(?:before|prior to) {_MERGE}|\b{_WORK} (?:still )?{_CHANGES}\b",
    r"\b(?:but|however)\b.{0,100} (?:must|needs? to|ha(?:s|ve) to)\b|^❌",
    r"\b(?:please|could you) (?:fix|address|add|remove|change|update|make|implement|revert|switch)",
    # An order with a promise: "Wrap the writes and this is good to go".
    r"(?:^(?:just )?(?!ran|read|all|with|overall)\w{3,}(?<!ed) (?:the|an?|that|those|both|it|x)\b"
    r".{0,120} and|\bthen|\band(?= i'll| i will)) (?:this|it|we|i)\b.{0,12}"
    r"\b(?:good|ready|merg|approve|ship|stamp|sign off|take another)",
    rf"\b(?:will|would) (?:be approved|approve|be {_READY})|\bone blocker\b",
    r"^found [1-9]\d? (?:\w+ )?(?:issue|bug)|^actionable comments posted: [1-9]",
    r"^thumbs down|not comfortable|does not fix|another (?:revision|round)|me from approving",
)
# In a conclusion that gives no verdict, any of these is taken for a request.
OBJECTION = phrases(
    r"(?<!non-)block(?:ers?|ed)|must|ha(?:s|ve) to|needs? to|addressing|fixing|required change"
)
DOUBT = phrases(
    r"(?:needs?|requires?) (?:a|some|more|further) (?:\w+ )?(?:discussion|decision)|let's discuss",
    rf"(?:{_NOT}|couldn't) (?:access|see|read|review) (?:the diff|this pr)",
    r"i take (?:that|it) back|wrong pr|not giving (?:it|one)|re-?review (?:is )?pending",
    r"hold(?:ing)? my (?:verdict|vote)|not approving or|neither approve|(?:not|n't) count this",
)
RESERVATION = phrases(
    r"but|however|though|unfortunately|except\w*|must|ha(?:s|ve) to|needs? to",
    r"(?:is|are)(?: not|n't)(?=[:.;])|(?:i'll|let me) (?:start|finish|check)",
    r"(?<!not )(?<!longer )(?:crashes|leaks|breaks|loses|is (?:broken|wrong|missing))",
)
TURN = phrases(r"however|though|unfortunately|(?<=\. )but")
# An approval of all but something stands only if that something is SLIGHT.
OTHERWISE = phrases(r"otherwise|other than|apart from|most of|the rest|everything else")
SLIGHT = phrases(OPTIONAL.pattern, r"minor|small|tiny|cosmetic|suggestions?")
ORDINAL = any_of(r"(?:and )?(?:first|second|third|fourth|last|final)(?:ly\b|[,:])")
# What takes the force out of an objection.
DENIED = any_of(
    r"\b(?:no|not|none|nothing|neither|without|never|zero|0|\w+n't)\b"
    r"(?:(?! but | so )[^,;:—–]){0,80}$"
)
PAST = phrases(
    r"said|wrote|previous(?:ly)?|originally|initially|earlier|prior(?! to)|was|were|round \d",
    r"(?:last|first) (?:round|time|review)|ha(?:s|ve) been|now (?:fixed|resolved|addressed)",
)
STILL = phrases(r"still|remains?|unresolved|not (?:yet |been ){1,2}\w+ed|i'm|i am|i can(?:not|'t)")
