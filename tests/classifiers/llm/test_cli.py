"""The `claude` back end: the real command against a stand-in server, and scripts in its place."""

import json
from dataclasses import replace

import pytest

from classifiers.base.log import read_log
from classifiers.stage import classify
from tests.support.mock_api import Reply, fault, text, tool
from tests.support.models import ANSWER, answer, install_claude, printing, result_line
from tests.support.programs import WFSM, eventually, is_alive

REQUEST = "the export crashes on empty files"
STRUCTURED = tool("StructuredOutput", **ANSWER)
SUCCESS = printing(result_line(structured_output=ANSWER))


@pytest.fixture
def outcome(settings):
    def call(request=REQUEST, **changes):
        found = classify(request, settings=replace(settings, backend="cli", **changes))
        return found.source, found.fallback_reason

    return call


@pytest.fixture
def script(tmp_path, monkeypatch):
    return lambda body: install_claude(body, tmp_path, monkeypatch)


@pytest.mark.usefixtures("claude")
class TestTheRealCommand:
    def test_it_answers_in_one_request_with_no_tool_but_the_schema(self, serve, outcome, settings):
        api = serve(STRUCTURED)

        assert outcome() == ("llm", None)

        (sent,) = api.requests
        (line,) = read_log(settings.home)
        assert sent.body["model"] == "claude-haiku-4-5-20251001"
        assert sent.body["thinking"] == {"type": "disabled"}
        assert [offered["name"] for offered in sent.body["tools"]] == ["StructuredOutput"]
        assert (line["backend"], line["input_tokens"], line["cost_usd"]) == ("cli", 100, 0.0002)

    def test_a_model_that_thinks_needs_only_its_name(self, serve, outcome):
        api = serve(STRUCTURED)

        assert outcome(model="claude-haiku-5-5") == ("llm", None)
        assert api.requests[0].body["output_config"]["effort"] == "low"

    def test_its_guess_at_an_unknown_models_price_is_not_logged(self, serve, outcome, settings):
        serve(STRUCTURED)

        outcome(model="another-model")

        assert next(read_log(settings.home))["cost_usd"] is None

    def test_an_answer_in_text_is_used(self, serve, outcome):
        serve(answer())

        assert outcome() == ("llm", None)

    @pytest.mark.parametrize(
        ("reply", "reason"),
        [
            (fault(400), "unavailable"),
            (fault(401), "auth"),
            (fault(404), "unavailable"),
            (fault(429, retry_after=3600), "rate-limited"),
            (fault(500), "unavailable"),
            (fault(529), "unavailable"),
            (text("It is a bug."), "invalid-reply"),
            (tool("StructuredOutput", workflow_type="deploy"), "invalid-reply"),
            (text('{"workflow', stop_reason="max_tokens"), "invalid-reply"),
            (Reply(stop_reason="refusal"), "invalid-reply"),
        ],
    )
    def test_each_fault_is_named(self, serve, outcome, reply, reason):
        serve(reply)

        assert outcome() == ("rules", reason)

    def test_an_outage_is_retried_once(self, serve, outcome):
        api = serve(fault(500))

        outcome()

        assert len(api.requests) == 2

    def test_no_login_is_an_auth_fault(self, serve, outcome, monkeypatch):
        serve(STRUCTURED)
        monkeypatch.delenv("ANTHROPIC_API_KEY")

        assert outcome() == ("rules", "auth")

    def test_a_dripping_stream_meets_the_deadline(self, serve, outcome):
        serve(text(" " * 500_000, drip=0.05))

        assert outcome(timeout=1) == ("rules", "timeout")

    def test_a_request_cannot_attach_a_file_or_run_a_command(self, serve, outcome, project):
        (project / "notes.txt").write_text("PRIVATE NOTES")
        api = serve(STRUCTURED)

        assert outcome("/cost of reading @notes.txt please") == ("llm", None)

        sent = json.dumps(api.requests[0].body)
        assert "/cost of reading @notes.txt please" in sent
        assert "PRIVATE NOTES" not in sent

    def test_the_projects_hooks_and_instructions_stay_out(self, serve, outcome, project):
        hook = {"hooks": [{"type": "command", "command": "touch hook-ran"}]}
        (project / ".claude").mkdir()
        (project / ".claude/settings.json").write_text(
            json.dumps({"hooks": {"UserPromptSubmit": [hook], "Stop": [hook]}})
        )
        (project / "CLAUDE.md").write_text("PROJECT INSTRUCTIONS")
        api = serve(STRUCTURED)

        assert outcome() == ("llm", None)
        assert not (project / "hook-ran").exists()
        assert "PROJECT INSTRUCTIONS" not in json.dumps(api.requests[0].body)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (printing(f"API Error: 529 {json.dumps(ANSWER)}"), "unavailable"),
        (printing("API Error: 401 bad key"), "auth"),
        (printing(result_line(result="API Error: 429 slow down")), "rate-limited"),
        (printing(result_line(is_error=True, structured_output=ANSWER)), "unavailable"),
        (printing(result_line(is_error=True, result="Usage limit reached")), "rate-limited"),
        (printing(result_line(is_error=True, result="Request timed out")), "timeout"),
        (printing(result_line(num_turns=0, result=json.dumps(ANSWER))), "unavailable"),
        (f"{SUCCESS}; exit 1", "unavailable"),
        ("echo 'error: unknown option' >&2; exit 1", "unavailable"),
        ("kill -TERM $$", "unavailable"),
        (r"printf '\377\376 noise'", "invalid-reply"),
        ("true", "invalid-reply"),
    ],
)
def test_an_error_is_never_taken_for_an_answer(script, outcome, body, reason):
    script(body)

    assert outcome() == ("rules", reason)


def test_a_claude_that_cannot_be_started_is_unavailable(script, outcome, tmp_path):
    script("")
    (tmp_path / "stand-in/claude").write_text("#!/no/such/interpreter\n")

    assert outcome() == ("rules", "unavailable")


def test_a_hung_command_times_out_and_the_child_that_holds_its_output_is_gone(
    script, outcome, project
):
    script("trap '' TERM; sleep 3600 & echo $! > child; sleep 3600")

    assert outcome(timeout=2) == ("rules", "timeout")
    eventually(lambda: not is_alive((project / "child").read_text().strip()))


def test_a_wfsm_started_by_the_model_call_asks_no_model(script, outcome, project):
    script(f"echo call >> calls; '{WFSM}' classify --json 'fix the login' > inner; {SUCCESS}")

    assert outcome() == ("llm", None)
    assert (project / "calls").read_text() == "call\n"
    assert json.loads((project / "inner").read_text())["fallback_reason"] == "no-backend"
