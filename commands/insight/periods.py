"""Reading the moments in the log and the store, and the period that `--since` names."""

import re
from datetime import UTC, datetime, timedelta

from classifiers.base.errors import BadInput
from classifiers.base.text import one_line

_UNITS = {
    "seconds": ("s", "sec", "secs", "second", "seconds"),
    "minutes": ("m", "min", "mins", "minute", "minutes"),
    "hours": ("h", "hr", "hrs", "hour", "hours"),
    "days": ("d", "day", "days"),
    "weeks": ("w", "week", "weeks"),
}
_UNIT_BY_SPELLING = {spelling: unit for unit, names in _UNITS.items() for spelling in names}
_AGE = re.compile(r"([0-9]+(?:\.[0-9]+)?) *([a-z]+)(?: ago)?")


def parse_since(typed: str, now: datetime, *, flag: str = "--since") -> datetime:
    """Return the moment that an age such as `7d`, or an ISO date or time, stands for."""
    age = _AGE.fullmatch(typed.strip().lower())
    if age and age[2] in _UNIT_BY_SPELLING:
        try:
            return now - timedelta(**{_UNIT_BY_SPELLING[age[2]]: float(age[1])})
        except OverflowError:
            return datetime.min.replace(tzinfo=UTC)
    if moment := parse_moment(typed.strip()):
        return moment
    raise BadInput(
        f"{flag} cannot be {one_line(typed, 60)!r}.",
        "Give an age such as 30m, 12h, 7d or 2w, or a date such as 2026-12-01.",
        code="usage",
    )


def parse_moment(text: object) -> datetime | None:
    """Return an ISO time in UTC, or None if `text` is not one. A time with no zone is UTC."""
    try:
        moment = datetime.fromisoformat(str(text))
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def is_since(timestamp: object, since: datetime | None) -> bool:
    """Tell whether `timestamp` is in the period. With no `since`, everything is."""
    if since is None:
        return True
    moment = parse_moment(timestamp)
    return moment is not None and moment >= since


def describe_period(since: datetime | None) -> str:
    return f"since {since:%Y-%m-%d %H:%M} UTC" if since else "so far"
