import pytest
from hypothesis import given
from hypothesis import strategies as st

from commands.insight.measures import Cost, Latency, Ratio, duration, tally


def test_a_rate_of_nothing_is_not_zero():
    assert Ratio.among([]) == Ratio(0, 0, None)
    assert str(Ratio.among([])) == "n/a"
    assert str(Ratio.among([False, False])) == "0.0% (0 of 2)"


def test_percentiles_are_by_nearest_rank():
    assert Latency.of(range(100, 0, -1)) == Latency(50, 95, 99)
    assert Latency.of([4, None, 1, 3, 2]) == Latency(2, 4, 4)
    assert Latency.of([None]) is None


@given(st.lists(st.floats(0, 1e6), min_size=1))
def test_percentiles_are_ordered_times_that_were_seen(times):
    latency = Latency.of(times)

    assert latency.p50 <= latency.p95 <= latency.p99
    assert {latency.p50, latency.p95, latency.p99} <= set(times)


@pytest.mark.parametrize(
    ("prices", "shown"),
    [
        ([], "$0.00"),
        ([0.0002, 0.0003], "$0.0005"),
        ([0.00002], "$0.000020"),
        ([1234.5], "$1,234.50"),
        ([None, None], "unknown (2 with no known price)"),
        ([0.25, None], "$0.2500, plus 1 with no known price"),
    ],
)
def test_an_unknown_price_is_never_shown_as_free(prices, shown):
    assert str(Cost.of(prices)) == shown


def test_a_tally_puts_the_commonest_first_and_counts_none_in_the_total():
    shares = tally(["auth", "timeout", None, "timeout"])

    assert list(shares.items()) == [("timeout", Ratio(2, 4, 0.5)), ("auth", Ratio(1, 4, 0.25))]


@pytest.mark.parametrize(
    ("milliseconds", "shown"),
    [
        (0.4321, "0.43 ms"),
        (12.34, "12 ms"),
        (999.4, "999 ms"),
        (999.7, "1.0 s"),
    ],
)
def test_a_duration_has_a_unit_that_suits_it(milliseconds, shown):
    assert duration(milliseconds) == shown
