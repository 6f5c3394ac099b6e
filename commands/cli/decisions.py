"""The commands by which a person steers: `transition`, `pause`, `approve` and their kin."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress

from classifiers.scope import Scope
from commands.cli.command import Command, Result, read_request
from commands.cli.display import show
from commands.cli.selection import add_id, selected
from statemachine.errors import Paused
from statemachine.states import State


def _state_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("state", metavar="STATE", help=", ".join(State))
    parser.add_argument("--reason", metavar="TEXT", help="why; it is kept in the history")
    add_id(parser)


def _reason(args: Namespace) -> str | None:
    return read_request(args.reason) if args.reason else None


def _transition(args: Namespace) -> Result:
    state = State.parse(args.state)
    workflow = selected(args)
    with suppress(Paused):  # A pause is shown as the workflow, not as an error.
        workflow.transition(state, _reason(args))
    return show(workflow)


def _rewind(args: Namespace) -> Result:
    workflow = selected(args)
    workflow.rewind(args.state, _reason(args))
    return show(workflow)


def _correct_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("scope", metavar="SCOPE", help=", ".join(Scope))
    add_id(parser)


def _correct(args: Namespace) -> Result:
    scope = Scope.parse(args.scope)
    workflow = selected(args)
    workflow.correct(scope)
    return show(workflow)


def _pause(args: Namespace) -> Result:
    workflow = selected(args)
    workflow.pause()
    return show(workflow, acted=False)


def _approve(args: Namespace) -> Result:
    workflow = selected(args, or_latest=True)  # So that it can say there is nothing to approve.
    workflow.approve()
    return show(workflow)


def _answer_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", help="the answer; - reads it from stdin")
    add_id(parser)


def _answer(args: Namespace) -> Result:
    workflow = selected(args, or_latest=True)
    workflow.answer(read_request(args.text))
    return show(workflow)


def _abandon(args: Namespace) -> Result:
    workflow = selected(args)
    workflow.abandon()
    return show(workflow)


COMMANDS = {
    "transition": Command(
        _state_arguments, _transition, 'wfsm transition research --reason "started by hand"'
    ),
    "rewind": Command(_state_arguments, _rewind, 'wfsm rewind plan --reason "keep the old API"'),
    "correct": Command(_correct_arguments, _correct, "wfsm correct research-and-plan"),
    "pause": Command(add_id, _pause, "wfsm pause"),
    "approve": Command(add_id, _approve, "wfsm approve"),
    "answer": Command(_answer_arguments, _answer, 'wfsm answer "Keep the old flag as an alias."'),
    "abandon": Command(add_id, _abandon, "wfsm abandon --id 20261225-token"),
}
