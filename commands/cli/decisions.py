"""The commands by which a person steers: `transition`, `pause`, `approve` and their kin."""

import os
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from classifiers.scope import Scope
from commands.cli.command import Command, Result, read_request
from commands.cli.display import show
from commands.cli.selection import add_id, selected
from statemachine.errors import Paused, ambiguous
from statemachine.record import Record
from statemachine.states import State
from statemachine.storage.store import Store
from statemachine.workflow import Workflow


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
    add_id(parser, "the only one that asks")


def _answer(args: Namespace) -> Result:
    store = Store.find()
    workflow = Workflow(store, chosen_to_answer(store, args.id))
    workflow.answer(read_request(args.text))
    return show(workflow)


def chosen_to_answer(store: Store, typed: str | None) -> Record:
    unfinished = [] if typed or os.environ.get("WFSM_ID") else store.unfinished()
    asking = [each for each in unfinished if each.pause and each.pause.kind == "question"]
    if len(asking) > 1:
        raise ambiguous("Several workflows ask a question", [each.id for each in asking])
    return asking[0] if asking else store.select(typed, or_latest=True)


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
