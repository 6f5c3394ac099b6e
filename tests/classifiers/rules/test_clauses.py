import pytest

from classifiers.rules.asks import find_asks
from classifiers.rules.clauses import Mood, read_clauses
from classifiers.rules.steps import Step, read_request
from classifiers.rules.words import read_words


def moods(text):
    return [clause.mood for clause in read_clauses(text)]


def asks(text):
    return [ask.step for ask in find_asks(read_request(text))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("could you please add a flag", [Mood.ORDER]),
        ("I'd like a flag", [Mood.WISH]),
        ("a flag for that, please", [Mood.WISH]),
        ("is there a flag?", [Mood.QUESTION]),
        ("I added a flag", [Mood.STATEMENT]),
        ("don't add a flag or rename it", [Mood.BAN, Mood.BAN]),
        ("if we add a flag, tell me", [Mood.ASIDE, Mood.ORDER]),
        ("read the code in order to add a flag", [Mood.ORDER, Mood.PURPOSE]),
        ("to start, read the code", [Mood.PURPOSE, Mood.ORDER]),
        ("find a way to add a flag", [Mood.ORDER, Mood.SUBJECT]),
        ("compare Redis and Postgres", [Mood.ORDER]),
        ("search results are empty", [Mood.STATEMENT]),
    ],
)
def test_each_clause_has_a_mood(text, expected):
    """The same verb may be an order, a ban, a purpose or background."""
    assert moods(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param("explain it, but don't fix it", [Step.ANSWER], id="negation"),
        pytest.param('explain "delete all users"', [Step.ANSWER], id="quotation"),
        pytest.param("explain this\n```\nremove the file\n```", [Step.ANSWER], id="code"),
        pytest.param("write a plan to implement search", [Step.PLAN], id="purpose"),
        pytest.param("I fixed the parser. Review it.", [Step.STUDY], id="background"),
        pytest.param("Plan it. We will implement it later.", [Step.PLAN], id="later"),
    ],
)
def test_a_verb_that_is_only_mentioned_is_no_ask(text, expected):
    """Only what the writer wants done now counts."""
    assert asks(text) == expected


def test_steps_that_are_ordered_are_kept_in_order():
    """A purpose that is itself the next step counts as an ask."""
    text = "research the queue in order to write a plan, then implement it"

    assert asks(text) == [Step.STUDY, Step.PLAN, Step.EXECUTE]


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("write a parser", Step.CHANGE),
        ("write a spec", Step.PLAN),
        ("write a summary", Step.ANSWER),
        ("add a phase to the plan", Step.REVISE),
        ("update the plan command", Step.CHANGE),
        ("remove the crash", Step.FIX),
    ],
)
def test_a_verb_is_read_with_its_object(text, step):
    """What is written or edited decides whether code changes."""
    assert asks(text) == [step]


@pytest.mark.parametrize(
    ("typed", "lemma"),
    [
        ("Planning", "plan"),
        ("wrote", "write"),
        ("reserach", "research"),
        ("looking into", "look into"),
        ("docs/plans/search.md", "<plan path>"),
        ("src/plan.py", "<code path>"),
        ("ValueError", "<error>"),
    ],
)
def test_a_word_is_known_in_all_its_forms(typed, lemma):
    """Endings, slips, phrases, paths and code each come down to one entry."""
    assert [word.lemma for word in read_words(typed)] == [lemma]
