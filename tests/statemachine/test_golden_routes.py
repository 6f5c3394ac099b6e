"""Each route gives a program what 1.0 gave it. `routes_1_0.json` was recorded from that release."""

import json
import re

import pytest

from statemachine import sm_init
from tests.support.programs import REPO
from tests.support.work import PLAN, do

ROUTES = {
    "research-only": {"scope": "research-only"},
    "research-and-plan": {"scope": "research-and-plan"},
    "research-and-revise": {"scope": "research-and-revise", "plan": "plan.md"},
    "full-implementation": {"scope": "full-implementation"},
    "planned": {"scope": "full-implementation", "plan": "plan.md"},
    "quick": {"quick": True},
    "debug-only": {"scope": "debug-only"},
    "implement-only": {"scope": "implement-only", "plan": "plan.md"},
    "test-and-debug": {"scope": "test-and-debug"},
}
UNSTABLE = ("id", "created_at", "updated_at", "checkpoint", "classification")


def walk(root, options):
    """Drive one route, and return its moves, its tasks and its final fields."""
    (root / "plan.md").write_text(PLAN)
    workflow, tasks = sm_init("the cache", test_command="true", **options), []
    while workflow.advance() or workflow.status == "active":
        for task in do(workflow):
            sections = re.findall(
                r"(?m)^## (?:The request|Your task|Read first|Output)$", task.prompt
            )
            tasks.append([workflow.state, task.id, str(task.output), sections])
    story = {
        "moves": [f"{move['from']} → {move['to']}" for move in workflow.history()],
        "tasks": tasks,
        "fields": {
            name: value for name, value in workflow.to_dict().items() if name not in UNSTABLE
        },
    }
    return json.loads(json.dumps(story).replace(str(root), "/project"))


@pytest.mark.parametrize("name", ROUTES)
@pytest.mark.detached_jobs
def test_a_route_has_the_moves_tasks_and_fields_that_it_had(repo, name):
    golden = json.loads((REPO / "tests/data/routes_1_0.json").read_bytes())[name]

    found = walk(repo, ROUTES[name])

    if name == "debug-only":  # It has gained a review.
        assert found["tasks"].pop()[:2] == ["debug", "reviewer-1"]
        found["fields"] |= {"review": None, "artifacts": found["fields"]["artifacts"][:-1]}
    assert found["moves"] == golden["moves"]
    assert [task[:3] for task in found["tasks"]] == [task[:3] for task in golden["tasks"]]
    assert all(
        set(old[3]) <= set(new[3]) for old, new in zip(golden["tasks"], found["tasks"], strict=True)
    )
    assert {key: found["fields"][key] for key in golden["fields"]} == golden["fields"]
