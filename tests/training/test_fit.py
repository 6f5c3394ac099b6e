import json
import re
from collections import Counter

from classifiers.rules.model import WEIGHTS_FILE, fitted_weights, probabilities
from classifiers.scope import CLASSIFIABLE
from training.fit import example, fit, read_examples, read_rows, render, seal

EXAMPLES = 3 * [
    example("fix the crash", "debug-only", []),
    example("add a button", "full-implementation", []),
]


def test_the_weights_are_not_stale():
    """They were fitted on today's rules and data, and have not been edited since."""
    sealed = json.loads(WEIGHTS_FILE.read_bytes())["seal"]

    assert sealed == seal(read_examples(), fitted_weights()), "Run `python -m training.fit`."


def test_every_row_is_a_labelled_request():
    """A misspelt label would otherwise train the model on nothing."""
    for row in read_rows():
        labels = [row["label"], *row["also_ok"]]

        assert set(row) == {"text", "label", "also_ok"}, row
        assert row["text"].strip(), row
        assert len(set(labels) & set(CLASSIFIABLE)) == len(labels), row


def test_no_request_is_there_twice():
    """A repeat would count double, or contradict itself."""
    counts = Counter(" ".join(re.findall(r"\w+", row["text"].lower())) for row in read_rows())

    assert [text for text, count in counts.items() if count > 1] == []


def test_a_fit_learns_its_examples():
    """Each example's own label comes out as the likeliest."""
    weights = fit(EXAMPLES)

    for cues, target in EXAMPLES:
        chances = probabilities(cues, weights)
        assert chances.index(max(chances)) == target.index(1)


def test_a_second_label_gets_a_smaller_share():
    """A request that can be read two ways does not teach the model to be sure."""
    shares = example("why is it slow?", "debug-only", ["research-only"]).target

    assert shares == [0.25, 0, 0, 0, 0.75]


def test_the_file_holds_the_weights_exactly():
    """What is loaded at run time is what was fitted."""
    weights = fit(EXAMPLES)

    assert json.loads(render(EXAMPLES, weights))["weights"] == weights
