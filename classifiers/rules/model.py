"""A linear model over named cues. `python -m training.fit` writes its weights."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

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
    """Return each scope's probability. A higher temperature makes them more even.

    At least one of the cues must have weights.
    """
    rows = filter(None, map(weights.get, cues))
    scores = [sum(column) for column in zip(*rows, strict=True)]
    highest = max(scores)
    odds = [math.exp((score - highest) / temperature) for score in scores]
    total = sum(odds)
    return [odd / total for odd in odds]
