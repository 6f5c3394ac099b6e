import re

import pytest

from classifiers.classification import MAX_TOPICS, Topic
from classifiers.rules.topics import subject_slug, topics_for


def names(text):
    return [topic.short_name for topic in topics_for(text)]


def test_each_ask_gives_a_topic():
    """A topic has a name, the clause that it came from, and a slug."""
    topics = topics_for("research how sessions expire and plan a move to refresh tokens")

    assert topics == (
        Topic("How sessions expire", "Research how sessions expire", "how_sessions_expire"),
        Topic("Move to refresh tokens", "Plan a move to refresh tokens", "move_to_refresh_tokens"),
    )


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("add rate limiting", "Rate limiting"),
        ("please fix the login bug", "Login bug"),
        ("remove the legacy flag and update the docs", "Remove the legacy flag"),
        ("make the tests faster", "Make the tests faster"),
        ("write a detailed plan to split the billing service", "Split the billing service"),
        ("plan a migration from MySQL to Postgres", "Migration from MySQL to Postgres"),
        ("research how to build a cache", "How to build a cache"),
        ("explain what this regex does", "What this regex does"),
        ("list the commands that lack tests", "Commands that lack tests"),
        ("research caching to cut our costs", "Caching to cut our costs"),
        ("research edge caching to cut our costs", "Edge caching"),
        ("Hello. Users get logged out when they reload.", "Users get logged out"),
        ("We shipped on Monday. The export crashes. Fix it.", "Export crashes"),
        ("implement specs/042_auth/plans/001_plan.md", "Auth"),
        ("explain getUser", "getUser"),
        ("fix it", "Fix it"),
        ("fix https://github.com/acme/shop/issues/313", "Issue 313"),
        ("size(999999) returns '1000.0 kB'", "size(999999) returns '1000.0 kB'"),
        ("@TODO.md @spec.md swap the logo", "Swap the logo"),
        ("Dark theme is unreadable\n\nCheck the links. Add a test.", "Dark theme is unreadable"),
        ('Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 3\n', "KeyError: 3"),
    ],
)
def test_a_name_is_the_writers_own_phrase(text, name):
    """It leaves out the words that only ask, and keeps those that it needs to make sense."""
    assert names(text) == [name]


def test_a_long_name_stops_where_a_phrase_does():
    """No name ends in the middle of a phrase while a shorter one would do."""
    text = "design an approval workflow for expense claims with several levels of delegation"

    assert names(text) == ["Approval workflow for expense claims"]


def test_a_list_to_research_gives_a_topic_for_each_item():
    """Repeats are dropped, and so is whatever comes after the fourth."""
    text = "research caching, caching, database indexes, queues, logging and metrics"

    assert names(text) == ["Caching", "Database indexes", "Queues", "Logging"]
    assert len(names(text)) == MAX_TOPICS


@pytest.mark.parametrize(
    ("text", "slug"),
    [
        ("investigate why the build fails", "why_build_fails"),
        ("implement OAuth 2.0", "oauth_2_0"),
        ("research café menus", "cafe_menus"),
        ("review ../../etc/passwd", "passwd"),
    ],
)
def test_a_slug_is_short_and_safe(text, slug):
    """It has no articles, accents or separators of paths."""
    assert subject_slug(text) == slug


@pytest.mark.parametrize(
    ("text", "slug"),
    [
        ("帮我在订单列表右上角加一个导出按钮", "order_list_export_button"),
        ("ヘッダーのロゴをもう少し小さくしてください", "header_logo"),
        ("Привет! Добавь поле с весом", "dobav_pole_s_vesom"),
        ("认识一下", "renshiyixia"),
    ],
)
def test_a_subject_in_another_script_gets_a_slug_that_can_be_read(text, slug):
    """Known subjects are put into English, and the rest into Latin letters."""
    assert subject_slug(text) == slug


def test_subjects_with_no_letter_still_get_different_slugs():
    """Two such requests do not share a folder's name."""
    first, second = subject_slug("???"), subject_slug("!!!")

    assert re.fullmatch(r"request_[0-9a-f]{8}", first)
    assert first != second
