"""A coding agent as a back end: one question, no tools, and an empty working folder."""

import os
import tempfile
import time
from pathlib import Path
from typing import IO

from classifiers.base.process import TIMED_OUT, run_group
from classifiers.llm.agents import codex, gemini, opencode
from classifiers.llm.agents.faults import fault_in
from classifiers.llm.agents.invocation import Invocation
from classifiers.llm.backends import NESTED_MARKER
from classifiers.llm.question import MAX_REPLY_BYTES, Fault, Question, Reply, timed_out

_AGENTS = {
    "codex": (codex.ask_with, codex.CodexReport),
    "gemini": (gemini.ask_with, gemini.GeminiReport),
    "opencode": (opencode.ask_with, opencode.OpencodeReport),
}
_GRACE = 0.2


def call_agent(name: str, question: Question, model: str, deadline: float) -> Reply:
    ask_with, new_report = _AGENTS[name]
    try:
        with tempfile.TemporaryDirectory(prefix="wfsm-", ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch)
            code, output, complaints = capture(ask_with(question, model, folder), deadline, folder)
    except OSError as error:
        raise Fault("unavailable", f"{name} cannot be started: {error}") from None
    report = new_report()
    for line in output.split("\n"):
        report.read(line)
    report.close(code, complaints)
    if report.error is not None:
        raise fault_in(report.error, report.status)
    used = report.usage
    return Reply(report.message, used.input_tokens, used.output_tokens, used.cost_usd)


def capture(
    invocation: Invocation, deadline: float, cwd: Path | None = None
) -> tuple[int, str, str]:
    """Run an agent, and return its exit code, stdout and stderr. Raises only Fault."""
    try:
        with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            code = run_group(
                invocation.argv,
                stdin=invocation.stdin.encode(),
                stdout=stdout,
                stderr=stderr,
                timeout=deadline - time.monotonic(),
                grace=_GRACE,
                cwd=cwd,
                env={**os.environ, **invocation.env, NESTED_MARKER: "1"},
            )
            if code == TIMED_OUT:
                raise timed_out()
            return code, _read_back(stdout), _read_back(stderr)
    except (OSError, ValueError) as error:
        raise Fault("unavailable", f"{invocation.argv[0]} cannot be started: {error}") from None


def _read_back(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(MAX_REPLY_BYTES).decode(errors="replace")
