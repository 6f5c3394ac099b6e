"""See an agent doing the same thing with the same result, up to the end of its log."""

from collections import defaultdict
from itertools import dropwhile, pairwise

from classifiers.judgments.failure.signs import sign_of
from classifiers.judgments.failure.transcript import ACTION, EDIT, FAILURE, NARRATION, is_success
from classifiers.judgments.failure.wording import Sign
from classifiers.judgments.patterns import any_of

REPEATS = 3
_MAX_PERIOD = 20
_MAX_CLOSING_LINES = 5
_MAX_CANDIDATES = 10

# What changes from one try to the next although nothing has: clocks, counters, ids and positions.
_NOISE = any_of(
    r"\d{4}-\d\d-\d\d[T ]?|\d\d:\d\d(?::\d\d)?(?:[.,]\d{1,9})?Z?",
    r"\b\d{1,9}(?:\.\d{1,9})? ?(?:ms|s|secs?|seconds|m|min|tokens)\b|\b\d{1,4}m\d{1,2}s",
    r"\b(?:attempt|try|retry|turn|step|iteration|round|pid|line|seed)[ =:#]{1,2}\d+"
    r"(?:(?:/| of )\d+)?",
    r"^\W?\d+(?:/\d+)?[\].):]|(?<=[a-z]):\d+(?::\d+)?|\(\d+,\d+\)|/tmp/\S+",
    r"\b0x[0-9a-f]+|\b(?=[a-f]{0,9}\d)[0-9a-f]{7,}(?:-[0-9a-f]{4,12}){0,4}\b",
    r"\b(?:toolu|req|call)_\w+",
)
_FAILED_COUNT = any_of(r"\b(\d{1,9}) (?:tests? )?(?:failed|failing|failures?|errors?|problems?)\b")
_RESULT = any_of(r".(?:->|→|=>|\.\.\.|…) ")
_WORDS = any_of(r"[a-z] .{0,40}[a-z]{2}")
_HEARTBEAT = any_of(
    r"wait|still \w+ing|elapsed|progress|heartbeat|alive|warn|deprecat|%|\.\.\.|…|^at |^file "
)
_NEW_TRY = any_of(r"\b(?:attempt|try|trying|retry|retrying|again|once more|turn|iteration)\b")
_WARNING = any_of(r"\W{0,3}warn")
_BACKOFF = any_of(r"retrying (?:in|after|with backoff)|backing off")
_VAGUE = any_of(r"(?!.{0,99}[_:]\w)[^a-z]{0,40}(?:[a-z]{1,20}(?:[^a-z]{1,40}|$)){1,4}$")


def repeated_line(lines: list[str]) -> str | None:
    """Return a line that stands for the loop in which `lines` end, if they end in one."""
    keys = [" ".join(_NOISE.sub("", line).split()) for line in lines]
    unspoken = [key for key in keys if not (NARRATION.match(key) or _NEW_TRY.search(key))]
    found = _recurring_failure(lines, keys) or _closing_cycle(keys) or _closing_cycle(unspoken)
    return lines[keys.index(found)] if found else None


def _recurring_failure(lines: list[str], keys: list[str]) -> str | None:
    """Find a failure that came back after each of several tries, whatever was tried."""
    places: dict[str, dict[int, int]] = defaultdict(dict)  # Failure: {try: the line it is on}.
    tries = 0
    for number, (line, key) in enumerate(zip(lines, keys, strict=True)):
        tries += bool(ACTION.match(line) or NARRATION.match(line) or _NEW_TRY.search(line))
        if _is_failed_result(key):
            places[key][tries] = number
    recurring = {key: [*seen.values()][-REPEATS:] for key, seen in places.items()}
    latest_first = sorted(recurring.items(), key=lambda entry: -entry[1][-1])
    candidates = [entry for entry in latest_first if len(entry[1]) == REPEATS]
    for key, seen in candidates[:_MAX_CANDIDATES]:
        spans = [keys[start:end] for start, end in pairwise([*seen, len(keys)])]
        ended = _moved_on(spans[-1], known=set(keys[: seen[-1]]))
        if not (ended or _is_backoff(key) or _is_progress(spans)):
            return key
    return None


def _is_failed_result(key: str) -> bool:
    is_result = not ACTION.match(key) or _RESULT.search(key)
    return bool(is_result and FAILURE.search(key) and not _WARNING.match(key))


def _moved_on(afterwards: list[str], known: set[str]) -> bool:
    new = [key for key in afterwards if key not in known]
    return any(map(is_success, new)) or sum(bool(ACTION.match(key)) for key in new) >= REPEATS


def _is_progress(spans: list[list[str]]) -> bool:
    """Tell whether the work moved although a failure recurred. Each span opens with it."""
    counts = [int(n) for span in spans for key in span for n in _FAILED_COUNT.findall(key)[:1]]
    if len(counts) > 1 and counts == sorted(counts, reverse=True) and counts[-1] < counts[-2]:
        return True
    # The same slip in one file after another, mended each time.
    mended = any(map(is_success, dropwhile(lambda key: not EDIT.match(key), spans[-1])))
    if mended and len({frozenset(filter(ACTION.match, span)) for span in spans}) == REPEATS:
        return True
    # A line such as "Exit code 1", around errors that differ each time.
    errors = [
        {k for k in span[1:] if _is_failed_result(k) and not NARRATION.match(k)} for span in spans
    ]
    return bool(_VAGUE.match(spans[0][0])) and all(errors) and errors[0].isdisjoint(errors[1])


def _closing_cycle(keys: list[str]) -> str | None:
    """Find a run of lines that repeats exactly, just before the log's closing lines."""
    for end in range(len(keys), max(0, len(keys) - _MAX_CLOSING_LINES - 1), -1):
        cycle = _cycle_ending(keys[:end])
        closing = (key for key in keys[end:] if key not in cycle)
        if any(EDIT.match(key) or is_success(key) for key in closing):
            continue
        actions = [key for key in cycle if ACTION.match(key)]
        deeds = actions or [key for key in cycle if _is_said(key, alone=len(cycle) == 1)]
        if deeds and not _only_edits(cycle) and not any(map(_is_backoff, cycle)):
            return deeds[0]
    return None


def _cycle_ending(keys: list[str]) -> list[str]:
    """Return the shortest run of lines whose repeats end `keys`. It is empty if there is none."""
    for period in range(1, _MAX_PERIOD + 1):
        # The third turn of a long cycle may have been cut short.
        length = period * (REPEATS - 1) + min(period, max(2, period - 2))
        if length <= len(keys) and keys[-length:] == (keys[-period:] * REPEATS)[-length:]:
            return keys[-period:]
    return []


def _is_said(key: str, *, alone: bool) -> bool:
    """Tell an agent's own line from a program's, which may well print one line over and over."""
    spoken = not alone or NARRATION.match(key) or FAILURE.search(key)
    return bool(spoken and _WORDS.search(key)) and not _HEARTBEAT.search(key)


def _only_edits(cycle: list[str]) -> bool:
    """Several edits to one file look alike in a log, but each may be a different one."""
    others = [key for key in cycle if not EDIT.match(key)]
    return others != cycle and all(is_success(key) and not ACTION.match(key) for key in others)


def _is_backoff(line: str) -> bool:
    """A client that waits out a rate limit repeats itself, and is right to."""
    return sign_of(line) is Sign.PASSING_FAULT or bool(_BACKOFF.search(line))
