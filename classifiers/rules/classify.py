"""From the evidence to an answer: a scope, how sure it is, and the words that decided."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress, takewhile

from classifiers.base.text import one_line
from classifiers.classification import Alternative, Classification, Size
from classifiers.rules.clauses import Mood
from classifiers.rules.cues import NO_ASK, Cues
from classifiers.rules.diagnosis import wants_only_diagnosis
from classifiers.rules.evidence import Evidence
from classifiers.rules.follow_ups import (
    leans_on_earlier_work,
    only_raises_a_point,
    scope_of_bare_follow_up,
)
from classifiers.rules.model import fitted_weights, probabilities
from classifiers.rules.sizes import size_by
from classifiers.rules.steps import Reading, Step
from classifiers.rules.topics import topics_in
from classifiers.rules.words import Word
from classifiers.scope import CLASSIFIABLE, Scope

_SUREST = 0.99
_SUREST_GUESS = 0.6
_EVEN_ODDS = 0.5
# With nothing to go on, the scope that changes nothing does the least harm.
_BLIND_GUESS = [0.4 if scope is Scope.RESEARCH_ONLY else 0.15 for scope in CLASSIFIABLE]
# Real requests are less tidy than those that the weights were fitted on.
_DOUBT = 1.15
# Each clause adds cues, and also a chance of having been misread. Without this correction, long
# requests come out the surest and are the most often wrong.
_DOUBT_FROM_LENGTH = 0.2
# An edit that nobody asked for is the costliest mistake, so doubt about editing counts for more.
_DOUBT_ABOUT_EDITING = 1.75
# A request with no ask can still be plain from its words, if it has this many.
_WORDS_TO_GO_BY = 4
_EDITS = [scope.changes_code for scope in CLASSIFIABLE]
_CONTENTLESS = frozenset({"pronoun", "person", "filler", "vague", "old", "new", "particle"})
_STEPS = {
    Scope.RESEARCH_ONLY: (Step.STUDY, Step.ANSWER),
    Scope.RESEARCH_AND_PLAN: (Step.PLAN,),
    Scope.RESEARCH_AND_REVISE: (Step.REVISE,),
    Scope.FULL_IMPLEMENTATION: (Step.CHANGE, Step.EXECUTE),
    Scope.DEBUG_ONLY: (Step.DIAGNOSE, Step.FIX),
}
_MEANINGS = {
    Scope.RESEARCH_ONLY: "asks for an answer, with nothing changed",
    Scope.RESEARCH_AND_PLAN: "asks for a new plan, with no code changed yet",
    Scope.RESEARCH_AND_REVISE: "asks for an update to a plan that exists",
    Scope.FULL_IMPLEMENTATION: "asks for a change to the project",
    Scope.DEBUG_ONLY: "points to a fault to track down",
}


def classify_by_rules(text: str, earlier_request: str = "") -> Classification:
    """Choose the workflow that `text` asks for. It may lean on an `earlier_request`."""
    evidence = Evidence.of(text)
    leans = not evidence.is_foreign and leans_on_earlier_work(evidence.readings)
    chances = _flatten(_chances(evidence, leans=leans), _SUREST)
    if evidence.is_foreign:
        ceiling, doubt = _EVEN_ODDS, "does not read as English, so this is a guess"
    elif leans and not earlier_request:
        ceiling, doubt = _EVEN_ODDS, "leans on earlier work, which `wfsm continue` keeps"
    elif not leans and (_is_vague(evidence) or only_raises_a_point(text)):
        ceiling, doubt = _SUREST_GUESS, "has no clear ask, so this is a guess"
    else:
        ceiling, doubt = _cautious_ceiling(chances), ""
    (scope, confidence), *others = sorted(
        zip(CLASSIFIABLE, _scale_down(chances, ceiling), strict=True), key=lambda pair: -pair[1]
    )
    quoted = one_line(text, 60) if doubt else _deciding_words(text, evidence, scope)
    topics = topics_in(text, evidence.readings)
    sized = Evidence.of(earlier_request) if leans and earlier_request else evidence
    return Classification(
        workflow_type=scope,
        confidence=round(confidence, 2),
        reasoning=f'"{quoted}" {doubt or _MEANINGS[scope]}.',
        research_complexity=len(topics),
        research_topics=topics,
        alternatives=tuple(Alternative(other, round(chance, 2)) for other, chance in others[:2]),
        source="rules",
        size=_size(evidence, sized) if scope.changes_code else None,
    )


def has_clear_ask(text: str) -> bool:
    """Tell whether `text` holds an order, a wish, a question or a symptom, in English."""
    evidence = Evidence.of(text)
    return not (evidence.is_foreign or NO_ASK in evidence.cues or _is_vague(evidence))


def _chances(evidence: Evidence, *, leans: bool) -> list[float]:
    if leans and (plain := scope_of_bare_follow_up(evidence.readings)):
        return [float(scope is plain) for scope in CLASSIFIABLE]
    if _says_too_little(evidence) and not any(map(_is_about_software, evidence.words)):
        return _BLIND_GUESS
    temperature = _DOUBT * len(evidence.readings) ** _DOUBT_FROM_LENGTH
    weights = fitted_weights()[evidence.scope_model]
    return probabilities(evidence.cues, weights, temperature=temperature)


def _says_too_little(evidence: Evidence) -> bool:
    return NO_ASK in evidence.cues and len(evidence.words) < _WORDS_TO_GO_BY


def _is_vague(evidence: Evidence) -> bool:
    """An order with no subject is vague: a workflow cannot know the "it" of "make it better"."""
    readings = evidence.readings
    words = (word for each in readings for word in each.clause.body if word is not each.verb)
    is_work = all(each.step in (Step.CHANGE, Step.CHORE) for each in readings)
    is_empty = is_work and all(word.tags & _CONTENTLESS for word in words)
    return is_empty or _says_too_little(evidence)


def _is_about_software(word: Word) -> bool:
    return bool(word.verb or word.noun or word.tags & {"mismatch", "opaque"})


def _size(request: Evidence, subject: Evidence) -> Size | None:
    """Size the `subject` of a request: the request itself, or the earlier one that it leans on."""
    if wants_only_diagnosis(request):
        return None
    return size_by(subject.size_cues)


def _editing(chances: Sequence[float]) -> float:
    return sum(compress(chances, _EDITS))


def _cautious_ceiling(chances: Sequence[float]) -> float:
    """Return how sure the rules may say they are, given their doubt that code is to change."""
    editing = _editing(chances)
    if editing <= _EVEN_ODDS:
        return _SUREST
    return max(_EVEN_ODDS, 1 - _DOUBT_ABOUT_EDITING * (1 - editing))


def _scale_down(chances: Sequence[float], ceiling: float) -> list[float]:
    """Scale `chances` until neither a scope nor a change to code is likelier than `ceiling`."""
    share = min(1, ceiling / max(_editing(chances), *chances))
    return [chance * share for chance in chances]


def _flatten(chances: Sequence[float], ceiling: float) -> list[float]:
    """Blend `chances` with even odds until none is above `ceiling`."""
    even, highest = 1 / len(chances), max(chances)
    kept = 1.0 if highest <= ceiling else (ceiling - even) / (highest - even)
    return [even + kept * (chance - even) for chance in chances]


def _deciding_words(text: str, evidence: Evidence, scope: Scope) -> str:
    """Quote the clause whose cues weigh most for `scope`, with any that complete it."""
    readings = evidence.readings
    # A long stretch of background gathers weight too, but is no reason if an ask fits the scope.
    fitting = [ask for ask in evidence.asks if ask.step in _STEPS[scope]] or readings
    deciding = fitting[0] if len(fitting) == 1 else _weightiest(fitting, evidence.cues, scope)
    later = (reading.clause for reading in readings[readings.index(deciding) + 1 :])
    *_, last = deciding.clause, *takewhile(lambda clause: clause.mood is Mood.SUBJECT, later)
    return one_line(text[deciding.clause.start : last.end], 90)


def _weightiest(readings: Sequence[Reading], cues: Cues, scope: Scope) -> Reading:
    weights, column = fitted_weights()["scope"], CLASSIFIABLE.index(scope)
    support: dict[Reading | None, float] = defaultdict(float)
    for reading, row in zip(cues.values(), map(weights.get, cues), strict=True):
        if row:
            support[reading] += row[column]
    return max(readings, key=support.__getitem__)
