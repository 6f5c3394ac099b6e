"""Linear models over named cues. `python -m training.fit` writes their weights."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
ALWAYS = "always"  # The cue that every request has.

# For each cue, a weight for each answer that the model can give.
Weights = Mapping[str, Sequence[float]]


@cache
def fitted_weights() -> Mapping[str, Weights]:
    """Return the models by name: "scope", "foreign scope" and "size"."""
    # Looking weights up mostly waits for memory, so equal weights share one object, in tuples.
    models = json.loads(WEIGHTS_FILE.read_bytes(), parse_float=cache(float))["models"]
    return {
        name: dict(zip(rows, map(tuple, rows.values()), strict=True))
        for name, rows in models.items()
    }


def probabilities(
    cues: Iterable[str], weights: Weights, *, temperature: float = 1.0
) -> list[float]:
    """Return each answer's probability. A higher temperature makes them more even."""
    # One list, sliced for each answer, is twice as quick as zipping the rows.
    flat: list[float] = []
    for row in filter(None, map(weights.get, cues)):
        flat += row
    answers = len(weights[ALWAYS])
    scores = [sum(flat[column::answers]) for column in range(answers)]
    highest = max(scores)
    odds = [math.exp((score - highest) / temperature) for score in scores]
    total = sum(odds)
    return [odd / total for odd in odds]
