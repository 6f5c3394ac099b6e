"""Checkpoints that a release wrote open, whole, in this version. Never edit the samples."""

import json
from typing import get_args

import pytest

from statemachine import State, sm_load
from statemachine.record import PauseKind, Status
from tests.support.programs import REPO
from tests.support.work import PLAN, drive

SAMPLES = {
    listing.with_name(f"{name}.json"): fields
    for listing in sorted(REPO.glob("tests/data/checkpoints/*/expected.json"))
    for name, fields in json.loads(listing.read_bytes()).items()
}
each_sample = pytest.mark.parametrize(
    "sample", SAMPLES, ids=lambda path: f"{path.parent.name}-{path.stem}"
)


def open_in_store(project, sample, content):
    """The samples come from /project. Their workflows follow the store to this one."""
    for folder in ("active", "checkpoints"):
        (project / ".wfsm" / folder).mkdir(parents=True)
    (project / f".wfsm/checkpoints/{SAMPLES[sample]['id']}.json").write_bytes(content)
    return sm_load(SAMPLES[sample]["id"])


def test_there_is_a_sample_of_every_state_status_and_pause():
    def seen(field):
        return {fields[field] for fields in SAMPLES.values()}

    assert seen("state") == set(State)
    assert seen("status") == set(get_args(Status))
    assert seen("pause_kind") == {None, *get_args(PauseKind)}


@each_sample
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"], ids=["sealed", "validated"])
def test_a_sample_opens_with_every_field_that_it_had(project, sample, line_end):
    workflow = open_in_store(project, sample, sample.read_bytes().replace(b"\n", line_end))

    tasks = [{"id": t.id, "role": t.role, "output": str(t.output)} for t in workflow.next()]
    found = workflow.to_dict() | {"history": workflow.history(), "tasks": tasks}
    found = json.loads(json.dumps(found).replace(str(project), "/project"))
    had = SAMPLES[sample]["classification"]
    found["classification"] = {name: found["classification"][name] for name in had}
    assert {name: found[name] for name in SAMPLES[sample]} == SAMPLES[sample]


@each_sample
def test_a_sample_imports_to_the_same_place(sample):
    workflow = sm_load(sample)

    for name in ("id", "description", "scope", "state", "status", "rounds", "verified"):
        assert getattr(workflow, name) == SAMPLES[sample][name]


@pytest.mark.parametrize(
    "sample",
    [path for path in SAMPLES if path.stem in list(State)],
    ids=lambda path: f"{path.parent.name}-{path.stem}",
)
def test_a_sample_of_each_state_goes_on_to_the_end(project, sample):
    workflow = open_in_store(project, sample, sample.read_bytes())
    for output in filter(None, (workflow.plan, *(task.output for task in workflow.next()))):
        output.parent.mkdir(parents=True, exist_ok=True)
    if workflow.state not in ("initialize", "research", "plan"):
        workflow.plan.write_text(PLAN)

    # The samples come without their snapshots, which a proof of format 2 needs once work has begun.
    can_be_proved = sample.parent.name == "format_1" or workflow.state in (
        *list(State)[:3],
        "complete",
    )

    drive(workflow)

    assert (workflow.status, workflow.verified) == ("complete", can_be_proved)
