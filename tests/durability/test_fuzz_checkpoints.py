"""Whatever is in a checkpoint, each command gives a result or a clear error."""

import json
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from statemachine import Scope, State
from tests.durability.journey import INIT, LONG, call, do_tasks, done, new_project
from tests.support.programs import REPO

ORIGINALS = [
    json.loads(path.read_text()) for path in sorted(REPO.glob("tests/data/original/[0-9]*.json"))
]
RELEASED = [
    path.read_text().replace('"/project', '"PROJECT')
    for path in sorted(REPO.glob("tests/data/checkpoints/format_1/*.json"))
    if path.stem != "expected"
]
COMMANDS = [
    *(("status",), ("status", "--env"), ("list",), ("history",), ("graph",), ("next",)),
    *(("advance",), ("fail",), ("pause",), ("approve",), ("abandon",), ("resume",), ("stats",)),
    *(("answer", "yes"), ("continue", "now build it"), ("diff",), ("clean", "--dry-run")),
    *(("transition", state) for state in ("plan", "implement", "debug")),
    *(("rewind", state) for state in ("research", "implement", "test")),
    *(("correct", scope) for scope in ("debug-only", "research-and-revise")),
]
# A value that is near to right gets past the types, and reaches the code behind them. No text
# is an absolute path or holds "..", so a mutant can touch nothing outside its project.
VALUES = [
    *(None, True, False, 0, 1, -1, 0.5, 10**30, float("nan"), [], {}, [[]], ["1"], ["9"], [None]),
    *("", " ", ".", "x", "x/y", "x" * 300, "\0", "\ud800", "é\n", "finished", "started"),
    *(
        "active",
        "paused",
        "abandoned",
        "running",
        "passed",
        "reviewer",
        "planner",
        "review",
        "edit",
    ),
    *map(str, (*State, *Scope)),
    {"kind": "rounds", "reason": ""},
]
REMOVE = object()
CUSTOM_STEP = '[steps.notes]\nkind = "edit"\nprompt = "Take notes."\nafter = "implement"\n'

pytestmark = pytest.mark.usefixtures("jobs_in_process")
effort = settings(max_examples=2000 if LONG else 40)
commands = st.lists(st.sampled_from(COMMANDS), max_size=3)


@pytest.fixture
def samples():
    return _samples()


@cache
def _samples():
    """One checkpoint from each step of a workflow, with PROJECT for the project's folder."""
    texts = []
    with new_project() as project:
        Path("wfsm.toml").write_text(CUSTOM_STEP)
        checkpoint = Path(done(*INIT)["checkpoint"])
        while True:
            texts.append(checkpoint.read_text().replace(str(project), "PROJECT"))
            if done("status")["status"] == "complete":
                return texts
            do_tasks()
            done("advance")


def places(value):
    """Yield each (container, key) in a JSON document."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def mutate(data, document):
    for _ in range(data.draw(st.integers(1, 3))):
        part = document.get("wfsm") if data.draw(st.booleans()) else None
        container, key = data.draw(st.sampled_from([*places(part)] or [*places(document)]))
        value = data.draw(st.sampled_from([*VALUES, REMOVE]))
        if value is REMOVE:
            del container[key]
        else:
            container[key] = json.loads(json.dumps(value))
    return json.dumps(document)


def put_in_store(sample, content):
    workflow_id = json.loads(sample)["checkpoint_id"]
    for folder in ("active", "checkpoints"):
        Path(".wfsm", folder).mkdir(parents=True)
    Path(".wfsm/active", workflow_id).touch()
    path = Path(".wfsm/checkpoints", f"{workflow_id}.json")
    path.write_bytes(content)
    return path


def answered(*arguments):
    reply = call(*arguments)
    assert reply.code in ((1, 2) if reply.error else (0, 3))
    assert not reply.error or (reply.error["message"] and reply.error["hint"])
    assert not reply.error or "\n" not in reply.error["message"]
    return reply


def use(command_lines):
    """Run commands on a workflow that opened. None may leave it so that it no longer does."""
    for arguments in [*command_lines, ("advance",)]:
        answered(*arguments)
    workflows = done("list")["workflows"]
    selection = ("--id", workflows[0]["id"])
    for task in done("next", *selection)["tasks"]:
        if Path.cwd() in Path(task["output"]).parents and Path(task["output"]).parent.is_dir():
            Path(task["output"]).write_text("### Phase 1: Work\nIt is done.\n")
    answered("advance", *selection)
    for workflow in workflows:
        done("status", "--id", workflow["id"])


@effort
@given(st.data(), commands)
def test_an_edited_checkpoint_works_or_is_refused_and_left_as_it_is(samples, data, command_lines):
    sample = data.draw(st.sampled_from(samples) | st.sampled_from(RELEASED))
    with new_project() as project:
        content = mutate(data, json.loads(sample.replace("PROJECT", str(project)))).encode()
        path = put_in_store(sample, content)

        if error := answered("status").error:
            assert path.name in error["message"]
            assert answered("advance").error
            assert path.read_bytes() == content
        else:
            use(command_lines)


@effort
@given(st.data(), st.binary(max_size=4), st.integers(0, 10_000))
def test_a_checkpoint_with_damaged_bytes_never_hides_the_others(samples, data, patch, length):
    sample = data.draw(st.sampled_from(samples))
    start = data.draw(st.integers(0, len(sample)))
    with new_project():
        put_in_store(sample, sample.encode()[:start] + patch + sample.encode()[start + length :])
        healthy = done(*INIT)

        assert healthy in done("list")["workflows"]
        assert done("transition", "research", "--id", healthy["id"])["state"] == "research"


@effort
@given(st.data(), commands)
def test_an_import_makes_a_workflow_in_this_project_or_nothing(samples, data, command_lines):
    ours = st.sampled_from(samples + RELEASED).map(json.loads)
    theirs = st.sampled_from(ORIGINALS).map(json.dumps).map(json.loads)
    with new_project() as project:
        content = mutate(data, data.draw(ours | theirs))
        Path("given.json").write_text(content)

        reply = answered("resume", "given.json")

        assert Path("given.json").read_text() == content
        assert len(done("list")["workflows"]) == (0 if reply.error else 1)
        if not reply.error:
            paths = [reply.data["folder"], *(task["output"] for task in reply.data["tasks"])]
            assert all(project in Path(path).resolve().parents for path in paths)
            use(command_lines)


@pytest.mark.parametrize("imported", [False, True])
@pytest.mark.parametrize(
    "edit",
    [
        lambda record: record["visit"].update(tasks=[]),
        lambda record: record["visit"]["tasks"][0].update(output="\0"),
        lambda record: record.update(plan="\ud800"),
    ],
    ids=["no tasks", "NUL in a path", "surrogate in a path"],
)
def test_an_edit_that_passes_the_types_gives_no_traceback_at_any_step(samples, edit, imported):
    for sample in samples:
        with new_project() as project:
            document = json.loads(sample.replace("PROJECT", str(project)))
            if not document["wfsm"]["visit"]["tasks"]:
                continue
            edit(document["wfsm"])
            content = json.dumps(document).encode()
            if imported:
                Path("given.json").write_bytes(content)
            else:
                put_in_store(sample, content)

            if not answered(*(("resume", "given.json") if imported else ("status",))).error:
                use([])
