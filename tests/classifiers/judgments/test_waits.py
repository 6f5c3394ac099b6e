"""Reading when a usage limit lifts."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.judgments.failure.waits import reset_time

NOW = datetime(2026, 12, 26, 10, 0, tzinfo=UTC)  # A Saturday.


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("You've hit your limit · resets 10:33pm (UTC)", "2026-12-26 22:33"),
        ("You've hit your limit · resets Dec 29, 7:33pm (UTC)", "2026-12-29 19:33"),
        ("Weekly limit reached · resets Jan 9 at 3pm (Europe/Lisbon)", "2027-01-09 15:00"),
        ("Your limit will reset at 2am (America/New_York).", "2026-12-27 07:00"),
        ("You’ve hit your usage limit … try again at 10:40\u202fPM.", "2026-12-26 22:40"),
        ("Upgrade, or try again at Jan 2nd, 2027 9:05 AM.", "2027-01-02 09:05"),
        ("try again in 2 days 3 hours 5 minutes", "2026-12-28 13:05"),
        ("Your quota will reset after 1h30m0s.", "2026-12-26 11:30"),
        ("Access resets at 3:00 PM PST", "2026-12-26 23:00"),
        ("resets at 17:00 GMT+5:30", "2026-12-26 11:30"),
        ("resets Mon 9am", "2026-12-28 09:00"),
        ("resets tomorrow at 11:00", "2026-12-27 11:00"),
        ("resets on 3 January", "2027-01-03 00:00"),
        ("You will regain access on 2027-01-01 at 00:00 UTC.", "2027-01-01 00:00"),
        ('"resets_at": "2026-12-26T14:00:00.000+02:00"', "2026-12-26 12:00"),
        ('"resetsAt":1798286400', "2026-12-26 12:00"),
        ("resets 9:59am (UTC)", "2026-12-26 10:00"),
        ("resets Dec 25, 1pm", "2026-12-26 10:00"),
    ],
)
def test_the_reset_time_is_read_from_each_wording(text, expected):
    assert reset_time(text, NOW) == datetime.fromisoformat(f"{expected}Z")


def test_a_time_with_no_zone_is_in_the_callers():
    now = NOW.astimezone(ZoneInfo("Asia/Tokyo"))

    assert reset_time("try again at 10 PM", now) == NOW.replace(hour=13)


@pytest.mark.parametrize("text", ["Try again later.", "resets Feb 30", "resets 25:00", "reset 3"])
def test_a_text_with_no_real_time_gives_none(text):
    assert reset_time(text, NOW) is None


PIECES = ["resets ", "Jan ", "31", "9999", "-", ":", "00", "pm", " ", "+99", "UTC", "a/..", "d"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_text_gives_a_time_in_the_past(text):
    assert (reset_time(f"resets {text}", NOW) or NOW) >= NOW


@pytest.mark.parametrize("wait", ["5ſ", "5 mıl", "5 MİLLİSECONDS"])
def test_a_unit_in_letters_that_only_resemble_ours_is_no_unit(wait):
    assert reset_time(f"retry in {wait}", NOW) is None
