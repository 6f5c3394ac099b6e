import pytest

from classifiers.rules import classify_by_rules, refers_back
from classifiers.settings import ClassifierSettings
from classifiers.stage import classify_follow_up

OFFLINE = ClassifierSettings(mode="regex-only")
EARLIER = "research how sessions expire"
FOLLOW_UPS = [
    ("now plan that", "research-and-plan"),
    ("write a plan for that", "research-and-plan"),
    ("ok build it", "full-implementation"),
    ("now build it, but skip the docs", "full-implementation"),
    ("go ahead", "full-implementation"),
    ("yes please", "full-implementation"),
    ("implement what we discussed", "full-implementation"),
    ("fix it", "debug-only"),
    ("explain that", "research-only"),
]


@pytest.mark.parametrize(("text", "scope"), FOLLOW_UPS)
def test_alone_a_follow_up_is_a_guess_that_names_continue(text, scope):
    answer = classify_by_rules(text)

    assert refers_back(text)
    assert answer.workflow_type == scope
    assert max(answer.confidence, answer.edit_confidence) < 0.7
    assert "wfsm continue" in answer.reasoning


@pytest.mark.parametrize(("text", "scope"), FOLLOW_UPS)
def test_after_earlier_work_it_is_sure_and_takes_that_subject(text, scope):
    answer = classify_follow_up(text, EARLIER, settings=OFFLINE)

    assert answer.workflow_type == scope
    assert answer.confidence >= 0.7
    assert [topic.short_name for topic in answer.research_topics] == ["How sessions expire"]


@pytest.mark.parametrize(
    "text",
    [
        "The export crashes. Fix it.",
        "fix this: the page is blank",
        "research caching and then implement it",
        "build that settings page",
        "make it possible to export orders",
        "thanks",
    ],
)
def test_a_request_with_its_own_subject_does_not_refer_back(text):
    assert not refers_back(text)


def test_a_follow_up_with_its_own_subject_has_the_topics_of_both():
    answer = classify_follow_up("now add refresh tokens", EARLIER, settings=OFFLINE)

    names = [topic.short_name for topic in answer.research_topics]
    assert (names, answer.research_complexity) == (["Refresh tokens", "How sessions expire"], 2)


@pytest.mark.parametrize(
    "text",
    ["no, don't build it", "thanks", "hmm", "should we build it?", "ok, what about unicode?"],
)
def test_a_follow_up_that_gives_no_order_never_edits_unasked(text):
    assert classify_follow_up(text, EARLIER, settings=OFFLINE).edit_confidence < 0.7
