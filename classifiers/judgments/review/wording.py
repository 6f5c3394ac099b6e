"""The words in which reviewers approve, object and hedge. They are matched in lower case."""

from classifiers.judgments.patterns import any_of, either, phrases
from classifiers.judgments.review.record import Verdict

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
_WORK_DONE = (
    r"(?:you(?!'ve| like| want| wish| prefer)"
    r"|.{1,60} (?:is|are|gets?|ha(?:s|ve) been) (?:\w+ed|done|gone|in))"
)
_BLOCKERS = r"(?:blockers?|(?:blocking|critical)(?: issues?| findings?)?)"

_EDIT = either(
    r"fix|address|add|remove|change|update|move|use|handle|revert|restore|make|replace|drop",
    r"validate|guard|rework|split|sort|do|get|delete|rename|resolve|correct|wrap|check",
)
_NO_EDIT = either(
    r"see|note|let|ask|confirm|clarify|advise|feel|merge|go\b|review|decide|explain|tell|say|try",
    r"run|find|ping|assign|take|have|paste|provide|share|send|look|point|help|weigh|don|do not",
)
_SIGN_OFF = either(
    r"lgtm|reviewed-by|acked-by|(?:i'll|i will) approve(?: this| it)?(?= (?:anyway|now|as is))",
    r"ship it|shipit|merging(?: now| this| it)?(?=$)|merge away|go for it|r\+|r=me",
    r"no objections? to merging|(?:green light|thumbs up|(?:it's |that's )?a yes)(?= from me)",
    r"^signed off|(?:please )?go ahead with (?:the merge|merging)",
    rf"{_IS}?(?:now |all )?(?:good|ready|ok|okay|fine|safe|clear(?:ed)?) "
    r"(?:to (?:be )?(?:go(?: in)?|merged?|ship|land)|for merg(?:e|ing))",
    rf"(?:i|we)(?: hereby| can now| now)? (?:approve|sign off(?: on)?)"
    rf"(?: {_CHANGE})?",
    rf"(?:i'm |i am )?(?:now )?(?:approving|signing off(?: on)?)(?: {_CHANGE})?",
    r"(?:i'm |i am |i'd be )?(?:happy|glad|fine|comfortable|ok|okay) "
    rf"(?:(?:to (?:approve|merge|sign off)|(?:with )?(?:merging|approving))(?: {_CHANGE})?"
    rf"|(?:for|to see) {_CHANGE} (?:to )?(?:go in|merge|land|(?:be )?merged))",
    r"\S{1,40} approved these changes|(?<=correctness: )patch is correct",
    rf"{_CHANGE}(?: is|'s| are) (?:now )?approved",
    rf"{_CHANGE} can (?:now )?(?:be merged|merge|go in|land)",
    r"(?:go ahead and|feel free to|please|let's|you can|you may) (?:merge|ship|land)"
    rf"(?: {_CHANGE})?",
    rf"(?:merge|land|ship) {_CHANGE}|merge(?= when| at will)",
    r"(?:you have|it has|this has|this gets) my (?:approval|sign-off|blessing)",
    rf"(?:i'm |i am |i )?mark(?:ing)? {_CHANGE} (?:as )?approved",
    r"my (?:verdict|decision|vote) is:? approved?",
    r"(?:i'm |i am |i )?(?:chang|updat|upgrad)(?:e|ing) (?:my|the) "
    r"(?:verdict|review|vote) .{0,30}to approved?",
    r"(?:i )?recommend (?:approval|approving|merging)(?: this| it)?",
)
# These could as well be states in the code under review, so they count only as a sentence opens.
_APPROVED = r"(?:approved?|accept(?:ed)?|ack|\+[12])"

# Approvals. A sign-off must fill its clause: after it comes the end, a mark or one of these words.
_AFTERWORD = (
    r"(?!-\w|\(\))(?=$| ?[^\w\s?'/|=]| (?:with|as[ -]is|as (?:it stands|submitted|written|proposed)"
    r"|now|overall|then|from|for|to merge|by me|on my|anyway|otherwise|modulo|apart|aside|except"
    r"|but|and|only|once|after|if|when\w{0,4}"
    r"|provided|pending|assuming|subject|as (?:long|soon) as|on condition|conditional\w{0,2}"
    r"|contingent|since|because|thanks|despite|though|in principle)\b)"
)
_OPENER = (
    r"(?:(?:so|and|but|overall|otherwise|ok(?:ay)?|yes|yep|now|still|then|therefore|either way)"
    r",? ){0,2}"
)
APPROVAL = any_of(
    rf"(?:^|[,;:—–] ?| - | so | and ){_OPENER}{_SIGN_OFF}{_AFTERWORD}",
    rf"(?:^|[;—–] ?| - |, so ){_OPENER}{_APPROVED}{_AFTERWORD}",
    rf", {_APPROVED}$(?<!, accepted)|\bcode-review ?\+[12]\b",
)
IN_PART = phrases(
    r"(?:lgtm|approved?|good to go) (?:for|on) (?:the )?(?!merg|me\b|now|my|this|release|prod)\w+",
    r"(?:for|on) (?:that|this) part|from an? \w+ (?:perspective|point of view|standpoint)|\w+-wise",
)
PRAISE = any_of(
    rf"(?:^|[,;:—–] ?| and ){_OPENER}(?:{_CHANGE} )?(?:all |now )?"
    rf"(?:looks? (?:good|great|fine)(?: to me)?|all good){_AFTERWORD}(?! for| from (?!m)| with)"
)

# What makes an approval wait for something, and what only sounds like it.
CONDITION = phrases(
    r"once|provided|providing|assuming|pending|subject to|as (?:long|soon) as|contingent",
    r"conditional(?:ly)?|conditions?|(?:only )?if(?! you (?:like|want|wish|prefer|feel|have time))",
    rf"(?:when|after) {_WORK_DONE}",
    r"after (?!read|look|review|check|runn|test|try|go|see|discuss|talk)\w+ing",
    r"with (?:the )?(?:required|mandatory|following) \w+",
    r"with (?:fixes|changes)|except|but (?:please )?(?:fix|only|not)|in principle",
    rf"with .{{1,40}} {_FIXED}(?=,? (?:i'll|i will|i'd|it will|this will))",
)
HARMLESS = phrases(
    r"(?:once|when|if|after|pending|assuming|provided|as soon as) (?:a |the )?(?:green )?"
    r"(?:ci|checks|build|pipeline)(?: (?:is|are|goes|turns|stays))?(?: green| pass\w{0,3}| run)?",
    r"(?:when|once|if) (?:you're |you are )?ready",
    r"(?:except|with) (?:for )?(?:\w+ ){0,3}(?:nits?|typos?)",
    r"(?:more than|at|only|just) once|once (?:again|more)",
    r"race conditions?|(?:no|without) conditions",
)
OPTIONAL = phrases(
    r"nit(?:pick)?s?|optional(?:ly)?|non[- ]?blocking|not (?:a )?block\w+|follow[- ]?ups?",
    r"if you (?:like|want|wish|prefer)",
    r"up to you|your call|no need|(?:later|separate|future) (?:pr|change|commit)",
)

# Objections: a refusal or a demand holds the merge back, a request need not.
REFUSAL = phrases(
    rf"{_NOT} (?:(?:be|yet|quite|able to|going to|ready to|comfortable|willing to"
    r"|in good conscience"
    rf"|recommend|think (?:we|this|it) (?:can|should)|happy to|let {_CHANGE}"
    r"|give (?:it |this )?(?:an?|my)) ){0,3}"
    r"(?:approv(?:e|ed|ing|al)|sign(?:ing)? off|lgtm|thumbs.up|green.?light|accept (?:this|it)"
    r"|merge(?! the| two| them| duplicate)|merged(?! yet| into (?!main|master)| with)|merging"
    r"|mergeable|ship|land|go in)",
    rf"{_NOT} (?:yet |quite |think (?:this|it) is )?(?:ready|safe|good|ok|fit) "
    rf"(?:to (?:be )?|for )(?:{_MERGE}|go|production)",
    rf"(?:^|{_CHANGE}(?: is|'s)? )(?:not|isn't) (?:quite |yet )?(?:ready|there yet)",
    r"withh[oe]ld(?:ing)? (?:my )?approval",
    r"(?:withdraw|retract|revok|rescind)\w{0,3} (?:my|the|that) approval",
    r"approval (?:is )?(?:withheld|denied|withdrawn|revoked)",
    r"hold(?:ing)? off (?:on )?(?:merging|approv\w+)",
    rf"{_NOT} (?:comfortable|happy|ok|okay) with {_CHANGE} (?:going in|landing|being merged)",
    rf"{_NOT} be (?:deployed|released) (?:until|before|without)",
    rf"{_NOT} (?:let|wave) (?:{_CHANGE} )?(?:through|slide|pass)",
)
DEMAND = phrases(
    r"my (?:verdict|decision|vote) is:? changes requested",
    r"(?<!reasons to )(?<!reason to )(?<!whether to )(?<!considered )(?<!was going to )"
    r"(?<!was about to )(?<!tempted to )(?:request|ask(?=(?:ing)? for))(?:ing)? (?:for )?"
    r"(?:some |a few |another |a )?(?:changes|revisions?|round)",
    r"^(?!i |we )\S{1,40} requested changes$|code-review ?-[12]|patch is incorrect",
    r"(?:i'm|i am) (?:rejecting|blocking|declining)|^declin(?:ed|ing)(?: this)?$|nac?k",
    r"(?:^|(?<=[,;:—–] )|(?<=so )|(?<=as ))changes? (?:is |are )?"
    r"(?:requested|required|needed)(?! (?:in|by|last|earlier|have|were|was|are)\b)",
    r"^(?:reject(?:ed|ing)?|blocked|blocking(?!:)|no[- ]go|-[12])(?= ?[^\w\s]|$"
    r"| (?:until|on|this|for|from))",
    rf"(?:^|{_CHANGE} |still )(?:needs?|requires?) (?:some |more |a bit more |significant )?"
    r"(?:work|changes|rework|revisions?|fix(?:es|ing)|another (?:round|pass|iteration|revision))",
    r"^not (?:yet|with|until|like this|as (?:is|it stands))|, (?:so|but) (?:no|not yet)$",
    r"^(?:please )?hold (?:this|it|off|the merge)",
    r"(?:tentative|provisional|conditional)(?:ly)? approv\w{1,3}",
    r"^(?!(?:i|we|all|the|tests?|\w+ed) )\w+ (?:it|that|this|those|them|the)\b.{0,80} and "
    r"(?:we're|it's|you're) (?:good|set|done)",
    r"approval (?:is )?(?:conditional|contingent|subject|depends|assumes|only (?:holds|stands))",
    r"^(?:assuming|provided|as long as|on condition)(?: that)? you",
    r"hold(?:s|ing) (?:this|it) (?:up|back)|(?:approval|merge) (?:will have|has) to wait",
    r"(?:stop|keep|prevent)(?:s|ping|ing)? me (?:from )?(?:approving|merging|signing off)",
    r"^thumbs down|ha(?:s|ve) to go$|^fix (?:it|this|that|them|these|those)$",
    r"^(?!.{0,160}\b(?:nit|minor|suggestion)).{0,80}\b(?:blocker|b\d|from (?:last|round))\b.{0,60}"
    rf"(?:(?:not|n't) (?:yet |been ){{0,2}}{_FIXED}|still (?:open|there|present))",
    r"(?:have|going) to (?:say no|(?:block|reject) (?:this|it))",
    r"(?:verdict|review|vote) .{0,30}to changes requested",
    r"back to you|send(?:ing)? (?:this|it) back|(?:^|(?<=: ))sent back",
    r"(?:and|then) (?:resubmit|re-?request)|^must[- ]fix",
    r"(?:must|has to|have to|needs? to) be (?:fixed|addressed|resolved|corrected|reverted)",
    r"(?:you|we) (?:must|have to|need to) fix|please fix",
    r"(?:must|has to|have to|needs?|should|please|required|fix|address|i'd like|i want)\b.{0,160}"
    rf"(?:before|prior to) (?:{_CHANGE} |we |i |you )?(?:can |could |is |gets )?(?:be )?{_MERGE}",
    rf"before (?:{_CHANGE} |we |i |you )?(?:can |is )?(?:be )?{_MERGE}\b.{{0,80}}"
    r"(?:must|needs?|please|ha(?:s|ve) to)",
    r"(?:is|are|'s|remains?) (?:still )?(?:a |an open )?"
    r"(?:blocker|blockers|show-?stopper|deal-?breaker)",
    r"blocks? (?:the )?(?:merge|merging|approval|release|this pr)(?! button| queue)",
    rf"^(?:open |total |has )?{_BLOCKERS}(?: count| found| remaining)? ?[:=] ?(?:[1-9]\d?|true)$",
    rf"(?:with|despite) (?:[1-9]|an?|one|two|three) (?:open )?{_BLOCKERS}(?! (?:now )?{_FIXED})",
    r"merging (?:\w+ ){0,3}(?:will|would) (?:break|take down|corrupt|lose|expose|crash)",
    rf"(?:i'll|i will|i'd|i would|i can|then i can) (?:\w+ )?(?:approve|sign off)(?: {_CHANGE})? "
    r"(?:once|after|when|if|as soon)",
    rf"(?:^|[,;:] |but )(?:once|as soon as|(?:when|after|if) {_WORK_DONE})\b.{{0,160}} "
    r"(?:(?:this|it) (?:will|can) be|i(?:'ll|'d| will| can)|i'm|we can|(?:this is|it's)) "
    r"(?:\w+ ){0,2}(?:approved?|merged?|sign off|good to go|ready)",
    r"re-?review (?:it |this )?(?:after|once|when)",
    r"(?:one|two|three|only|remaining) (?:remaining )?blockers?(?=: \w)",
    r"(?:and|then),? i(?:'ll| will| can) (?:\w+ly )?"
    r"(?:approve|stamp|sign off|re-?review|(?:take|have) another look)",
    rf"(?:^|: |, )(?:please |just ){{0,2}}{_EDIT}\b.{{1,160}} (?:and|then),? "
    rf"(?:{_SIGN_OFF}|(?:i'll|i will|i can|it's|this is|we're) (?:\w+ ){{0,2}}"
    r"(?:approve|good|ready|sign off))",
    rf"(?:^|{_CHANGE} |i )would (?:be approved|approve|have approved|be (?:fine|ready|good))"
    r"(?: \w+){0,3},? (?:if|but|once|except|were it not|with an?|given)",
)
REQUEST = phrases(
    rf"(?:please|(?:can|could) you|you(?:'ll)? need to) (?:please |also ){{0,2}}+(?!{_NO_EDIT})\w+",
    rf"(?:^|(?<=[,:] )){_CHANGE} (?:doesn't|does not) (?:work|build|compile|fix|solve)",
    rf"{_CHANGE} is broken",
    rf"(?:must|has to|have to|needs? to) be {_FIXED}|but\b.{{0,80}} (?:must|has to|needs? to)|^no$",
    r"(?:^|(?<=[;,:] ))(?:fix|revert) (?:this|that|the|it)|needs? (?:fixing|a fix|to change)",
    r"ha(?:s|ve) to (?:go|change)",
)
# After a sentence that names a defect, a bare order is its remedy: "It never ends. Add a cap."
REMEDY = phrases(r"^(?:add|remove|guard|validate|restore|handle|wrap|escape|move|needs an?)")
DISCUSSION = phrases(
    r"(?:needs?|requires?|warrants?) (?:a |some |more |further )?(?:\w+ )?"
    r"(?:discussion|decision|clarification)",
    r"(?:let's|we should|we need to|(?:can|could|should) we|i'd like to|want to) "
    r"(?:discuss|talk|decide|agree|sync)",
    r"(?:someone|somebody|maintainers?|owners?|human|team|lead|product|you) (?:\w+ ){0,4}"
    r"(?:to|should|must) (?:decide|weigh in|make (?:the|this|that) call)",
    r"neither approv\w+|(?:can't |cannot |not )?approv\w+ n?or (?:reject|request|block)\w{0,3}",
    r"(?:can't|cannot|unable to) (?:decide|give a verdict|reach a verdict)",
    r"(?:haven't|have not|did not|didn't) (?:actually |really )?(?:review|read|look)(?:ed)?"
    r"(?: at)? (?:this|it|the (?:diff|code|change))(?: one| yet)?$",
    r"(?:disregard|ignore) (?:the|my|that) (?:\w+ )?(?:verdict|approval)",
    r"(?:verdict|approval) (?:\w+ )?no longer|re-?review (?:is )?(?:pending|needed|required)",
    r"(?:couldn't|could not|unable to|cannot|can't) (?:access|open|see|read) the (?:diff|changes?)",
    r"(?:i'm|i am) not giving (?:it|one|a verdict)|i take (?:that|it) back|wrong (?:pr|mr)",
    r"(?:defer(?:ring)?|escalating) (?:this )?to|not my call|on the fence|second opinion|undecided",
    r"abstain(?:ing)?|no verdict|(?:like|want|need) \w+'s (?:opinion|input|view|sign-off)",
    r"(?:needs?|pending|awaiting|until|waiting (?:for|on)) (?:\w+ ){0,4}"
    r"(?:sign-off|signs off|input|decides|confirms|weighs in)",
)

# What takes the force out of an objection.
HOUSEKEEPING = phrases(
    r"(?:squash|rebase)(?: \w+){0,2} (?:before|when|on) (?:you )?merg\w+$",
    r"(?:nit|minor|optional): please fix(?!.{0,160}\b(?:before|first))",
)
DENIED = any_of(
    r"\b(?:no|not|none|nothing|neither|without|never|zero|\w+n't)\b"
    r"(?:(?! but | so | and )[^,;:—–]){0,60}$"
)
REPORTED = phrases(
    r"said|wrote|flagged|noted|previously|originally|initially|earlier|(?:i|we) (?:had )?asked",
    r"(?:last|previous|first|prior) (?:round|time|review|pass)|round (?:one|1)",
)
STILL = phrases(
    r"^(?:as|like)|still|remains?|again|unresolved|(?:but|so) (?:now|i)|this time",
    rf"(?:not|\w+n't) (?:yet |been ){{1,2}}{_FIXED}",
)
ABOUT_CODE = any_of(
    r"\b(?:users?|managers?|admins?|authors?|requests|claims?|orders?|accounts?|rows?|records?|"
    r"items?|entries|ones|drafts?|files|values|branches|which|who|could"
    r"|an? (?:pr|\w+ request|branch)|that are|that an?"
    r"|(?:if|when|unless) (?:it|they)) (?:\w+ ){0,2}$"
)


# What may follow a label such as "Verdict:".
VALUES = {
    Verdict.CHANGES_REQUESTED: any_of(
        r"changes? (?:are )?(?:requested|required|needed)|request(?:ed|ing|s)? changes?",
        r"(?:needs?|requires?) (?:more )?(?:changes?|work|fix(?:es)?|revisions?|rework"
        r"|improvements?)",
        r"reject(?:ed)?|block(?:ed)?|den(?:y|ied)|declined?|(?:un|dis|not (?:yet )?)approved?",
        r"revise|rework|(?:major |minor )?revisions?|not ready|do not merge|no[- ]go|nac?k|-[12]",
        r"conditional(?:ly)? (?:approv|accept|pass)\w{0,3}|with fixes",
        r"fix(?:es)? (?:first|required)|fail",
    ),
    Verdict.NEEDS_DISCUSSION: any_of(
        r"(?:needs? |requires? )?(?:further )?(?:discussion|discuss|clarification|decision)",
        r"needs? (?:human|input|info)\w{0,7}|undecided|inconclusive|abstain|escalate|(?:on )?hold",
    ),
    Verdict.APPROVED: any_of(rf"(?:{_APPROVED}|{_SIGN_OFF}){_AFTERWORD}"),
}
# These answer "Verdict:" or "Ready to merge?", but after "Status:" they may be about a test run.
ANSWERS = {
    Verdict.CHANGES_REQUESTED: any_of(
        r"(?:no|false|not yet|failed)(?= ?[^\w\s]|$)|[❌🚫⛔👎🛑🔴]$"
    ),
    Verdict.NEEDS_DISCUSSION: any_of(r"(?:comment(?:ed)?|pending|tbd|unsure|maybe|unclear)\b"),
    Verdict.APPROVED: any_of(
        rf"(?:yes|true|pass(?:ed)?|go|ok|merge|ship|ready|looks good(?: to me)?){_AFTERWORD}",
        r"[✅✔👍🚢🟢]$",
    ),
}
ENDS_VALUE = any_of(
    r"$| ?[^\w\s]| (?:until|because|on|for|pending|due|before|with|as|by|from|see)\b"
)
PROVISIONAL = phrases(
    r"placeholder|example|(?:by )?default(?=\)|$)|draft|provisional|preliminary|tentative",
    r"not final|template",
)
_OPTION = (
    r"(?:approved?|changes requested|request changes|needs discussion|reject(?:ed)?|yes|no|pass"
    r"|fail)"
)
MENU = any_of(
    rf"\b{_OPTION}\W{{0,3}}(?:[|/,]|\bor\b)\W{{0,3}}(?:or )?{_OPTION}\W{{0,3}}(?:$|[|/,]|or\b)"
)
