"""Weigh the cues in a change's description, and pick the words for its branch."""

import math
import re
from collections.abc import Mapping

from classifiers.base.paths import name_in_path
from classifiers.base.text import slugify
from classifiers.judgments.branch.cues import BEHAVIOUR, CUES, OPENINGS, BranchType
from classifiers.judgments.branch.template import from_template
from classifiers.judgments.patterns import any_of, key_of, phrases, plain

_MIN_NAME_WORDS, _MAX_NAME_WORDS = 3, 5
_MAX_NAME_LENGTH = 48
_MAX_READ = 400  # The purpose of a change is in its first sentences.
_MAX_TEMPLATE = 10_000
_MAX_CONFIDENCE = 0.95
_ASIDE_SCOPES = ("ci", "deps", "docs", "readme", "test", "tests", "e2e", "typing")
_SIDE_WEIGHT = 0.25
_SPREAD = 1.3  # How far apart two scores must be for the odds between them to be e to 1.

_PREFIXES = {
    **{kind.value: kind for kind in BranchType},
    **dict.fromkeys(("bug", "bugfix", "hotfix"), BranchType.FIX),
    **dict.fromkeys(("build", "bld", "ci", "deps", "deps-dev", "release"), BranchType.CHORE),
    **dict.fromkeys(("style", "sty", "lint", "maint", "mnt"), BranchType.CHORE),
    **dict.fromkeys(("ref", "cleanup", "cln", "typing", "typ"), BranchType.REFACTOR),
    **dict.fromkeys(("feat", "enh"), BranchType.FEATURE),
    **dict.fromkeys(("tests", "tst", "e2e"), BranchType.TEST),
    **dict.fromkeys(("doc", "readme"), BranchType.DOCS),
}
_PREFIX = any_of(
    rf"(?:[^\w`]{{1,4}}|:\w{{1,30}}: ?)?({key_of(_PREFIXES)})(?: ?\(([^()]{{0,60}})\))?!?[:\]] *"
)
# The part of a project that a commit names before its verb, as in "parser: simplify the loop".
_AREA = re.compile(r"^(?![\w.]*(?:Error|Exception))[\w./-]{1,40}: +")
_SAME_BEHAVIOUR = phrases(
    r"(?:no|without(?: any)?) (?:functional|behaviou?r(?:al)?) changes?|pure(?:ly a)? refactor\w*",
    r"(?:no changes? (?:in|to)|without changing|keep(?:ing)? the same) (?:\w+ )?behaviou?r",
    r"behaviou?r (?:\w+ ){0,2}(?:unchanged|identical|(?:stays?|remains?) the same)",
)
# A statement of what the program does is a report of a fault: "size(0) returns None".
_SYMPTOM = any_of(
    r"(?:(?!(?:that|which|should|to) )\S{1,60} ){1,6}(?:returns|gives|prints|shows|raises|throws"
    r"|yields|produces|outputs|drops|ignores|loses|skips|reports|says|is (?:not|missing|off))\b"
)
_CALL = re.compile(r"\w+(?:\(|\.[a-z]\w*\()")  # In "split(x) fails", the first word is no verb.
# In "make X accept Y" and "change X to accept Y", the second verb says what is asked.
_LIGHT_VERB = any_of(
    r"(?:(?P<bare>make|have|teach)|change|update|modify|adjust) (?:(?:the|an?|this|our|my) )?+"
)
_MAX_OBJECT_WORDS = 3
_MIN_LEAD = 1.1  # By which a verb must outweigh those of a fix and a feature, to rule them out.
_SENTENCE_END = re.compile(r"[.;!?] |\n")
_SYMPTOM_WEIGHT, _SAME_BEHAVIOUR_WEIGHT = 2.0, 3.0
_COURTESY = any_of(
    r"(?:(?:please|hi|hey|kindly|just|let's|(?:can|could|would|will) (?:you|we)|help me"
    r"|go ahead and"
    r"|(?:i|we)(?: need| want| would like|'d like)(?: you)? to|we should|need to|todo:|task:"
    r"|\[[\w -]{1,20}\]|[a-z]{2,10}-\d{1,6}:?|[^\w`]+)(?:[, ]+|(?<=\W))){0,5}"
)
# A document that is carried out names the work, and does not make the work documentation.
_CARRY_OUT = any_of(
    r"(?:implement|execute|do|follow|carry out|build|work through) "
    r"(?:(?:the|plan|spec|tasks|steps|phase|\d+|of|in|at|from) ){0,5}"
    r"[`@]?(\S{1,200}\.md[cx]?)\b`?"
)
# What follows these words is a side task or a reason: "add export, with tests and docs".
_SIDE = any_of(
    r"[.;!?] |\n|,? (?:and|then|plus) (?:also )?(?:add|write|update|document|test|cover|include)\b",
    r",? (?:with|including|and) (?:\w+ )?(?:tests|docs|documentation)\b| so that | because ",
)
# Phrases in which a cue only names a part of the product.
_NAMES = phrases(
    r"(?:button|command|option|way) to test",
    r"a/b test\w*|test (?:connection|mode|email|button|account)s?",
    r"error (?:messages?|pages?|handling|codes?)",
    r"(?:bug|crash) report\w*|(?:google|word) docs?",
    r"(?:performance|speed) (?:dashboard|metrics?|reviews?|reports?)",
    r"dependency injection|feature flags?|licen[cs]e keys?|for example|example\.com",
)
_FILLER = phrases(
    "a|an|the|to|of|in|on|at|by|for|with|from|into|and|or|that|this|its?|is|are|be|our|my|all|so",
    "some",
)
_NEEDS_OBJECT = phrases("tests?|support|docs|documentation|coverage|examples?")
_AFTERTHOUGHT = phrases("for|when|so|because|by|with|which|after|if|and|to")


def _compile(table: Mapping[float, str]) -> list[tuple[re.Pattern[str], float]]:
    endings = r"(?:e|e?s|e?d|ing|[pt](?:ed|ing))?"
    return [
        (phrases(*(cue.replace("_", " ").replace("~", endings) for cue in cues.split())), weight)
        for weight, cues in table.items()
    ]


_OPENINGS = {kind: _compile(table) for kind, table in OPENINGS.items()}
_CUES = {kind: _compile(table) for kind, table in CUES.items()}


def type_by_rules(text: str) -> tuple[BranchType, float]:
    """Return the likeliest type and the confidence in it. A prefix such as `fix:` settles it."""
    if prefix := _PREFIX.match(plain(text[:_MAX_READ]).strip()):
        kind = _PREFIXES[prefix[1].lower()]
        scope = _PREFIXES.get((prefix[2] or "").lower())
        # `fix(docs):` and `feat(ci):` leave the product as it is.
        aside = kind in BEHAVIOUR and (prefix[2] or "").lower() in _ASIDE_SCOPES
        return scope if scope and aside else kind, 0.99
    if template := from_template(text[:_MAX_TEMPLATE]):
        return template[0], _MAX_CONFIDENCE
    # Code in a name says little, but `TestLogin` and `test_login` are tests.
    words = re.sub(r"\b(?:Test(?=[A-Z])|test_)\w+", "test", _request(text))
    words = _NAMES.sub("it", words)
    side = _SIDE.search(words)
    main, rest = (words[: side.start()], words[side.start() :]) if side else (words, "")
    openings = _openings(main)
    scores = {
        kind: openings[kind] + _cues(kind, main) + _SIDE_WEIGHT * _cues(kind, rest)
        for kind in BranchType
    }
    if not any(openings.values()) and _SYMPTOM.match(main):
        scores[BranchType.FIX] += _SYMPTOM_WEIGHT
    if _SAME_BEHAVIOUR.search(words):
        scores[BranchType.REFACTOR] += _SAME_BEHAVIOUR_WEIGHT
    best = max(scores, key=scores.__getitem__)
    odds = sum(math.exp((score - scores[best]) / _SPREAD) for score in scores.values())
    return best, round(min(1 / odds, _MAX_CONFIDENCE), 2)


def opens_as_upkeep(text: str) -> bool:
    """Tell whether the first verb to open a sentence rules out a fix or a feature: "move", say."""
    for sentence in _SENTENCE_END.split(_request(text)):
        openings = _openings(_request(sentence))
        if strongest := max(openings.values()):
            return strongest - max(openings[kind] for kind in BEHAVIOUR) >= _MIN_LEAD
    return False


def name_words(kind: BranchType, text: str) -> str:
    """Return the few words, joined by hyphens, that say what is changed. There may be none."""
    _, text = from_template(text[:_MAX_TEMPLATE]) or (kind, text)
    first_sentence = _SENTENCE_END.split(_request(text))[0]
    first_sentence = re.sub(r"https?://\S+", lambda link: name_in_path(link[0]), first_sentence)
    words = slugify(first_sentence, limit=_MAX_READ, separator=" ").split()
    if len(words) > 1 and _PREFIXES.get(words[0]) is kind:
        del words[0]  # Not fix/fix-login.
    kept: list[str] = []
    for word in words:
        named = len(kept) >= _MIN_NAME_WORDS and not _NEEDS_OBJECT.fullmatch(kept[-1])
        if len(kept) == _MAX_NAME_WORDS or (named and _AFTERTHOUGHT.fullmatch(word)):
            break
        if not _FILLER.fullmatch(word):
            kept.append(word)
    return slugify(" ".join(kept or words), limit=_MAX_NAME_LENGTH, separator="-")


def _request(text: str) -> str:
    """Return the opening of `text`, from its verb on."""
    words = plain(text.strip()[:_MAX_READ]).strip()
    for lead in (_PREFIX, _COURTESY):
        if found := lead.match(words):
            words = words[found.end() :] or words
    if found := _CARRY_OUT.match(words):
        return f"implement {name_in_path(found[1]) or 'plan'}{words[found.end() :]}"
    return words


def _openings(text: str) -> dict[BranchType, float]:
    """Weigh the verb of `text` for each type."""
    verb_on = _AREA.sub("", text)
    outcomes = [
        rest for rest in _after_object(verb_on) if any(_opening(kind, rest) for kind in BEHAVIOUR)
    ]
    starts = outcomes[:1] or [text, verb_on]
    return {kind: max(_opening(kind, start) for start in starts) for kind in BranchType}


def _after_object(text: str) -> list[str]:
    """List each ending of `text` that may begin with the verb for what its object is to do."""
    if not (verb := _LIGHT_VERB.match(text)):
        return []
    words = text[verb.end() :].split(" ")
    ends = range(1, min(len(words), _MAX_OBJECT_WORDS + 2))
    return [" ".join(words[end:]) for end in ends if verb["bare"] or words[end - 1] == "to"]


def _opening(kind: BranchType, text: str) -> float:
    if _CALL.match(text):
        return 0.0
    return max((weight for cue, weight in _OPENINGS[kind] if cue.match(text)), default=0.0)


def _cues(kind: BranchType, text: str) -> float:
    return sum(weight for cue, weight in _CUES[kind] if cue.search(text))
