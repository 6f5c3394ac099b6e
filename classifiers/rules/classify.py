"""From the evidence to an answer: a scope, how sure it is, and the words that decided."""

from collections import defaultdict
from collections.abc import Sequence

from classifiers.base.text import one_line
from classifiers.classification import Alternative, Classification
from classifiers.rules.cues import NO_ASK, Cues, find_cues
from classifiers.rules.model import fitted_weights, probabilities
from classifiers.rules.steps import Reading, Step, read_request
from classifiers.rules.topics import topics_in
from classifiers.scope import CLASSIFIABLE, Scope

_CERTAINTY = 0.99  # Rules are never more sure than this.
_GUESS = 0.5  # Nor than this, where they found nothing to go on.
_GRAMMAR = frozenset({"old", "and", "aux", "inquiry", "preposition", "opener", "pronoun", "if"})
_MEANINGS = {
    Scope.RESEARCH_ONLY: "an answer, with nothing changed",
    Scope.RESEARCH_AND_PLAN: "a new plan, with no code changed yet",
    Scope.RESEARCH_AND_REVISE: "an update to a plan that exists",
    Scope.FULL_IMPLEMENTATION: "a change to the project",
    Scope.DEBUG_ONLY: "a fault to track down",
}


def classify_by_rules(text: str) -> Classification:
    """Choose the workflow that `text` asks for."""
    readings = read_request(text)
    cues = find_cues(readings)
    chances = probabilities(cues, fitted_weights())
    doubt = _doubt(readings, cues)
    chances = _flatten(chances, _GUESS if doubt else _CERTAINTY)
    (scope, confidence), *others = sorted(
        zip(CLASSIFIABLE, chances, strict=True), key=lambda pair: -pair[1]
    )
    topics = topics_in(text, readings)
    return Classification(
        workflow_type=scope,
        confidence=round(confidence, 2),
        reasoning=_explain(text, scope, cues, doubt),
        research_complexity=len(topics),
        research_topics=topics,
        alternatives=tuple(Alternative(other, round(chance, 2)) for other, chance in others[:2]),
        source="rules",
    )


def _doubt(readings: Sequence[Reading], cues: Cues) -> str:
    """Say why the model's own confidence cannot be trusted here, if it cannot."""
    if _is_foreign(readings):
        return "does not read as English"
    if NO_ASK in cues and not any("mismatch" in reading.tags for reading in readings):
        return "asks for nothing that the rules recognise"
    return ""


def _is_foreign(readings: Sequence[Reading]) -> bool:
    if not any("foreign" in reading.tags for reading in readings):
        return False
    words = [word for reading in readings for word in reading.clause.words]
    # Scripts without spaces make a whole phrase one word, so go by length.
    foreign = sum(word.end - word.start for word in words if "foreign" in word.tags)
    english = sum(word.end - word.start for word in words if word.tags & _GRAMMAR)
    return foreign >= english


def _flatten(chances: Sequence[float], ceiling: float) -> list[float]:
    """Blend `chances` with even odds until none is above `ceiling`."""
    even, highest = 1 / len(chances), max(chances)
    kept = 1.0 if highest <= ceiling else (ceiling - even) / (highest - even)
    return [even + kept * (chance - even) for chance in chances]


def _explain(text: str, scope: Scope, cues: Cues, doubt: str) -> str:
    deciding = None if doubt else _deciding_clause(scope, cues)
    if deciding is None:
        cause = doubt or "has no clause that decides"
        return f'"{one_line(text, 60)}" {cause}, so this is a guess.'
    quote = one_line(deciding.clause.quote(text), 90)
    verb = "points to" if scope is Scope.DEBUG_ONLY or deciding.step is Step.NONE else "asks for"
    return f'"{quote}" {verb} {_MEANINGS[scope]}.'


def _deciding_clause(scope: Scope, cues: Cues) -> Reading | None:
    """Return the clause whose cues weigh most for `scope`."""
    weights, column = fitted_weights(), CLASSIFIABLE.index(scope)
    support: dict[Reading, float] = defaultdict(float)
    for cue, reading in cues.items():
        if reading and cue in weights:
            support[reading] += weights[cue][column]
    return max(support, key=support.__getitem__, default=None)
