"""Read how long a service asked its caller to wait."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from classifiers.judgments.patterns import any_of

_SECONDS_IN = {"ms": 0.001, "mil": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_AMOUNT = any_of(
    r"(\d{1,9}(?:\.\d{1,9})?) ?(?=[a-z])(ms|mil|[smhd])"
    r"(?:liseconds?|ec(?:ond)?s?|in(?:ute)?s?|(?:ou)?rs?|ays?)?(?![a-z])",
)
_DURATION = any_of(
    r"(?:retry(?:ing)?|again|resets?|available|wait(?:ing)?|retry[-_ ]?(?:after|delay))\W{1,4}"
    rf"(?:(?:in|after|for|about) ){{0,2}}(?P<amounts>(?:{_AMOUNT.pattern}(?:,? (?:and )?)?){{1,4}})"
)
_HEADER = any_of(r"retry[-_ ]after\W{1,4}(\d{1,9}(?:\.\d{1,9})?)\b")
_EPOCH = any_of(r"limit reached\|(\d{10})\b")
_CLOCK = any_of(
    r"(?:resets?|again)(?: at)? (?P<hour>[01]?\d|2[0-3])(?=:| ?[ap]m)(?::(?P<minute>[0-5]\d))? ?"
    r"(?P<half>[ap]m)?(?: ?\(?(?P<zone>UTC|[a-z]{1,12}/[\w/]{1,40}))?"
)


def stated_wait(text: str, now: datetime) -> float:
    """Return the seconds to wait that `text` states, or 0. A time of day is counted from `now`."""
    if found := _DURATION.search(text):
        amounts = _AMOUNT.findall(found["amounts"])
        return float(sum(float(number) * _SECONDS_IN[unit.lower()] for number, unit in amounts))
    if found := _HEADER.search(text):
        return float(found[1])
    if found := _EPOCH.search(text):
        return max(0.0, int(found[1]) - now.timestamp())
    if found := _CLOCK.search(text):
        return _until(found, now.astimezone(_zone(found["zone"]) or now.tzinfo))
    return 0.0


def _until(clock: re.Match[str], now: datetime) -> float:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"].lower() == "pm" else 0)
    then = now.replace(hour=hour, minute=int(clock["minute"] or 0), second=0, microsecond=0)
    return (then + timedelta(days=then < now)).timestamp() - now.timestamp()


def _zone(name: str | None) -> tzinfo | None:
    if name is None:
        return None
    try:
        return UTC if name.upper() == "UTC" else ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None
