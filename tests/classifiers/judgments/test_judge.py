"""What the judgments share: the modes, the fallback, the cache and the log."""

import json
from typing import NamedTuple

import pytest

from classifiers import analyze_failure, classify_branch_type, parse_review, select_relevant_context
from tests.support.mock_api import fault, text, tool
from tests.support.models import install_claude, printing, result_line
from tests.support.programs import WFSM, eventually, is_alive


class Case(NamedTuple):
    call: object
    reply: dict  # A good answer, which is not the rules' answer.
    unknown_label: dict


CASES = {
    "branch": Case(
        lambda: classify_branch_type("fix the login crash"), {"type": "docs"}, {"type": "epic"}
    ),
    "review": Case(
        lambda: parse_review("I wonder about the lock."),
        {"verdict": "CHANGES_REQUESTED", "issues": ["The lock"], "summary": "A doubt."},
        {"verdict": "SUPERB"},
    ),
    "failure": Case(
        lambda: analyze_failure("something happened", 1),
        {"category": "partial", "summary": "Half is done.", "suggestion": "resume"},
        {"suggestion": "pray"},
    ),
    "context": Case(
        lambda: select_relevant_context("debug", "login fails", ["auth", "billing"]),
        {"selected": ["auth"]},
        {"selected": ["other"]},
    ),
}
BRANCH = CASES["branch"]
SUCCESS = printing(result_line(structured_output=BRANCH.reply))


@pytest.fixture(params=CASES)
def case(request):
    return CASES[request.param]


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKFLOW_CLASSIFICATION_TIMEOUT", "120")
    return lambda body: install_claude(body, tmp_path, monkeypatch)


@pytest.mark.parametrize("name", CASES)
def test_with_no_model_the_rules_answer_and_the_log_says_why(name, logged):
    ruling = CASES[name].call()

    line = logged()
    assert (ruling.source, line["fallback_reason"]) == ("rules", "no-backend")
    assert (line["event"], line["judgment"], line["answer"]) == ("judged", name, ruling.to_dict())


def test_a_sure_model_answers_under_the_judgments_schema(case, model, logged):
    api = model(case.reply)

    answer = case.call().to_dict()

    (sent,) = api.requests
    assert answer.items() >= (case.reply | {"source": "llm"}).items()
    assert sent.body["output_config"]["format"]["schema"]["required"] == [*case.reply, "confidence"]
    assert (logged()["fallback_reason"], logged()["input_tokens"]) == (None, 100)


def test_fenced_json_is_used(case, model):
    model(text(f"Here it is:\n```json\n{json.dumps(case.reply)}\n```"))

    assert case.call().source == "llm"


@pytest.mark.parametrize(
    "spoil",
    [
        lambda case: text(json.dumps(case.reply)[:-3]),
        lambda case: text(json.dumps(case.reply), stop_reason="max_tokens"),
        lambda case: text(json.dumps([case.reply])),
        lambda case: text("I would rather not say."),
        lambda case: {"answer": case.reply},
        lambda case: dict.fromkeys(case.reply, 7),
        lambda case: case.reply | case.unknown_label,
        lambda case: case.reply | {"confidence": 90},
    ],
    ids=["cut off", "stopped", "list", "prose", "nested", "numbers", "label", "confidence"],
)
def test_a_bad_reply_leaves_the_answer_to_the_rules(case, model, logged, spoil):
    by_rules = case.call()
    model(spoil(case))

    assert (case.call(), logged()["fallback_reason"]) == (by_rules, "invalid-reply")


@pytest.mark.parametrize(
    ("status", "reason"), [(401, "auth"), (429, "rate-limited"), (529, "unavailable")]
)
def test_a_fault_of_the_service_leaves_the_answer_to_the_rules(case, model, logged, status, reason):
    model(fault(status, retry_after=0))

    assert (case.call().source, logged()["fallback_reason"]) == ("rules", reason)


def test_a_silent_model_meets_the_deadline(case, model, logged, monkeypatch):
    model(text(json.dumps(case.reply), delay=3600))
    monkeypatch.setenv("WORKFLOW_CLASSIFICATION_TIMEOUT", "0.2")

    assert (case.call().source, logged()["fallback_reason"]) == ("rules", "timeout")


def test_an_unsure_model_is_logged_and_not_followed(case, model, logged):
    model(case.reply | {"confidence": 0.4})

    assert (case.call().source, logged()["fallback_reason"]) == ("rules", "low-confidence")
    assert logged()["model_answer"].items() >= case.reply.items()


def test_a_repeated_question_is_answered_from_the_cache(case, model, logged):
    api = model(case.reply)

    assert case.call() == case.call()
    assert (len(api.requests), logged()["cached"]) == (1, True)


def test_a_label_is_read_in_any_letter_case(model):
    model({"type": "Docs"})

    assert BRANCH.call().type == "docs"


@pytest.mark.parametrize(
    ("mode", "request_text", "calls", "source"),
    [
        ("regex-only", "the thing", 0, "rules"),
        ("regex-first", "fix the login crash", 0, "rules"),
        ("regex-first", "the thing", 1, "llm"),
        ("hybrid", "fix the login crash", 1, "llm"),
        ("llm-only", "fix the login crash", 1, "llm"),
        ("shadow", "the thing", 1, "rules"),
    ],
)
def test_the_mode_says_who_is_asked_and_who_answers(
    model, monkeypatch, mode, request_text, calls, source
):
    api = model(BRANCH.reply)
    monkeypatch.setenv("WORKFLOW_CLASSIFICATION_MODE", mode)

    assert (classify_branch_type(request_text).source, len(api.requests)) == (source, calls)


def test_even_llm_only_keeps_the_fallback(case, monkeypatch):
    monkeypatch.setenv("WORKFLOW_CLASSIFICATION_MODE", "llm-only")

    assert case.call().source == "rules"


@pytest.mark.usefixtures("claude")
def test_the_real_claude_command_can_answer(model, logged, monkeypatch):
    model(tool("StructuredOutput", **BRANCH.reply, confidence=0.9))
    monkeypatch.setenv("WORKFLOW_CLASSIFICATION_BACKEND", "cli")

    assert (BRANCH.call().branch, logged()["backend"]) == ("docs/fix-login-crash", "cli")


@pytest.mark.parametrize(
    "output",
    [
        f"API Error: 529 {json.dumps(BRANCH.reply)}",
        result_line(is_error=True, structured_output=BRANCH.reply),
    ],
)
def test_an_error_with_exit_0_is_a_failed_call_and_no_answer(script, logged, output):
    script(printing(output))

    assert (BRANCH.call().source, logged()["fallback_reason"]) == ("rules", "unavailable")


def test_a_hung_command_times_out_and_its_child_is_gone(script, logged, project, monkeypatch):
    script("sleep 3600 & echo $! > child; sleep 3600")
    monkeypatch.setenv("WORKFLOW_CLASSIFICATION_TIMEOUT", "2")

    assert (BRANCH.call().source, logged()["fallback_reason"]) == ("rules", "timeout")
    eventually(lambda: not is_alive((project / "child").read_text().strip()))


def test_a_wfsm_started_by_the_model_call_asks_no_model(script, project):
    script(f"echo call >> calls; '{WFSM}' judge branch --json 'add a page' > inner; {SUCCESS}")

    assert BRANCH.call().source == "llm"
    assert (project / "calls").read_text() == "call\n"
    assert json.loads((project / "inner").read_text())["source"] == "rules"
