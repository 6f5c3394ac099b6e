"""Choosing among the documents at hand."""

import json

import pytest

from classifiers import BadInput, select_relevant_context
from classifiers.judgments.context import PREVIEW_CHARACTERS

DOCUMENTS = {"auth": "How login works", "billing": "How invoices work", "schema": "The tables"}


def select(context):
    return select_relevant_context("debug", "login fails", context)


@pytest.mark.parametrize("shape", [dict, list, iter])
def test_with_no_model_every_label_is_kept(shape):
    selection = select(shape(DOCUMENTS))

    assert selection.to_dict() == {"selected": [*DOCUMENTS], "source": "rules"}


def test_only_given_labels_come_back_each_once_and_in_the_given_order(model):
    model({"selected": ["schema", "/etc/passwd", "auth", "auth"]})

    selection = select(DOCUMENTS)

    assert (list(selection), len(selection), selection.source) == (["auth", "schema"], 2, "llm")
    assert "billing" not in selection


def test_a_model_that_selects_nothing_is_not_followed(model):
    model({"selected": []})

    assert list(select(DOCUMENTS)) == [*DOCUMENTS]


def test_with_nothing_to_choose_from_no_model_is_asked(model):
    api = model({"selected": ["auth"]})

    assert (list(select([])), api.requests) == ([], [])


def test_the_model_sees_only_the_opening_of_a_document(model):
    api = model({"selected": ["long"]})

    select({"long": "word " * 100_000})

    material = json.loads(api.requests[0].body["messages"][0]["content"])
    assert len(material["documents"]["long"]) == PREVIEW_CHARACTERS


@pytest.mark.parametrize("context", ["auth", [1, 2], None])
def test_what_is_no_collection_of_labels_is_refused(context):
    with pytest.raises(BadInput, match="collection of labels"):
        select(context)
