import pytest

from classifiers.rules import asks_only_for_diagnosis


@pytest.mark.parametrize(
    "text",
    [
        "why does the export crash?",
        "find the root cause of the timeout",
        "investigate the failing build",
        "debug the login, but don't change anything",
        "the export crashes. Don't fix it yet.",
        "the export crashes, diagnosis only",
    ],
)
def test_a_question_or_a_ban_wants_only_the_cause(text):
    """Someone who asks why, or forbids changes, has not asked for a fix."""
    assert asks_only_for_diagnosis(text)


@pytest.mark.parametrize(
    "text",
    [
        "the export crashes on empty files",
        "debug the login",
        "find out why the export crashes and fix it",
        "fix the crash, but don't change the API",
        "the export crashes. Don't touch the schema.",
    ],
)
def test_anything_else_wants_a_fix(text):
    """A bare symptom wants a fix, and a limit on the fix does not forbid it."""
    assert not asks_only_for_diagnosis(text)
