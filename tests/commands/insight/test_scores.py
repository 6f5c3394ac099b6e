import pytest

from classifiers.classification import Classification
from classifiers.scope import CLASSIFIABLE
from commands.insight.examples import Example
from commands.insight.measures import Cost, Latency, Ratio
from commands.insight.score_report import report_evaluation
from commands.insight.scores import Trial, evaluate, score

RESEARCH, PLAN, REVISE, BUILD, DEBUG = CLASSIFIABLE


def trial(label, predicted, confidence=0.9, *, also_ok=(), line=1, reason=None, **measured):
    answer = Classification(predicted, confidence, source="rules", fallback_reason=reason)
    return Trial(Example(line, f"request {line}", label, also_ok), answer, **measured)


def test_an_answer_in_also_ok_is_correct():
    trials = [trial(PLAN, PLAN), trial(PLAN, DEBUG, also_ok=(DEBUG,)), trial(PLAN, RESEARCH)]

    assert score(trials, 0.7).accuracy == Ratio.of(2, 3)


def test_the_threshold_itself_is_sure():
    trials = [trial(PLAN, PLAN, 0.7), trial(PLAN, DEBUG, 0.8), trial(PLAN, PLAN, 0.69)]

    result = score(trials, 0.7)

    assert result.sure == Ratio.of(2, 3)
    assert result.correct_when_sure == Ratio.of(1, 2)


def test_danger_is_a_share_of_the_read_only_requests():
    trials = [
        trial(RESEARCH, BUILD, 0.9),
        trial(REVISE, DEBUG, 0.5),
        trial(PLAN, DEBUG, also_ok=(DEBUG,)),
        trial(PLAN, RESEARCH),
        trial(DEBUG, BUILD),
    ]

    result = score(trials, 0.7)

    assert result.dangerous == Ratio.of(2, 4)
    assert result.dangerous_and_sure == Ratio.of(1, 4)


def test_each_confidence_falls_in_one_band():
    trials = [trial(PLAN, PLAN, confidence) for confidence in (0, 0.5, 0.7, 0.9)]

    bands = score([*trials, trial(PLAN, BUILD, 1.0)], 0.7).calibration

    assert [(band.low, band.accuracy.count, band.accuracy.total) for band in bands] == [
        (0.0, 1, 1),
        (0.5, 1, 1),
        (0.7, 1, 1),
        (0.8, 0, 0),
        (0.9, 1, 2),
    ]
    assert bands[-1].mean_confidence == pytest.approx(0.95)


def test_no_answer_counts_as_wrong_and_unsure():
    failed = Trial(Example(2, "request", PLAN), error="timeout")

    result = score([trial(PLAN, PLAN), failed], 0.0)

    assert result.accuracy == result.sure == Ratio.of(1, 2)
    assert result.errors == {"timeout": Ratio.of(1, 2)}
    assert result.confusion == {PLAN: {PLAN: 1, "no-answer": 1}}


def test_confusion_has_a_row_per_label_and_a_column_per_answer():
    trials = [trial(DEBUG, BUILD), trial(DEBUG, BUILD), trial(PLAN, PLAN)]

    assert score(trials, 0.7).confusion == {
        PLAN: {PLAN: 1, BUILD: 0, DEBUG: 0},
        DEBUG: {PLAN: 0, BUILD: 2, DEBUG: 0},
    }


def test_latency_cost_and_fallbacks_are_summed_up():
    trials = [
        trial(PLAN, PLAN, latency_ms=5, cost_usd=0.01),
        trial(PLAN, PLAN, latency_ms=900, cost_usd=None, reason="timeout"),
    ]

    result = score(trials, 0.7)

    assert result.latency_ms == Latency(5, 900, 900)
    assert result.cost == Cost(0.01, unpriced=1)
    assert result.fallback_reasons == {"timeout": Ratio.of(1, 2)}


def test_two_modes_disagree_where_their_answers_differ():
    first = [trial(PLAN, PLAN, 0.9), trial(DEBUG, BUILD, line=2)]
    second = [trial(PLAN, PLAN, 0.2), trial(DEBUG, DEBUG, line=2)]

    evaluation = evaluate({"a": first, "b": second}, 0.7)

    [found] = evaluation.disagreements
    assert found.example.line == 2
    assert (found.predicted, found.correct_modes) == ({"a": BUILD, "b": DEBUG}, ["b"])
    assert "Disagreements: 50.0% (1 of 2); correct is a on 0, b on 1" in report_evaluation(
        evaluation
    )


def test_the_report_lists_dangerous_mistakes_first_and_counts_the_rest():
    harmless = [trial(DEBUG, BUILD, 0.99, line=line) for line in range(1, 13)]

    report = report_evaluation(evaluate({"a": [*harmless, trial(PLAN, BUILD, 0.3, line=13)]}, 0.7))

    _, _, first, *_, last = report.rpartition("\n\n")[2].splitlines()
    assert first.split() == ["13", PLAN, BUILD, "0.30", "request", "13"]
    assert last == "  and 3 more, which --json lists"
