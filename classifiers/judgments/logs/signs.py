"""The words by which a log shows why work stopped."""

import re
from enum import Enum

from classifiers.judgments.patterns import any_of, phrases


class Sign(Enum):
    """A cause that one line can show. Its value opens the summary."""

    OVERFLOW = "The task outgrew the agent's context"
    NEEDS_PERSON = "The environment needs a person"
    PASSING_FAULT = "A service or the network failed"
    TURN_LIMIT = "The agent reached its limit with work left"
    CLOCK = "Time ran out"
    CIRCLING = "The agent went in circles"
    WRONG_WORK = "The agent did something other than the task"
    UNCLEAR = "The agent could not tell what was wanted"
    WORK_LEFT = "The agent stopped with work left"
    NOTHING_TO_DO = "The work was already there"


_STATUS = r"(?:api error|error(?: code)?|http(?:/[\d.]+)?|status(?:[ _]code)?|returned|response|code)\W{1,4}"
_SPENT = r"(?:reached|exceeded|exhausted|hit|used up)"
_TASK = r"(?:task|request|ticket|issue|spec|brief|instructions?|requirements?|description|prompt)"

OUT_OF_MEMORY = phrases(
    r"out of memory|oom[- ]?kill\w{0,3}|cannot allocate memory|enomem|memoryerror"
)

# The first sign that a line matches is the one it shows.
_PATTERNS = {
    Sign.OVERFLOW: phrases(
        r"(?:prompt|input|conversation|request) (?:is )?too (?:long|large)|request_too_large",
        rf"context[ _](?:window|length|limit|size)[ _](?:\w+ ){{0,3}}(?:{_SPENT}|full|overflow\w{{0,2}})",
        r"(?:exceed\w{0,3}|hit|reached|out of|low on|overflow\w{0,3}|fit in(?:to)?) (?:[\w']+ ){0,4}context",
        r"maximum context length|context overflow|\w{0,20}context_?(?:window|length)_?exceeded\w{0,5}",
        r"token count .{0,30}exceeds|too many (?:input )?tokens|(?:compaction|compact) failed|hit a token limit",
        r"too (?:big|large|much) (?:to \w+ )?(?:for|in) (?:one|a single) (?:session|run|pass|task|go)",
    ),
    Sign.NEEDS_PERSON: phrases(
        # Logins and money.
        rf"{_STATUS}40[123]|40[13]:? (?:unauthori[sz]ed|forbidden|client error)|e40[13]|eneedauth|unauthori[sz]ed",
        r"(?:invalid|incorrect|missing|no|bad|expired|revoked) (?:x-)?(?:api[ _-]key|credentials?|(?:access|auth|bearer) token)",
        r"(?:\w{0,30}api[ _]key|\w{0,30}token|credentials?|session|login|certificate|licen[cs]e|subscription) (?:\w+ ){0,3}(?:expired|revoked|invalid|not (?:set|valid|found|configured)|missing)",
        r"authentication[ _]?(?:failed|required|error)|permission_?(?:denied)?error|failed to authenticate|expiredtoken\w{0,9}",
        r"not (?:logged in|authenticated|authori[sz]ed)|run\W{1,2}(?:\w+ ){0,2}/?login|(?:log|sign) ?in again|login required",
        r"(?:unable to locate|could not (?:read|load|find)) (?:credentials|username)|host key verification failed",
        r"credit balance|insufficient[ _](?:quota|credits?|funds|balance|permissions?|privileges?)|payment required|out of credits",
        r"plan and billing|billing (?:hard )?limit|(?:account|organi[sz]ation) (?:\w+ ){0,2}(?:disabled|suspended|deactivated)",
        r"(?:environment variable|env var) .{0,40}(?:not set|missing|required)|(?-i:[A-Z]{2,20}_[A-Z_]{2,30}) (?:environment variable )?(?:is not set|must be set)",
        r"missing (?:required )?environment variable|certificate verify failed|self[- ]signed certificate",
        # Permissions.
        r"(?:permission|access)(?: to .{1,80}| was| is)? ?denied|eacces|eperm|erofs|operation not permitted|read-only (?:file ?system|sandbox|mode)",
        r"requested permissions?|haven't granted|requires? (?:\w+ )?approval|needs? (?:your )?approval|password is required",
        r"(?:need|lack|(?:do not|don't) have) (?:\w+ ){0,2}(?:permissions?|access)|(?:blocked|denied|rejected) by (?:\w+ ){0,2}(?:sandbox|policy|hook)",
        r"protected branch|dubious ownership|not a git repository|please tell me who you are",
        # Missing programs and full machines.
        r"command not found|(?:sh|env): .{1,60}: (?:not found|no such file or directory)|executable (?:file )?(?:not found|doesn't exist)",
        r"not recognized as an internal|(?:is|are)(?: not|n't) installed|spawn \S{1,80} enoent|not (?:found )?(?:in|on) (?:the |your )?\$?path",
        r"cannot connect to the docker daemon|error while loading shared libraries|linker \S{1,20} not found|make: \S{1,40}: no such file",
        r"not_found_error|model \S{0,60} ?(?:not found|does not exist)",
        r"no space left|enospc|edquot|disk (?:is )?(?:full|quota)|out of (?:disk )?space|not enough (?:disk )?space",
        OUT_OF_MEMORY.pattern,
    ),
    Sign.PASSING_FAULT: phrases(
        rf"{_STATUS}(?:408|429|5[02]\d)|too many requests|service (?:temporarily )?unavailable|bad gateway|gateway time-?out|internal server error",
        rf"(?:rate|usage|session|weekly|daily|monthly|hour)[ _-]?limits? (?:\w+ ){{0,2}}{_SPENT}|rate[ _]?limit_?(?:error|exceeded)|rate[- ]limited",
        rf"{_SPENT} (?:your|an?|the|its) (?:[\w'-]+ ){{0,3}}(?:(?:rate|usage|session|weekly|daily) limit|quota)|{_SPENT} your (?:\w+ )?limit|exceed .{{0,40}}rate limit",
        rf"quota (?:\w+ ){{0,2}}{_SPENT}|resource[ _](?:has been )?exhausted|throttl(?:ed|ingexception)|out of (?:extra )?usage|limit will reset",
        r"overloaded(?:_?error)?|(?:at|over) capacity|high (?:demand|load)|temporar(?:il)?y (?:unavailable|failure)|try again later|api_error",
        r"econn(?:reset|refused|aborted)|etimedout|enotfound|eai_again|e(?:net|host)unreach|socket hang up|fetch failed",
        r"connection (?:\w+ )?(?:reset|refused|closed|lost|error|aborted|timed out|failed|dropped)|\w{0,20}(?:connection\w{0,8}|apitimeout|connecttimeout|readtimeout)error",
        r"(?:could not|couldn't|unable to|failed to|cannot|can't) (?:resolve (?:host|proxy)|connect|reach|establish)|name resolution|getaddrinfo|no such host",
        r"network (?:is )?(?:error|unreachable|down|failure|timeout)|no route to host|(?:request|read|handshake|i/o) time(?:d )?out",
        r"stream (?:disconnected|error|closed|idle timeout)|reconnecting|remote end hung up|error sending request|could not get lock",
    ),
    Sign.TURN_LIMIT: phrases(
        r"(?:error_)?max(?:imum)?[ _-]?(?:number of |session )?(?:turns|iterations?|steps|budget(?:_usd)?|tool calls|tokens)\w{0,8}",
        r"(?:turn|step|iteration|budget|cost|recursion|tool[- ]call) (?:limit|budget|cap)|output token (?:maximum|limit)",
        rf"(?:ran|running|run|i'm) out of (?:turns|steps|budget|iterations)|budget (?:\S+ ){{0,2}}{_SPENT}|exceeded (?:\w+ )?budget|reflections allowed",
    ),
    Sign.CLOCK: phrases(
        r"timed[ -]out|time(?:out| limit| budget) (?:\S+ ){0,3}(?:reached|exceeded|expired|hit)|deadline[ _]?(?:\w+ )?(?:exceeded|reached|passed)",
        r"(?:exceed\w{0,3}|reached|hit) (?:\S+ ){0,4}(?:time ?limit|timeout|(?:execution|run|running) ?time|deadline)|wall[- ]?(?:clock|time)",
        r"timeout(?:expired|error)|timeout(?: after|: sending)|(?:due to|because of|by) (?:a |the )?(?:time ?(?:out|limit)|watchdog)",
        r"(?:killed|terminated|cancell?ed|aborted|stopped) after \d+ ?\w*|(?:no output|inactive|idle) (?:\w+ ){0,5}(?:for|last) \d+ ?\w*",
        r"ran out of time|took (?:too long|longer than)|too long with no output|alarm clock",
    ),
    Sign.CIRCLING: phrases(
        r"(?:going|go|went|running) (?:a?round )?in circles|stuck in a loop|loop (?:was )?detected|detected a loop|agentstuck\w{0,20}",
        r"keeps? (?:getting|hitting|seeing|failing with) the same|same (?:\w+ ){1,3}(?:[3-9]|\d\d|three|four|five|six) times",
        r"(?:[3-9]|\d\d|three|four|five|six) (?:times|attempts|tries) .{0,40}(?:same|identical) (?:error|result|failure)",
    ),
    Sign.WRONG_WORK: phrases(
        r"mis(?:understood|read|interpreted|understanding)|wrong (?:file|module|thing|function|service|endpoint|feature|component|package|repo\w{0,6}|task|direction|branch|table|page|class|directory|problem|one)s?",
        rf"(?:does not|doesn't|do not|don't|did not|didn't) (?:match|address|implement|satisfy|do|meet) (?:what )?(?:the |was )?(?:\w+ )?(?:{_TASK}|asked|requested)",
        rf"not what (?:was|you|i|the \w+) (?:asked|requested|wanted|meant)|(?:unrelated to|nothing to do with|outside the scope of) the {_TASK}|off[- ]task",
        rf"{_TASK} (?:was|asked|asks|said|says|wanted|called|calls) (?:to|for|about) .{{1,160}}(?:but|instead|not|yet)|(?:asked|supposed) (?:me )?(?:to|for) .{{1,160}}(?:instead|but (?:i|the agent|it|the (?:diff|change)) (?!have|had|ran|could))",
        r"the opposite of|instead of (?:the requested|what was)|(?:acceptance|scope) check failed|(?:was|were) not (?:asked for|requested)",
    ),
    Sign.UNCLEAR: phrases(
        r"(?:could|can|would) you (?:please )?(?:clarify|specify|confirm|tell me|point me|explain|describe|say)|please (?:clarify|specify|confirm which|tell me)",
        r"(?:which|what) (?:\S+ ){0,6}(?:do|did|would|should) (?:you|i) (?:mean|want|like|prefer|have in mind|use|change|follow|pick)|(?:do|did) you mean(?! ['`\"‘-])",
        r"(?:not sure|unsure|unclear|not clear|can't tell|cannot tell|don't know|don't understand|(?:cannot|can't|unable to) determine) (?:to me )?(?:what|which|whether) .{0,80}(?:mean|meant|want|wanted|refers?|asked|asking|intended|should|supposed)\w{0,3}",
        rf"{_TASK}s? (?:\w+ ){{0,3}}(?:ambiguous|unclear|vague|underspecified|contradict\w{{0,3}}|conflicts?)|could mean|(?:contradictory|conflicting) {_TASK}",
        r"need (?:some |more |further )?(?:clarification|information|details|context)|(?:don't want|rather not) (?:to )?guess|let me know which",
    ),
    Sign.WORK_LEFT: phrases(
        r"(?<!nothing )(?<!no work )(?:remaining|remains?|left to do|still to do|outstanding|not started|unfinished|incomplete|partially|halfway)|todo:|\[ \]|☐",
        r"(?:haven't|have not|didn't|did not|not) (?:yet )?(?:been )?(?:got(?:ten)? to|get to|finish|start|done|implement|complete|convert|migrate|writ|wired|touched|updated)\w{0,3}",
        r"still (?:needs?|have to|has to|missing|fail(?:s|ing)?|pending|uses?|to be)|(?:me to|shall i|should i) (?:continue|proceed|keep going|carry on|go on)",
        r"(?:stopping|stop|pausing|stopped) (?:here|now|for now|after)|next (?:steps?|up|session|run)|so far|the rest|(?:is|are) (?:left|next|pending)",
        r"(?:\d+|one|two|three|four|five) (?:out )?of (?:the )?(?:\d+|three|four|five|six) (?:\w+ ){0,3}(?:done|complete\w?|converted|migrated|finished)",
        r"(?:completed?|converted|migrated|finished|done|implemented|updated|ported|fixed) (?:\w+ )?\d+(?: of (?:the )?|/)\d+",
    ),
    Sign.NOTHING_TO_DO: phrases(
        r"already (?:been |fully |correctly )?(?:implemented|done|fixed|there|present|exists?|in place|applied|merged|supported|handled|complete\w?|resolved|covered|satisfied|landed|addressed|added|removed|migrated|renamed)",
        r"already (?:has|have|does|supports?|handles?|contains?|includes?|uses?|returns?|implements?|validates?|pass(?:es)?|works?|on|at|pinned|set)",
        r"no (?:\w+ )?(?:changes?|work|edits?|action|modifications?) (?:\w+ )?(?:needed|required|necessary|to make)|nothing (?:\w+ )?(?:to (?:do|change|fix|implement|add)|needs)",
        r"(?:was|were|been) (?:\w+ )?(?:fixed|added|implemented|done|merged|resolved|shipped) (?:in|by) (?:an? )?(?:commit|pr|#\d+|earlier|previous|[0-9a-f]{7,})",
        r"commit \w{7,40} (?:fixed|added|implemented)|no longer (?:reproduc|occur|happen)\w{0,4}|previously applied|(?:exists?|there|done|implemented) already",
    ),
}
# Signs that a program or the runner prints. The others are in the agent's or a checker's prose.
FAULTS = (Sign.OVERFLOW, Sign.NEEDS_PERSON, Sign.PASSING_FAULT, Sign.CLOCK)

# A line about how the code treats an error, or about one test, is no report of a fault.
_MENTION = any_of(
    r"^\W{0,4}(?:i(?:'ve| have|'ll| will)? |now |next,? |let me |then ){0,2}(?:add|implement|wr[io]te|document|updat|cover|handl|mapp?|test)(?:e|ed|ing)?\b(?! suite| run)",
    r"^\W{0,4}(?:task|goal|todo|warning|warn|note|hint)\b|^\W{0,4}(?:if|when) (?:you|the|a)\b|^\W{0,4}\[[ x]\]",
    r"\b(?:handling|handlers?|handles|now (?:returns|retries|raises|shows)|should|tests? for|assert\w{0,9})\b",
    r"\bexpected\b.{0,80}\b(?:got|received|but|to)\b|^\W{0,4}(?:expected|received)\b|^[✗✕✘●] \w+ ?›?.{0,99}\(\d+ ?ms\)",
    r"\b(?:test|locator\S{0,20}) (?:timeout|timed out)|timeout of \d+ ?ms",
)
_TEST_NAME = re.compile(r"\b[Tt]est_?\w+(?:\[[^\]]{0,200}\])?")
_QUOTED = re.compile(r"\"[^\"]{0,200}\"|`[^`]{0,200}`")
_REPORTING = any_of(r"error|fatal|fail|\{|\bgot\b|\bgets?\b|returned|stopp|can't|cannot")


def sign_of(line: str) -> Sign | None:
    """Return the cause that `line` shows, if any."""
    words = _TEST_NAME.sub("test", line)
    if not _REPORTING.search(_QUOTED.sub("", words)):
        words = _QUOTED.sub("it", words)
    mention = _MENTION.search(words)
    for sign, pattern in _PATTERNS.items():
        if not (mention and sign in FAULTS) and pattern.search(words):
            return sign
    return None
