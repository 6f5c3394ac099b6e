"""Our quick records pass for dataclasses wherever a program may treat them as such."""

import copy
import dataclasses
import pickle

import pytest
from pydantic import TypeAdapter

from classifiers import Classification
from classifiers.scope import Scope
from statemachine.record import Visit

ANSWER = Classification(Scope.DEBUG_ONLY, 0.5, reasoning="A fault.")


def test_the_standard_helpers_and_pydantic_take_one():
    as_json = dataclasses.asdict(ANSWER)

    assert dataclasses.replace(ANSWER, confidence=1.0).confidence == 1.0
    assert TypeAdapter(Classification).validate_python(as_json) == ANSWER
    assert {pickle.loads(pickle.dumps(ANSWER)), copy.deepcopy(ANSWER)} == {ANSWER}


def test_a_value_cannot_be_changed():
    with pytest.raises(dataclasses.FrozenInstanceError):
        ANSWER.confidence = 1.0


def test_a_program_can_extend_one_as_a_dataclass():
    @dataclasses.dataclass(frozen=True)
    class Tagged(Classification):
        tags: list[str] = dataclasses.field(default_factory=list)

    assert (Tagged(Scope.DEBUG_ONLY).confidence, Tagged(Scope.DEBUG_ONLY).tags) == (1.0, [])


def test_records_share_no_default():
    Visit().phases.append("1")

    assert Visit().phases == []


@pytest.mark.parametrize(
    ("values", "named"),
    [((), {}), (("debug-only",), {"scope": 1}), (("debug-only",), {"workflow_type": 1})],
)
def test_a_missing_unknown_or_repeated_argument_is_refused(values, named):
    with pytest.raises(TypeError, match="Classification"):
        Classification(*values, **named)
