"""Starting a workflow. Everything that can be refused is settled before anything is created."""

import os
import time
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from classifiers.base.errors import BadInput, warn
from classifiers.base.files import locked
from classifiers.base.project import project_root
from classifiers.base.text import check_request
from classifiers.classification import Classification, ClassificationLike, Classifier
from classifiers.draft import read_classification
from classifiers.rules import asks_only_for_diagnosis
from classifiers.rules.topics import subject_slug
from classifiers.scope import Scope
from classifiers.stage import accept, classify
from statemachine.folders import new_folder, specs_root
from statemachine.record import Driver, Record, Settings, now
from statemachine.settings import load_settings
from statemachine.states import IMPLEMENT, State, route_for
from statemachine.steps.plan import read_plan
from statemachine.steps.plan_search import plan_at, plan_named_in
from statemachine.storage.store import Store
from statemachine.workflow import Workflow

_PLAN_USERS = (Scope.RESEARCH_AND_REVISE, Scope.FULL_IMPLEMENTATION, Scope.IMPLEMENT_ONLY)


def sm_init(
    description: str,
    command: str = "coordinate",
    classification: ClassificationLike | None = None,
    *,
    scope: str | None = None,
    plan: str | os.PathLike[str] | None = None,
    quick: bool = False,
    fallback: bool = False,
    mode: str | None = None,
    classifier: Classifier | None = None,
    **settings: object,
) -> Workflow:
    """Classify a request and start its workflow, in the state `initialize`.

    With a `classification`, a `scope` or `quick`, no classifier is called; `fallback` then lets
    the rules answer in place of a classification that is invalid or unsure. Other keywords are
    settings, named as in `wfsm.toml`.
    """
    if settings.get("branch") or settings.get("worktree"):
        raise BadInput("sm_init does not run git.", "Use `wfsm init` with --branch or --worktree.")
    request = Request(description, command, classification, scope, plan, quick, fallback)
    settled = load_settings(settings, mode=mode)
    if settled.branch or settled.worktree:
        warn("sm_init does not run git, so `branch` and `worktree` in wfsm.toml do nothing here.")
        settled.branch = settled.worktree = False
    return create(draft(request, settled, classifier=classifier))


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


def draft(
    request: Request,
    settings: Settings,
    *,
    classifier: Classifier | None = None,
    traceless: bool = False,
) -> Record:
    """Work out the workflow that `request` needs, without creating it.

    Its `folder` has no number yet. If `traceless`, even the log and the cache are left alone.
    """
    text, root = check_request(request.description), Path(project_root())
    if not isinstance(request.command, str) or not request.command.isprintable():
        raise BadInput("A command's name is one line of text.", "Pass one such as 'coordinate'.")
    specs = specs_root(root, settings.specs_dir)
    plan = None if request.plan is None else plan_at(request.plan, root)
    classification = _classify(request, settings, classifier, traceless)
    scope = classification.workflow_type
    if plan is None and scope in _PLAN_USERS and not request.quick:
        plan = plan_named_in(text, root, specs, any_document=scope is Scope.RESEARCH_AND_REVISE)
    route = route_for(scope, quick=request.quick, has_plan=plan is not None)
    if plan and route[0] is IMPLEMENT and scope in _PLAN_USERS and not request.quick:
        read_plan(plan)
    _warn_of_idle_settings(settings, scope, route)
    subject = subject_slug(text)
    return Record(
        id=f"{time.strftime('%Y%m%d')}-{subject.replace('_', '-')}-{os.urandom(2).hex()}",
        description=text,
        command=request.command,
        scope=scope,
        route=route,
        classification=classification,
        settings=settings,
        workdir=str(root),
        folder=str(specs / subject),
        created_at=now(),
        updated_at=now(),
        quick=request.quick,
        diagnosis_only=asks_only_for_diagnosis(text),
        given_plan=str(plan) if plan else None,
        plan=str(plan) if plan else None,
    )


def create(drafted: Record, *, driver: Driver = "caller") -> Workflow:
    """Give a draft its folder and an id that no other workflow has, and save it."""
    store, unnumbered = Store.find(), Path(drafted.folder)
    specs = unnumbered.parent.relative_to(drafted.workdir)
    # Worktrees get merged, so their numbers must differ from each other's too.
    with (
        locked(store.worktrees) if store.worktrees.is_dir() else nullcontext(),
        new_folder(unnumbered.parent, unnumbered.name, _elsewhere(store, specs)) as folder,
    ):
        record = replace(drafted, folder=str(folder), driver=driver)
        while True:
            with store.lock(record.id):
                if not store.has(record.id):
                    store.save(record)
                    return Workflow(store, record)
            record.id = record.id[:-4] + os.urandom(2).hex()


def _elsewhere(store: Store, specs: Path) -> list[Path]:
    return [checkout / specs for checkout in (Path(project_root()), *store.worktrees.glob("*"))]


def _warn_of_idle_settings(settings: Settings, scope: Scope, route: list[State]) -> None:
    """Speak up where a person would otherwise count on a safeguard that never acts."""
    if not scope.changes_code:
        return
    if settings.ask_before and set(settings.ask_before).isdisjoint(route):
        warn(f"This route has no {' or '.join(settings.ask_before)} to ask before.")
    if settings.require_tests and scope is Scope.IMPLEMENT_ONLY:
        warn("implement-only never runs the tests. A full-implementation with --plan does.")


def _classify(
    request: Request, settings: Settings, classifier: Classifier | None, traceless: bool
) -> Classification:
    stage = replace(settings.classifier, home=None if traceless else Store.find().home)
    named = None if request.scope is None else Scope.parse(request.scope)
    if request.quick and named not in (None, Scope.FULL_IMPLEMENTATION):
        raise BadInput(f"--quick is a full-implementation, not {named}.", "Give one or the other.")
    given = request.classification
    if request.quick or named:
        given = _named(request, named or Scope.FULL_IMPLEMENTATION)
    if given is None:
        return classify(request.description, classifier=classifier, settings=stage)
    return accept(request.description, given, settings=stage, fallback=request.fallback)


def _named(request: Request, scope: Scope) -> Classification:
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
