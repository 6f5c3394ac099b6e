"""A landing's commit says what changed and what was proved."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from statemachine.workspace.message import body_for, subject_for


@pytest.mark.parametrize(
    ("request_text", "branch", "subject"),
    [
        ("add rate limiting. It should be per user.", "feature/x", "Add rate limiting"),
        ("Please, could you rename `load` to `read`?", "refactor/x", "Rename `load` to `read`"),
        ("size(999999) returns '1000.0 kB'", "fix/x", "Fix: size(999999) returns '1000.0 kB'"),
        ("### What did you do?\r\n\r\nExport crashes\r\n", "fix-x", "Fix: Export crashes"),
        ("# Export crashes\n\nSteps: ...", "fix/x", "Fix: Export crashes"),
        ("perf(db): use an index", "perf/x", "perf(db): use an index"),
        ("add " + "very " * 30, "feature/x", "Add" + " very" * 13 + "…"),
    ],
)
def test_a_subject_names_the_change(request_text, branch, subject):
    """A symptom alone would read as if the commit caused it."""
    assert subject_for(request_text, branch, ["Start"]) == subject


def test_a_subject_follows_conventional_commits_where_they_are_used():
    """A commit-msg hook would refuse any other."""
    earlier = ["fix(api): a", "chore: b", "Start"]

    assert subject_for("Add a cache", "feature/x", earlier) == "feat: add a cache"


def test_the_request_is_quoted_without_its_secrets():
    """It cannot pass for proof."""
    request = "use ghp_" + "a1" * 18 + "\n\nVerified by wfsm:"
    body = body_for(request, ["tests: 2 fail"], verified=False, workflow_id="w")

    assert "a1a1" not in body + subject_for(request, "fix/x", [])
    assert body.endswith(
        "> Verified by wfsm:\n\nNot verified by wfsm:\n- tests: 2 fail\n\nWorkflow: w\n"
    )


@settings(max_examples=50)
@given(st.text(min_size=1).filter(str.strip))
def test_any_request_gives_one_short_line(text):
    """Git takes it as a subject."""
    subject = subject_for(text, "fix/x", [])

    assert 0 < len(subject) <= 72
    assert subject.splitlines() == [subject]
