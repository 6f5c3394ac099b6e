"""Score the offline classifier and the judgments' fallbacks, and print a Markdown table.

No model is asked. Only totals are printed, so that a test set can be scored without being seen.
"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from classifiers import BadInput, WfsmError, analyze_failure, classify_branch_type, parse_review
from classifiers.settings import ClassifierSettings
from commands.cli.rows import read_rows
from commands.insight.examples import read_example
from commands.insight.measures import Ratio
from commands.insight.scores import Trial, score
from commands.insight.trials import try_example
from harness.markdown import table

OFFLINE = ClassifierSettings(mode="regex-only")

Scores = dict[str, Ratio]


def score_requests(path: Path) -> Scores:
    return _scope_scores([trial for _, trial in _tried(path)], "Requests")


def score_traffic(path: Path) -> Scores:
    """Score requests of several kinds, of which those that change code also have a size."""
    tried = list(_tried(path, "kind"))
    foreign = [trial for row, trial in tried if row["kind"] == "not-english"]
    english = [(row, trial) for row, trial in tried if row["kind"] != "not-english"]
    return {
        **_scope_scores([trial for _, trial in english], "Chat and issues"),
        **{
            f"Chat and issues: {size} changes judged small": Ratio.among(
                trial.answer is not None and trial.answer.size == "small"
                for row, trial in english
                if row.get("size") == size
            )
            for size in ("small", "large")
        },
        "Other languages: correct": Ratio.among(trial.correct for trial in foreign),
    }


def _tried(path: Path, *keys: str) -> Iterator[tuple[Mapping[str, Any], Trial]]:
    for number, row in enumerate(_labelled(path, "text", "label", *keys), start=1):
        yield row, try_example(read_example(number, row["text"], row), OFFLINE)


def _scope_scores(trials: Sequence[Trial], name: str) -> Scores:
    total = score(trials, OFFLINE.confidence_threshold)
    changes = [trial for trial in trials if trial.example.label.changes_code]
    read_only = [trial for trial in trials if not trial.example.label.changes_code]
    return {
        f"{name}: correct": total.accuracy,
        f"{name}: sure": total.sure,
        f"{name}: correct when sure": total.correct_when_sure,
        f"{name}: changes that start with no pause": Ratio.among(map(_edits_at_once, changes)),
        f"{name}: read-only, sent to edit with no pause": Ratio.among(
            trial.dangerous and _edits_at_once(trial) for trial in read_only
        ),
        f"{name}: read-only, sent to edit with or without one": total.dangerous,
    }


def _edits_at_once(trial: Trial) -> bool:
    return trial.answer is not None and trial.answer.edit_confidence >= OFFLINE.confidence_threshold


def score_reviews(path: Path) -> Scores:
    rows = _labelled(path, "text", "verdict", "blocking_issues")
    answers = [(parse_review(row["text"], settings=OFFLINE), row) for row in rows]
    return {
        "Reviews: verdict": Ratio.among(got.verdict == row["verdict"] for got, row in answers),
        "Reviews: false approvals, of those that do not approve": Ratio.among(
            got.verdict == "APPROVED" for got, row in answers if row["verdict"] != "APPROVED"
        ),
        "Reviews: number of blockers": Ratio.among(
            len(got.issues) == row["blocking_issues"] for got, row in answers
        ),
    }


def score_failures(path: Path) -> Scores:
    rows = _labelled(path, "output", "exit_code", "has_changes", "category", "suggestion")
    answers = [
        (
            analyze_failure(row["output"], row["exit_code"], row["has_changes"], settings=OFFLINE),
            row,
        )
        for row in rows
    ]
    return {
        "Failures: category": Ratio.among(got.category == row["category"] for got, row in answers),
        "Failures: suggestion": Ratio.among(
            got.suggestion in (row["suggestion"], *row.get("also_ok_suggestions", ()))
            for got, row in answers
        ),
    }


def score_branches(path: Path) -> Scores:
    right = (
        classify_branch_type(row["text"], settings=OFFLINE).type == row["label"]
        for row in _labelled(path, "text", "label")
    )
    return {"Branches: type": Ratio.among(right)}


def main() -> None:
    arguments = _parse_arguments()
    try:
        scores = (
            score_requests(arguments.data / "requests_test.jsonl")
            | score_traffic(arguments.data / "traffic_test.jsonl")
            | score_reviews(arguments.data / "reviews_test.jsonl")
            | score_failures(arguments.data / "failures_test.jsonl")
            | (score_branches(arguments.branches) if arguments.branches else {})
        )
    except WfsmError as error:
        sys.exit(f"accuracy: {error}")
    print(table(("Measure", "Result"), scores.items()))


def _labelled(path: Path, *keys: str) -> Iterator[Mapping[str, Any]]:
    """Yield every row or fail, since the score of part of a file would mislead."""
    for row in read_rows(str(path)):
        if row.error:
            raise BadInput(f"In {path}, line {row.line}: {row.error.message}", "Mend the row.")
        if missing := [key for key in keys if row.fields.get(key) is None]:
            raise BadInput(f'In {path}, line {row.line}: The row has no "{missing[0]}".', "Add it.")
        yield row.fields


def _parse_arguments() -> Namespace:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data",
        type=Path,
        default=Path(__file__).with_name("data"),
        metavar="DIR",
        help="the folder of the test sets: requests, traffic, reviews and failures",
    )
    parser.add_argument(
        "--branches",
        type=Path,
        metavar="FILE",
        help='also score branch types, on JSON Lines with "text" and "label"',
    )
    return parser.parse_args()


if __name__ == "__main__":
    main()
