"""See an agent doing the same thing with the same result, up to the end of its log."""

import re
from collections import defaultdict
from itertools import pairwise

from classifiers.judgments.logs.signs import Sign, sign_of
from classifiers.judgments.logs.transcript import ACTION, EDIT, FAILURE, NARRATION, is_success
from classifiers.judgments.patterns import any_of

REPEATS = 3
_MAX_PERIOD = 20
_MAX_CLOSING_LINES = 5

# What changes from one try to the next although nothing has: clocks, counters, ids and positions.
_NOISE = any_of(
    r"\d{4}-\d\d-\d\d[T ]?|\d\d:\d\d(?::\d\d)?(?:[.,]\d{1,9})?Z?",
    r"\b\d{1,9}(?:\.\d{1,9})? ?(?:ms|s|secs?|seconds|m|min|tokens)\b|\b\d{1,4}m\d{1,2}s",
    r"\b(?:attempt|try|retry|turn|step|iteration|round|pid|line|seed)[ =:#]{1,2}\d+(?:(?:/| of )\d+)?",
    r"^\W?\d+(?:/\d+)?[\].):]|(?<=[a-z]):\d+(?::\d+)?|\(\d+,\d+\)|/tmp/\S+",
    r"\b0x[0-9a-f]+|\b(?=[a-f]{0,9}\d)[0-9a-f]{7,}(?:-[0-9a-f]{4,12}){0,4}\b|\b(?:toolu|req|call)_\w+",
)
_FAILED_COUNT = any_of(r"\b(\d{1,9}) (?:tests? )?(?:failed|failing|failures?|errors?|problems?)\b")
_NEW_TRY = any_of(r"\b(?:attempt|try|trying|retry|retrying|again|turn|iteration)\b")


def repeated_line(lines: list[str]) -> str | None:
    """Return a line that stands for the loop in which `lines` end, if they end in one."""
    keys = [" ".join(_NOISE.sub("", line).split()) for line in lines]
    unspoken = [key for key in keys if not NARRATION.match(key)]
    found = _recurring_failure(lines, keys) or _closing_cycle(keys) or _closing_cycle(unspoken)
    return lines[keys.index(found)] if found else None


def _recurring_failure(lines: list[str], keys: list[str]) -> str | None:
    """Find a failure that came back after each of several tries, whatever was tried."""
    tries: dict[str, dict[int, int]] = defaultdict(dict)  # Failure: {try: the line it is on}.
    current = 0
    for number, (line, key) in enumerate(zip(lines, keys, strict=True)):
        current += bool(ACTION.match(line) or NARRATION.match(line) or _NEW_TRY.search(line))
        if FAILURE.search(key) and not (
            ACTION.match(key) and "->" not in key and "→" not in key[1:]
        ):
            tries[key][current] = number
    for key, seen in tries.items():
        places = list(seen.values())[-REPEATS:]
        if len(places) == REPEATS and not _is_backoff(key) and _got_nowhere(lines, keys, places):
            return key
    return None


def _got_nowhere(lines: list[str], keys: list[str], places: list[int]) -> bool:
    first, last = places[0], places[-1]
    counts = [int(found[1]) for line in lines[first:] if (found := _FAILED_COUNT.search(line))]
    if (
        len(set(counts)) > 1
        and all(a >= b for a, b in pairwise(counts))
        and counts[-2:].count(counts[-1]) < 2
    ):
        return False
    known = set(keys[: last + 1])
    new = [key for key in keys[last + 1 :] if key not in known]
    if any(map(is_success, new)) or sum(bool(ACTION.match(key)) for key in new) > 2:
        return False
    # A line such as "Exit code 1" recurs around errors that differ each time.
    errors = [
        {key for key in keys[start + 1 : end] if FAILURE.search(key) and not NARRATION.match(key)}
        for start, end in pairwise([*places, len(keys)])
    ]
    vague = len(re.findall(r"[a-z]{2,}", keys[last].lower())) <= 4 and not re.search(
        r"[_:]\w", keys[last]
    )
    return not (vague and all(errors) and not set.intersection(*errors[:2]))


def _closing_cycle(keys: list[str]) -> str | None:
    """Find a run of lines that repeats exactly, just before the log's closing lines."""
    for end in range(len(keys), max(0, len(keys) - _MAX_CLOSING_LINES - 1), -1):
        for period in range(1, min(_MAX_PERIOD, end // REPEATS) + 1):
            cycle = keys[end - period : end]
            if keys[end - period * REPEATS : end] != cycle * REPEATS:
                continue
            moved_on = any(EDIT.match(k) or is_success(k) for k in keys[end:] if k not in cycle)
            acts = [key for key in cycle if ACTION.match(key) or NARRATION.match(key)]
            if acts and not (
                moved_on or all(map(EDIT.match, cycle)) or any(map(_is_backoff, cycle))
            ):
                return acts[0]
    return None


def _is_backoff(line: str) -> bool:
    """A client that waits out a rate limit repeats itself, and is right to."""
    return sign_of(line) is Sign.PASSING_FAULT or bool(
        re.search(r"(?i)retrying in|backing off", line)
    )
