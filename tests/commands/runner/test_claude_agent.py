"""The default agent: the real `claude` command, whose tool calls a stand-in server scripts."""

import json
import re
from pathlib import Path

import pytest

from tests.support.mock_api import MockAPI, fault, text, tool
from tests.support.programs import git
from tests.support.scripted_agent import good_output

pytestmark = pytest.mark.usefixtures("claude")

ROLES = {
    "researching": "researcher",
    "planning": "planner",
    "implementing": "implementer",
    "reviewing": "reviewer",
    "fixing": "debugger",
    "documenting": "documenter",
}


@pytest.fixture
def shop(project, monkeypatch):
    """A small project with a failing test, in a folder whose name needs escaping."""
    root = project / "my shop (v2), old"
    root.mkdir()
    monkeypatch.chdir(root)
    (root / "shop.py").write_text("def total(prices):\n    return max(prices)\n")
    (root / "test_shop.py").write_text(
        "from shop import total\n\ndef test_total():\n    assert total([1, 2]) == 3\n"
    )
    (root / "wfsm.toml").write_text("[classifier]\nmode = 'regex-only'\n")
    git("init", "--quiet")
    return root


def playing(**calls):
    """Script a model that makes its role's `calls`, writes its output, and stops."""

    def reply(request):
        messages = request.body["messages"]
        blocks = next(message["content"] for message in messages if message["role"] == "user")
        prompt = blocks if isinstance(blocks, str) else "\n".join(b["text"] for b in blocks)
        role = ROLES[re.search(rf"You are ({'|'.join(ROLES)})", prompt)[1]]
        output = re.search(r"write this file:\n(.*)", prompt)[1]
        content = good_output(role, Path(output))
        steps = [*calls.get(role, ()), tool("Write", file_path=output, content=content)]
        turn = sum(message["role"] == "assistant" for message in messages)
        return steps[turn] if turn < len(steps) else text("Done.")

    return reply


@pytest.mark.parametrize("specs", ["specs", ".claude/specs"])
def test_a_project_with_a_failing_test_is_taken_to_complete(wfsm, use_api, shop, specs):
    (shop / specs).mkdir(parents=True)
    source = str(shop / "shop.py")
    fix = [
        tool("Read", file_path=source),
        tool("Edit", file_path=source, old_string="max", new_string="sum"),
        tool("Bash", command="python3 -m pytest -q"),
    ]

    with MockAPI(playing(debugger=fix)) as api:
        use_api(api)
        outcome = wfsm("run", "add a total", "--scope", "full-implementation", "--json")

    assert (outcome.json["verified"], outcome.json["denied_tools"]) == (True, []), outcome.err
    assert outcome.json["cost_usd"] > 0
    assert len(list((shop / specs).glob("*/*/*.md"))) == 7
    assert "sum(prices)" in (shop / "shop.py").read_text()
    assert any("1 passed" in json.dumps(request.body) for request in api.requests)


def test_a_researcher_may_write_only_its_report_and_denials_are_reported(wfsm, use_api, shop):
    (shop / "secret.txt").write_text("swordfish")
    strays = [
        tool("Write", file_path=str(shop / "stray.py"), content="x"),
        tool("Bash", command="touch stray.txt"),
    ]

    with MockAPI(playing(researcher=strays)) as api:
        use_api(api)
        outcome = wfsm("run", "/cost of @secret.txt", "--scope", "research-only", "--json")

    assert outcome.json["verified"], outcome.err
    assert outcome.json["denied_tools"] == [f"Write({shop}/stray.py)", "Bash(touch stray.txt)"]
    assert list(shop.glob("stray.*")) == []
    assert not any("swordfish" in json.dumps(request.body) for request in api.requests)


def test_a_refused_key_pauses_at_once(wfsm, use_api, shop, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_MAX_RETRIES", "0")

    with MockAPI([fault(401)]) as api:
        use_api(api)
        outcome = wfsm("run", "add a total", "--quick", "--json")

    assert (outcome.code, outcome.json["pause_kind"]) == (3, "task-failed")
    assert len(list(shop.glob(".wfsm/runs/*/implementer-*.log"))) == 1


def test_the_cost_cap_stops_claude_in_the_middle_of_a_task(wfsm, use_api, shop):
    with MockAPI([tool("Glob", pattern="*.py")]) as api:
        use_api(api)
        outcome = wfsm("run", "add a total", "--quick", "--max-cost", "0.003", "--json")

    assert (outcome.code, outcome.json["pause_kind"]) == (3, "cost")
    assert 0.003 <= outcome.json["cost_usd"] < 0.006
