"""Is a change small enough to just do? The evidence for that, and the verdict."""

from collections import Counter
from collections.abc import Iterable, Sequence

from classifiers.classification import Size
from classifiers.rules.lexicon import SCALES
from classifiers.rules.model import fitted_weights, probabilities
from classifiers.rules.steps import Reading, Step
from classifiers.rules.words import Word

# The columns of the weights. "either" is for requests where both routes can be defended.
SIZES = ("small", "either", "large")

# Most changes are small, so it takes more than even odds to tell that this one is.
_SURELY_SMALL = 0.85
_LIKELY = 0.5
_CHANGING = (Step.CHANGE, Step.EXECUTE, Step.FIX)


def size_by(cues: Iterable[str]) -> Size | None:
    """Return the size that `cues` point to, or None if it could be either."""
    small, _, large = probabilities(cues, fitted_weights()["size"])
    return "small" if small > _SURELY_SMALL else "large" if large > _LIKELY else None


def size_cues(
    readings: Sequence[Reading], asks: Sequence[Reading], words: Sequence[Word]
) -> list[str]:
    """Name how much is asked for, in how many words, and the scale of the things named."""
    changes = [ask for ask in asks if ask.step in _CHANGING]
    scales = {word: SCALES[word.lemma] for word in words if word.lemma in SCALES}
    kind = "fault" if any(each.step is Step.SYMPTOM for each in readings) else "change"
    amounts = {
        f"words of a {kind}": len(words) // 8,
        "changes": len(changes),
        "commas": len([word for word in words if "comma" in word.tags or "and" in word.tags]),
        **Counter(f"{scale} things" for scale in scales.values()),
    }
    # Each doubling is a cue of its own, so that more of a thing can count for more.
    cues = [f"{2**n} {name}" for name, count in amounts.items() for n in range(count.bit_length())]
    for ask in changes:
        verb = ask.verb.verb if ask.verb else "wants"
        cues += [f"{verb} a {scales[word]} thing" for word in ask.clause.body if word in scales]
    return list(dict.fromkeys(cues))
