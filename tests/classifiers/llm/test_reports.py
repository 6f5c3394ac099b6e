"""Whatever an agent prints, reading it gives a sound report."""

import json
import time
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.llm.agents.claude import ClaudeReport
from classifiers.llm.agents.codex import CodexReport
from classifiers.llm.agents.gemini import GeminiReport
from classifiers.llm.agents.opencode import OpencodeReport
from classifiers.llm.agents.report import MAX_DENIED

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

# Every field that is read, where its agent puts it. `@` marks a place for any value.
SHAPES = {
    ClaudeReport: """
{"type":"system","subtype":"init","session_id":@}
{"type":"assistant","message":{"content":[{"type":"tool_use","name":@,"input":{"command":@}}]}}
{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":@}}
{"type":"result","is_error":true,"result":@,"errors":[@],"api_error_status":@,"total_cost_usd":@}
{"type":"result","usage":{"input_tokens":@},"permission_denials":[{"tool_name":@}]}""",
    CodexReport: """
{"type":"thread.started","thread_id":@}
{"type":"item.completed","item":{"type":"file_change","status":"declined","changes":[{"path":@}]}}
{"type":"item.completed","item":{"type":"agent_message","text":@}}
{"type":"turn.completed","usage":{"input_tokens":@}}
{"type":"turn.failed","error":{"message":@}}""",
    GeminiReport: """
{"type":"init","session_id":@}
{"type":"tool_use","tool_id":@,"tool_name":@,"parameters":{"command":@}}
{"type":"tool_result","tool_id":@,"error":{"type":"policy_violation"}}
{"type":"message","role":"assistant","content":@}
{"type":"result","status":"error","error":{"message":@},"stats":{"input_tokens":@}}""",
    OpencodeReport: """
{"type":"text","sessionID":@,"part":{"text":@}}
{"type":"tool_use","part":{"tool":@,"state":{"error":"The user rejected permission","input":@}}}
{"type":"step_finish","part":{"cost":@,"tokens":{"input":@,"cache":{"read":@}}}}
{"type":"error","error":{"data":{"message":@,"statusCode":@}}}""",
}
AWKWARD = ["--yolo", "a\0b", "x" * 300, "2026-01-01T00:00", "9999-12-31T23:59-12:00", 10**30, -1]


def report_on(new, lines):
    report = new()
    for line in lines:
        report.read(line)
    report.close(1, "")
    return report


def assert_sound_with(value):
    for new, shapes in SHAPES.items():
        report = report_on(new, shapes.replace("@", json.dumps(value)).split("\n"))
        session, resets_at = report.session or "none", report.resets_at or datetime.now(UTC)

        assert {type(text) for text in (report.error, report.message, *report.denied)} == {str}
        assert (session[0].isalnum(), session.isprintable(), session[200:]) == (True, True, "")
        assert resets_at.tzinfo is not None
        assert 2000 <= resets_at.astimezone().year <= 3000
        assert report.usage.input_tokens >= 0
        assert 0 <= (report.usage.cost_usd or 0) < float("inf")


@given(VALUES)
def test_any_value_in_the_fields_that_are_read_gives_a_sound_report(value):
    assert_sound_with(value)


@pytest.mark.parametrize("value", AWKWARD, ids=lambda value: repr(value)[:20])
def test_a_session_or_a_time_that_could_not_be_used_is_left_out(value):
    assert_sound_with(value)


@pytest.mark.parametrize("new", [CodexReport, GeminiReport, OpencodeReport])
def test_denials_are_listed_up_to_a_limit(new):
    lines = SHAPES[new].replace("@", '"x"').split("\n")

    assert len(report_on(new, lines * (MAX_DENIED + 1)).denied) == MAX_DENIED


def test_a_streamed_message_is_read_in_linear_time():
    """Only Gemini CLI's reader gathers text over events. CPU time does not depend on the load."""
    piece = json.dumps({"type": "message", "role": "assistant", "content": "x" * 10_000})

    def seconds(count):
        started = time.process_time()
        assert len(report_on(GeminiReport, [piece] * count).message) == count * 10_000
        return time.process_time() - started

    assert min(seconds(2000) for _ in range(2)) < 40 * max(seconds(200), 0.005)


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
