"""From the evidence to an answer: a scope, how sure it is, and the words that decided."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile

from classifiers.base.text import one_line
from classifiers.classification import Alternative, Classification, Size
from classifiers.rules.asks import find_asks
from classifiers.rules.clauses import Mood
from classifiers.rules.cues import NO_ASK, Cues, find_cues
from classifiers.rules.diagnosis import wants_only_diagnosis
from classifiers.rules.follow_ups import leans_on_earlier_work, scope_of_bare_follow_up
from classifiers.rules.model import fitted_weights, probabilities
from classifiers.rules.steps import Reading, Step, read_request
from classifiers.rules.topics import topics_in
from classifiers.rules.words import Word
from classifiers.scope import CLASSIFIABLE, Scope

_SUREST = 0.99
_SUREST_GUESS = 0.6
_EVEN_ODDS = 0.5
# With nothing to go on, the scope that changes nothing does the least harm.
_BLIND_GUESS = [0.4 if scope is Scope.RESEARCH_ONLY else 0.15 for scope in CLASSIFIABLE]
# Each clause adds cues, and also a chance of having been misread. Without this correction, long
# requests come out the surest and are the most often wrong.
_DOUBT_FROM_LENGTH = 0.35
_GRAMMAR = frozenset({"old", "and", "aux", "inquiry", "preposition", "opener", "pronoun", "if"})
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
    readings = read_request(text)
    cues = find_cues(readings)
    words = [word for reading in readings for word in reading.clause.words]
    is_foreign = _is_foreign(words)
    leans = leans_on_earlier_work(readings)
    is_guess = is_foreign or (not earlier_request if leans else not _is_clear(readings, cues))
    if leans and (plain := scope_of_bare_follow_up(readings)):
        chances = [float(scope is plain) for scope in CLASSIFIABLE]
    elif NO_ASK in cues and (is_foreign or not any(map(_is_about_software, words))):
        chances = _BLIND_GUESS
    else:
        temperature = len(readings) ** _DOUBT_FROM_LENGTH
        chances = probabilities(cues, fitted_weights(), temperature=temperature)
    chances = _flatten(chances, _SUREST)
    if is_guess:
        chances = _as_a_guess(chances, _EVEN_ODDS if is_foreign or leans else _SUREST_GUESS)
    (scope, confidence), *others = sorted(
        zip(CLASSIFIABLE, chances, strict=True), key=lambda pair: -pair[1]
    )
    if is_guess and leans:
        reasoning = f'"{one_line(text, 60)}" leans on earlier work, which `wfsm continue` keeps.'
    elif is_guess:
        cause = "does not read as English" if is_foreign else "has no clear ask"
        reasoning = f'"{one_line(text, 60)}" {cause}, so this is a guess.'
    else:
        reasoning = f'"{_deciding_words(text, readings, cues, scope)}" {_MEANINGS[scope]}.'
    topics = topics_in(text, readings)
    return Classification(
        workflow_type=scope,
        confidence=round(confidence, 2),
        reasoning=reasoning,
        research_complexity=len(topics),
        research_topics=topics,
        alternatives=tuple(Alternative(other, round(chance, 2)) for other, chance in others[:2]),
        source="rules",
        size=_size(read_request(earlier_request) + readings if leans else readings, scope),
    )


def has_clear_ask(text: str) -> bool:
    """Tell whether `text` holds an order, a wish, a question or a symptom."""
    readings = read_request(text)
    return _is_clear(readings, find_cues(readings))


def _is_clear(readings: Sequence[Reading], cues: Cues) -> bool:
    """An order with no subject is not: a workflow cannot know the "it" of "make it better"."""
    words = (word for each in readings for word in each.clause.body if word is not each.verb)
    is_work = all(each.step in (Step.CHANGE, Step.CHORE) for each in readings)
    is_empty = is_work and all(word.tags & _CONTENTLESS for word in words)
    return NO_ASK not in cues and not is_empty


def _is_foreign(words: Sequence[Word]) -> bool:
    # A script without spaces makes a whole phrase one word, so a long one counts as several.
    foreign = sum(1 + (word.end - word.start) // 6 for word in words if "foreign" in word.tags)
    return foreign > 0 and foreign >= sum(bool(word.verb or word.tags & _GRAMMAR) for word in words)


def _is_about_software(word: Word) -> bool:
    return bool(word.verb or word.noun or word.tags & {"mismatch", "opaque"})


def _size(readings: Sequence[Reading], scope: Scope) -> Size | None:
    if not scope.changes_code or wants_only_diagnosis(readings):
        return None
    asks = find_asks(readings)
    if len(asks) > 3:
        return "large"
    is_plain = all(ask.step in (Step.CHANGE, Step.FIX) for ask in asks)
    return "small" if is_plain and len(readings) <= 2 else None


def _as_a_guess(chances: Sequence[float], ceiling: float) -> list[float]:
    """Scale `chances` until neither a scope nor a change to code is likelier than `ceiling`."""
    editing = sum(p for p, scope in zip(chances, CLASSIFIABLE, strict=True) if scope.changes_code)
    return [chance * min(1, ceiling / max(editing, *chances)) for chance in chances]


def _flatten(chances: Sequence[float], ceiling: float) -> list[float]:
    """Blend `chances` with even odds until none is above `ceiling`."""
    even, highest = 1 / len(chances), max(chances)
    kept = 1.0 if highest <= ceiling else (ceiling - even) / (highest - even)
    return [even + kept * (chance - even) for chance in chances]


def _deciding_words(text: str, readings: Sequence[Reading], cues: Cues, scope: Scope) -> str:
    """Quote the clause whose cues weigh most for `scope`, with any that complete it."""
    weights, column = fitted_weights(), CLASSIFIABLE.index(scope)
    support: dict[Reading, float] = defaultdict(float)
    for reading, row in zip(cues.values(), map(weights.get, cues), strict=True):
        if row and reading:
            support[reading] += row[column]
    # A long stretch of background gathers weight too, but is no reason if an ask fits the scope.
    fitting = [ask for ask in find_asks(readings) if ask.step in _STEPS[scope]]
    deciding = max(fitting or readings, key=support.__getitem__)
    later = (reading.clause for reading in readings[readings.index(deciding) + 1 :])
    *_, last = deciding.clause, *takewhile(lambda clause: clause.mood is Mood.SUBJECT, later)
    return one_line(text[deciding.clause.start : last.end], 90)
