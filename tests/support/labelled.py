"""The model-written, model-labelled examples that the judgments' rules were developed against."""

import json

import pytest

from tests.support.programs import REPO


def rows(name):
    """Return the rows of `tests/data/judgments/NAME.jsonl`."""
    lines = (REPO / f"tests/data/judgments/{name}.jsonl").read_text().split("\n")
    return [json.loads(line) for line in lines if line]


def each_row(name):
    """Run a test once for each of those rows, as its argument `row`."""
    return pytest.mark.parametrize("row", rows(name), ids=lambda row: row["id"])
