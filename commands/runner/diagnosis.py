"""What to do about a try that failed. The failure judgment gets only what a driver cannot name."""

from datetime import UTC, datetime
from pathlib import Path

from classifiers.base.text import read_text
from classifiers.judgments import is_service_error
from classifiers.judgments.failure.record import (
    Category,
    FailureAnalysis,
    Suggestion,
    summary_of,
)
from commands.agents.failures import usage_limit_end
from commands.agents.protocol import Failure, Job, Result
from statemachine.lease import DrivenWorkflow

_LONGEST_ERROR_BYTES = 10_000


def diagnose(workflow: DrivenWorkflow, task_id: str, job: Job, result: Result) -> FailureAnalysis:
    match result.failure:
        case Failure(kind="login", message=message):
            return FailureAnalysis(Category.ENVIRONMENT, summary_of(message), Suggestion.ESCALATE)
        case Failure(kind="limit" | "outage", message=message, resets_at=until):
            wait = max((until - datetime.now(UTC)).total_seconds(), 0.0) if until else 0.0
            summary = summary_of(message)
            return FailureAnalysis(Category.ENVIRONMENT, summary, Suggestion.RESUME, wait)
    if written := _error_in(job.output):
        return workflow.analyse(task_id, written, result.exit_code or 1)
    said = result.failure.message if result.failure else result.message
    return workflow.analyse(task_id, said, result.exit_code)


def limit_end(result: Result, analysis: FailureAnalysis) -> datetime | None:
    """Return when the usage limit lifts, if that is what ended the try."""
    if result.failure and result.failure.kind == "limit":
        return result.failure.resets_at
    return usage_limit_end(analysis.summary) if analysis.wait_seconds is not None else None


def _error_in(output: Path) -> str | None:
    """An agent whose stdout is piped to its output file leaves its error there, not in its log."""
    if not output.is_file() or output.stat().st_size > _LONGEST_ERROR_BYTES:
        return None
    written = read_text(output, lenient=True)
    return written if is_service_error(written) else None
