"""Working out the workflow that a request needs. All that can be refused is settled here."""

import os
import re
import time
from dataclasses import dataclass, replace
from pathlib import Path

from classifiers.base.errors import BadInput, warn
from classifiers.base.text import check_request
from classifiers.classification import Classification, ClassificationLike, Classifier
from classifiers.draft import read_classification
from classifiers.llm.backends import with_agent
from classifiers.rules import asks_only_for_diagnosis, classify_by_rules, refers_back
from classifiers.rules.topics import subject_slug
from classifiers.scope import Scope
from classifiers.stage import accept, classify, classify_follow_up
from statemachine import plans
from statemachine.config import Settings
from statemachine.flows import PREPARATION, flow_for, named_workflow, owes_a_change
from statemachine.folders import specs_root
from statemachine.follow_ups import carry_over, open_plan
from statemachine.plans.search import plan_at, plan_named_in
from statemachine.record import Record, now
from statemachine.storage.store import Store
from statemachine.suites.detect import detect_test_command, other_suites

_PLAN_USERS = (Scope.RESEARCH_AND_REVISE, Scope.FULL_IMPLEMENTATION, Scope.IMPLEMENT_ONLY)
_MAY_BE_SMALL = (Scope.FULL_IMPLEMENTATION, Scope.DEBUG_ONLY)
_OF_A_PLAN = re.compile(r"(?i)\b(?:plan|phase|step|task)")


@dataclass(frozen=True)
class Request:
    """What a caller asks for. The fields are `sm_init`'s arguments."""

    description: str
    command: str = "coordinate"
    classification: ClassificationLike | None = None
    scope: str | None = None
    plan: str | os.PathLike[str] | None = None
    quick: bool = False
    fallback: bool = False
    workflow: str | None = None
    size: str | None = None  # As given with the request, which outranks the key `size`.
    usual_size: str = "large"  # What holds when neither is set.


def draft(
    request: Request,
    settings: Settings,
    root: Path,
    *,
    classifier: Classifier | None = None,
    traceless: bool = False,
    earlier: Record | None = None,
) -> Record:
    """Work out the workflow that `request` needs in the project `root`, without creating it.

    Its `folder` has no number yet, unless it follows an `earlier` workflow and shares that one's.
    If `traceless`, even the log and the cache are left alone.
    """
    text = check_request(request.description)
    if not isinstance(request.command, str) or not request.command.isprintable():
        raise BadInput("A command's name is one line of text.", "Pass one such as 'coordinate'.")
    specs = specs_root(root, settings.specs_dir)
    plan = None if request.plan is None else plan_at(request.plan, root)
    name, named = _named_by(request, settings)
    store = Store.of(root)
    home = None if traceless else store.home
    classification = _classify(request, named, settings, home, classifier, earlier)
    scope = classification.workflow_type
    if plan is None and scope in _PLAN_USERS and not request.quick:
        plan = plan_named_in(text, root, specs, any_document=scope is Scope.RESEARCH_AND_REVISE)
    is_small = _is_small(request, classification, settings)
    is_aside = request.quick or (is_small and _stands_alone(text, classification))
    if plan is None and earlier and scope in (*_PLAN_USERS, *_MAY_BE_SMALL) and not is_aside:
        plan = open_plan(earlier)
    short = request.quick or (plan is None and is_small)
    subject = subject_slug(text)
    record = Record(
        id=_unused_id(subject, store),
        description=text,
        command=request.command,
        scope=scope,
        flow=flow_for(scope, settings, name=name, short=short, has_plan=plan is not None),
        classification=classification,
        settings=settings,
        workdir=str(root),
        folder=str((specs / subject).relative_to(root)),
        created_at=now(),
        updated_at=now(),
        size="small" if short else "large" if scope.changes_code else None,
        quick=request.quick,
        diagnosis_only=asks_only_for_diagnosis(text),
    )
    record.plan = record.given_plan = record.relative(plan) if plan else None
    if plan and not short and not record.flow.has(PREPARATION[-1]):
        plans.read_plan(plan)
    if earlier:
        carry_over(earlier, record)
    record.notices = _cautions(
        record, root, is_guessed=request.classification is None and not named
    )
    if earlier and earlier.flow.edits and record.flow.edits and not earlier.verified:
        record.notices.append(f"{earlier.id} is not verified, and the new proof will not cover it.")
    for notice in record.notices:
        warn(notice)
    return record


def _unused_id(subject: str, store: Store) -> str:
    """A worktree is named after the id before the workflow is saved, so it must be free by now."""
    stem = f"{time.strftime('%Y%m%d')}-{subject.replace('_', '-')}"
    while store.has(workflow_id := f"{stem}-{os.urandom(2).hex()}"):
        continue
    return workflow_id


def _named_by(request: Request, settings: Settings) -> tuple[str | None, Scope | None]:
    """Return the workflow and the scope that the caller chose, if they did."""
    scope = None if request.scope is None else Scope.parse(request.scope)
    name, counts_as = None, None
    if request.workflow is not None:
        name, counts_as = named_workflow(request.workflow, settings)
        if scope not in (None, counts_as) and counts_as.changes_code != (
            scope and scope.changes_code
        ):
            raise BadInput(
                f"The workflow {name} is {counts_as}, not {scope}.", "Leave --scope out."
            )
    scope = scope or counts_as
    if request.quick and scope not in (None, Scope.FULL_IMPLEMENTATION):
        raise BadInput(f"--quick is a full-implementation, not {scope}.", "Give one or the other.")
    return name, Scope.FULL_IMPLEMENTATION if request.quick else scope


def _is_small(request: Request, classification: Classification, settings: Settings) -> bool:
    scope, text = classification.workflow_type, request.description
    is_named = request.scope is not None or request.workflow is not None
    is_sizeless = request.classification is not None and classification.size is None
    if scope not in _MAY_BE_SMALL or (request.size is None and (is_named or is_sizeless)):
        return False
    if scope is Scope.DEBUG_ONLY and asks_only_for_diagnosis(text):
        return False
    if (size := settings.size or request.usual_size) != "auto":
        return size == "small"
    if (classify_by_rules(text) if is_named else classification).size != "small":
        return False
    full, short = (flow_for(scope, settings, short=each) for each in (False, True))
    left_out = {*full.route, *(s.name for s in full.steps)} - {
        *short.route,
        *(s.name for s in short.steps),
    }
    return left_out.isdisjoint(settings.ask_before)


def _stands_alone(text: str, classification: Classification) -> bool:
    """Tell a small request of its own, such as a typo, from one to carry out the earlier plan."""
    return classification.size == "small" and not (refers_back(text) or _OF_A_PLAN.search(text))


def _cautions(record: Record, root: Path, *, is_guessed: bool) -> list[str]:
    """Speak up where a person would otherwise count on something that never happens."""
    settings, flow, cautions = record.settings, record.flow, []
    if is_guessed and not record.continues and refers_back(record.description):
        cautions.append("This seems to lean on earlier work, which only `wfsm continue` keeps.")
    listed = {name for own in settings.workflows.values() for name in own.steps}
    cautions += [
        f"[steps.{name}] never runs: give it `after`, or list it in one of [workflows]."
        for name, own in settings.steps.items()
        if not own.after and name not in listed
    ]
    if not record.scope.changes_code:
        return cautions
    if not flow.edits and owes_a_change(record.scope, flow, settings):
        cautions.append(f"{flow.name} has no step here that makes the change that is asked for.")
    places = {*flow.route, *(step.name for step in flow.steps)}
    if settings.ask_before and places.isdisjoint(settings.ask_before):
        cautions.append(f"This route has no {' or '.join(settings.ask_before)} to ask before.")
    if (settings.require_tests or settings.checks) and not flow.has("test"):
        cautions.append(f"{flow.name} never runs the tests here, so it cannot end verified.")
    tested = root / settings.folders.get("tests", "")
    if settings.test_command == detect_test_command(tested) and (others := other_suites(tested)):
        cautions.append(
            f"The tests are `{settings.test_command}`, and not `{'` or `'.join(others)}`. "
            "To change that, set test_command."
        )
    return cautions


def _classify(
    request: Request,
    named: Scope | None,
    settings: Settings,
    home: Path | None,
    classifier: Classifier | None,
    earlier: Record | None,
) -> Classification:
    text, given = request.description, request.classification
    stage = with_agent(replace(settings.classifier, home=home), settings.agent)
    if named:
        given = _as_named(request, named)
    if given is not None:
        return accept(text, given, settings=stage, fallback=request.fallback)
    if earlier and classifier is None:
        return classify_follow_up(
            text, [*earlier.earlier_requests, earlier.description][0], settings=stage
        )
    return classify(text, classifier=classifier, settings=stage)


def _as_named(request: Request, scope: Scope) -> Classification:
    """A scope that the caller named outranks a classification, which may still give the topics."""
    topics = Classification(scope)
    if request.classification is not None:
        try:
            topics = read_classification(request.classification, request.description)
        except BadInput:
            if not request.fallback:
                raise
    reasoning = f"The caller chose {'--quick' if request.quick else scope}."
    return replace(
        topics, workflow_type=scope, confidence=1.0, reasoning=reasoning, alternatives=()
    )
