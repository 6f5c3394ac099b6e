"""The lines that an agent may add to its output, as agents write them."""

import pytest

from statemachine.workspace.outputs import Output


@pytest.fixture
def read(tmp_path):
    def read(text):
        (path := tmp_path / "output.md").write_bytes(text.encode())
        return Output(path)

    return read


PHASES = "## Phase 1: A\n{}\n## Phase 2: B\n{}\n"


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("I began.\r\n\r\n**Status: BLOCKED**\r\n\r\n## Options\r\n1. A", "## Options\n1. A"),
        ("# Report\nStatus: BLOCKED\n\n## Why\nNo key.", "## Why\nNo key."),
        ("## Phase 2: Summary\nStatus: BLOCKED\n## Why\nNo key.", "## Why\nNo key."),
        ("I began.\n\n## Status\n\n**BLOCKED**\n\nWhich?", "Which?"),
        ("Status: BLOCKED\n- A\n\n  Status: done", "- A\n\n  Status: done"),
        (PHASES.format("a", "b\n\nStatus: BLOCKED\n## Options\nA"), "## Options\nA"),
        (PHASES.format("**Status**: BLOCKED", "b"), None),
        (PHASES.format("a", "\n**Status**: BLOCKED\n## Risks\nFew."), None),
        ("## The ticket\nStatus: blocked\n## Findings\nIt is stale.", None),
        ("**Status**: BLOCKED\n## Issues\n- A crash\n\nVerdict: CHANGES_REQUESTED", None),
        ("## Status\nBlocked requests now get a 403.", None),
    ],
)
def test_an_agents_own_status_counts_wherever_it_stands(read, text, question):
    """A status that the output only reports, as of a plan's phase, does not."""
    assert read(text).question == question


def test_too_big_may_be_followed_by_what_was_learnt(read):
    assert read("Status: TOO_BIG\n\n" + PHASES.format("a", "b")).too_big


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("**No-test:**\nIt is a typo.", "It is a typo."),
        ("## No-test\n\nIt is a typo.", "It is a typo."),
        ("No-test: nothing runs this file.", "nothing runs this file."),
        ("No-test: N/A", None),
        ("No-test:\nStatus: DONE", None),
    ],
)
def test_an_excuse_needs_a_reason_which_may_stand_below_it(read, text, reason):
    assert read(text).no_test == reason


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("## Left undone\nNothing else.", []),
        ("## Left undone\n- None. All steps are complete.", []),
        ("## Left undone\n_(none)_\n\nNothing left undone.\nStatus: DONE", []),
        ("## Left undone\nNothing else, but for T002.", ["Nothing else, but for T002."]),
        ("## Left undone\n- None of the docs", ["None of the docs"]),
        ("**Left undone:**\n- T002\n## Notes\nFine.", ["T002"]),
        ("Did it.\nLeft undone: T002", ["T002"]),
        ("## Left undone\n### Docs\n- T002\n## Notes\nFine.", ["T002"]),
    ],
)
def test_work_left_undone_is_read_under_a_heading_or_a_label(read, text, entries):
    assert read(text).left_undone == entries


def test_a_status_of_partial_says_that_work_is_left(read):
    assert read("I began.\n\nStatus: PARTIAL").left_undone == ["Some of it, says its status."]
    assert read("## Left undone\n- The cache\n\nStatus: INCOMPLETE").left_undone == ["The cache"]
