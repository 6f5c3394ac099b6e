"""Whether a follow-up needs a test that fails without it."""

import pytest

from statemachine.proof.request import is_a_plain_fault, wants_a_test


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


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Implement stage 2 of @BACKLOG.md", True),
        ("docs/plans/search-reindex.md phases 2 and 3 please", True),
        ("implement docs/plans/002_refactor_cart.md", False),
        ("fix a typo in README.md and the docstrings", False),
    ],
)
def test_naming_a_document_does_not_make_the_work_documentation(text, expected):
    assert wants_a_test(text) is expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Memory climbs for about three days and then all workers die together.", True),
        ("the release script trips the linter", False),
        ("the export is slow", False),
    ],
)
def test_a_stray_word_does_not_spare_a_fault_its_test(text, expected):
    assert is_a_plain_fault(text) is expected
