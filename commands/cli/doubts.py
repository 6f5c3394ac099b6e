"""Settling an unsure scope with one question at the start, while the person is still there."""

import select
import sys
from argparse import Namespace
from dataclasses import replace

from classifiers.base.log import log_event
from classifiers.base.text import one_line
from classifiers.scope import Scope
from commands.cli import flags
from commands.streams import tell
from statemachine.config import Settings
from statemachine.draft import Request
from statemachine.record import Record
from statemachine.storage.store import Store

ANSWER_WAIT = 30.0

_CHOICES = {
    Scope.FULL_IMPLEMENTATION: "change the code",
    Scope.DEBUG_ONLY: "find and fix a fault",
    Scope.RESEARCH_ONLY: "only answer",
    Scope.RESEARCH_AND_PLAN: "only write a plan",
    Scope.RESEARCH_AND_REVISE: "revise an existing plan",
}


def settled_draft(
    args: Namespace,
    settings: Settings,
    earlier: Record | None = None,
    *,
    request: Request | None = None,
    may_ask: bool = True,
) -> Record:
    """Draft the workflow that the arguments ask for. At a terminal, ask if its scope is a guess."""
    request = request or flags.request_in(args, "auto")
    drafted = flags.draft_for(request, settings, earlier=earlier)
    at_terminal = (stream is not None and stream.isatty() for stream in (sys.stdin, sys.stderr))
    if not (may_ask and all(at_terminal) and is_guess(drafted)) or args.json or settings.yes:
        return drafted
    if (scope := _ask(drafted.description, drafted.scope)) is None:
        return drafted
    if scope is not drafted.scope:
        logging = replace(settings.classifier, home=Store.find().home)
        log_event(logging, "corrected", text=drafted.description, was=drafted.scope, label=scope)
    chosen = replace(
        drafted.classification,
        workflow_type=scope,
        confidence=1.0,
        reasoning=f"A person chose {scope}.",
        alternatives=(),
    )
    return flags.draft_for(replace(request, classification=chosen), settings, earlier=earlier)


def is_guess(drafted: Record) -> bool:
    why = drafted.classification
    sureness = why.edit_confidence if drafted.scope.changes_code else why.confidence
    return sureness < drafted.settings.classifier.confidence_threshold


def _ask(request: str, guess: Scope) -> Scope | None:
    """Return the scope chosen, or None if there is no answer that makes sense."""
    scopes = [guess, *(scope for scope in _CHOICES if scope is not guess)]
    menu = (f"  {n}  {_CHOICES.get(scope, scope)} ({scope})\n" for n, scope in enumerate(scopes, 1))
    tell(f'wfsm is not sure what you want with "{one_line(request, 60)}". Should it:\n')
    tell(f"{''.join(menu)}Choose, or Enter for 1: ")
    line = sys.stdin.readline() if select.select([sys.stdin], [], [], ANSWER_WAIT)[0] else ""
    answers = {str(n): scope for n, scope in enumerate(scopes, 1)} | {str(s): s for s in scopes}
    answers |= dict.fromkeys(("", "y", "yes"), guess)
    chosen = answers.get(line.strip().lower()) if line else None
    if chosen is None:
        tell(f"\nGoing on with the guess, {guess}.\n")
    return chosen
