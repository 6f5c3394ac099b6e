import pytest

from classifiers.rules import classify_by_rules


@pytest.mark.parametrize(
    "text",
    [
        "make the heading on the contact page bold",
        "add a --force flag to the clean command",
        "the cancel link does nothing",
        'Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 3',
        "把按钮改成红色",
    ],
)
def test_a_local_change_or_a_plain_fault_is_small(text):
    assert classify_by_rules(text).size == "small"


@pytest.mark.parametrize(
    "text",
    [
        "build a booking platform with accounts, payments and an admin dashboard",
        "migrate the entire backend to a new framework",
    ],
)
def test_a_new_system_or_a_sweeping_change_is_large(text):
    assert classify_by_rules(text).size == "large"


@pytest.mark.parametrize(
    "text",
    ["how does the cache work?", "plan a cache", "why does login fail?", "почему падает сборка?"],
)
def test_a_request_that_changes_nothing_has_no_size(text):
    """One that only asks why must never take the short route, which edits."""
    assert classify_by_rules(text).size is None


def test_a_follow_up_has_the_size_of_the_work_that_it_leans_on():
    large = "research a billing system with subscriptions, invoices and an admin dashboard"

    assert classify_by_rules("now build it", large).size != "small"
