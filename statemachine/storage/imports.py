"""Bringing a checkpoint from elsewhere into this project's store.

The file may be a stranger's. It brings its place in the workflow, but none of its settings, since
some are commands, and no path outside this project.
"""

import hashlib
import os
from dataclasses import replace
from pathlib import Path

from classifiers.base.errors import warn
from classifiers.base.project import project_root
from classifiers.base.text import read_text, slugify
from classifiers.draft import read_classification
from classifiers.rules import asks_only_for_diagnosis
from classifiers.rules.topics import subject_slug
from classifiers.scope import Scope
from statemachine import assignments, moves
from statemachine.config import Settings
from statemachine.flows import flow_for
from statemachine.folders import new_folder, specs_root
from statemachine.record import Baseline, Record, Visit, now
from statemachine.settings import load_settings
from statemachine.states import COMPLETE, State
from statemachine.storage import checkpoint
from statemachine.storage.legacy import OldRun, read_old_run
from statemachine.storage.store import Store
from statemachine.workflow import Workflow


def import_checkpoint(path: Path, store: Store) -> Workflow:
    """Import the file at `path`, or open the workflow that it has already become."""
    return import_text(read_text(path, limit=checkpoint.MAX_CHECKPOINT_BYTES), path, store)


def import_text(text: str, path: Path, store: Store) -> Workflow:
    root = Path(project_root())
    if checkpoint.is_ours(text):
        record = _from_ours(checkpoint.decode(text.encode(), path), root)
    else:
        record = _from_original(read_old_run(text, str(path)), root)
    theirs, record.settings = record.settings, load_settings({}, root=root)
    # A custom step keeps its prompt, and has a `check` only if this project gives it one.
    for name, step in theirs.steps.items():
        own = record.settings.steps.get(name, step)
        record.settings.steps[name] = replace(step, check=None if own is step else own.check)
    specs = specs_root(root, record.settings.specs_dir)
    with store.lock(record.id):
        if store.has(record.id):
            return Workflow(store, store.load(record.id))
        with new_folder(specs, _subject(record.description)) as folder:
            record.folder, record.home = record.relative(folder), str(store.home)
            known = len(record.notices)
            assignments.settle_if_possible(record)
            store.save(record)
    for notice in record.notices[known:]:
        warn(notice)
    return Workflow(store, record)


def _from_ours(theirs: Record, root: Path) -> Record:
    def here(path: str | None) -> str | None:
        return _inside(root, path)

    topics = theirs.classification.research_topics
    safe = [replace(t, filename_slug=slugify(t.filename_slug) or "topic") for t in topics]
    visit = theirs.visit
    return replace(
        theirs,
        classification=replace(theirs.classification, research_topics=tuple(safe)),
        workdir=str(root),
        home="",
        driver="caller",
        branch=None,
        base=None,
        worktree=None,
        head=[],
        ticket=None,
        shared=None,
        parcel=None,
        usage=replace(theirs.usage, sessions={}),
        given_plan=here(theirs.given_plan),
        plan=here(theirs.plan),
        artifacts=[replace(a, path=path) for a in theirs.artifacts if (path := here(a.path))],
        visit=Visit(
            visit.step,
            settled=visit.outcome is not None,
            note=visit.note,
            outcome=visit.outcome,
            failed=visit.failed,
        ),
        # Snapshots and test runs stay behind in the other store.
        baseline=theirs.baseline and Baseline(None, theirs.baseline.tests, theirs.baseline.report),
        done=dict.fromkeys(theirs.done),
        tests="not-run" if theirs.tests == "running" else theirs.tests,
    )


def _from_original(old: OldRun, root: Path) -> Record:
    # The same run gets the same id, however its file was saved and wherever it lies.
    identity = hashlib.blake2b(ascii(old).encode(), digest_size=4).hexdigest()
    plan = _inside(root, old.plan)
    record = Record(
        id=f"imported-{_subject(old.description).replace('_', '-')}-{identity}",
        description=old.description,
        command=old.command,
        scope=old.scope,
        flow=flow_for(old.scope, Settings()),
        classification=read_classification(
            {"reasoning": "Imported from the bash original.", **old.classification},
            old.description or "imported workflow",
        ),
        settings=Settings(),
        workdir=str(root),
        folder="",
        created_at=now(),
        updated_at=now(),
        state=old.state,
        completed_states=list(old.completed_states),
        status="complete" if old.state is COMPLETE else "abandoned" if old.abandoned else "active",
        diagnosis_only=asks_only_for_diagnosis(old.description),
        given_plan=None if old.scope is Scope.FULL_IMPLEMENTATION else plan,
        plan=plan,
        # The original asked for no evidence, so nothing that it did is vouched for.
        unchecked=[state for state in State if state.phase < old.state.phase],
    )
    moves.join_at_state(record)
    return record


def _subject(description: str) -> str:
    return subject_slug(description) if description.strip() else "workflow"


def _inside(root: Path, path: str | None) -> str | None:
    """Return `path`, from the root, if it is a file in this project."""
    if not path or not os.path.isfile(root / path):
        return None
    real = Path(os.path.realpath(root / path))
    return str(real.relative_to(root)) if root in real.parents else None
