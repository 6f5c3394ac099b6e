import pytest

from classifiers.rules import asks_only_for_diagnosis, classify_by_rules
from classifiers.rules.words import read_words

BUG_REPORT = """\
<!-- Please explain what you did, and add a screenshot. -->
- [x] I have searched the existing issues

### What did you do?

1. Create an empty table
2. Export it

### What did you expect to see?

An empty file.

### What did you see instead?

The exporter crashes.
"""
FEATURE_REQUEST = """\
**Is your feature request related to a problem? Please describe.**
The progress output fills my logs.

**Describe the solution you'd like**
A flag that turns it off.
"""


@pytest.mark.parametrize(
    "retype",
    [
        str,
        "\ufeff{}".format,
        lambda text: text.replace("\n", "\r\n"),
        lambda t: t.replace("### ", ""),
    ],
    ids=["plain", "bom", "crlf", "unmarked"],
)
def test_a_bug_report_in_a_form_is_a_fault_to_fix(retype):
    """The form's questions and the steps to reproduce are not what the writer asks for."""
    text = retype(BUG_REPORT)

    answer = classify_by_rules(text)

    assert (answer.workflow_type, asks_only_for_diagnosis(text)) == ("debug-only", False)
    assert answer.edit_confidence >= 0.7
    assert [topic.short_name for topic in answer.research_topics] == ["Exporter crashes"]


def test_a_feature_request_in_a_form_is_an_implementation():
    assert classify_by_rules(FEATURE_REQUEST).workflow_type == "full-implementation"


@pytest.mark.parametrize(
    ("line", "lemma"),
    [
        ("    at render (App.js:10:3)", "<frame>"),
        ("npm ERR! Fix the upstream conflict", "<output>"),
        ("ValueError: add a default first", "<error>"),
        ("2025-01-02 10:00:00 INFO Create index", "<output>"),
        ("import numpy as np", "<output>"),
        ("  return total(items);", "<output>"),
        ("## Steps to reproduce", "<steps field>"),
    ],
)
def test_a_pasted_line_is_one_word(line, lemma):
    assert [word.lemma for word in read_words(f"{line}\n")] == [lemma, "<stop>"]


@pytest.mark.parametrize("text", ["# Add a summary page\n", "Description field for tasks\n"])
def test_a_title_that_starts_like_a_forms_heading_is_read(text):
    assert all("line" not in word.tags for word in read_words(text))


def test_an_ask_after_an_error_on_the_last_line_is_read():
    text = "KeyError: 'total' again. Write a plan to fix it."

    assert classify_by_rules(text).workflow_type == "research-and-plan"
