"""What `wfsm eval` prints."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from classifiers.base.text import one_line
from commands.insight.layout import Row, counted, section
from commands.insight.measures import NO_DATA, Ratio
from commands.insight.scores import Disagreement, Evaluation, Mistake, Score

LISTED = 10
_TEXT_WIDTH = 50
_SHORT_NAMES = {
    "research-only": "research",
    "research-and-plan": "plan",
    "research-and-revise": "revise",
    "full-implementation": "implementation",
    "debug-only": "debug",
}


def report_evaluation(evaluation: Evaluation) -> str:
    return "\n\n".join(_sections(evaluation))


def _sections(evaluation: Evaluation) -> Iterator[str]:
    modes = evaluation.modes
    yield section(
        f"{counted(evaluation.requests, 'request')}; "
        f"sure means a confidence of {evaluation.confidence_threshold:g} or more",
        [("", *modes), *_summary(list(modes.values()))],
    )
    yield section("Accuracy by confidence", [("", *modes), *_bands(list(modes.values()))])
    for mode, score in modes.items():
        yield section(f"Confusion of {mode}: a row per label", _confusion(score.confusion))
        if score.mistakes:
            yield _mistakes(mode, score.mistakes)
    if len(modes) > 1:
        yield _disagreements(list(modes), evaluation.disagreements, evaluation.requests)


def _summary(scores: Sequence[Score]) -> Iterator[Row]:
    yield "Correct", *(score.accuracy for score in scores)
    yield "Sure", *(score.sure for score in scores)
    yield "Correct when sure", *(score.correct_when_sure for score in scores)
    yield "Dangerous", *(score.dangerous for score in scores)
    yield "Dangerous and sure", *(score.dangerous_and_sure for score in scores)
    yield from _breakdown("Answered by", scores, lambda score: score.sources)
    yield from _breakdown("Fallback:", scores, lambda score: score.fallback_reasons)
    yield from _breakdown("No answer:", scores, lambda score: score.errors)
    yield "Latency", *(score.latency_ms or NO_DATA for score in scores)
    yield "Cost", *(score.cost for score in scores)
    if any(score.cache_hits for score in scores):
        yield "Cached: free, not timed", *(score.cache_hits for score in scores)


def _breakdown(
    heading: str, scores: Sequence[Score], pick: Callable[[Score], Mapping[str, Ratio]]
) -> Iterator[Row]:
    for name in dict.fromkeys(name for score in scores for name in pick(score)):
        yield f"{heading} {name}", *(pick(score).get(name, "none") for score in scores)


def _bands(scores: Sequence[Score]) -> Iterator[Row]:
    for bands in zip(*(score.calibration for score in scores), strict=True):
        yield f"{bands[0].low:.1f} to {bands[0].high:.1f}", *(band.accuracy for band in bands)


def _confusion(confusion: Mapping[str, Mapping[str, int]]) -> Iterator[Row]:
    columns = next(iter(confusion.values()))
    yield "", *(_SHORT_NAMES.get(name, name) for name in columns)
    for label, counts in confusion.items():
        yield label, *(count or "." for count in counts.values())


def _mistakes(mode: str, mistakes: Sequence[Mistake]) -> str:
    worst = sorted(mistakes, key=lambda m: (m.dangerous, m.confidence or 0), reverse=True)
    rows = [
        (
            mistake.example.line,
            mistake.example.label,
            mistake.predicted,
            "" if mistake.confidence is None else f"{mistake.confidence:.2f}",
            one_line(mistake.example.text, _TEXT_WIDTH),
        )
        for mistake in worst
    ]
    title = f"Mistakes of {mode}: the dangerous first, then the surest"
    return _first_rows(title, ("line", "label", "answer", "conf.", "request"), rows)


def _disagreements(modes: Sequence[str], found: Sequence[Disagreement], requests: int) -> str:
    if not found:
        return "The modes agree on every request."
    wins = (f"{mode} on {sum(mode in each.correct_modes for each in found)}" for mode in modes)
    rows = [
        (
            each.example.line,
            each.example.label,
            *each.predicted.values(),
            one_line(each.example.text, _TEXT_WIDTH),
        )
        for each in found
    ]
    title = f"Disagreements: {Ratio.of(len(found), requests)}; correct is {', '.join(wins)}"
    return _first_rows(title, ("line", "label", *modes, "request"), rows)


def _first_rows(title: str, header: Row, rows: Sequence[Row]) -> str:
    more = f"\n  and {len(rows) - LISTED} more, which --json lists" if rows[LISTED:] else ""
    return section(title, [header, *rows[:LISTED]]) + more
