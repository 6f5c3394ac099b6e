"""The words by which a log shows why work stopped."""

from enum import Enum

from classifiers.judgments.patterns import any_of, phrases


class Sign(Enum):
    """A cause that one line can show. Its value opens the summary."""

    OVERFLOW = "The task outgrew the agent's context"
    NEEDS_PERSON = "The environment needs a person"
    PASSING_FAULT = "A limit or an outage that should pass with time"
    TURN_LIMIT = "The agent reached its limit with work left"
    CLOCK = "Time ran out"
    CIRCLING = "The agent went in circles"
    WRONG_WORK = "The agent did something other than the task"
    UNCLEAR = "The agent could not tell what was wanted"
    WORK_LEFT = "The agent stopped with work left"
    NOTHING_TO_DO = "The work was already there"


_STATUS = (
    r"(?:api error|error(?: code)?|http(?:/[\d.]+)?|status(?:[ _]code)?|returned|response"
    r"|code)\W{1,4}"
)
_SPENT = r"(?:reached|exceeded|exhausted|hit|used up|spent)"
_MACHINE = r"(?:this|the) (?:machine|environment|sandbox|system|image|container|runner|host)"
_TASK = r"(?:task|request|ticket|issue|spec|brief|instructions?|requirements?|description|prompt)"

OUT_OF_MEMORY = phrases(
    r"out of memory|oom[- ]?kill\w{0,3}|cannot allocate memory|enomem|memoryerror"
)

# A limit that names its period, or when it lifts, passes whatever its message says of billing.
RENEWED_LIMIT = any_of(
    r"(?:quota|limit|429|exhausted).{0,500}"
    r"(?:per[ _-]?(?:second|minute|hour|day)|retry[ _]?delay|(?:retry|resets?) (?:in|after) \d)"
)
BILLING_ADVICE = any_of(r"plan and billing")

# The first sign that a line matches is the one it shows.
SIGNS = {
    Sign.OVERFLOW: phrases(
        r"(?:prompt|input|conversation|request|request entity) (?:is )?too (?:long|large)",
        r"request_too_large",
        r"context[ _](?:window|length|limit|size)[ _](?:\w+ ){0,3}"
        rf"(?:{_SPENT}|full|overflow\w{{0,2}})",
        r"(?:exceed\w{0,3}|hit|reached|out of|low on|overflow\w{0,3}|fit in(?:to)?) "
        r"(?:[\w']+ ){0,4}context",
        r"context (?:\w+ ){0,3}(?:full|exhausted|running (?:out|low))",
        r"(?:split|break)(?:ing|ting)? (?:\w+ ){0,3}into (?:\w+ )?(?:(?:sub)?tasks|runs|sessions)",
        r"maximum context length|context overflow",
        r"\w{0,20}context[_ ]?(?:window|length)[_ ]?exceeded\w{0,5}",
        r"token count .{0,30}exceeds|too many input tokens|(?:compaction|compact) failed",
        r"hit a token limit",
        r"too (?:big|large|much) (?:to \w+ )?(?:for|in) (?:one|a single) "
        r"(?:session|run|pass|task|go)",
    ),
    Sign.NEEDS_PERSON: phrases(
        # Logins and money.
        rf"{_STATUS}40[123](?!.{{0,60}}rate.?limit)",
        r"40[13]:? (?:unauthori[sz]ed|forbidden|client error)|e40[13]|eneedauth|unauthori[sz]ed",
        r"(?:invalid|incorrect|missing|no|bad|expired|revoked) (?:x-)?"
        r"(?:api[ _-]key|credentials?|(?:access|auth|bearer) token)",
        r"(?:\w{0,30}api[ _]key|\w{0,30}token|credentials?|session|login|certificate|licen[cs]e"
        r"|subscription) (?:\w+ ){0,3}(?:expired|revoked|invalid"
        r"|not (?:set|valid|found|configured)|missing)",
        r"authentication[ _]?(?:failed|required|error)|permission[ _]?(?:denied)?error",
        r"failed to authenticate|expiredtoken\w{0,9}",
        r"not (?:logged in|authenticated|authori[sz]ed)|run\W{1,2}(?:\w+ ){0,2}/?login",
        r"(?:log|sign) ?in again|login required",
        r"(?:unable to locate|could not (?:read|load|find)) (?:credentials|username)",
        r"host key verification failed",
        r"credit balance|insufficient[ _](?:quota|credits?|funds|balance|permissions?|privileges?)",
        r"payment required|out of credits",
        r"plan and billing|(?:billing|spend(?:ing)?) (?:hard )?(?:limit|cap)",
        r"(?:ask|contact) (?:your|an?) (?:\w+ )?admin\w{0,8}",
        r"(?:account|organi[sz]ation) (?:\w+ ){0,2}(?:disabled|suspended|deactivated)",
        r"(?:environment variable|env var) .{0,40}(?:not set|missing|required)",
        r"(?-i:[A-Z]{2,20}_[A-Z_]{2,30}) (?:environment variable )?(?:is not set|must be set)",
        r"missing (?:required )?environment variable|certificate verify failed",
        r"self[- ]signed certificate",
        # Permissions.
        r"(?:permission|access)(?: to .{1,80}| was| is)? ?denied|eacces|eperm|erofs",
        r"operation not permitted|read-only (?:file ?system|sandbox|mode)",
        r"requested permissions?|haven't granted|requires? (?:\w+ )?approval",
        r"needs? (?:your )?approval|password is required|required to read the password",
        r"(?:need|lack|(?:do not|don't) have) (?:\w+ ){0,2}(?:permissions?|access)",
        r"(?:blocked|denied|rejected) by (?:\w+ ){0,2}(?:sandbox|policy|hook)",
        r"(?:some(?:one|body)|a human|a person|an admin\w{0,8}|a maintainer) (?:\w+ ){0,3}"
        r"(?:needs|has|will (?:need|have)|must)(?: to)? "
        r"(?:set|install|put|grant|(?:log|sign) in|provide|configure|renew|rotate|free|unlock)",
        r"not (?:allowed|permitted) to (?:install|run|write|use|access)",
        r"externally-managed-environment|trusted directory|python[\d.]{0,5}: no module named",
        r"gpg failed to sign|protected branch|dubious ownership|not a git repository",
        r"please tell me who you are|without your (?:say-so|approval|permission|go-ahead)",
        # A program that is refused at its start is refused at every start.
        r"argument list too long|e2big|exec format error|bad interpreter|cannot execute",
        r"(?:cannot|can't|must not|may not|refus\w{1,4} to) (?:be )?(?:launch|start|run|use)\w{0,3}"
        r" (?:\w+ )?(?:(?:inside|within) (?:another|an?|itself)|(?:as|with) (?:root|sudo))",
        r"(?:stdin|stdout|input device) is not a (?:tty|terminal)",
        r"/dev/tty\b.{0,20}no such device|a terminal is required|no tty present",
        # Missing programs and full machines.
        r"command not found|(?:sh|env): .{1,60}: (?:not found|no such file or directory)",
        r"executable (?:file )?(?:not found|doesn't exist)",
        r"not recognized as an internal|(?:is|are)(?: not|n't) installed|spawn \S{1,80} enoent",
        r"not (?:found )?(?:in|on) (?:the |your )?\$?path",
        r"cannot connect to the docker daemon|error while loading shared libraries",
        r"linker \S{1,20} not found|make: \S{1,40}: no such file",
        rf"(?:(?:is|are)(?: not|n't) available|(?:is|are) (?:missing|no .{{1,40}})) "
        rf"(?:on|in|from) {_MACHINE}|{_MACHINE} (?:has no|lacks|does(?: not|n't) have)",
        r"version .{0,40}(?:too old|not found \(required)|ebadengine|too many open files",
        r"no such file or directory: '[\w-]{1,30}'|(?:refused|rejected|blocked) by the permission",
        r"not_found_error|model \S{0,60} ?(?:not found|does not exist)",
        r"no space left|enospc|edquot|disk (?:is )?(?:full|quota)|out of (?:disk )?space",
        r"not enough (?:disk )?space",
        OUT_OF_MEMORY.pattern,
    ),
    Sign.PASSING_FAULT: phrases(
        rf"{_STATUS}(?:408|429|5[02]\d)|too many requests|service (?:temporarily )?unavailable",
        r"bad gateway|gateway time-?out|internal server error",
        rf"(?:rate|usage|session|weekly|daily|monthly|hour)[ _-]?limits? (?:\w+ ){{0,2}}{_SPENT}",
        r"rate[ _]?limit[ _]?(?:error|exceeded)|rate[- ]limited",
        rf"{_SPENT} (?:your|an?|the|its) (?:[\w'-]+ ){{0,3}}"
        r"(?:(?:rate|usage|session|weekly|daily) limit|quota)",
        rf"{_SPENT} your (?:\w+ )?limit|exceed .{{0,40}}rate limit",
        rf"(?:quota|allowance) (?:\w+ ){{0,5}}{_SPENT}|resource[ _](?:has been )?exhausted",
        r"throttl(?:ed|ing ?exception)|out of (?:extra )?usage|limit will reset",
        r"overloaded(?:_?error)?|(?:model|service|server|api) (?:\w+ ){0,2}unavailable\w{0,9}",
        r"(?:quota|limit|usage) (?:will )?resets?|(?:no|exhausted your) capacity",
        r"(?:at|over) capacity|high (?:demand|load)|temporar(?:il)?y (?:unavailable|failure)",
        r"try again (?:later|in|shortly)|api_error|outage|(?:under|for) maintenance",
        r"econn(?:reset|refused|aborted)|etimedout|enotfound|eai_again|e(?:net|host)unreach",
        r"socket ?(?:hang up|error|closed)|other side closed|fetch failed",
        r"connection (?:\w+ )?(?:reset|refused|closed|lost|error|aborted|timed out|failed|dropped)",
        r"\w{0,20}(?:connection\w{0,8}|apitimeout|(?:connect|read) ?timeout) ?error",
        r"(?:could not|couldn't|unable to|failed to|cannot|can't) "
        r"(?:resolve (?:host|proxy)|connect|reach|establish)",
        r"name resolution|getaddrinfo|no such host",
        r"network (?:is )?(?:error|unreachable|down|failure|timeout)|no route to host",
        r"(?:request|read|handshake|i/o|port \d+: operation) time(?:d )?out",
        r"stream (?:disconnected|error|closed|idle timeout)|reconnecting|remote end hung up",
        r"error sending request|could not get lock",
    ),
    Sign.TURN_LIMIT: phrases(
        r"(?:error_)?max(?:imum)?[ _-]?(?:number of |session )?"
        r"(?:turns|iterations?|steps|budget(?:_usd)?|tool calls|tokens)\w{0,8}(?!=)",
        r"(?:limit|cap|maximum|budget|after|all) (?:of )?\d+ (?:turns|steps|iterations|tool calls)",
        r"(?:turn|step|iteration|budget|cost|recursion|tool[- ]call) (?:limit|budget|cap)",
        r"output token (?:maximum|limit)",
        r"(?:ran|running|run|i'm) out of (?:turns|steps|budget|iterations)",
        rf"budget (?:\S+ ){{0,2}}{_SPENT}|exceeded (?:\w+ )?budget|reflections allowed",
    ),
    Sign.CLOCK: phrases(
        r"timed[ -]out|time(?:out| limit| budget) (?:\S+ ){0,3}(?:reached|exceeded|expired|hit)",
        r"deadline[ _]?(?:\w+ )?(?:exceeded|reached|passed)",
        r"(?:exceed\w{0,3}|reached|hit) (?:\S+ ){0,4}"
        r"(?:time ?limit|timeout|(?:execution|run|running) ?time|deadline)",
        r"max(?:imum)? (?:\w+ )?(?:duration|run ?time)|wall[- ]?(?:clock|time)",
        r"\d+[ -]?(?:s|m|h|(?:sec|min|hour)\w{0,4}) (?:limit|budget|cap)",
        r"timeout(?:expired|error)|timeout(?: after|: sending)",
        r"(?:due to|because of|by) (?:a |the )?(?:time ?(?:out|limit)|watchdog)",
        r"sig(?:term|kill)\W{1,3}(?:deadline|timeout)",
        r"(?:killed|terminated|cancell?ed|aborted|stopped) after \d+ ?\w*",
        r"(?:no (?:output|activity|progress|response)|inactive|idle) "
        r"(?:\w+ ){0,5}(?:for|last) \d+ ?\w*",
        r"(?:did not|didn't|failed to) (?:finish|complete|respond|exit) (?:with)?in "
        r"(?:\d+ ?\w*|time)",
        r"ran out of time|took (?:too long|longer than)|too long with no output|alarm clock",
    ),
    Sign.CIRCLING: phrases(
        r"(?:going|go|went|running) (?:a?round )?in circles|stuck in a loop|loop (?:was )?detected",
        r"detected a loop|agentstuck\w{0,20}|repeated (?:[3-9]|\d{2,6}) (?:more )?times",
        r"keeps? (?:getting|hitting|seeing|failing with) the same",
        r"same (?:\w+ ){1,3}(?:[3-9]|\d\d|three|four|five|six) times",
        r"(?:[3-9]|\d\d|three|four|five|six) (?:times|attempts|tries) .{0,40}(?:same|identical) "
        r"(?:error|result|failure)",
    ),
    Sign.WRONG_WORK: phrases(
        r"mis(?:understood|read|interpreted|understanding)",
        r"wrong (?:file|module|thing|function|service|endpoint|feature|component|package"
        r"|repo\w{0,6}|task|direction|branch|table|page|class|directory|problem|one)s?",
        r"(?:does not|doesn't|do not|don't|did not|didn't) "
        r"(?:match|address|implement|satisfy|do|meet) (?:what )?(?:the |was )?(?:\w+ )?"
        rf"(?:{_TASK}|asked|requested)",
        r"not what (?:was|you|i|the \w+) (?:asked|requested|wanted|meant)",
        rf"(?:unrelated to|nothing to do with|outside the scope of) the {_TASK}|off[- ]task",
        rf"{_TASK} (?:was|asked|asks|said|says|wanted|called|calls) (?:to|for|about) .{{1,160}}"
        r"(?:(?:but|yet) (?:i|the agent|the (?:diff|change|patch)) (?!have|had|ran|could|found"
        r"|see|can|do|did not|didn)\w+|instead|, not)",
        r"(?:asked|supposed) (?:me )?(?:to|for) .{1,160}"
        r"(?:instead|but (?:i|the agent|it|the (?:diff|change)) (?!have|had|ran|could))",
        r"(?:i (?:now )?(?:see|reali[sz]e)|turns out|looks like) (?:\w+ ){0,3}(?:you|task|ticket) "
        r"(?:actually )?(?:wanted|meant|asked|was about)",
        r"the opposite of|instead of (?:the requested|what was)|(?:acceptance|scope) check failed",
        r"(?:was|were) not (?:asked for|requested)",
        r"(?:answered|solved|implemented|built|fixed) an? different (?:question|problem|thing|bug)",
    ),
    Sign.UNCLEAR: phrases(
        r"(?:could|can|would) you (?:please )?(?:clarify|specify|confirm|tell me|point me|explain"
        r"|describe|say)",
        r"please (?:clarify|specify|confirm which|tell me)",
        r"(?:which|what) (?:\S+ ){0,6}(?:do|did|would|should) (?:you|i) "
        r"(?:mean|want|like|prefer|have in mind|use|change|follow|pick)",
        r"(?:do|did) you mean(?! ['`\"‘-])",
        r"(?:not sure|unsure|unclear|not clear|can't tell|cannot tell|don't know|don't understand"
        r"|(?:cannot|can't|unable to) determine) (?:to me )?(?:what|which|whether) .{0,80}"
        r"(?:mean|meant|want|wanted|refers?|asked|asking|intended|should|supposed)\w{0,3}",
        rf"{_TASK}s? (?:\w+ ){{0,3}}(?:ambiguous|unclear|vague|underspecified|contradict\w{{0,3}}"
        r"|conflicts?)",
        rf"could mean|(?:contradictory|conflicting) {_TASK}",
        r"need (?:some |more |further )?(?:clarification|information|details|context)",
        r"(?:don't want|rather not) (?:to )?guess|let me know which",
    ),
    Sign.WORK_LEFT: phrases(
        r"(?<!nothing )(?<!no work )(?<!no )(?:remaining(?!\W{0,2}\w{0,9}\W{1,3}none)|remains?"
        r"|not included|left to do|still to do|outstanding|not started|unfinished|incomplete"
        r"|partially|halfway)",
        r"to ?do:|\[ \]|[☐⏳⬜🚧]|in progress",
        r"(?:haven't|hasn't|aren't|isn't|didn't|not) (?:yet )?(?:been )?"
        r"(?:got(?:ten)? to|get to|finish|start|done|implement|complete|convert|migrate|writ|wired"
        r"|touched|updated)\w{0,3}",
        r"still (?:needs?|have to|has to|missing|fail(?:s|ing)?|pending|uses?|to be)",
        r"(?:me to|shall i|should i) (?:continue|proceed|keep going|carry on|go on)",
        r"(?:stopping|stop|pausing|stopped) (?:here|now|for now|after)",
        r"(?:requires|needs) continuation",
        r"next (?:steps?|up|session|run)|so far|the rest|(?:is|are) (?:left|next|pending)",
        r"(?:\d+|one|two|three|four|five)(?:/| (?:out )?of (?:the )?)(?:\d+|three|four|five|six) "
        r"(?:\w+ ){0,3}(?:done|complete\w?|converted|migrated|finished)",
        r"(?:completed?|converted|migrated|finished|done|implemented|updated|ported|fixed) "
        r"(?:\w+ )?\d+(?: of (?:the )?|/)\d+",
    ),
    Sign.NOTHING_TO_DO: phrases(
        r"already (?:been |fully |correctly )?(?:implemented|done|fixed|there|present|exists?"
        r"|in place|applied|merged|supported|handled|complete\w?|resolved|covered|satisfied|landed"
        r"|addressed|\w{2,20}ed)",
        r"already (?:has|have|does|supports?|handles?|contains?|includes?|uses?|returns?"
        r"|implements?|validates?|pass(?:es)?|works?|on|at|pinned|set)",
        r"no (?:\w+ )?(?:changes?|work|edits?|action|modifications?) (?:\w+ )?"
        r"(?:needed|required|necessary|to make)",
        r"nothing (?:\w+ ){0,3}(?:to (?:do|change|fix|implement|add)|needs)",
        r"(?:was|were|been) (?:\w+ )?(?:fixed|added|implemented|done|merged|resolved|shipped) "
        r"(?:in|by) (?:an? )?(?:commit|pr|#\d+|earlier|previous|[0-9a-f]{7,})",
        r"commit \w{7,40} (?:fixed|added|implemented)|no work (?:remains|(?:is )?left)",
        r"no remaining work|remaining work\W{1,3}none|no longer (?:reproduc|occur|happen)\w{0,4}",
        r"(?:removed|taken out|added|fixed|done|dropped) (?:it )?(?:\w+ ){2}ago",
        r"previously applied|(?:exists?|there|done|implemented) already",
    ),
}
# Looser words, for a closing message that shows none of the above. The first that matches counts.
_TASK_WORD = (
    rf"\b(?<!of )(?:(?:the|assigned) {_TASK}|task:|requirements?|asked|wanted|acceptance|grader"
    r"|reviewer|verify)\b"
)
_CONTRAST = (
    r"\b(?:instead|rather than|but|not|never|only|nothing|while|none|different|unrelated|opposite"
    r"|whereas|however|expected)\b"
)
HINTS_WITH_CHANGES = {
    Sign.WRONG_WORK: any_of(
        rf"{_TASK_WORD}.{{0,200}}{_CONTRAST}|{_CONTRAST}.{{0,200}}{_TASK_WORD}|\bmistake\b",
        r"something else|\b(?:verifier|grader|evaluator|judge|supervisor):|verification failed",
        r"re-?reading the|\bexpected .{1,80} but the agent",
        r"an? different (?:file|endpoint|module|feature|problem|thing)",
        rf"{_TASK} (?:was|asked|said|wanted)\b|scope guard|out of scope|expected files",
    ),
    Sign.WORK_LEFT: phrases(
        r"[1-9]\d{0,5} (?:tests? )?(?:failed|failing|failures?)|next|later|follow-up|continue|yet",
        r"needs?",
        r"(?:did|have|has|is|are|could) ?n[o']t|todo|pending|only|ran (?:short|out)",
        r"first (?:part|half|step|phase)|wip",
        r"completed|updated|wrote|created|moved|fixed|refactored|untouched|left|started|progress",
        r"added|implemented|converted|migrated|extracted|ported|finished|made a start|i did",
        r"i(?:'ve| have) (?:done|\w+ed)|want me to",
    ),
}
HINTS_WITHOUT_CHANGES = {
    Sign.UNCLEAR: phrases(
        r"(?:should i(?! close)|you|which|what|where|or|is it)\b[^?]{0,200}\?|tell me",
        r"let me know(?! if (?:you need|there))|(?:two|several) (?:ways|readings|meanings)",
        r"(?:which|what) (?:is|was) (?:intended|meant|wanted)",
        r"no such \w+ exists|need to know|please advise|can't do both|only says",
        r"(?:does not|doesn't) exist|ambiguous|unclear|clarif\w+|interpret\w*",
        r"(?:can't|cannot|couldn't|could not) (?:find|locate) (?:any\w{0,5}|an?|the)",
    ),
    Sign.NOTHING_TO_DO: phrases(
        r"empty diff|clean checkout|beat me to",
        r"(?:has|contains) (?:this|the) (?:fix|change|feature)|exists|has had",
        r"already|no (?:code )?(?:changes|edits|diff)|unchanged|untouched|0 files changed|as it is",
        r"nothing to commit|(?:is|are) current|taken care of|up[- ]to[- ]date",
        r"(?:exists|works|behaves|does) (?:\w+ ){0,4}(?:as|what)",
        r"(?:can't|cannot|could not|couldn't) reproduce",
        r"(?:was|were|been) (?:all )?(?:fixed|corrected|completed|done|added|implemented|merged"
        r"|removed|replaced|migrated|renamed|upgraded)",
        r"no \w+ left|duplicate of",
        r"(?:didn't|did not|haven't|have not) (?:change|modif|touch|edit|ma[dk]e|need)\w{0,3} "
        r"(?:to \w+ )?any\w{0,5}",
        r"any ?more|no longer|stale|obsolete|(?:is|are) (?:present|in place|there)",
        r"left (?:\w+ ){1,2}(?:as is|alone)|exactly (?:what|as)",
        r"as it stands|(?:satisfies|meets) (?:every|all|the)|pass(?:es)? on (?:main|master)",
        r"(?:has|have) been .{0,40}since|introduced in",
    ),
    Sign.WRONG_WORK: HINTS_WITH_CHANGES[Sign.WRONG_WORK],
}
HINTS_OF_FAULTS = {
    Sign.NEEDS_PERSON: any_of(
        r"error.{0,120}\b(?:api key|credentials?|forbidden|not allowed|licen[cs]e|billing"
        r"|subscription)\b",
        r"sandbox (?:\w+ )?(?:blocks|prevents|denies|does not allow)|(?:write|read|network) access",
        r"\b(?:can't|cannot|unable|no way|blocked|not allowed|no)\b.{0,80}"
        r"\b(?:sandbox|credentials?|password|permissions?|install|upgrade|sudo|log ?in|vpn"
        r"|secrets?|privileges)\b",
    ),
    Sign.PASSING_FAULT: any_of(
        r"(?:error|fail|unable|cannot|can't|couldn't).{0,120}\b"
        r"(?:connect(?:ion|ing)?|network|dns|proxy|upstream|unreachable|offline)\b",
        r"\b(?:connect(?:ion)?|network|dns|proxy|upstream|server)\b.{0,60}"
        r"(?:error|fail|\bdown\b|busy|lost)",
    ),
}
