"""`wfsm eval`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial

from classifiers.base.errors import BadInput, WfsmError, warn
from classifiers.llm.backends import for_batch
from classifiers.modes import BUILT_IN, resolve_mode
from classifiers.settings import ClassifierSettings, load_classifier_settings
from commands.cli.batch import map_in_order, workers_for
from commands.cli.command import Command, Result
from commands.cli.rows import read_rows
from commands.insight.examples import ROW_HINT, Example, read_example
from commands.insight.score_report import report_evaluation
from commands.insight.scores import Trial, evaluate
from commands.insight.trials import try_example
from commands.streams import can_redraw, tell
from statemachine.settings import check_config

MAX_ROWS = 100_000
_NAMED_LINES = 10
_BAR_WIDTH = 30


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help='JSON Lines with "text", "label" and "also_ok", or - for stdin'
    )
    parser.add_argument(
        "--mode",
        action="append",
        help=f"{', '.join(BUILT_IN)} or a plug-in's name; repeat it to compare modes",
    )
    parser.add_argument(
        "--no-cache", action="store_true", help="ask the model afresh, to measure time and cost"
    )


def _run(arguments: Namespace) -> Result:
    check_config()
    settings = for_batch(load_classifier_settings())
    if arguments.no_cache:
        settings = replace(settings, home=None)
    modes = dict.fromkeys(map(resolve_mode, arguments.mode or [settings.mode]))
    examples = _read_examples(arguments.file)
    trials = {mode: _try_all(examples, replace(settings, mode=mode)) for mode in modes}
    evaluation = evaluate(trials, settings.confidence_threshold)
    return Result(asdict(evaluation), report_evaluation(evaluation))


def _read_examples(name: str) -> list[Example]:
    """Read every row before any is classified: a score of part of a file would mislead."""
    examples: list[Example] = []
    faults: dict[int, BadInput] = {}
    where = "standard input" if name == "-" else name
    for count, row in enumerate(read_rows(name)):
        if count == MAX_ROWS:
            raise BadInput(
                f"There are over {MAX_ROWS:,} rows in {where}.", "Split them.", code="too-large"
            )
        try:
            examples.append(read_example(row.line, row.request(), row.fields))
        except BadInput as error:
            faults[row.line] = error
            if len(faults) > _NAMED_LINES:
                break
    if faults:
        raise _bad_rows(where, row.unit, faults)
    if not examples:
        raise BadInput(f"There are no rows in {where}.", ROW_HINT)
    return examples


def _bad_rows(where: str, unit: str, faults: dict[int, BadInput]) -> BadInput:
    (line, first), *others = faults.items()
    named = ", ".join(str(number) for number, _ in others[: _NAMED_LINES - 1])
    more = " and more" if len(faults) > _NAMED_LINES else ""
    also = f" Other bad {unit}s: {named}{more}." if others else ""
    hint = ROW_HINT if first.code == "bad-row" else first.hint
    return BadInput(f"In {where}, {unit} {line}: {first.message}{also}", hint, code="bad-row")


def _try_all(examples: Sequence[Example], settings: ClassifierSettings) -> list[Trial]:
    attempt = partial(try_example, settings=settings)
    under_way = map_in_order(attempt, examples, workers=workers_for(settings))
    trials = list(_with_progress(under_way, settings.mode, len(examples)))
    if any(trial.answer and trial.answer.fallback_reason == "no-backend" for trial in trials):
        warn(f"No model is set up, so the figures of {settings.mode} are those of the rules.")
    if not any(trial.answer for trial in trials):
        reasons = ", ".join(sorted({str(trial.error) for trial in trials}))
        raise WfsmError(
            f"The mode {settings.mode} answered no request ({reasons}).",
            f"`wfsm classify --mode {settings.mode} TEXT` gives the particulars.",
            code="no-answer",
        )
    return trials


def _with_progress(trials: Iterable[Trial], mode: str, total: int) -> Iterator[Trial]:
    """Pass `trials` on, drawing a bar meanwhile if standard error is a terminal."""
    if not can_redraw():
        yield from trials
        return
    try:
        _draw(f"{mode} {_bar(0, total)}")
        for done, trial in enumerate(trials, start=1):
            _draw(f"{mode} {_bar(done, total)}")
            yield trial
    finally:
        _draw("")


def _bar(done: int, total: int) -> str:
    return f"[{'#' * (_BAR_WIDTH * done // total):-<{_BAR_WIDTH}}] {done}/{total}"


def _draw(line: str) -> None:
    tell(f"\r{line}\x1b[K")


COMMANDS = {
    "eval": Command(
        _configure,
        _run,
        "wfsm eval requests.jsonl --mode regex-only",
        "wfsm eval requests.jsonl --mode regex-only --mode hybrid",
        "wfsm log --corrections | wfsm eval -",
    )
}
