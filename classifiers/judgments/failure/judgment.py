"""The failure judgment: what a model is asked, and what it may not answer."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path

from classifiers.judgments.failure.excerpt import excerpt_of, shorten
from classifiers.judgments.failure.record import (
    Category,
    FailureAnalysis,
    Suggestion,
    summary_of,
)
from classifiers.judgments.failure.rules import categories_allowed, read_failure
from classifiers.judgments.judge import TEXT, Judgment, judge, one_of
from classifiers.settings import ClassifierSettings

MODEL_CHARACTERS = 12_000

_JUDGMENT = Judgment(
    "failure",
    """\
A coding agent did not finish its task. You get its `output`, its `exit_code` (124 is a time limit,
128 + N is signal N) and whether it left changes. Name what ended the work. Disregard errors that
it got past, and words that it only displayed, as in files or the names of tests.
- stuck_loop: it did the same thing with the same result at least three times, whatever stopped
  it in the end. Suggest escalate.
- environment: something outside the task. Suggest escalate if a person has to act (a login, a
  permission, a missing program, a full disk). If waiting will do (limits, overload, the network),
  suggest resume when there are changes and retry when there are none.
- timeout: time ran out. Suggest resume when there are changes and retry when there are none.
- partial: it made headway and more is left, as at a turn limit. Suggest resume, or split if it
  outgrew its context.
- already_done: there was nothing to do. Suggest escalate.
- misunderstood: it did something else, or asked what was meant. Suggest escalate.
- unknown: the output does not say. Suggest retry.
`summary` is one sentence that names the cause.
""",
    {"category": one_of(Category), "summary": TEXT, "suggestion": one_of(Suggestion)},
)


def analyze_failure(
    task_output: str | bytes | Path,
    exit_code: int,
    has_changes: bool = False,
    *,
    settings: ClassifierSettings | None = None,
) -> FailureAnalysis:
    """Say why a task failed, from the two ends of its output, which may be given as a file.

    A death by signal N is 128 + N, as shells report it, or -N, as `subprocess` does.
    """
    log = excerpt_of(task_output)
    exit_code = 128 - exit_code if exit_code < 0 else exit_code
    by_rules = read_failure(log, exit_code, has_changes, datetime.now().astimezone())

    def check(analysis: FailureAnalysis) -> FailureAnalysis:
        if analysis.category not in categories_allowed(exit_code, by_rules.category):
            raise ValueError(f"{analysis.category} does not fit exit code {exit_code}")
        outside = analysis.category is Category.ENVIRONMENT
        # Where both see a fault outside the task, the rules know whether waiting cures it.
        agreed = outside and by_rules.category is Category.ENVIRONMENT
        suggestion = by_rules.suggestion if agreed else analysis.suggestion
        passes = outside and suggestion in (Suggestion.RETRY, Suggestion.RESUME)
        return replace(
            analysis,
            summary=summary_of(analysis.summary) or by_rules.summary,
            suggestion=suggestion,
            wait_seconds=(by_rules.wait_seconds or 0.0) if passes else None,
        )

    material = {
        "output": shorten(log, MODEL_CHARACTERS),
        "exit_code": exit_code,
        "has_changes": has_changes,
    }
    return judge(_JUDGMENT, material, by_rules=by_rules, check=check, settings=settings)
