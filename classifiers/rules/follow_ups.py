"""Requests that lean on earlier work: "now plan that", "ok build it", "go ahead"."""

import re
from collections.abc import Sequence

from classifiers.classification import MAX_TOPICS, Topic
from classifiers.rules.asks import find_asks, furthest
from classifiers.rules.clauses import Mood
from classifiers.rules.steps import Reading, Step, read_request, words_in
from classifiers.rules.stretches import JOINTS
from classifiers.rules.topics import topics_for
from classifiers.rules.words import Word
from classifiers.scope import Scope

# A longer request says enough to stand alone, whatever it points to.
_MAX_WORDS = 20
_POINTERS = ("it", "that", "them", "those", "this", "these")
_EMPTY = JOINTS | {"filler", "opener", "speaker", "you", "desire", "modal", "particle"}
_ASSENT = re.compile(r"yes|yeah|yep|ok|okay|sure|go|ahead|approved|lgtm|(sounds|looks) good")
_EARLIER_WORK = re.compile(
    r"\b(?:(?:we|you) (?:just )?(?:discuss|agree|suggest|propose|recommend|describe|find|talk)"
    r"|as (?:discuss|agree)|your (?:plan|finding|suggestion|recommendation|proposal)"
    r"|option <number>|the above|that plan)"
)
# "What about a tooltip?" and "what about hiding it?" propose something, where others only ask.
_RAISES_A_POINT = re.compile(
    r"\W*+(?:\w++,? )?what about (?!an? |we |you |\w+ing\b)[^.?!\n]*+\W*+", re.IGNORECASE
)
_SCOPE_OF_STEP = {
    Step.PLAN: Scope.RESEARCH_AND_PLAN,
    Step.EXECUTE: Scope.FULL_IMPLEMENTATION,
    Step.FIX: Scope.DEBUG_ONLY,
}


def refers_back(text: str) -> bool:
    """Tell whether `text` takes its subject from earlier work."""
    return leans_on_earlier_work(read_request(text))


def leans_on_earlier_work(readings: Sequence[Reading]) -> bool:
    """Do as `refers_back`, for a request that has been read already."""
    words = words_in(readings)
    if len(words) > _MAX_WORDS or any("opaque" in word.tags for word in words):
        return False
    opening = next((reading for reading in readings if not _is_empty(reading.clause.words)), None)
    if opening is None:
        return _is_assent(words)
    lemmas = " ".join(word.lemma for word in words)
    is_alone = opening is readings[-1]
    return _points_back(opening, is_alone=is_alone) or bool(_EARLIER_WORK.search(lemmas))


def only_raises_a_point(text: str) -> bool:
    """Tell whether `text` names a concern, and asks for nothing: "what about Unicode?"."""
    return _RAISES_A_POINT.fullmatch(text) is not None


def scope_of_bare_follow_up(readings: Sequence[Reading]) -> Scope | None:
    """Return the scope of a follow-up that only agrees, or only says to plan, do or fix it."""
    if _is_assent(words_in(readings)):
        return Scope.FULL_IMPLEMENTATION
    main = furthest(readings, find_asks(readings))
    if main is None or main.clause.mood not in (Mood.ORDER, Mood.WISH):
        return None
    return _SCOPE_OF_STEP.get(main.step)


def follow_up_topics(own: Sequence[Topic], text: str, earlier_request: str) -> tuple[Topic, ...]:
    """Join a follow-up's `own` topics to the earlier ones. "Now plan that" is no topic."""
    earlier = topics_for(earlier_request)
    is_subjectless = refers_back(text) and tuple(own) == topics_for(text)
    topics = earlier if is_subjectless else (*own, *earlier)
    return tuple({topic.filename_slug: topic for topic in topics}.values())[:MAX_TOPICS]


def _is_empty(words: Sequence[Word]) -> bool:
    return all(word.tags & _EMPTY or _ASSENT.fullmatch(word.lemma) for word in words)


def _is_assent(words: Sequence[Word]) -> bool:
    return _is_empty(words) and any(_ASSENT.fullmatch(word.lemma) for word in words)


def _points_back(reading: Reading, *, is_alone: bool) -> bool:
    """Spot an order with a pronoun for its subject: "build it", "write a plan for that"."""
    if reading.verb is None:
        return False
    rest = [word for word in reading.clause.body[1:] if not _is_empty([word])]
    if not rest:  # "Proceed", but not the "research" of "research and plan a cache".
        return is_alone and reading.step in (Step.EXECUTE, Step.PLAN)
    if reading.step is Step.PLAN:
        rest = [word for word in rest if not word.noun and not word.tags & {"new", "preposition"}]
    pointers = _POINTERS if is_alone else _POINTERS[:4]  # "Fix this: ..." points forward.
    if not rest or rest[0].lemma not in pointers:
        return False
    # "Build it with SQLite", but not "build that page".
    return len(rest) == 1 or "preposition" in rest[1].tags
