"""Decide what stopped a task.

A visible loop comes first, then what the exit code proves, then the causes that the log shows
after the agent last got anything done. Whatever it got past was not the cause.
"""

import signal
from dataclasses import dataclass
from datetime import datetime

from classifiers.base.process import TIMED_OUT
from classifiers.base.text import one_line
from classifiers.judgments.logs.loops import repeated_line
from classifiers.judgments.logs.record import SUMMARY_WIDTH, Category, FailureAnalysis, Suggestion
from classifiers.judgments.logs.signs import FAULTS, OUT_OF_MEMORY, Sign, sign_of
from classifiers.judgments.logs.transcript import ACTION, EDIT, NARRATION, is_success, transcript
from classifiers.judgments.logs.waits import stated_wait
from classifiers.judgments.patterns import any_of

# How sure the rules are: of what a program reported, of what prose says, and of a guess.
REPORTED, WORDED, UNSURE = 0.9, 0.65, 0.3

_CLOCK_EXITS = (TIMED_OUT, 128 + signal.SIGALRM, 128 + signal.SIGXCPU)
_SIGNALS = {128 + number: number.name for number in signal.Signals}
_CANNOT_START = (126, 127)
_ENDING_LINES = 40
_LAST_WORDS = 4

# None stands for "go again": resume if there are changes to build on, else retry.
_OUTCOMES = {
    Sign.OVERFLOW: (Category.PARTIAL, Suggestion.SPLIT),
    Sign.NEEDS_PERSON: (Category.ENVIRONMENT, Suggestion.ESCALATE),
    Sign.PASSING_FAULT: (Category.ENVIRONMENT, None),
    Sign.TURN_LIMIT: (Category.PARTIAL, Suggestion.RESUME),
    Sign.CLOCK: (Category.TIMEOUT, None),
    Sign.CIRCLING: (Category.STUCK_LOOP, Suggestion.ESCALATE),
    Sign.WRONG_WORK: (Category.MISUNDERSTOOD, Suggestion.ESCALATE),
    Sign.UNCLEAR: (Category.MISUNDERSTOOD, Suggestion.ESCALATE),
    Sign.WORK_LEFT: (Category.PARTIAL, Suggestion.RESUME),
    Sign.NOTHING_TO_DO: (Category.ALREADY_DONE, Suggestion.ESCALATE),
}
_TESTS_FAIL = any_of(r"\b[1-9]\d{0,5} (?:tests? )?(?:failed|failing|failures?)\b")


@dataclass(frozen=True)
class _Cause:
    sign: Sign
    evidence: str
    place: int = -1  # The number of the line that shows it.


def read_failure(log: str, exit_code: int, has_changes: bool, now: datetime) -> FailureAnalysis:
    """Analyse a failure by rules alone. `now` turns "resets at 5pm" into a wait."""
    lines = transcript(log)
    cause = _cause(lines, exit_code, has_changes)
    if cause is None:
        return _unexplained(lines, exit_code)
    category, suggestion = _OUTCOMES[cause.sign]
    passes = cause.sign is Sign.PASSING_FAULT
    return FailureAnalysis(
        category,
        one_line(f"{cause.sign.value}: {cause.evidence}", SUMMARY_WIDTH),
        suggestion or (Suggestion.RESUME if has_changes else Suggestion.RETRY),
        stated_wait(" ".join(lines[cause.place :]), now) if passes else None,
        confidence=REPORTED if cause.sign in (*FAULTS, Sign.TURN_LIMIT, Sign.CIRCLING) else WORDED,
    )


def categories_allowed(exit_code: int, by_rules: Category) -> set[Category]:
    """Return what a model may answer. Only a loop outranks a time limit or a signal."""
    if exit_code in _CLOCK_EXITS or exit_code in _SIGNALS:
        return {by_rules, Category.STUCK_LOOP}
    return set(Category)


def _cause(lines: list[str], exit_code: int, has_changes: bool) -> _Cause | None:
    shown = _standing_causes(lines)
    stopped = exit_code in _CLOCK_EXITS or exit_code in _SIGNALS
    if repeated := repeated_line(lines):
        # An agent that gives up on a locked door after three tries was stopped by the door.
        gave_up = shown and shown[-1].sign is sign_of(repeated) is Sign.NEEDS_PERSON
        if stopped or not gave_up:
            return _Cause(Sign.CIRCLING, repeated)
    if exit_code in _CLOCK_EXITS:
        return _Cause(Sign.CLOCK, f"the task was stopped with exit code {exit_code}.")
    if stopped:
        last = [cause for cause in shown if cause.place >= len(lines) - _LAST_WORDS]
        killers = (c for c in last if c.sign is Sign.CLOCK or OUT_OF_MEMORY.search(c.evidence))
        return next(killers, None)
    if cause := _weightiest(shown, has_changes):
        return cause
    if exit_code in _CANNOT_START:
        return _Cause(Sign.NEEDS_PERSON, f"a program could not be run (exit code {exit_code}).")
    failing = [line for line in lines[-_LAST_WORDS:] if _TESTS_FAIL.search(line)]
    return _Cause(Sign.WORK_LEFT, failing[-1]) if failing and has_changes else None


def _standing_causes(lines: list[str]) -> list[_Cause]:
    """Return the causes near the end that the agent did not get past, in order."""
    causes: list[_Cause] = []
    for place in range(max(0, len(lines) - _ENDING_LINES), len(lines)):
        line = lines[place]
        sign = None if ACTION.match(line) and len(line.split()) < 8 else sign_of(line)
        if sign not in FAULTS:
            causes = [cause for cause in causes if not _gets_past(cause, line, sign)]
        if sign:
            causes.append(_Cause(sign, line, place))
    return causes


def _gets_past(cause: _Cause, line: str, sign: Sign | None) -> bool:
    if cause.sign is Sign.WRONG_WORK:
        return bool(EDIT.match(line)) and bool(NARRATION.match(cause.evidence))
    if EDIT.match(line):
        return True
    if cause.sign not in FAULTS:
        return False
    if is_success(line) and sign is None:
        return True
    # A model that speaks or acts again has got past its own service's fault.
    of_the_model = cause.sign is not Sign.NEEDS_PERSON and _MODEL_FAULT.search(cause.evidence)
    return bool(
        of_the_model
        and (ACTION.match(line) or NARRATION.match(line) and sign)
        or (cause.sign is Sign.CLOCK and ACTION.match(line))
    )


_MODEL_FAULT = any_of(r"api error|retrying|reconnecting|overloaded|rate.?limit|context|too long")


def _weightiest(causes: list[_Cause], has_changes: bool) -> _Cause | None:
    """Choose the last fault, else the most telling thing that was said."""
    last = {cause.sign: cause for cause in causes}
    faults = [cause for cause in causes if cause.sign in FAULTS]
    if Sign.CIRCLING in last:
        return last[Sign.CIRCLING]
    if faults and (
        Sign.TURN_LIMIT not in last or faults[-1].place > last[Sign.TURN_LIMIT].place - _LAST_WORDS
    ):
        # "Try again later" and the like trail many messages, so the plainer cause wins.
        recent = [c for c in faults if c.place > faults[-1].place - _LAST_WORDS]
        return next((c for c in recent if c.sign in (Sign.OVERFLOW, Sign.NEEDS_PERSON)), faults[-1])
    progress = (Sign.TURN_LIMIT, Sign.WORK_LEFT)
    rest = (
        (*progress, Sign.NOTHING_TO_DO)
        if has_changes
        else (Sign.TURN_LIMIT, Sign.NOTHING_TO_DO, Sign.WORK_LEFT)
    )
    return next(
        (last[sign] for sign in (Sign.WRONG_WORK, Sign.UNCLEAR, *rest) if sign in last), None
    )


def _unexplained(lines: list[str], exit_code: int) -> FailureAnalysis:
    ending = (
        f"was ended by {_SIGNALS[exit_code]}" if exit_code in _SIGNALS else f"exited {exit_code}"
    )
    shown = f"and its output shows no cause. It ends: {lines[-1]}" if lines else "with no output."
    summary = one_line(f"The task {ending} {shown}", SUMMARY_WIDTH)
    return FailureAnalysis(Category.UNKNOWN, summary, Suggestion.RETRY, confidence=UNSURE)
