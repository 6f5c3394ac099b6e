"""`wfsm judge`. Each judgment is imported on use, since compiling its rules takes a while."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from classifiers.base.errors import BadInput, choose
from classifiers.judgments.failure.excerpt import excerpt_of, read_excerpt
from classifiers.judgments.judge import Ruling
from classifiers.llm.backends import for_batch
from classifiers.modes import BUILT_IN
from classifiers.settings import ClassifierSettings, load_classifier_settings
from commands.cli.batch import print_answers, workers_for
from commands.cli.command import Command, Result, read_file, read_request, standard_input
from statemachine.settings import check_config

_FORMS = {
    "branch": "TEXT | --batch FILE",
    "review": "FILE",
    "failure": "FILE --exit-code N [--has-changes]",
    "context": "--task-type T --prompt TEXT FILE...",
}
_OWNERS = {
    "batch": "branch",
    "exit_code": "failure",
    "has_changes": "failure",
    "task_type": "context",
    "prompt": "context",
}


def _configure(parser: ArgumentParser) -> None:
    forms = (f"wfsm judge {name} {form}" for name, form in _FORMS.items())
    parser.usage = "\n       ".join(forms)
    parser.add_argument("judgment", metavar="JUDGMENT", help=", ".join(_FORMS))
    inputs = parser.add_argument(
        "inputs", nargs="+", default=[], metavar="TEXT|FILE", help="what to judge, or - for stdin"
    )
    inputs.required = False  # With nargs="*", argparse would refuse files that follow a flag.
    parser.add_argument(
        "--batch", metavar="FILE", help='branch: judge each line, JSON with "text" or plain text'
    )
    parser.add_argument("--exit-code", type=int, metavar="N", help="failure: the task's exit code")
    parser.add_argument(
        "--has-changes", action="store_true", default=None, help="failure: the task changed files"
    )
    parser.add_argument("--task-type", metavar="T", help="context: the kind of task, such as debug")
    parser.add_argument("--prompt", metavar="TEXT", help="context: what the task asks")
    parser.add_argument("--mode", help=f"{', '.join(BUILT_IN)} or a plug-in's name")


def _run(arguments: Namespace) -> Result:
    name = choose("judgment", arguments.judgment, _FORMS)
    for option, owner in _OWNERS.items():
        if owner != name and getattr(arguments, option) is not None:
            raise _usage(name, f"--{option.replace('_', '-')} belongs to `wfsm judge {owner}`.")
    check_config()
    return _JUDGES[name](arguments, load_classifier_settings(mode=arguments.mode))


def _branch(arguments: Namespace, settings: ClassifierSettings) -> Result:
    from classifiers.judgments.branch import classify_branch_type

    if len(arguments.inputs) + (arguments.batch is not None) != 1:
        raise _usage("branch", "Give either one text, in quotes, or --batch FILE.")
    if arguments.batch is None:
        return _result(classify_branch_type(read_request(arguments.inputs[0]), settings=settings))
    settings = for_batch(settings)

    def answer(text: str) -> dict[str, object]:
        return classify_branch_type(text, wait_for_limit=True, settings=settings).to_dict()

    return print_answers(arguments.batch, answer, workers=workers_for(settings))


def _review(arguments: Namespace, settings: ClassifierSettings) -> Result:
    from classifiers.judgments.review import MAX_REVIEW_BYTES, parse_review

    if len(arguments.inputs) != 1:
        raise _usage("review", "Give the one file that holds the review.")
    review = read_file(arguments.inputs[0], limit=MAX_REVIEW_BYTES, lenient=True)
    return _result(parse_review(review, settings=settings))


def _failure(arguments: Namespace, settings: ClassifierSettings) -> Result:
    from classifiers.judgments.failure import analyze_failure

    if len(arguments.inputs) != 1 or arguments.exit_code is None:
        raise _usage("failure", "Give the one file that holds the output, and --exit-code.")
    output, changed = _excerpt(arguments.inputs[0]), bool(arguments.has_changes)
    return _result(analyze_failure(output, arguments.exit_code, changed, settings=settings))


def _context(arguments: Namespace, settings: ClassifierSettings) -> Result:
    from classifiers.judgments.context import select_relevant_context

    if not arguments.inputs or arguments.task_type is None or arguments.prompt is None:
        raise _usage("context", "Give --task-type, --prompt and the files to choose among.")
    prompt = read_request(arguments.prompt)
    documents = {name: _excerpt(name) for name in arguments.inputs}
    return _result(
        select_relevant_context(arguments.task_type, prompt, documents, settings=settings)
    )


def _excerpt(name: str) -> str:
    """Read the two ends of a FILE argument of any size."""
    return read_excerpt(standard_input()) if name == "-" else excerpt_of(Path(name))


def _result(ruling: Ruling) -> Result:
    """Print a field on each line, and a list's items under one another."""
    data = ruling.to_dict()
    lines = []
    for name, value in data.items():
        first, *rest = (value or ["none"]) if isinstance(value, list) else [value]
        lines += [f"{name:<12}{first}", *(f"{'':<12}{item}" for item in rest)]
    return Result(data, "\n".join(lines))


def _usage(name: str, cause: str) -> BadInput:
    return BadInput(cause, f"Usage: wfsm judge {name} {_FORMS[name]}", code="usage")


_JUDGES: dict[str, Callable[[Namespace, ClassifierSettings], Result]] = {
    "branch": _branch,
    "review": _review,
    "failure": _failure,
    "context": _context,
}
COMMANDS = {
    "judge": Command(
        _configure,
        _run,
        'wfsm judge branch "Optimize the search query"',
        "wfsm judge review review.md --json",
        "wfsm judge failure agent.log --exit-code 124 --has-changes",
        'wfsm judge context --task-type debug --prompt "login fails" notes/*.md',
    )
}
