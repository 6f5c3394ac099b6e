"""Decide what stopped a task.

A visible loop comes first, then what the exit code proves, then the causes that the log shows
after the agent last got anything done. Whatever it got past was not the cause.
"""

import signal
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

from classifiers.base.process import TIMED_OUT
from classifiers.judgments.failure.loops import repeated_line
from classifiers.judgments.failure.record import (
    Category,
    FailureAnalysis,
    Suggestion,
    summary_of,
)
from classifiers.judgments.failure.signs import FAULTS, hinted_sign, sign_of
from classifiers.judgments.failure.transcript import (
    ACTION,
    EDIT,
    NARRATION,
    VIEW,
    is_success,
    transcript,
)
from classifiers.judgments.failure.waits import stated_wait
from classifiers.judgments.failure.wording import BILLING_ADVICE, OUT_OF_MEMORY, RENEWED_LIMIT, Sign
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
_CONCLUSIONS = (Sign.WRONG_WORK, Sign.UNCLEAR, Sign.NOTHING_TO_DO)
_MODEL_SERVICE = any_of(r"api error|retrying|reconnecting|overloaded|rate.?limit")
_TOOL_ERROR = any_of(r"(?:cat|ls|grep|rg|head|tail|sed|bash|sh): |<tool_use_error>")
_WITH_RESULT = any_of(r"\w \S{1,200}.{0,200}(?:: | -> | → |\.\.\. |[.,;] )\w")
_CRASH = any_of(
    r"^(?:traceback|panic:|fatal error|at \S{1,200}:\d|\w{1,60}(?:error|exception):)",
    r"unexpected error|^uncaught|^unhandled",
)


@dataclass(frozen=True)
class _Cause:
    sign: Sign
    evidence: str
    place: int = -1  # The number of the line that shows it.
    guessed: bool = False

    @property
    def confidence(self) -> float:
        if self.guessed:
            return UNSURE
        return REPORTED if self.sign in (*FAULTS, Sign.TURN_LIMIT, Sign.CIRCLING) else WORDED


def read_failure(log: str, exit_code: int, has_changes: bool, now: datetime) -> FailureAnalysis:
    """Analyse a failure by rules alone. `now` turns "resets at 5pm" into a wait."""
    lines = transcript(log)
    if RENEWED_LIMIT.search(" ".join(lines[-_ENDING_LINES:])):
        lines = [BILLING_ADVICE.sub("plan", line) for line in lines]
    cause = _cause(lines, exit_code, has_changes)
    if cause is None:
        return _unexplained(lines, exit_code)
    category, suggestion = _OUTCOMES[cause.sign]
    passes = cause.sign is Sign.PASSING_FAULT
    return FailureAnalysis(
        category,
        summary_of(f"{cause.sign.value}: {cause.evidence}"),
        suggestion or (Suggestion.RESUME if has_changes else Suggestion.RETRY),
        stated_wait(" ".join(lines[cause.place :]), now) if passes else None,
        confidence=cause.confidence,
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
        # An agent that gives up on a refused login after three tries was stopped by the login.
        gave_up = shown and shown[-1].sign is sign_of(repeated) is Sign.NEEDS_PERSON
        if stopped or not gave_up:
            return _Cause(Sign.CIRCLING, repeated)
    if told := [cause for cause in shown if cause.sign is Sign.CIRCLING]:
        return told[-1]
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
    return _guess(lines, has_changes)


def _guess(lines: list[str], has_changes: bool) -> _Cause | None:
    """Read what follows the last action loosely, unless it is the agent's own crash."""
    closing = list(takewhile(lambda line: not ACTION.match(line), reversed(lines)))[:_LAST_WORDS]
    if not closing or (any(map(_CRASH.search, closing)) and not NARRATION.match(closing[0])):
        return None
    sign = hinted_sign(closing[::-1], has_changes=has_changes)
    return sign and _Cause(sign, closing[0], guessed=True)


def _standing_causes(lines: list[str]) -> list[_Cause]:
    """Return the causes near the end that the agent did not get past, in order."""
    causes: list[_Cause] = []
    viewed = _viewed(lines)
    for place in range(max(0, len(lines) - _ENDING_LINES), len(lines)):
        line = lines[place]
        sign = None if _is_only_an_action(line) else sign_of(line)
        if sign not in FAULTS:
            causes = [cause for cause in causes if not _gets_past(cause, line, sign)]
        if sign and not (sign in FAULTS and place in viewed):
            causes.append(_Cause(sign, line, place))
    return causes


def _is_only_an_action(line: str) -> bool:
    """Tell "Grep rate limit exceeded" from "write /tmp/x: no space left", which has a result."""
    return bool(ACTION.match(line)) and not _WITH_RESULT.search(line)


def _viewed(lines: list[str]) -> set[int]:
    """Return the numbers of the lines that may be the contents of a file that the agent read."""
    actions = [place for place, line in enumerate(lines) if ACTION.match(line)]
    ends = [*actions[1:], len(lines) - _LAST_WORDS]
    spans = (range(a, b) for a, b in zip(actions, ends, strict=False) if VIEW.match(lines[a]))
    return {place for span in spans for place in span if not _TOOL_ERROR.match(lines[place])}


def _gets_past(cause: _Cause, line: str, sign: Sign | None) -> bool:
    """Tell whether `line`, which shows `sign`, proves that the work went on after `cause`."""
    if EDIT.match(line):
        return True
    if cause.sign not in FAULTS:
        return False
    if sign is None and is_success(line):
        return True
    if cause.sign is Sign.NEEDS_PERSON:
        return False
    # A model that acts or concludes has outlived its own service's fault, and any clock.
    fatal = cause.sign is not Sign.PASSING_FAULT or _MODEL_SERVICE.search(cause.evidence)
    return bool(fatal and (ACTION.match(line) or sign in _CONCLUSIONS))


def _weightiest(causes: list[_Cause], has_changes: bool) -> _Cause | None:
    """Choose the last fault, else the most telling thing that was said."""
    last = {cause.sign: cause for cause in causes}
    faults = [cause for cause in causes if cause.sign in FAULTS]
    if limit := last.get(Sign.TURN_LIMIT):
        faults = [cause for cause in faults if cause.place > limit.place - _LAST_WORDS]
    if faults:
        # "Try again later" trails many messages, so a cause that will not pass comes first.
        recent = (cause for cause in faults if cause.place > faults[-1].place - _LAST_WORDS)
        lasting = (Sign.OVERFLOW, Sign.NEEDS_PERSON)
        return next((cause for cause in recent if cause.sign in lasting), faults[-1])
    order = [Sign.WRONG_WORK, Sign.UNCLEAR, Sign.TURN_LIMIT, Sign.NOTHING_TO_DO, Sign.WORK_LEFT]
    if has_changes:  # Then "already there" is about a part of the task.
        order.sort(key=lambda sign: sign is Sign.NOTHING_TO_DO)
    return next((last[sign] for sign in order if sign in last), None)


def _unexplained(lines: list[str], exit_code: int) -> FailureAnalysis:
    ending = (
        f"was ended by {_SIGNALS[exit_code]}" if exit_code in _SIGNALS else f"exited {exit_code}"
    )
    shown = f"and its output shows no cause. It ends: {lines[-1]}" if lines else "with no output."
    summary = summary_of(f"The task {ending} {shown}")
    return FailureAnalysis(Category.UNKNOWN, summary, Suggestion.RETRY, confidence=UNSURE)
