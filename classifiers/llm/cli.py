"""`claude --print` as a back end, for people who have a login and no key."""

import json
import os
import re
import tempfile
import time
from typing import IO

from classifiers.base.process import TIMED_OUT, run_group
from classifiers.llm.backends import NESTED_MARKER
from classifiers.llm.claude_result import (
    ClaudeResult,
    api_status_in,
    is_api_error,
    read_claude_result,
)
from classifiers.llm.question import (
    BACK_OFF,
    MAX_REPLY_BYTES,
    Fault,
    Question,
    Reply,
    fault_for_status,
    timed_out,
)

_FLAGS = (
    *("--print", "--output-format", "json"),
    "--safe-mode",  # No CLAUDE.md and no hooks, ours included. Unlike --bare, it keeps the login.
    *("--tools", ""),
    *("--effort", "low"),
    *("--max-turns", "3"),
    "--no-session-persistence",
)
_ENVIRONMENT = {
    NESTED_MARKER: "1",
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # Or `@path` in a request sends that file along.
    # The one retry is ours. Left to itself it sleeps through a rate limit without saying so.
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "MAX_THINKING_TOKENS": "0",
}
_GRACE = 0.2

_NO_LOGIN = re.compile(r"not logged in|/login|invalid api key|authenticat", re.IGNORECASE)
_LIMIT = re.compile(r"(usage|rate)[ _]limit|hit your .{0,20}limit", re.IGNORECASE)
_TIMED_OUT = re.compile(r"timed out", re.IGNORECASE)


def call_claude(question: Question, model: str, deadline: float) -> Reply:
    code, output, complaints = _run(question, model, deadline)
    if code == TIMED_OUT:
        raise timed_out()
    result = read_claude_result(output)
    if result is None:
        if code == 0 and not is_api_error(output):
            return Reply(output)
        detail = output.strip() or complaints.strip() or f"claude exited with {code}"
        raise _fault(detail, api_status_in(detail))
    defect = _defect(result)
    if defect is None and (result.failed or code != 0):
        raise _fault(result.message or f"claude exited with {code}", result.api_status)
    # A model that ignores the schema's tool may still have answered in text.
    structured = result.structured_output
    text = result.message if structured is None else json.dumps(structured, ensure_ascii=False)
    cost = None if result.cost_is_guessed else result.cost_usd
    return Reply(text, result.input_tokens, result.output_tokens, cost, defect)


def _run(question: Question, model: str, deadline: float) -> tuple[int, str, str]:
    argv = [
        *("claude", *_FLAGS),
        *("--model", model),
        *("--system-prompt", question.system),
        *("--json-schema", json.dumps(question.schema)),
    ]
    try:
        with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            code = run_group(
                argv,
                stdin=question.prompt.encode(),
                stdout=stdout,
                stderr=stderr,
                timeout=deadline - time.monotonic(),
                grace=_GRACE,
                env={**os.environ, **_ENVIRONMENT},
            )
            return code, _read_back(stdout), _read_back(stderr)
    except (OSError, ValueError) as error:
        raise Fault("unavailable", f"claude cannot be started: {error}") from None


def _read_back(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(MAX_REPLY_BYTES).decode(errors="replace")


def _defect(result: ClaudeResult) -> str | None:
    """Say what was wrong if a model was reached, and paid, but did not finish an answer."""
    if result.subtype in ("error_max_turns", "error_max_structured_output_retries"):
        return "the model did not keep to the schema"
    if result.stop_reason in ("refusal", "max_tokens"):
        return f"the model stopped with {result.stop_reason}"
    if result.failed and "output token maximum" in result.message:
        return "the model stopped with max_tokens"
    return None


def _fault(detail: str, status: int | None) -> Fault:
    if status is not None:
        return fault_for_status(status, detail)
    if _NO_LOGIN.search(detail):
        return Fault("auth", detail)
    if _LIMIT.search(detail):
        return Fault("rate-limited", detail)
    if _TIMED_OUT.search(detail):
        return timed_out()
    return Fault("unavailable", detail, retry_after=BACK_OFF if is_api_error(detail) else None)
