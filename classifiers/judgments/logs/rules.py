"""Decide what stopped a task."""

from classifiers.base.process import TIMED_OUT
from classifiers.judgments.logs.faults import is_service_error
from classifiers.judgments.logs.record import Category, FailureAnalysis, Suggestion


def read_failure(log: str, exit_code: int, has_changes: bool) -> FailureAnalysis:
    again = Suggestion.RESUME if has_changes else Suggestion.RETRY
    if exit_code == TIMED_OUT:
        return FailureAnalysis(Category.TIMEOUT, "Time ran out.", again)
    if is_service_error(log):
        return FailureAnalysis(Category.ENVIRONMENT, "The service failed.", again, 0.0)
    return FailureAnalysis(Category.UNKNOWN, "No cause is shown.", Suggestion.RETRY, confidence=0.3)


def categories_allowed(exit_code: int, by_rules: Category) -> set[Category]:
    return {by_rules, Category.STUCK_LOOP} if exit_code == TIMED_OUT else set(Category)
