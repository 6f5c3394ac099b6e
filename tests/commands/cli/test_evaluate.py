import json
import os
import pty
import subprocess
import threading
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.base.errors import BadInput
from classifiers.llm import rate_limit
from classifiers.scope import Scope
from commands.cli import evaluate
from commands.insight.examples import read_example
from tests.support.mock_api import MockAPI, fault, text
from tests.support.programs import WFSM

ROWS = [
    {"text": "fix the crash on login", "label": "debug-only"},
    {"text": "explain how the café's sessions work", "label": "research-only", "also_ok": []},
    {"text": "add a logout button", "label": "full-implementation", "also_ok": ["debug-only"]},
]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
DEBUG = text(json.dumps({"workflow_type": "debug-only", "confidence": 0.95}))


@pytest.fixture(autouse=True)
def rows(project):
    path = project / "rows.jsonl"
    path.write_text(LINES, encoding="utf-8")
    return path


def counts(ratio):
    return ratio["count"], ratio["total"]


def test_the_rules_are_scored_with_no_noise_and_no_trace(wfsm, project, rows):
    outcome = wfsm("eval", rows, "--mode", "regex-only")

    assert (outcome.code, outcome.err) == (0, "")
    assert "Correct 100.0% (3 of 3)" in " ".join(outcome.out.split())
    assert list(project.iterdir()) == [rows]


@pytest.mark.parametrize(
    "saved",
    [
        LINES.encode("utf-8-sig"),
        LINES.replace("\n", "\r\n\r\n").encode("utf-16"),
        LINES.replace('"label"', '"Label"').replace("debug-only", " DEBUG_ONLY").encode(),
        LINES.replace('["debug-only"]', '"debug-only"').replace("[]", "null").encode(),
    ],
)
def test_a_file_as_people_save_it_scores_the_same(wfsm, saved):
    outcome = wfsm("eval", "-", "--mode", "regex-only", "--json", stdin=saved)

    assert counts(outcome.json["modes"]["regex-only"]["accuracy"]) == (3, 3)


@pytest.mark.slow
def test_two_modes_are_compared_through_the_real_sdk(wfsm, use_api, rows):
    with MockAPI([DEBUG]) as api:
        use_api(api)
        result = wfsm("eval", rows, "--mode", "regex-only", "--mode", "LLM_ONLY", "--json").json

    model = result["modes"]["llm-only"]
    assert counts(model["accuracy"]) == (2, 3)
    assert counts(model["dangerous_and_sure"]) == (1, 1)
    assert model["cost"] == {"known_usd": pytest.approx(0.0006), "unpriced": 0}
    assert [
        (each["example"]["line"], each["correct_modes"]) for each in result["disagreements"]
    ] == [
        (2, ["regex-only"]),
        (3, ["regex-only", "llm-only"]),
    ]


def test_an_evaluation_stays_out_of_the_statistics_of_real_use(wfsm, use_api, rows):
    with MockAPI([DEBUG]) as api:
        use_api(api)
        wfsm("classify", "rename the module")
        before = wfsm("stats", "--json").json
        wfsm("eval", rows)

    assert len(api.requests) == 4
    assert wfsm("stats", "--json").json == before


def test_cached_answers_are_free_and_untimed_unless_the_cache_is_declined(wfsm, use_api, rows):
    with MockAPI([DEBUG]) as api:
        use_api(api)
        wfsm("eval", rows)
        again = wfsm("eval", rows, "--json").json["modes"]["hybrid"]
        afresh = wfsm("eval", rows, "--json", "--no-cache").json["modes"]["hybrid"]

    assert (again["cache_hits"], again["latency_ms"], again["cost"]["known_usd"]) == (3, None, 0)
    assert afresh["cache_hits"] == 0
    assert len(api.requests) == 6


def test_model_calls_overlap(wfsm, use_api, rows):
    everyone = threading.Barrier(len(ROWS), timeout=60)

    class Meeting(MockAPI):
        def reply_to(self, request):
            everyone.wait()
            return super().reply_to(request)

    with Meeting([DEBUG]) as api:
        use_api(api)
        result = wfsm("eval", rows, "--json").json

    assert counts(result["modes"]["hybrid"]["sources"]["llm"]) == (3, 3)


def test_the_limit_on_calls_is_waited_for(wfsm, use_api, rows, monkeypatch):
    monkeypatch.setattr(rate_limit, "CALLS_PER_WINDOW", 1)
    monkeypatch.setattr(rate_limit, "WINDOW", 0.2)
    with MockAPI([DEBUG]) as api:
        use_api(api)
        result = wfsm("eval", rows, "--json").json

    assert counts(result["modes"]["hybrid"]["sources"]["llm"]) == (3, 3)


@pytest.mark.parametrize(
    ("mode", "field"), [("hybrid", "fallback_reasons"), ("llm-only", "errors")]
)
def test_a_models_faults_are_counted_by_reason(wfsm, use_api, rows, mode, field):
    with MockAPI([fault(401), DEBUG]) as api:
        use_api(api)
        result = wfsm("eval", rows, "--mode", mode, "--json").json

    assert counts(result["modes"][mode][field]["auth"]) == (1, 3)


def test_an_unknown_price_is_said_to_be_unknown(wfsm, use_api, rows, monkeypatch):
    monkeypatch.setenv("WORKFLOW_CLASSIFICATION_MODEL", "a-future-model")
    with MockAPI([DEBUG]) as api:
        use_api(api)

        assert "unknown (3 with no known price)" in wfsm("eval", rows).out


def test_the_rules_are_not_passed_off_as_a_model(wfsm, rows):
    assert "the figures of hybrid are those of the rules" in wfsm("eval", rows).err


def test_a_mode_that_answers_nothing_fails(wfsm, rows):
    outcome = wfsm("eval", rows, "--mode", "llm-only", "--json")

    assert outcome.code == 1
    assert outcome.json["error"]["message"] == "The mode llm-only answered no request (no-backend)."


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "x", "label": "debug-onyl"}', "Did you mean 'debug-only'?"),
        ('{"text": "x", "label": "debug-only", "also_ok": [7]}', "Unknown scope '7'"),
        ('{"text": " ", "label": "debug-only"}', "empty"),
        ('{"label": "debug-only"}', 'no "text"'),
        ('{"text": "x", "label"', "not valid JSON"),
        ("fix the login", 'no "label"'),
    ],
)
def test_a_bad_row_is_named_before_any_model_is_called(wfsm, use_api, line, cause):
    with MockAPI([DEBUG]) as api:
        use_api(api)
        outcome = wfsm("eval", "-", stdin=f"{LINES}\n{line}\n")

    assert (outcome.code, outcome.out, api.requests) == (2, "", [])
    assert "line 5: " in outcome.err
    assert cause in outcome.err


def test_the_first_ten_bad_lines_are_named(wfsm):
    error = wfsm("eval", "-", stdin="no label\n" * 50).err

    assert "line 1: " in error
    assert "Other bad lines: 2, 3, 4, 5, 6, 7, 8, 9, 10 and more." in error


def test_no_rows_and_too_many_are_refused(wfsm, rows, monkeypatch):
    monkeypatch.setattr(evaluate, "MAX_ROWS", 2)

    assert "no rows in standard input" in wfsm("eval", "-", stdin="\n").err
    assert "over 2 rows" in wfsm("eval", rows).err


def test_a_terminal_gets_a_progress_bar_that_is_then_erased(rows):
    screen, terminal = pty.openpty()
    argv = [WFSM, "eval", rows, "--mode", "regex-only", "--json"]
    done = subprocess.run(argv, stdout=subprocess.PIPE, stderr=terminal, check=True)
    os.close(terminal)
    drawn = b""
    with suppress(OSError):  # This is how Linux ends a terminal's output.
        while piece := os.read(screen, 1000):
            drawn += piece
    os.close(screen)

    assert f"regex-only [{'#' * 10}{'-' * 20}] 1/3".encode() in drawn
    assert drawn.endswith(b"\r\x1b[K")
    assert json.loads(done.stdout)["requests"] == 3


_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text() | st.sampled_from(Scope),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=5,
)


@given(label=_JSON, also_ok=_JSON)
def test_any_row_is_an_example_or_bad_input(label, also_ok):
    with suppress(BadInput):
        example = read_example(1, "text", {"label": label, "also_ok": also_ok})

        assert {example.label, *example.also_ok} <= set(Scope)


def test_it_needs_no_standard_error(wfsm_process):
    done = wfsm_process("eval", "-", "--json", stdin=LINES, preexec_fn=lambda: os.close(2))

    assert done.json["requests"] == len(ROWS)
