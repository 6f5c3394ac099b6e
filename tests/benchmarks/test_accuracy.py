import json

import accuracy
import pytest

from classifiers import BadInput


@pytest.fixture
def labelled(tmp_path):
    def write(*rows):
        path = tmp_path / "rows.jsonl"
        path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        return path

    return write


def totals(scores):
    return [(ratio.count, ratio.total) for ratio in scores.values()]


def test_false_approvals_are_counted_among_reviews_that_do_not_approve(labelled):
    path = labelled(
        {"text": "Verdict: APPROVED", "verdict": "APPROVED", "blocking_issues": 0},
        {"text": "Verdict: APPROVED", "verdict": "CHANGES_REQUESTED", "blocking_issues": 1},
        {"text": "", "verdict": "NEEDS_DISCUSSION", "blocking_issues": 0},
    )

    assert totals(accuracy.score_reviews(path)) == [(2, 3), (1, 2), (2, 3)]


def test_a_suggestion_that_is_also_ok_is_right(labelled):
    row = {"output": "", "exit_code": 124, "has_changes": True, "category": "timeout"}
    path = labelled(
        {**row, "suggestion": "split", "also_ok_suggestions": ["resume"]},
        {**row, "suggestion": "split"},
    )

    assert totals(accuracy.score_failures(path)) == [(2, 2), (1, 2)]


def test_sizes_are_scored_on_english_requests_alone(labelled):
    change = {"label": "full-implementation", "kind": "chat"}
    path = labelled(
        {**change, "text": "make the logo smaller", "size": "small"},
        {**change, "text": "add multi-tenancy", "size": "large"},
        {**change, "text": "добавь кнопку", "size": "small", "kind": "not-english"},
    )

    assert totals(accuracy.score_traffic(path))[-3:] == [(1, 1), (0, 1), (1, 1)]


def test_a_row_without_its_label_is_named_and_nothing_is_scored(labelled):
    path = labelled({"text": "fix the crash", "label": "fix"}, {"text": "add a page"})

    with pytest.raises(BadInput, match='line 2: The row has no "label"'):
        accuracy.score_branches(path)
