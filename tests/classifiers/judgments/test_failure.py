"""Why a task failed, and what to do next."""

import json
import tracemalloc
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers import BadInput, analyze_failure
from classifiers.judgments.failure.judgment import MODEL_CHARACTERS
from classifiers.judgments.failure.record import SUMMARY_WIDTH
from classifiers.judgments.failure.waits import stated_wait
from tests.support.labelled import each_row, rows

LOOP = "→ Edit app.py\n→ Bash pytest\nFAILED test_app.py::test_total - assert 1 == 2\n"
RATE_LIMIT = "API Error: 429 Too Many Requests. Try again in 30 seconds.\n"
LOGIN = "Invalid API key · Please run /login\n"


def outcome(*arguments):
    analysis = analyze_failure(*arguments)
    return analysis.category, analysis.suggestion


def says(category, suggestion):
    return {"category": category, "summary": "The model's\nreason.", "suggestion": suggestion}


@each_row("failures")
def test_a_labelled_log_gets_its_category_and_suggestion(row):
    category, suggestion = outcome(row["output"], row["exit_code"], row["has_changes"])

    assert category == row["category"]
    assert suggestion in (row["suggestion"], *row["also_ok_suggestions"])


@pytest.mark.parametrize(("has_changes", "suggestion"), [(True, "resume"), (False, "retry")])
def test_a_rate_limit_means_wait_and_go_again(has_changes, suggestion):
    analysis = analyze_failure(RATE_LIMIT, 1, has_changes)

    assert (analysis.category, analysis.suggestion) == ("environment", suggestion)
    assert analysis.wait_seconds == 30


@pytest.mark.parametrize(
    "line",
    [
        "sh: 1: cannot open /dev/tty: No such device or address",
        "sudo: a terminal is required to read the password",
    ],
)
def test_asking_for_a_terminal_where_there_is_none_is_not_tried_again(line):
    assert outcome(line, 1) == ("environment", "escalate")


def test_a_refused_login_means_ask_a_person():
    analysis = analyze_failure(LOGIN, 1, True)

    assert (analysis.suggestion, analysis.wait_seconds) == ("escalate", None)
    assert "Invalid API key" in analysis.summary


@pytest.mark.parametrize(
    "output", [RATE_LIMIT, json.dumps({"type": "result", "is_error": True, "result": RATE_LIMIT})]
)
def test_an_api_error_is_a_failure_even_with_exit_0(output):
    assert outcome(output, 0) == ("environment", "retry")


@pytest.mark.parametrize(
    "output", ["$ cat NOTES.md\nClaude usage limit reached\n", LOGIN, "It is already done.", ""]
)
def test_exit_124_outranks_words(output):
    assert outcome(output, 124) == ("timeout", "retry")


@pytest.mark.parametrize("exit_code", [137, -9])
def test_a_signal_outranks_words_and_is_named(exit_code):
    analysis = analyze_failure(RATE_LIMIT, exit_code)

    assert analysis.category == "unknown"
    assert "SIGKILL" in analysis.summary


@pytest.mark.parametrize(
    ("last_words", "category"),
    [("Out of memory: killed process 7", "environment"), ("Timed out after 60s", "timeout")],
)
def test_the_last_words_may_say_who_sent_the_signal(last_words, category):
    assert analyze_failure(f"→ Edit app.py\n{last_words}\n", 137).category == category


@pytest.mark.parametrize(
    ("ending", "exit_code"),
    [("", 124), ("", 137), ("Error: Reached max turns", 1), (RATE_LIMIT, 1)],
)
def test_a_visible_loop_is_stuck_whatever_ended_it(ending, exit_code):
    assert outcome(LOOP * 3 + ending, exit_code, True) == ("stuck_loop", "escalate")


@pytest.mark.parametrize(
    "output",
    [
        LOOP * 2,
        LOOP * 3 + "→ Edit tax.py\n→ Bash pytest\n4 passed\n",
        "Waiting for the build...\n" * 9,
    ],
    ids=["twice", "broken out of", "heartbeat"],
)
def test_not_every_repeat_is_a_loop(output):
    assert outcome(output, 124, True) == ("timeout", "resume")


def test_a_fault_that_the_agent_got_past_is_not_the_cause():
    output = f"{RATE_LIMIT}→ Edit app.py\nError: Reached max turns (40)\n"

    assert outcome(output, 1, True) == ("partial", "resume")


@pytest.mark.parametrize(
    ("words", "seconds"),
    [
        ("Retrying in 1m 30s", 90),
        ("try again in 250ms", 0.25),
        ("Retry-After: 12", 12),
        ("resets 5pm (UTC)", 5 * 3600),
        ("resets at 11:30", 23.5 * 3600),
        ("resets 11pm (Asia/Tokyo)", 2 * 3600),
        ("resets 1pm (No/Where)", 3600),
        ("Claude AI usage limit reached|1767272400", 3600),
        ("try again later", 0),
    ],
)
def test_a_stated_wait_is_read(words, seconds):
    assert stated_wait(words, datetime(2026, 1, 1, 12, tzinfo=UTC)) == seconds


@pytest.mark.parametrize("exit_code", [124, 137])
def test_the_model_may_not_overrule_what_the_runner_knows(model, exit_code):
    model(says("environment", "escalate"))

    assert analyze_failure(LOGIN, exit_code).source == "rules"


def test_the_model_may_not_deny_a_visible_loop(model):
    model(says("timeout", "resume"))

    assert outcome(LOOP * 3, 124, True) == ("stuck_loop", "escalate")


def test_the_model_may_see_a_loop_that_the_rules_missed(model):
    model(says("stuck_loop", "escalate"))

    analysis = analyze_failure("One more go.", 124)

    assert (analysis.category, analysis.summary) == ("stuck_loop", "The model's reason.")


@pytest.mark.parametrize(
    ("output", "wrong", "right", "wait"),
    [(RATE_LIMIT, "escalate", "retry", 30), (LOGIN, "retry", "escalate", None)],
)
def test_the_rules_know_whether_waiting_cures_a_fault(model, output, wrong, right, wait):
    model(says("environment", wrong))

    analysis = analyze_failure(output, 1)

    assert (analysis.source, analysis.suggestion, analysis.wait_seconds) == ("llm", right, wait)


def test_the_model_gets_the_two_ends_of_a_long_log(model):
    api = model(says("partial", "resume"))

    analyze_failure("Task: first\n" + "noise\n" * 100_000 + "last", 1)

    sent = json.loads(api.requests[0].body["messages"][0]["content"])["output"]
    assert (sent[:11], sent[-4:]) == ("Task: first", "last")
    assert len(sent) < MODEL_CHARACTERS + 10


@pytest.mark.parametrize("padding", [0, 100_000], ids=["short", "long"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_colours_marks_and_line_ends_change_nothing(encoding, padding):
    log = "\r\n" * padding + "\x1b[1;31mInvalid API key\x1b[0m · Please run /login\r\n"
    mark = "\ufeff" if encoding == "utf-16-be" else ""

    assert analyze_failure((mark + log).encode(encoding), 1) == analyze_failure(LOGIN, 1)


@pytest.mark.parametrize("output", ["", b"", " \n", bytes(range(256)) * 50, "\udcff"])
def test_empty_or_binary_output_is_unknown(output):
    assert outcome(output, 1) == ("unknown", "retry")


def test_what_is_no_output_is_refused(project):
    with pytest.raises(BadInput, match="Pass a string, bytes or a Path"):
        analyze_failure(None, 1)
    with pytest.raises(BadInput, match="Cannot read"):
        analyze_failure(project / "missing.log", 1)


@pytest.mark.parametrize("unit", ["Compiling one more file\n", "x"], ids=["lines", "one line"])
@pytest.mark.parametrize("given_as", [str, bytes, "file"])
def test_a_50_mb_log_takes_little_memory(project, unit, given_as):
    log = unit * (50_000_000 // len(unit)) + f"\n{LOGIN}"
    if given_as is not str:
        log = log.encode()
    if given_as == "file":
        (project / "log").write_bytes(log)
        log = project / "log"
    analyze_failure(LOGIN, 1)  # What it imports is not the log's cost.

    tracemalloc.start()
    found = outcome(log, 1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert found == ("environment", "escalate")
    assert peak < 5_000_000


LINES = sorted({line for row in rows("failures") for line in row["output"].splitlines()})
EVENTS = st.recursive(
    st.sampled_from([None, True, 429, "error_max_turns", "ls"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["type", "input", "name", "message", "error"]), inner)
    ),
    max_leaves=8,
).map(json.dumps)
LOGS = st.lists(st.sampled_from([*LINES, "```"]) | EVENTS | st.text(), max_size=20).map("\n".join)


@given(LOGS | st.binary(), st.sampled_from([0, 1, 124, 127, 143]) | st.integers(), st.booleans())
def test_any_output_gets_an_analysis_that_is_safe_to_print(output, exit_code, has_changes):
    analysis = analyze_failure(output, exit_code, has_changes)

    assert 0 < len(analysis.summary.encode().decode()) <= SUMMARY_WIDTH
    assert not {"\n", "\x1b"} & set(analysis.summary)
    assert exit_code != 124 or analysis.category in ("timeout", "stuck_loop")
