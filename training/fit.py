"""Fit the offline classifier's weights: `python -m training.fit`.

The model is multinomial logistic regression with an L2 penalty, fitted by AdaGrad in a fixed
order, so the same data and the same rules always give the same file.
"""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TypedDict

from classifiers.rules.cues import ALWAYS, WORD_CUE, find_cues
from classifiers.rules.model import WEIGHTS_FILE, Weights, probabilities
from classifiers.rules.steps import read_request
from classifiers.scope import CLASSIFIABLE

DATA = Path(__file__).with_name("requests")


class Settings(NamedTuple):
    passes: int = 20
    rate: float = 0.25
    penalty: float = 7.0
    word_penalty: float = 1.7  # The parser's cues overlap, so they are held back harder than words.
    min_examples: int = 3
    min_weight: float = 0.05  # A cue that weighs less for every scope is not worth its line.
    caution: float = 0.6  # Taken from the scopes that change code, where a mistake costs most.


SETTINGS = Settings()


class Row(TypedDict):
    text: str
    label: str
    also_ok: list[str]  # Other labels that a careful reader could defend.


class Example(NamedTuple):
    cues: list[str]
    target: list[float]  # A share for each scope.


def read_rows() -> list[Row]:
    """Return every training request, in an order that is fixed but mixes the files."""
    files = DATA.glob("*.jsonl")
    lines = [line for file in files for line in file.read_bytes().splitlines()]
    return [json.loads(line) for line in sorted(lines, key=lambda x: hashlib.sha256(x).digest())]


def read_examples() -> list[Example]:
    return [example(**row) for row in read_rows()]


def example(text: str, label: str, also_ok: Sequence[str]) -> Example:
    votes = [3 * (scope == label) + (scope in also_ok) for scope in CLASSIFIABLE]
    return Example(sorted(find_cues(read_request(text))), [vote / sum(votes) for vote in votes])


def fit(examples: Sequence[Example], settings: Settings = SETTINGS) -> Weights:
    counts = Counter(cue for cues, _ in examples for cue in cues)
    kept = sorted(cue for cue, count in counts.items() if count >= settings.min_examples)
    weights = {cue: [0.0] * len(CLASSIFIABLE) for cue in kept}
    # A cue pays its penalty in equal parts, one each time that it occurs.
    decay = {
        cue: (settings.word_penalty if cue.startswith(WORD_CUE) else settings.penalty) / counts[cue]
        for cue in kept
    }
    travelled = dict.fromkeys(kept, 1.0)
    for done in range(settings.passes):
        # The steps shrink towards the end, or the last few examples would have the last word.
        rate = settings.rate * (1 - done / settings.passes)
        for cues, target in examples:
            errors = [p - t for p, t in zip(probabilities(cues, weights), target, strict=True)]
            size = sum(error * error for error in errors)
            for cue in filter(weights.__contains__, cues):
                travelled[cue] += size
                step = rate / math.sqrt(travelled[cue])
                shrink = 1 + step * decay[cue]
                weights[cue] = [
                    (weight - step * error) / shrink
                    for weight, error in zip(weights[cue], errors, strict=True)
                ]
    weights[ALWAYS] = [
        weight - settings.caution * scope.changes_code
        for weight, scope in zip(weights[ALWAYS], CLASSIFIABLE, strict=True)
    ]
    # Adding 0.0 turns -0.0 into 0.0.
    return {
        cue: [round(weight, 2) + 0.0 for weight in row]
        for cue, row in weights.items()
        if max(map(abs, row)) >= settings.min_weight or cue == ALWAYS
    }


def seal(examples: Sequence[Example], weights: Weights) -> str:
    """Digest a fit's input and output, so that a test can spot stale weights without refitting."""
    return hashlib.sha256(json.dumps([SETTINGS, examples, weights]).encode()).hexdigest()


def render(examples: Sequence[Example], weights: Weights) -> str:
    """Return the weights file, with one cue on each line."""
    rows = ",\n".join(f"{json.dumps(cue)}: {json.dumps(row)}" for cue, row in weights.items())
    return (
        f'{{"seal": "{seal(examples, weights)}",\n'
        f'"scopes": {json.dumps(CLASSIFIABLE)},\n'
        f'"weights": {{\n{rows}\n}}}}\n'
    )


def main() -> None:
    examples = read_examples()
    weights = fit(examples)
    WEIGHTS_FILE.write_text(render(examples, weights), encoding="utf-8")
    print(f"Fitted {len(weights)} cues on {len(examples)} requests.")


if __name__ == "__main__":
    main()
