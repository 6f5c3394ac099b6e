"""Whatever an agent prints, reading it gives a sound report."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.llm.agents.claude import ClaudeReport
from classifiers.llm.agents.codex import CodexReport
from classifiers.llm.agents.gemini import GeminiReport
from classifiers.llm.agents.opencode import OpencodeReport

REPORTS = [ClaudeReport, CodexReport, GeminiReport, OpencodeReport]
TYPES = "system assistant result rate_limit_event item.completed turn.completed turn.failed "
TYPES += "message tool_use tool_result text step_finish error"
KEYS = "type usage stats part item error message content tokens cost input_tokens state input data "
KEYS += "rate_limit_info resetsAt status total_cost_usd"
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
    ),
    max_leaves=6,
)
EVENTS = st.builds(
    lambda kind, fields: json.dumps(fields | {"type": kind}),
    st.sampled_from(TYPES.split()),
    st.dictionaries(st.sampled_from(KEYS.split()), VALUES, max_size=3),
)


@given(st.lists(EVENTS | st.text(max_size=20).map("{".__add__), max_size=4))
def test_events_of_any_shape_give_a_sound_report(lines):
    """A field of the wrong type is left out, and a broken line is passed over."""
    for report in (new() for new in REPORTS):
        for line in lines:
            report.read(line)
        report.close(1, "\n".join(lines))

        assert isinstance(report.error, str)
        assert report.usage.input_tokens >= 0
        assert 0 <= (report.usage.cost_usd or 0) < float("inf")


@pytest.mark.parametrize("new", REPORTS)
def test_a_failure_to_start_is_told_by_its_error_line(new):
    """Warnings before it and a stack trace after it are left out."""
    report = new()

    report.close(1, "WARNING: old config\nError: unknown model\n   0: <unknown>\n")

    assert report.error == "Error: unknown model"
