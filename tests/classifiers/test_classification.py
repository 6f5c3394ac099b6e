import pytest

from classifiers import Alternative, Classification, Scope
from classifiers.settings import ClassifierSettings
from classifiers.stage import accept

BUILD, DEBUG, RESEARCH = Scope.FULL_IMPLEMENTATION, Scope.DEBUG_ONLY, Scope.RESEARCH_ONLY


@pytest.mark.parametrize(
    ("scope", "confidence", "others", "expected"),
    [
        (BUILD, 0.8, {}, 0.8),
        (BUILD, 0.4, {DEBUG: 0.3, RESEARCH: 0.3}, 0.7),
        (BUILD, 0.5, {RESEARCH: 0.5}, 0.5),
        (RESEARCH, 0.6, {DEBUG: 0.3}, 0.3),
        (BUILD, 1.0, {RESEARCH: 0.9}, 1.0),
        (BUILD, 0.5, {BUILD: 0.5}, 0.5),
        (BUILD, 0.5, {DEBUG: 0.2, RESEARCH: 0.8}, 0.6),
    ],
)
def test_edit_confidence_adds_up_the_scopes_that_change_code(scope, confidence, others, expected):
    alternatives = tuple(Alternative(*pair) for pair in others.items())

    assert Classification(scope, confidence, alternatives=alternatives).edit_confidence == expected


@pytest.mark.parametrize(
    ("scope", "given", "size"),
    [
        (BUILD, " Small", "small"),
        (DEBUG, "large", "large"),
        (BUILD, "medium", None),
        (BUILD, ["small"], None),
        (BUILD, None, None),
        (RESEARCH, "small", None),
    ],
)
def test_a_given_size_counts_if_it_is_known_and_code_is_to_change(scope, given, size):
    answer = accept(
        "tidy the parser", {"workflow_type": scope, "size": given}, settings=ClassifierSettings()
    )

    assert answer.to_dict()["size"] == size
