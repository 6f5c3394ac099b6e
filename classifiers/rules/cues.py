"""The evidence in a request, as named cues. Training gives each name its weights."""

from collections.abc import Sequence
from itertools import pairwise

from classifiers.rules.asks import find_asks, furthest
from classifiers.rules.clauses import Mood
from classifiers.rules.steps import Reading, Step

NO_ASK = f"furthest {Step.NONE}"
_SIGNS = frozenset(
    {
        "symptom",
        "mismatch",
        "requirement",
        "outdated",
        "hands_off",
        "opinion",
        "why",
        "rationale",
        "plan",
        "part",
        "fault",
        "cause",
        "log",
        "report",
        "design",
        "new plan",
        "plan in view",
        "intended",
        "later",
        "issue",
        "puzzled",
    }
)


def find_cues(readings: Sequence[Reading]) -> dict[str, Reading | None]:
    """Return each cue's name, with the clause that shows it."""
    asks = find_asks(readings)
    wanted = {id(ask) for ask in asks}
    cues: dict[str, Reading | None] = {"always": None}
    for reading in reversed(readings):
        cues.update(dict.fromkeys(_clause_cues(reading, is_ask=id(reading) in wanted), reading))
    for before, after in pairwise(asks):
        cues[f"{before.step} then {after.step}"] = after
    if asks:
        cues[f"first {asks[0].step}"] = asks[0]
        cues[f"last {asks[-1].step}"] = asks[-1]
    main = furthest(readings, asks)
    name = f"furthest {main.step if main else Step.NONE}"
    cues[name] = main
    if main:
        cues[f"{name} {main.clause.mood}"] = main
    for other in readings:
        how = "itself" if other is main else "ask" if id(other) in wanted else other.clause.mood
        if other is not main and other.step is not Step.NONE:
            cues[f"{name} with {how} {other.step}"] = other
        for sign in other.tags & _SIGNS:
            cues[f"{name} {'has' if other is main else 'with'} {sign}"] = other
    return cues


def _clause_cues(reading: Reading, *, is_ask: bool) -> list[str]:
    clause, step, verb, target, place, tags = reading
    mood, words = clause.mood, clause.words
    zone = "ask" if is_ask else "ban" if mood is Mood.BAN else "rest"
    cues = [f"{mood} {step}", f"{zone} {step}"]
    if verb:
        cues += [f"{zone} verb {verb.lemma}", f"{zone} {verb.verb} > {target}"]
        if place:
            cues.append(f"{zone} {verb.verb} in {place}")
    else:
        cues += [f"{mood} about {target}", f"{mood} opens {words[0].lemma}"]
    cues += [f"{zone} with {sign}" for sign in tags & _SIGNS]
    cues += [f"word {zone} {word.lemma}" for word in words]
    return cues
