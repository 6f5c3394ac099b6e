import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.base.text import MAX_REQUEST_BYTES
from classifiers.classification import MAX_TOPICS
from classifiers.rules import classify_by_rules, has_clear_ask
from classifiers.scope import CLASSIFIABLE

SURE = 0.7
RESEARCH, PLAN, REVISE = "research-only", "research-and-plan", "research-and-revise"
BUILD, DEBUG = "full-implementation", "debug-only"

PLAIN = [
    ("research authentication patterns and then implement OAuth 2.0", BUILD),
    ("research what NOT to do when implementing features", RESEARCH),
    ("research the 'revise' keyword meaning in the context of planning", RESEARCH),
    ("research the research-and-revise workflow to understand how it works", RESEARCH),
    ("research authentication patterns to create implementation plan", PLAN),
    ("Revise specs/001_auth/plans/001_plan.md to accommodate changes", REVISE),
    ("the export crashes on empty files", DEBUG),
    ("research how sessions expire and plan a move to refresh tokens", PLAN),
    ("add rate limiting", BUILD),
    ("add dark mode", BUILD),
    ("can the header be sticky?", BUILD),
    ("fix the bug", DEBUG),
    ("fix the login bug", DEBUG),
    ("why is login slow?", DEBUG),
    ("research and debug login", DEBUG),
    ("how does the cache work?", RESEARCH),
    ("research how to build a cache", RESEARCH),
    ("design the public API", PLAN),
    ("analyze performance then update the plan", REVISE),
]


@pytest.mark.parametrize(("text", "scope"), PLAIN)
def test_a_plain_request_is_sure_and_right(text, scope):
    """Everyday requests never pause for a person."""
    answer = classify_by_rules(text)

    assert answer.workflow_type == scope
    assert answer.confidence >= SURE


@pytest.mark.parametrize(
    ("text", "scope"),
    [
        ("Don't implement anything, just explain how the queue works", RESEARCH),
        ("write a plan to fix the race in the uploader", PLAN),
        ("what does `make fix` do?", RESEARCH),
        ('change the heading to "Research and plan"', BUILD),
        ("I implemented the cache yesterday. Explain how it evicts entries.", RESEARCH),
        ("add a yearly pricing plan", BUILD),
        ("the upload should retry if the connection fails", BUILD),
        ("I want the plan to cover backups", REVISE),
        ("rollout plan for the new invoices", PLAN),
        ("reserach the parser and implmenet a faster one", BUILD),
        ('Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 3', DEBUG),
        ("fix https://github.com/acme/shop/issues/313", DEBUG),
        ("fix issue #313", DEBUG),
        ("I get a 500 when I try to create a new plan in the app", DEBUG),
        ("size(999999) returns '1000.0 kB'", DEBUG),
        ("Check the volunteers list and give me a way to mark somebody as away.", BUILD),
        ("@PLAN.md @tasks.md update the year in the footer", BUILD),
        ("@workspace where is the cookie set", RESEARCH),
        ("Swap the two columns. See the screenshot. Does that make sense?", BUILD),
        ("if the cache folder is empty delete it", BUILD),
    ],
)
def test_the_ask_decides_and_not_a_keyword(text, scope):
    """Words that are negated, quoted, a purpose or background do not choose the scope."""
    assert classify_by_rules(text).workflow_type == scope


@pytest.mark.parametrize(
    ("verb", "scope"), [("summarize", RESEARCH), ("shorten", REVISE), ("implement", BUILD)]
)
def test_a_plans_path_leaves_the_choice_to_the_verb(verb, scope):
    """A plan can be read, revised or carried out."""
    assert classify_by_rules(f"{verb} specs/042_auth/plans/001_auth.md").workflow_type == scope


def test_a_bare_plan_is_probably_to_be_carried_out():
    """It gets the bash original's answer, but as a guess, so that a person is asked first."""
    answer = classify_by_rules("specs/042_auth/plans/001_plan.md")

    assert answer.workflow_type == BUILD
    assert 0.5 < answer.confidence < SURE


@pytest.mark.parametrize(
    "text",
    [
        "Explique pourquoi le build est si lent, ne change pas le code",
        "Bitte nur erklären, wie der Export mit dem Cache funktioniert",
        "no quiero un fix, solo explica el error de la página",
        "Объясни, как работает deploy",
        "このコードの refactor について説明してください",
        "اشرح كيف يعمل التخزين",
    ],
)
def test_another_language_is_never_sure(text):
    """An English word or two in foreign text is not enough to act on."""
    answer = classify_by_rules(text)

    assert answer.confidence < SURE
    assert answer.reasoning.endswith("does not read as English, so this is a guess.")


@pytest.mark.parametrize("text", ["some random text", "?", "🙂", "12345"])
def test_text_with_no_ask_is_a_guess_that_changes_nothing(text):
    """With nothing to go on, the answer is the scope that does the least harm."""
    answer = classify_by_rules(text)

    assert (answer.workflow_type, has_clear_ask(text)) == (RESEARCH, False)
    assert answer.confidence < SURE


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("We shipped on Monday. Write a plan to add search. Thanks!", "Write a plan to add search"),
        ("research caching and then implement it", "implement it"),
        ("Hello. The export crashes on empty files.", "The export crashes on empty files"),
    ],
)
def test_the_reasoning_quotes_the_words_that_decided(text, quoted):
    """A reader can see which clause was taken for the ask."""
    assert classify_by_rules(text).reasoning.startswith(f'"{quoted}" ')


@pytest.mark.parametrize(
    "retype",
    [
        "\ufeff{}".format,
        "  \n\t{}".format,
        "{}\r\n".format,
        '"{}"'.format,
        str.upper,
        str.lower,
        "\x1b[32m{}\x1b[0m".format,
    ],
    ids=["bom", "indented", "crlf", "quoted", "upper", "lower", "coloured"],
)
def test_the_way_it_was_typed_does_not_matter(retype):
    """Editors, shells and caps lock change neither the scope nor the confidence."""
    for text, _ in PLAIN:
        usual, retyped = classify_by_rules(text), classify_by_rules(retype(text))

        assert (retyped.workflow_type, retyped.confidence) == (
            usual.workflow_type,
            usual.confidence,
        ), text


def test_windows_line_ends_wrap_a_line_as_others_do():
    """A line is as long with a carriage return as without."""
    text = f"{'Please write us a plan':<59}\nto remove the cache"

    assert classify_by_rules(text.replace("\n", "\r\n")) == classify_by_rules(text)


PIECES = [
    *" ".join(text for text, _ in PLAIN).split(),
    *("don't", "please", "I want", "in order to", "if", "by", "which", "it", "make", "work"),
    *(
        "a plan",
        "sort it out",
        "TypeError",
        "@TODO.md",
        "f(x)",
        "\n\n",
        "\nSteps:",
        "<!--",
        "docs/",
        "é",
        "認証",
        "\x1b",
        "\ud800",
    ),
    *",.?:()`\"'\n",
]


@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=30).map(" ".join))
def test_any_text_gets_a_valid_classification(text):
    """Noise and scrambled requests alike get an answer that a checkpoint can hold."""
    answer = classify_by_rules(text)

    chances = [answer.confidence, *(other.confidence for other in answer.alternatives)]
    slugs = [topic.filename_slug for topic in answer.research_topics]
    assert answer.workflow_type in CLASSIFIABLE
    assert chances == sorted(chances, reverse=True)
    assert 0 < sum(chances) < 1.02  # Each is rounded.
    assert 1 <= answer.research_complexity == len(set(slugs)) == len(slugs) <= MAX_TOPICS
    assert all(re.fullmatch(r"[a-z0-9_]{1,40}", slug) for slug in slugs)
    assert all(topic.short_name.strip() for topic in answer.research_topics)


PASTED = ["f(", "<!--", "\n### ", "\n at ", "@a ", "修"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "unit",
    [
        "a",
        "a/",
        "a-",
        "'",
        '"a',
        "`",
        "\n",
        " ",
        "and ",
        "to fix ",
        "a plan ",
        "fix it. ",
        "x, ",
        *PASTED,
    ],
    ids=repr,
)
def test_the_largest_request_is_answered_whatever_its_shape(unit):
    """No repetition exhausts the stack or makes the answer grow with the text."""
    answer = classify_by_rules(("research " + unit * MAX_REQUEST_BYTES)[:MAX_REQUEST_BYTES])

    assert len(str(answer.to_dict())) < 2000


@pytest.mark.parametrize("text", ["do something", "make it better", "please improve things"])
def test_an_order_with_no_subject_is_unsure(text):
    """Nobody can tell what is to change, so a person is asked before anything does."""
    assert classify_by_rules(text).confidence < 0.7


def test_doubt_between_two_ways_of_editing_does_not_pause():
    """A flaw may be a defect or a missing feature, and either way the code is to change."""
    answer = classify_by_rules("the labels overlap on small screens, make them wrap")

    assert answer.edit_confidence >= SURE
    assert answer.edit_confidence > answer.confidence
