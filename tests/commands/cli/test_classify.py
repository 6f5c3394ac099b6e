import json
import select
import subprocess

import pytest

from classifiers.base.log import read_log
from classifiers.llm import rate_limit
from classifiers.rules import classify_by_rules
from tests.support.mock_api import MockAPI
from tests.support.models import answer, install_claude
from tests.support.programs import WFSM

REQUEST = "the export crashes on empty files"


def lines_of(done):
    return [json.loads(line) for line in done.out.splitlines()]


def test_the_text_form_shows_the_scope_the_doubt_and_the_source(wfsm, monkeypatch):
    monkeypatch.setenv("WORKFLOW_CLASSIFICATION_CONFIDENCE_THRESHOLD", "1")

    shown = wfsm("classify", REQUEST).out.splitlines()

    assert shown[0] == "scope       debug-only"
    assert shown[1].endswith("(unsure)")
    assert shown[-1] == "source      rules (fallback: no-backend)"


def test_the_flag_wins_over_the_variable_and_stdin_gives_the_request(wfsm, monkeypatch):
    monkeypatch.setenv("WORKFLOW_CLASSIFICATION_MODE", "llm-only")

    done = wfsm("classify", "-", "--mode", "REGEX_ONLY", "--json", stdin=f"{REQUEST}\n")

    assert done.json == classify_by_rules(REQUEST).to_dict()


def test_llm_only_with_no_model_exits_1_and_says_how_to_get_one(wfsm):
    done = wfsm("classify", REQUEST, "--mode", "llm-only", "--json")

    assert (done.code, done.json["error"]["code"]) == (1, "no-answer")
    assert "no-backend" in done.json["error"]["message"]
    assert "ANTHROPIC_API_KEY" in done.json["error"]["hint"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([" "], "empty"),
        (["x" * 100_001], "100 kB"),
        ([REQUEST, "--mode", "hybird"], "Did you mean 'hybrid'?"),
        (["--batch", "-", "--mode", "hybird"], "Did you mean 'hybrid'?"),
        (["--batch", "missing.jsonl"], "Cannot read missing.jsonl"),
        ([], "either a request or --batch"),
        ([REQUEST, "--batch", "-"], "either a request or --batch"),
    ],
    ids=["empty", "long", "mode", "batch-mode", "file", "neither", "both"],
)
def test_bad_input_exits_2_and_creates_nothing(wfsm, project, arguments, cause):
    done = wfsm("classify", *arguments, stdin=REQUEST)

    assert (done.code, done.out) == (2, "")
    assert cause in done.err
    assert list(project.iterdir()) == []


@pytest.mark.parametrize("command", ["classify", "eval"])
def test_an_unknown_key_anywhere_in_the_settings_is_refused(wfsm, project, command):
    (project / "wfsm.toml").write_text("max_round = 3\n")

    done = wfsm(command, "-", stdin='{"text": "fix it", "label": "debug-only"}')

    assert done.code == 2
    assert "Did you mean 'max_rounds'?" in done.err


def test_a_batch_keeps_order_and_ids_and_reports_a_bad_row_in_place(wfsm, project):
    rows = f'{{"id": 0, "text": "{REQUEST}"}}\n\n{{"id": "b"}}\n{REQUEST}\n'
    expected = classify_by_rules(REQUEST).to_dict()

    done = wfsm("classify", "--batch", "-", "--mode", "regex-only", "--json", stdin=rows)

    first, bad, last = lines_of(done)
    assert (first, last) == ({"id": 0, **expected}, expected)
    assert (bad["id"], bad["line"], bad["error"]["code"]) == ("b", 3, "bad-row")
    assert done.code == 1
    assert "1 of 3 rows" in done.err
    assert len(list(read_log(project / ".wfsm"))) == 2


@pytest.mark.parametrize("mode", ["regex-only", "shadow"])
def test_a_batch_answers_each_row_before_the_next_is_written(tmp_path, monkeypatch, mode):
    install_claude("true", tmp_path, monkeypatch)
    argv = [WFSM, "classify", "--batch", "-", "--mode", mode]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(argv, text=True, **pipes) as process:
        print(REQUEST, file=process.stdin, flush=True)

        assert select.select([process.stdout], [], [], 60)[0]
        assert json.loads(process.stdout.readline())["workflow_type"] == "debug-only"
    assert process.returncode == 0


def test_a_batch_waits_for_the_rate_limit_instead_of_falling_back(wfsm, use_api, monkeypatch):
    monkeypatch.setattr(rate_limit, "CALLS_PER_WINDOW", 4)
    monkeypatch.setattr(rate_limit, "WINDOW", 0.3)
    monkeypatch.setenv("WORKFLOW_CLASSIFICATION_TIMEOUT", "120")
    requests = [f"request {number}" for number in range(10)]

    def echo(sent):
        return answer(reasoning=json.loads(sent.body["messages"][0]["content"])["request"])

    with MockAPI(echo) as api:
        use_api(api)
        done = wfsm("classify", "--batch", "-", stdin="\n".join(requests))

    assert [line["reasoning"] for line in lines_of(done)] == requests


@pytest.mark.parametrize("written", ["NaN", "1e999", "[-Infinity]"])
def test_an_id_that_json_cannot_hold_becomes_null(wfsm, written):
    done = wfsm("classify", "--batch", "-", stdin=f'{{"id": {written}, "text": "{REQUEST}"}}')

    assert (done.code, done.json["id"]) == (0, None)


def test_a_misspelt_variable_gets_a_warning_with_the_nearest_name(wfsm, monkeypatch):
    monkeypatch.setenv("WORKFLOW_CLASSIFICATION_THRESHOLD", "0.9")
    monkeypatch.setenv("WORKFLOW_CLASSIFICATION_TEST_MODE", "1")

    done = wfsm("classify", REQUEST)

    (warning,) = done.err.splitlines()
    assert done.code == 0
    assert "Did you mean 'CONFIDENCE_THRESHOLD'?" in warning


def test_a_key_is_not_offered_as_the_cure_for_a_missing_claude(wfsm, monkeypatch):
    monkeypatch.setenv("WORKFLOW_CLASSIFICATION_BACKEND", "cli")

    done = wfsm("classify", REQUEST, "--mode", "llm-only")

    assert "Put `claude` on PATH" in done.err
    assert "ANTHROPIC_API_KEY" not in done.err


def test_an_alternative_with_no_chance_is_not_shown(wfsm, use_api, monkeypatch):
    monkeypatch.setenv("WORKFLOW_CLASSIFICATION_TIMEOUT", "120")
    with MockAPI([answer(alternatives=[{"type": "debug-only", "confidence": 0.001}])]) as api:
        use_api(api)

        assert "perhaps" not in wfsm("classify", REQUEST).out
