import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.llm.agents.claude import read_claude_result
from tests.support.models import result_line

DONE = result_line(result="Done.", total_cost_usd=0.25)
EVENT = json.dumps({"type": "assistant", "message": {"type": "result", "result": "inner"}})


@pytest.mark.parametrize(
    "stdout",
    [
        DONE,
        f"{EVENT}\n{result_line(result='Earlier.')}\n{DONE}\n{EVENT}\n",
        f'warning: {{"half\r\n[log] {DONE} bye\r\nmore noise',
        f"[{EVENT}, {DONE}]",
        json.dumps(json.loads(DONE), indent=2),
        '{"broken" "result"\n' * 500 + DONE,
    ],
    ids=["alone", "stream", "noise", "verbose", "indented", "much-noise"],
)
def test_the_last_result_is_found(stdout):
    result = read_claude_result(stdout)

    assert (result.failed, result.message, result.total_cost_usd) == (False, "Done.", 0.25)


@pytest.mark.parametrize("stdout", ["", "Done.", EVENT, DONE[:-5], '{"result":' * 5000])
def test_output_without_a_result_gives_none(stdout):
    assert read_claude_result(stdout) is None


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"is_error": True, "result": "Not logged in"}, "Not logged in"),
        ({"subtype": "error_max_turns", "errors": ["Too many", "turns"]}, "Too many; turns"),
        ({"subtype": "error_max_budget_usd"}, "error_max_budget_usd"),
        ({"api_error_status": 529, "result": "Overloaded"}, "Overloaded"),
        ({"result": "API Error: 500 oops"}, "API Error: 500 oops"),
        ({"num_turns": 0, "result": "Blocked by a hook"}, "Blocked by a hook"),
    ],
)
def test_every_sign_of_failure_counts(fields, message):
    result = read_claude_result(result_line(**fields))

    assert (result.failed, result.message) == (True, message)


@pytest.mark.parametrize(
    "message", ["I fixed the API Error: 500 page.", "API error handling is now in place."]
)
def test_an_answer_about_api_errors_is_no_failure(message):
    assert not read_claude_result(result_line(result=message)).failed


def test_denied_tools_are_named_with_their_subject():
    denials = [
        {"tool_name": "Bash", "tool_input": {"command": "rm -rf x", "description": "Tidy"}},
        {"tool_name": "Write", "tool_input": {"file_path": "a.txt", "content": "hi"}},
        {"tool_name": "WebSearch"},
    ]

    result = read_claude_result(result_line(permission_denials=denials))

    assert result.denied_tools == ("Bash(rm -rf x)", "Write(a.txt)", "WebSearch")


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=10),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner),
    max_leaves=5,
)
FIELDS = "result errors subtype usage modelUsage total_cost_usd permission_denials api_error_status"


@given(st.dictionaries(st.sampled_from(FIELDS.split()), JSON))
def test_fields_of_any_type_give_a_sound_result(fields):
    result = read_claude_result(result_line(**fields))

    assert isinstance(result.message, str)
    assert result.total_cost_usd is None or 0 <= result.total_cost_usd < float("inf")
