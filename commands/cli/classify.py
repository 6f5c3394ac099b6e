"""`wfsm classify`."""

from argparse import ArgumentParser, Namespace

from classifiers.base.errors import BadInput
from classifiers.classification import Classification
from classifiers.llm.backends import for_batch
from classifiers.modes import BUILT_IN
from classifiers.settings import ClassifierSettings, load_classifier_settings
from classifiers.stage import classify, classify_with
from commands.cli.batch import print_answers, workers_for
from commands.cli.command import Command, Result, read_request
from statemachine.settings import check_config


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="?", metavar="TEXT", help="the request, or - for stdin")
    parser.add_argument(
        "--batch",
        metavar="FILE",
        help='classify each line: JSON with "text" and "id", or plain text',
    )
    parser.add_argument("--mode", help=f"{', '.join(BUILT_IN)} or a plug-in's name")


def _run(arguments: Namespace) -> Result:
    if (arguments.text is None) == (arguments.batch is None):
        hint = "See `wfsm classify --help`."
        raise BadInput("Give either a request or --batch FILE.", hint, code="usage")
    check_config()
    settings = load_classifier_settings(mode=arguments.mode)
    if arguments.batch is not None:
        return _run_batch(arguments.batch, for_batch(settings))
    answer = classify(read_request(arguments.text), settings=settings)
    return Result(answer.to_dict(), _describe(answer, settings.confidence_threshold))


def _run_batch(name: str, settings: ClassifierSettings) -> Result:
    def answer(text: str) -> dict[str, object]:
        return classify_with(settings, text, wait_for_limit=True).to_dict()

    return print_answers(name, answer, workers=workers_for(settings))


def _describe(answer: Classification, threshold: float) -> str:
    likely = (other for other in answer.alternatives if round(other.confidence, 2))
    others = (f"{other.type} ({other.confidence:.2f})" for other in likely)
    doubt = " (unsure)" if answer.confidence < threshold else ""
    fallback = f" (fallback: {answer.fallback_reason})" if answer.fallback_reason else ""
    rows = {
        "scope": answer.workflow_type,
        "confidence": f"{answer.confidence:.2f}{doubt}",
        "why": " ".join(answer.reasoning.split()),
        "topics": "; ".join(topic.short_name for topic in answer.research_topics),
        "or perhaps": ", ".join(others),
        "source": f"{answer.source}{fallback}",
    }
    return "\n".join(f"{label:<12}{value}" for label, value in rows.items() if value)


COMMANDS = {
    "classify": Command(
        _configure,
        _run,
        'wfsm classify "why does the export crash on empty files?"',
        'wfsm classify --mode regex-only --json "plan a move to refresh tokens"',
        "wfsm classify --batch requests.jsonl > answers.jsonl",
    )
}
