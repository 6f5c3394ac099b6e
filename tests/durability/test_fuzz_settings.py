"""Whatever is in `wfsm.toml`, a workflow starts and works, or there is a clear error."""

import json
from dataclasses import fields
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from classifiers.settings import ClassifierSettings
from statemachine.config import BUILT_IN, RoleSettings, Settings, StepSettings
from tests.durability import team
from tests.durability.journey import INIT, LONG, call, do_tasks, done, new_project

pytestmark = pytest.mark.usefixtures("jobs_in_process")

KEYS = [
    *(each.name for each in fields(Settings)),
    *(f"classifier.{each.name}" for each in fields(ClassifierSettings)),
    *(f"roles.researcher.{each.name}" for each in fields(RoleSettings)),
    *(f"steps.audit.{each.name}" for each in fields(StepSettings)),
    *("checks.lint", "checks.tests", 'checks."a/b"', "steps.audit", "steps.plan.kind"),
    *("workflows.own", "workflows.own.steps", "workflows.full-implementation.steps"),
    *("roles.researcher", "roles.nobody.prompt", "Max-Rounds", '""'),
]
VALUES = [
    *("0", "1", "-1", "0.5", "1e400", "nan", "inf", "9" * 30, "0x" + "f" * 5000, "true", "false"),
    *('""', '" "', '"x"', '"3"', '"plan"', '"."', '".."', '"a/b"', '".wfsm"', '"wfsm.toml"', '"{"'),
    *('"\\u0000"', '"a\\nb"', f'"{"x" * 300}"', "1979-05-27", "07:32:00", "[]", "[1]", '["plan"]'),
    *('["\\u0000"]', "[[]]", "[{}]", "{}", "{a = 1}", "", '"', "[", "x"),
]
tables = st.dictionaries(st.sampled_from(KEYS), st.sampled_from(VALUES), min_size=1, max_size=2)
texts = tables.map(lambda table: "".join(f"{key} = {value}\n" for key, value in table.items()))
files = st.builds(str.encode, texts, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))


@settings(max_examples=2000 if LONG else 40)
@example(b"jobs = 0x" + b"f" * 5000)
@given(files | st.binary())
def test_any_settings_file_gives_a_working_workflow_or_a_clear_error(content):
    with new_project():
        Path("wfsm.toml").write_bytes(content)

        reply = call(*INIT)

        if reply.error:
            assert reply.code == 2 or reply.error["code"] == "os-error", reply.error
            assert reply.error["hint"]
            assert "\n" not in reply.error["message"]
            assert not Path(".wfsm/checkpoints").exists()
        else:
            call("advance")
            do_tasks()
            assert call("advance").code in (0, 3)
            assert done("status")["id"] == reply.data["id"]


names = st.sampled_from([*BUILT_IN, *team.REVIEWERS[1:], "changelog", "audit"])
own_steps = st.fixed_dictionaries(
    {"kind": st.sampled_from(["report", "edit", "review"]), "prompt": st.just("Do it.")},
    optional={"after": names, "check": st.sampled_from(["true", "false", "echo >> app.py"])},
)
# Most shuffles cannot run, so half of the lists keep the built-in steps in their order.
orders = st.lists(names, max_size=5) | st.lists(names, max_size=6, unique=True).map(
    lambda listed: [
        ordered.pop(0) if name in BUILT_IN else name
        for ordered in [[each for each in BUILT_IN if each in listed]]
        for name in listed
    ]
)


@settings(max_examples=1000 if LONG else 10)
@given(st.tuples(*[own_steps] * 4), orders, st.lists(names, max_size=1), st.sampled_from(team.ACTS))
def test_any_workflow_of_a_team_is_refused_at_once_or_comes_to_an_end(steps, order, skip, act):
    lines = [f"skip = {json.dumps(skip)}", f"workflows.own.steps = {json.dumps(order)}"]
    for name, step in zip(("critique", "security", "changelog", "audit"), steps, strict=True):
        lines += [f"steps.{name}.{key} = {json.dumps(value)}" for key, value in step.items()]
    with new_project():
        Path("wfsm.toml").write_text("\n".join(["max_rounds = 2", *lines]))

        reply = call("init", "rename the setting", "--workflow", "own", "--test-command", "true")

        if reply.error:
            assert (reply.code, reply.error["code"]) == (2, "bad-setting")
            return
        for _ in range(60):
            if (workflow := reply.data)["status"] == "complete":
                break
            for task in workflow.get("tasks", []):
                team.do_task(task, "well" if act == "ask" else act)
            reply = call("approve" if workflow["pause_kind"] else "advance")
            assert not reply.error, reply.error
        assert workflow["status"] == "complete"
        assert workflow["rounds"] <= 2
