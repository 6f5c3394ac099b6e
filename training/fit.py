"""Fit the offline classifier's weights: `python -m training.fit`.

Each model is multinomial logistic regression with an L2 penalty, fitted by AdaGrad in a fixed
order, so the same data and the same rules always give the same file.
"""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, NotRequired, TypedDict

from classifiers.rules.cues import WORD_CUE
from classifiers.rules.evidence import Evidence
from classifiers.rules.model import ALWAYS, WEIGHTS_FILE, Weights, probabilities
from classifiers.rules.sizes import SIZES
from classifiers.scope import CLASSIFIABLE

DATA = Path(__file__).with_name("requests")


class Settings(NamedTuple):
    penalty: float
    word_penalty: float  # The parser's cues overlap, so they are held back harder than words.
    passes: int = 12
    rate: float = 0.25
    min_examples: int = 3
    min_weight: float = 0.05  # A cue that weighs less for every answer is not worth its line.


MODELS = {
    "scope": Settings(penalty=7, word_penalty=1.7),
    "foreign scope": Settings(penalty=0.5, word_penalty=0.5, passes=60, rate=0.5, min_examples=2),
    "size": Settings(penalty=4, word_penalty=6),
}


class Row(TypedDict):
    text: str
    label: str
    also_ok: list[str]  # Other labels that a careful reader could defend.
    size: NotRequired[str]


class Example(NamedTuple):
    cues: list[str]
    target: list[float]  # A share for each answer.


Examples = Mapping[str, Sequence[Example]]  # By model.


def read_rows() -> list[Row]:
    """Return every training request, in an order that is fixed but mixes the files."""
    files = DATA.glob("*.jsonl")
    lines = [line for file in files for line in file.read_bytes().splitlines()]
    return [json.loads(line) for line in sorted(lines, key=lambda x: hashlib.sha256(x).digest())]


def examples_in(rows: Sequence[Row]) -> Examples:
    examples: dict[str, list[Example]] = {model: [] for model in MODELS}
    for row in rows:
        evidence = Evidence.of(row["text"])
        votes = [3 * (scope == row["label"]) + (scope in row["also_ok"]) for scope in CLASSIFIABLE]
        shares = [vote / sum(votes) for vote in votes]
        examples[evidence.scope_model].append(Example(sorted(evidence.cues), shares))
        if "size" in row:
            shares = [float(size == row["size"]) for size in SIZES]
            examples["size"].append(Example(sorted(evidence.size_cues), shares))
    return examples


def fit(examples: Sequence[Example], settings: Settings) -> Weights:
    counts = Counter(cue for cues, _ in examples for cue in cues)
    kept = sorted(cue for cue, count in counts.items() if count >= settings.min_examples)
    weights = {cue: [0.0] * len(examples[0].target) for cue in kept}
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
    # Adding 0.0 turns -0.0 into 0.0.
    return {
        cue: [round(weight, 2) + 0.0 for weight in row]
        for cue, row in weights.items()
        if max(map(abs, row)) >= settings.min_weight or cue == ALWAYS
    }


def seal(examples: Examples, models: Mapping[str, Weights]) -> str:
    """Digest a fit's input and output, so that a test can spot stale weights without refitting."""
    return hashlib.sha256(json.dumps([MODELS, examples, models]).encode()).hexdigest()


def render(examples: Examples, models: Mapping[str, Weights]) -> str:
    """Return the weights file, with one cue on each line."""
    tables = ",\n".join(f'"{name}": {{\n{_lines(weights)}\n}}' for name, weights in models.items())
    return (
        f'{{"seal": "{seal(examples, models)}",\n'
        f'"scopes": {json.dumps(CLASSIFIABLE)},\n'
        f'"sizes": {json.dumps(SIZES)},\n'
        f'"models": {{\n{tables}\n}}}}\n'
    )


def _lines(weights: Weights) -> str:
    return ",\n".join(f"{json.dumps(cue)}: {json.dumps(row)}" for cue, row in weights.items())


def main() -> None:
    examples = examples_in(read_rows())
    models = {name: fit(examples[name], settings) for name, settings in MODELS.items()}
    WEIGHTS_FILE.write_text(render(examples, models), encoding="utf-8")
    for name, weights in models.items():
        print(f"{name}: {len(weights)} cues, fitted on {len(examples[name])} requests")


if __name__ == "__main__":
    main()
