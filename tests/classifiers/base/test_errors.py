"""What every error promises, in one process and from one to another."""

import pickle
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest

from classifiers.base.errors import BadInput, WfsmError, choose
from classifiers.llm.classifier import NoAnswer
from classifiers.plugins import PluginFailed
from statemachine.errors import DamagedCheckpoint, InvalidTransition, MissingEvidence
from statemachine.states import State

ERRORS = [
    WfsmError("The cause.", "The cure.", code="its-own"),
    NoAnswer("timeout", "after 3 s"),
    PluginFailed("mine", "gave no answer"),
    InvalidTransition(State.PLAN, State.DEBUG),
    MissingEvidence(State.PLAN, {"plan": "There is no plan."}),
    DamagedCheckpoint(Path("run.json"), "it is empty"),
]


@pytest.mark.parametrize("error", ERRORS, ids=lambda error: type(error).__name__)
def test_an_error_survives_pickle_with_its_facts(error):
    copy = pickle.loads(pickle.dumps(error))

    assert (type(copy), str(copy), vars(copy)) == (type(error), str(error), vars(error))


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\u2028"])
def test_a_quoted_name_cannot_break_the_message_into_lines(line_break):
    error = MissingEvidence(State.PLAN, {"plan": f"my{line_break}plan.md is missing."})

    assert error.message == "Cannot leave plan yet. plan: my plan.md is missing."
    assert str(error) == f"{error.message} {error.hint}"


def test_an_error_crosses_a_process_pool_both_ways():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert list(pool.map(str, ERRORS)) == list(map(str, ERRORS))
        refusal = pool.submit(choose, "mode", "other", ["hybrid"]).exception()

    assert (type(refusal), refusal.code) == (BadInput, "unknown-mode")
