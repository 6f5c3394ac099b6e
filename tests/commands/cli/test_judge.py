"""`wfsm judge`."""

import json
import resource
import sys
from pathlib import Path

import pytest

from classifiers.judgments.review import MAX_REVIEW_BYTES
from tests.support.mock_api import MockAPI, text

REVIEW = "## Blockers\n\n- The handle leaks\n- No café test\n\nVerdict: CHANGES_REQUESTED\n"
LIMIT = "You've hit your limit · resets 5pm (UTC)\n"
CONTEXT = ("context", "--task-type", "debug", "--prompt", "login fails")
READERS = [("review",), ("failure", "--exit-code", 1), CONTEXT, ("branch", "--batch")]


def test_branch_prints_the_type_and_the_name(wfsm):
    answer = wfsm("judge", "branch", "Optimize database query for 1M records", "--json").json

    assert list(answer.items()) == [
        ("type", "perf"),
        ("branch", "perf/optimize-database-query"),
        ("confidence", 0.95),
        ("source", "rules"),
    ]


def test_branch_reads_standard_input(wfsm):
    assert wfsm("judge", "branch", "-", "--json", stdin="fix login\n").json["branch"] == "fix/login"


def test_a_batch_answers_each_line_in_order_and_a_bad_row_spoils_only_itself(wfsm):
    rows = '{"id": 7, "text": "fix login"}\n{"text": ""}\n\nbump httpx\n'

    outcome = wfsm("judge", "branch", "--batch", "-", stdin=rows)

    first, bad, last = map(json.loads, outcome.out.splitlines())
    assert (first["id"], first["type"], last["type"]) == (7, "fix", "chore")
    assert (outcome.code, bad["line"], bad["error"]["code"]) == (1, 2, "empty-request")


def test_a_batch_asks_the_model_unless_the_mode_flag_says_not_to(wfsm, use_api, monkeypatch):
    monkeypatch.setenv("WORKFLOW_CLASSIFICATION_TIMEOUT", "120")
    Path("rows").write_text("fix login\nbump httpx\n")

    def sources(*flags):
        lines = wfsm("judge", "branch", "--batch", "rows", *flags).out.splitlines()
        return [json.loads(line)["source"] for line in lines]

    with MockAPI([text('{"type": "docs", "confidence": 0.9}')]) as api:
        use_api(api)

        assert (sources("--mode", "regex-only"), api.requests) == (["rules", "rules"], [])
        assert sources() == ["llm", "llm"]


def test_a_review_is_printed_a_field_a_line_and_any_verdict_exits_0(wfsm):
    outcome = wfsm("judge", "review", "-", stdin=REVIEW)

    assert outcome.code == 0
    assert outcome.out.splitlines() == [
        "verdict     CHANGES_REQUESTED",
        "issues      The handle leaks",
        "            No café test",
        "summary     Changes requested: The handle leaks (and 1 more)",
        "source      rules",
    ]


@pytest.mark.parametrize("name", ["review.md", "-"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_review_is_read_however_windows_saved_it(wfsm, name, encoding):
    data = REVIEW.replace("\n", "\r\n").encode(encoding)
    Path("review.md").write_bytes(data)

    answer = wfsm("judge", "review", name, "--json", stdin=data).json

    assert list(answer) == ["verdict", "issues", "summary", "source"]
    assert answer["issues"] == ["The handle leaks", "No café test"]


def test_a_review_past_the_limit_is_refused_by_name(wfsm):
    Path("review.md").write_text(" " * (MAX_REVIEW_BYTES + 1))

    outcome = wfsm("judge", "review", "review.md")

    assert outcome.code == 2
    assert "review.md is over the limit of 1 MB" in outcome.err


@pytest.mark.parametrize(("flags", "suggestion"), [((), "retry"), (("--has-changes",), "resume")])
def test_failure_prints_the_category_and_what_to_do(wfsm, flags, suggestion):
    answer = wfsm("judge", "failure", "-", "--exit-code", 1, *flags, "--json", stdin=LIMIT).json

    assert list(answer) == ["category", "summary", "suggestion", "source"]
    assert (answer["category"], answer["suggestion"]) == ("environment", suggestion)


@pytest.mark.skipif(sys.platform != "linux", reason="macOS refuses a cap on memory")
@pytest.mark.parametrize("name", ["agent.log", "-"])
def test_a_50_mb_log_is_judged_in_less_memory_than_it_would_fill(wfsm_process, name):
    log = "Compiling one more file.\n" * 2_000_000 + LIMIT
    Path("agent.log").write_text(log)

    outcome = wfsm_process(
        *("judge", "failure", name, "--exit-code", 1, "--json"),
        stdin=log if name == "-" else "",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (len(log), len(log))),
    )

    assert outcome.json["category"] == "environment"


def test_context_selects_among_files_by_the_names_given(wfsm):
    for name in ("b.md", "a.md"):
        Path(name).write_text("Notes")

    answer = wfsm("judge", *CONTEXT, "b.md", "a.md", "--json").json

    assert answer == {"selected": ["b.md", "a.md"], "source": "rules"}


@pytest.mark.parametrize("content", [b"", bytes(range(256)) * 9], ids=["empty", "binary"])
@pytest.mark.parametrize("form", READERS[:3], ids=lambda form: form[0])
def test_an_empty_or_binary_file_gets_an_answer_that_is_safe_to_print(wfsm, form, content):
    Path("given").write_bytes(content)

    outcome = wfsm("judge", *form, "given")

    assert (outcome.code, outcome.err) == (0, "")
    assert outcome.out.replace("\n", "").isprintable()


@pytest.mark.parametrize("form", READERS, ids=lambda form: form[0])
def test_a_missing_file_is_named(wfsm, form):
    outcome = wfsm("judge", *form, "missing.md", "--json")

    assert (outcome.code, outcome.json["error"]["code"]) == (2, "unreadable-file")
    assert "missing.md" in outcome.json["error"]["message"]


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("brnch x", "Did you mean 'branch'?"),
        ("branch fix the login", "in quotes"),
        ("branch x --batch rows", "either one text"),
        ("review", "Usage: wfsm judge review FILE"),
        ("review a.md --exit-code 0", "--exit-code belongs to `wfsm judge failure`"),
        ("failure a.log", "--exit-code"),
        ("context a.md", "--task-type"),
        ("branch x --mode hybird", "Did you mean 'hybrid'?"),
    ],
)
def test_bad_usage_exits_2_and_says_what_to_type(wfsm, line, advice):
    outcome = wfsm("judge", *line.split())

    assert (outcome.code, outcome.out) == (2, "")
    assert advice in outcome.err
