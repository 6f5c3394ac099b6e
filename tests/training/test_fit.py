import json
import re
from collections import Counter

import pytest

from classifiers.rules.model import WEIGHTS_FILE, fitted_weights, probabilities
from classifiers.rules.sizes import SIZES
from classifiers.scope import CLASSIFIABLE
from training.fit import MODELS, examples_in, fit, read_rows, render, seal


def labelled(text, label, *also_ok, **more):
    return {"text": text, "label": label, "also_ok": also_ok, **more}


EXAMPLES = examples_in(
    3
    * [
        labelled("fix the crash", "debug-only", size="small"),
        labelled("add billing", "full-implementation", size="large"),
        labelled("добавь кнопку", "full-implementation"),
        labelled("объясни этот код", "research-only"),
    ]
)


@pytest.mark.slow
def test_the_weights_are_not_stale():
    """They were fitted on today's rules and data, and have not been edited since."""
    sealed = json.loads(WEIGHTS_FILE.read_bytes())["seal"]
    examples = examples_in(read_rows())

    assert sealed == seal(examples, fitted_weights()), "Run `python -m training.fit`."


def test_every_row_is_a_labelled_request():
    """A misspelt label would otherwise train the model on nothing."""
    for row in read_rows():
        labels = [row["label"], *row["also_ok"]]

        assert set(row) - {"size"} == {"text", "label", "also_ok"}, row
        assert row.get("size", "either") in SIZES, row
        assert row["text"].strip(), row
        assert len(set(labels) & set(CLASSIFIABLE)) == len(labels), row


def test_no_request_is_there_twice():
    """A repeat would count double, or contradict itself."""
    counts = Counter(" ".join(re.findall(r"\w+", row["text"].lower())) for row in read_rows())

    assert [text for text, count in counts.items() if count > 1] == []


@pytest.mark.parametrize("model", MODELS)
def test_a_fit_learns_its_examples(model):
    """Each example's own label comes out as the likeliest."""
    weights = fit(EXAMPLES[model], MODELS[model])

    for cues, target in EXAMPLES[model]:
        chances = probabilities(cues, weights)
        assert chances.index(max(chances)) == target.index(1)


def test_a_second_label_gets_a_smaller_share():
    """A request that can be read two ways does not teach the model to be sure."""
    (example,) = examples_in([labelled("why is it slow?", "debug-only", "research-only")])["scope"]

    assert example.target == [0.25, 0, 0, 0, 0.75]


def test_the_file_holds_the_weights_exactly():
    """What is loaded at run time is what was fitted."""
    models = {name: fit(EXAMPLES[name], settings) for name, settings in MODELS.items()}

    assert json.loads(render(EXAMPLES, models))["models"] == models
