"""The evidence in a request, as named cues. Training gives each name its weights."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from classifiers.rules.asks import furthest
from classifiers.rules.clauses import Mood
from classifiers.rules.model import ALWAYS
from classifiers.rules.steps import Reading, Step
from classifiers.rules.words import Word

# Each cue's name, with the clause that shows it.
Cues = dict[str, Reading | None]

NO_ASK = f"furthest {Step.NONE}"
WORD_CUE = "word"  # How the name of a cue starts if it owes little to the parser.

# The tags that are evidence wherever in a clause they stand.
_SIGNS = frozenset().union(
    ("symptom", "mismatch", "ongoing", "fault", "issue", "cause", "log", "why"),
    ("requirement", "lacking", "intended", "later", "hands_off"),
    ("opinion", "rationale", "puzzled", "report"),
    ("plan", "new plan", "plan in view", "part", "design", "outdated"),
)


def find_cues(readings: Sequence[Reading], asks: Sequence[Reading]) -> Cues:
    """Return the cues of each clause, of the order of the asks, and of the furthest one."""
    wanted = set(asks)
    cues: Cues = {ALWAYS: None}
    for reading in reversed(readings):  # The earliest clause to show a cue keeps it.
        for cue in _clause_cues(reading, is_ask=reading in wanted):
            cues[cue] = reading
    if len(readings) == 1:  # With no context, a bare plan or "fix it" means what it usually does.
        (only,) = readings
        cues[f"only {only.clause.mood} {only.step}"] = only
        if len(only.clause.words) == 1:
            cues[f"lone {only.target or only.step}"] = only
    if asks:
        cues |= {f"first {asks[0].step}": asks[0], f"last {asks[-1].step}": asks[-1]}
        for before, after in pairwise(asks):  # A question outweighs a wish, but not an order.
            cues[f"{before.clause.mood} {before.step} then {after.step}"] = after
    cues.update(_furthest_cues(furthest(readings, asks), readings, wanted))
    return cues


def _clause_cues(reading: Reading, *, is_ask: bool) -> list[str]:
    verb, target, place, tags = reading.verb, reading.target, reading.place, reading.tags
    mood, words, step = reading.clause.mood, reading.clause.words, reading.step
    zone = "ask" if is_ask else "ban" if mood is Mood.BAN else "rest"
    cues = [f"{mood} {step}", f"{zone} {step}"]
    if verb:
        cues += [f"{zone} verb {verb.lemma}", f"{zone} {verb.verb} > {target}"]
        if place:
            cues.append(f"{zone} {verb.verb} in {place}")
    else:
        cues += [f"{mood} about {target}", f"{mood} opens {words[0].lemma}"]
    signs = sorted(tags & _SIGNS)
    cues += [f"{zone} with {sign}" for sign in signs]
    if "title" in tags:
        cues += [f"title {mood} {step}", *(f"title with {sign}" for sign in signs)]
    cues += [f"has {tag}" for tag in sorted(tags - {"", "capital"})]
    return cues + _word_cues(words, zone)


def _word_cues(words: Sequence[Word], zone: str) -> list[str]:
    """Name the words alone, in an ask or a ban, and in pairs. They carry what the parser misses."""
    cues, before = [], "^"
    for word in words:
        # In a pair, a known noun or verb stands for its whole kind.
        kind = word.noun or (word.verb and word.verb + word.ending) or word.lemma
        cues.append(f"{WORD_CUE} {word.lemma}")
        cues.append(f"{WORD_CUE} {before} + {kind}")
        if zone != "rest":
            cues.append(f"{WORD_CUE} {zone}: {word.lemma}")
        before = kind
    cues.append(f"{WORD_CUE} {before} + $")
    return cues


def _furthest_cues(
    main: Reading | None, readings: Sequence[Reading], wanted: set[Reading]
) -> Iterator[tuple[str, Reading | None]]:
    """Name the furthest step, alone and in context: "take a look" after a symptom debugs."""
    name = f"furthest {main.step}" if main else NO_ASK
    yield name, main
    if main:
        yield f"{name} {main.clause.mood}", main
        yield f"{name} {'first' if main is readings[0] else 'later'}", main
    if main and main.verb:  # A line of a pasted log may look like an order, but has no "the".
        is_bare = main.tags.isdisjoint(("new", "old", "pronoun", "opener", "desire"))
        yield f"{name} {'bare' if is_bare else 'marked'}", main
        yield f"{name} by {main.verb.verb}", main
    for other in readings:
        if other is not main and other.step is not Step.NONE:
            yield (
                f"{name} with {'ask' if other in wanted else other.clause.mood} {other.step}",
                other,
            )
        for sign in sorted(other.tags & _SIGNS):
            yield f"{name} {'has' if other is main else 'with'} {sign}", other
