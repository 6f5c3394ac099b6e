"""`claude --print` as a back end, for people who have a login and no key."""

import json
from pathlib import Path

from classifiers.llm.agent_call import capture
from classifiers.llm.agents.claude import ClaudeResult, read_claude_result
from classifiers.llm.agents.faults import api_status_in, fault_in, is_api_error
from classifiers.llm.agents.invocation import Invocation
from classifiers.llm.question import Question, Reply

_FLAGS = (
    *("--print", "--output-format", "json"),
    "--safe-mode",  # No CLAUDE.md and no hooks, ours included. Unlike --bare, it keeps the login.
    *("--tools", ""),
    *("--effort", "low"),
    *("--max-turns", "3"),
    "--no-session-persistence",
)
_ENVIRONMENT = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # Or `@path` in a request sends that file along.
    # The one retry is ours. Left to itself, `claude` silently sleeps through a rate limit.
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "MAX_THINKING_TOKENS": "0",
}


def call_claude(root: Path, question: Question, model: str, deadline: float) -> Reply:
    """Ask from the project's `root`: in a subfolder, `claude` misses the project's settings."""
    argv = [
        *("claude", *_FLAGS),
        *("--model", model),
        *("--system-prompt", question.system),
        *("--json-schema", json.dumps(question.schema)),
    ]
    invocation = Invocation(argv, question.prompt, _ENVIRONMENT)
    code, output, complaints = capture(invocation, deadline, root)
    result = read_claude_result(output)
    if result is None:
        if code == 0 and not is_api_error(output):
            return Reply(output)
        detail = output.strip() or complaints.strip() or f"claude exited with {code}"
        raise fault_in(detail, api_status_in(detail))
    defect = _defect(result)
    if defect is None and (result.failed or code != 0):
        raise fault_in(result.message or f"claude exited with {code}", result.status)
    # A model that ignores the schema's tool may still have answered in text.
    structured, spent = result.structured_output, result.spent
    text = result.message if structured is None else json.dumps(structured, ensure_ascii=False)
    cost = None if result.cost_is_guessed else spent.cost_usd
    return Reply(text, spent.input_tokens, spent.output_tokens, cost, defect)


def _defect(result: ClaudeResult) -> str | None:
    """Say what was wrong if a model was reached, and paid, but did not finish an answer."""
    if result.subtype in ("error_max_turns", "error_max_structured_output_retries"):
        return "the model did not keep to the schema"
    if result.stop_reason in ("refusal", "max_tokens"):
        return f"the model stopped with {result.stop_reason}"
    if result.failed and "output token maximum" in result.message:
        return "the model stopped with max_tokens"
    return None
