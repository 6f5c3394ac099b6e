"""Read when a service said that its limit will lift."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from classifiers.judgments.patterns import any_of, key_of, plain

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_SECONDS_IN = {"ms": 0.001, "mil": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
# Hours from UTC. Abbreviations that name several zones, as CST, BST and IST do, are left out.
_OFFSETS = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "JST": 9}
_OFFSETS |= {"EDT": -4, "EST": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}
# A time that has only just gone by means "now", and not the same time tomorrow.
_JUST_PASSED = timedelta(minutes=5)

_AMOUNT = any_of(
    rf"(\d{{1,7}}(?:\.\d{{1,9}})?) ?({key_of(_SECONDS_IN)})"
    r"(?:liseconds?|ec(?:ond)?s?|in(?:ute)?s?|(?:ou)?rs?|ays?)?(?![a-z])",
)
_DURATION = any_of(
    r"(?:retry(?:ing)?|again|resets?|available|wait(?:ing)?|retry[-_ ]?(?:after|delay))\W{1,6}"
    rf"(?:(?:in|after|for|about) ){{0,2}}(?P<amounts>(?:{_AMOUNT.pattern}(?:,? (?:and )?)?){{1,4}})"
)
_HEADER = any_of(r"retry[-_ ]after\W{1,4}(\d{1,9}(?:\.\d{1,9})?)\b")
_EPOCH = any_of(r"(?:limit reached\||resets?_?(?:at)?\W{1,4})(\d{10})\b")
_DAY = r"\d\d?(?![\d:]|\ ?[ap]m)"
_MOMENT = re.compile(
    rf"""
    (?:resets?(?:_?at)?|again|regain\ access|until)\W{{1,4}}(?:(?:at|on|after)\ )?
    (?:(?P<weekday>today|tomorrow|{"|".join(_WEEKDAYS)})[a-z]{{0,6}},?\ )?
    (?:
        (?P<iso>\d{{4}}-\d\d-\d\d)T?
      | (?:(?P<day_first>{_DAY})[a-z]{{0,2}}\ )?(?P<month>{"|".join(_MONTHS)})[a-z]{{0,6}}\.?
        (?:\ (?P<day>{_DAY})(?:st|nd|rd|th)?)?(?:,?\ (?P<year>\d{{4}}))?
    )?
    ,?\ ?(?:at\ )?
    (?:
        (?P<hour>\d\d?)(?=:\d\d|\ ?[ap]\.?m\b)(?::(?P<minute>\d\d))?
        (?::(?P<second>\d\d)[.\d]{{0,10}})?\ ?(?:(?P<half>[ap])\.?m\b\.?)?
    )?
    \ ?\(?(?P<zone>[a-z]{{1,12}}/[\w/+-]{{1,40}}|(?:{"|".join(_OFFSETS)})\b)?
    (?:(?<!\ )(?P<hours>[+-]\d\d?):?(?P<minutes>\d\d)?)?
    """,
    re.IGNORECASE | re.VERBOSE,
)


def reset_time(text: str, now: datetime | None = None) -> datetime | None:
    """Return when `text` says that a limit lifts, in UTC, or None if it does not say.

    It reads "resets Dec 29, 7:33pm (UTC)", "try again at 10:40 PM", "retry in 2h 5m" and the
    like. A time with no zone is in that of `now`, by default the machine's. The result is never
    before `now`.
    """
    zone = now.tzinfo if now else None
    now = (now or datetime.now(UTC)).astimezone(UTC)
    text = plain(text).replace("\u202f", " ")
    if found := _DURATION.search(text):
        amounts = _AMOUNT.findall(found["amounts"])
        seconds = sum(float(number) * _SECONDS_IN[unit.lower()] for number, unit in amounts)
        return now + timedelta(seconds=min(seconds, 1e9))
    if found := _HEADER.search(text):
        return now + timedelta(seconds=float(found[1]))
    if found := _EPOCH.search(text):
        return max(now, datetime.fromtimestamp(int(found[1]), UTC))
    for found in _MOMENT.finditer(text):
        if found["hour"] or found["iso"] or found["day"] or found["day_first"]:
            try:
                return max(now, _next_moment(found, now, _zone(found) or zone))
            except (ValueError, OverflowError):
                continue  # There is no such date or time, as with "Feb 30".
    return None


def stated_wait(text: str, now: datetime) -> float:
    """Return the seconds from `now` that `text` says to wait, or 0."""
    return ((reset_time(text, now) or now) - now).total_seconds()


def _next_moment(found: re.Match[str], now: datetime, zone: tzinfo | None) -> datetime:
    """Complete a partial date and time with the nearest day or year that fits."""
    hour = int(found["hour"] or 0)
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].lower() == "p" else 0)
    # With no zone the time stays naive, so that the machine's rules for summer time apply.
    here = now.astimezone(zone).replace(tzinfo=zone, microsecond=0)
    then = here.replace(
        hour=hour, minute=int(found["minute"] or 0), second=int(found["second"] or 0)
    )
    weekday = (found["weekday"] or "").lower()
    if found["iso"]:
        then = datetime.combine(datetime.fromisoformat(found["iso"]), then.timetz())
    elif day := found["day"] or found["day_first"]:
        month = _MONTHS.index(found["month"].lower()) + 1
        nearest_year = here.year + round((here.month - month) / 12)
        then = then.replace(int(found["year"] or nearest_year), month, int(day))
    else:
        on_weekday = weekday in _WEEKDAYS
        ahead = _WEEKDAYS.index(weekday) - here.weekday() if on_weekday else weekday == "tomorrow"
        then += timedelta(days=ahead)
        if then < here - _JUST_PASSED:
            then += timedelta(days=7 if on_weekday else 1)
    return then.astimezone(UTC)


def _zone(found: re.Match[str]) -> tzinfo | None:
    name = found["zone"] or ""
    if found["hours"]:
        sign = -1 if found["hours"].startswith("-") else 1
        minutes = sign * int(found["minutes"] or 0)
        return timezone(timedelta(hours=int(found["hours"]), minutes=minutes))
    if name.upper() in _OFFSETS:
        return timezone(timedelta(hours=_OFFSETS[name.upper()]))
    try:
        return ZoneInfo(name) if name else None
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None
