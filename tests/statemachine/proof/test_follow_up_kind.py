"""Whether a follow-up needs a test that fails without it."""

import pytest

from statemachine.proof.request import wants_a_test


@pytest.mark.parametrize(
    ("earlier", "latest", "expected"),
    [
        ("explain how the message is built", "now build it", True),
        ("research how to refactor the parser", "now do it", False),
        ("refactor the parser", "now fix the crash", True),
        ("plan a refactor of the parser", "implement the plan", False),
        ("how does the cart work?", "add a tax function", True),
        ("add a parser", "also update the docs", False),
    ],
)
def test_the_latest_request_decides_unless_it_only_points_at_a_refactor(earlier, latest, expected):
    assert wants_a_test(latest, [earlier]) is expected
