from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.base.errors import BadInput
from commands.insight.periods import is_since, parse_since

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("typed", "age"),
    [
        ("45s", timedelta(seconds=45)),
        ("30m", timedelta(minutes=30)),
        ("1.5h", timedelta(minutes=90)),
        (" 7D ", timedelta(days=7)),
        ("2 weeks ago", timedelta(days=14)),
        ("2026-03-09", timedelta(hours=36)),
        ("2026-03-10T12:00+02:00", timedelta(hours=2)),
    ],
)
def test_since_is_an_age_or_a_date(typed, age):
    assert parse_since(typed, NOW) == NOW - age


def test_an_age_older_than_the_calendar_means_everything():
    assert is_since("1970-01-01", parse_since("9" * 400 + "w", NOW))


@pytest.mark.parametrize("typed", ["", "7", "-1d", "3 months", "01/02/2026", "yesterday"])
def test_an_unclear_age_is_refused_with_examples(typed):
    with pytest.raises(BadInput, match="such as 30m, 12h, 7d"):
        parse_since(typed, NOW)


@given(st.text() | st.from_regex(r"[0-9.]+ ?[smhdw]", fullmatch=True))
def test_any_text_is_a_moment_or_bad_input(typed):
    with suppress(BadInput):
        assert parse_since(typed, NOW).tzinfo is UTC


@pytest.mark.parametrize(
    ("timestamp", "inside"),
    [
        ("2026-03-10T12:00:00Z", True),
        ("2026-03-10T13:00:00+02:00", False),
        ("2026-03-10T12:00:01", True),
        ("0001-01-01T00:00:00+05:00", False),
        ("soon", False),
        (None, False),
    ],
)
def test_moments_are_compared_in_utc(timestamp, inside):
    assert is_since(timestamp, NOW) is inside
    assert is_since(timestamp, None)
