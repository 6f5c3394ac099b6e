"""A linear model over named cues. `python -m training.fit` writes its weights."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from classifiers.scope import CLASSIFIABLE

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

# For each cue, a weight per scope, in the order of `CLASSIFIABLE`.
Weights = Mapping[str, Sequence[float]]


@cache
def fitted_weights() -> Weights:
    weights: Weights = json.loads(WEIGHTS_FILE.read_bytes())["weights"]
    return weights


def probabilities(
    cues: Iterable[str], weights: Weights, *, temperature: float = 1.0
) -> list[float]:
    """Return each scope's probability. A higher temperature makes them more even."""
    # One list, sliced for each scope, is twice as quick as zipping the rows.
    flat: list[float] = []
    for row in filter(None, map(weights.get, cues)):
        flat += row
    scores = [sum(flat[column :: len(CLASSIFIABLE)]) for column in range(len(CLASSIFIABLE))]
    highest = max(scores)
    odds = [math.exp((score - highest) / temperature) for score in scores]
    total = sum(odds)
    return [odd / total for odd in odds]
