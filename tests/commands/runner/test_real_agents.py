"""Whole runs by the real agents, whose tool calls a stand-in server scripts."""

import json
import re
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.support.mock_api import tool
from tests.support.models import ANSWER
from tests.support.programs import git
from tests.support.real_agents import RIGS
from tests.support.scripted_agent import good_output

ROLES = {
    "researching": "researcher",
    "planning": "planner",
    "implementing": "implementer",
    "reviewing": "reviewer",
    "putting right": "debugger",
    "documenting": "documenter",
}
FIXED = "def total(prices):\n    return sum(prices)\n"
CLAUDE, CODEX = RIGS["claude"], RIGS["codex"]


@pytest.fixture
def shop(project, monkeypatch):
    """A small project with a failing test, in a folder whose name needs escaping."""
    root = project / "my shop (v2), old"
    root.mkdir()
    monkeypatch.chdir(root)
    (root / "old.py").write_text(FIXED.replace("sum", "max"))
    (root / "test_shop.py").write_text(
        "def test_total():\n    from shop import total\n    assert total([1, 2]) == 3\n"
    )
    (root / "wfsm.toml").write_text("[classifier]\nmode = 'regex-only'\n")
    git("init", "--quiet")
    return root


@pytest.fixture
def serve(monkeypatch):
    with ExitStack() as stack:
        yield lambda rig, script: stack.enter_context(rig.serving(script, Path.home(), monkeypatch))


def playing(rig, **calls):
    """Script a model that makes its role's `calls`, writes its output, and stops."""

    def reply(request):
        turns = rig.turns(request)
        asked = max(n for n, (_, text) in enumerate(turns) if "write this file" in text)
        prompt = turns[asked][1]
        role = ROLES[re.search(rf"You are ({'|'.join(ROLES)})", prompt)[1]]
        output = Path(re.search(r"write this file:\n(.*)", prompt)[1])
        steps = [*calls.get(role, ()), rig.write(output, good_output(role, Path("new")))]
        turn = sum(speaker == "assistant" for speaker, _ in turns[asked:])
        return steps[turn] if turn < len(steps) else rig.say("Done.")

    return reply


def fixing(rig, shop):
    return [rig.write(shop / "shop.py", FIXED), rig.run("python3 -m pytest -q")]


@pytest.mark.parametrize("name", RIGS)
def test_a_failing_test_is_taken_to_a_verified_end(wfsm, serve, shop, name):
    """The summary gives tokens for every agent, and dollars where the agent reports them."""
    rig = RIGS[name]
    api = serve(rig, playing(rig, implementer=fixing(rig, shop)))

    outcome = wfsm("run", "add a total", "--quick", "--agent", name)

    assert "complete, verified" in outcome.out, outcome.err
    assert "Denied" not in outcome.out
    assert f"{100 * len(api.requests)} tokens in" in outcome.out
    assert ("at list prices" in outcome.out) == (name in ("claude", "opencode"))
    assert any("1 passed" in json.dumps(request.body) for request in api.requests)


def test_claude_takes_the_whole_route_with_its_outputs_under_its_own_folder(wfsm, serve, shop):
    """Its second phase changes nothing, and is sent back to the same session."""
    (shop / ".claude/specs").mkdir(parents=True)
    still_wrong = [CLAUDE.run("cp old.py shop.py")]
    serve(CLAUDE, playing(CLAUDE, implementer=still_wrong, debugger=fixing(CLAUDE, shop)))

    outcome = wfsm("run", "add a total", "--scope", "full-implementation", "--json")

    assert (outcome.json["status"], outcome.json["denied_tools"]) == ("complete", []), outcome.err
    assert (outcome.json["tests"], outcome.json["review"]) == ("passed", "APPROVED")
    assert "implementer-3 resumed" in outcome.err
    assert len(list(shop.glob(".claude/specs/*/*/*.md"))) >= 7


def test_one_agent_reviews_the_work_of_another_in_a_worktree(wfsm, serve, shop):
    """Each gets its own role's prompt and model."""
    with (shop / "wfsm.toml").open("a") as settings:
        settings.write("[roles.reviewer]\nagent = 'claude'\nmodel = 'claude-haiku-5-5'\n")
    git("add", ".")
    git("commit", "--quiet", "--message", "Start")
    codex = serve(CODEX, playing(CODEX, implementer=[CODEX.write("shop.py", FIXED)]))
    claude = serve(CLAUDE, playing(CLAUDE))

    outcome = wfsm("run", "add a total", "--quick", "--agent", "codex", "--worktree", "--json")

    assert outcome.json["verified"], outcome.err
    assert {request.body["model"] for request in claude.requests} == {"claude-haiku-5-5"}
    assert "You are reviewing" in CLAUDE.prompt(claude.requests[0])
    assert not any("You are reviewing" in CODEX.prompt(request) for request in codex.requests)


def test_a_researchers_denied_calls_are_reported(wfsm, serve, shop):
    """A request that starts like a slash command is only text."""
    strays = [CLAUDE.write(shop / "stray.py", "x"), CLAUDE.run("touch stray.txt")]
    serve(CLAUDE, playing(CLAUDE, researcher=strays))

    outcome = wfsm("run", "/cost of the shop", "--scope", "research-only", "--json")

    assert outcome.json["verified"], outcome.err
    assert outcome.json["denied_tools"] == [f"Write({shop}/stray.py)", "Bash(touch stray.txt)"]


def test_a_retry_and_an_answer_go_on_in_the_same_session(wfsm, serve, shop):
    """The first try writes nothing and the second asks a question. Tokens are counted once."""
    acts = iter([None, "Status: BLOCKED\nWhich shop?\n", None, "Findings.\n", None])

    def reply(request):
        output = re.findall(r"write this file:\n(.*)", CODEX.prompt(request))[-1]
        return CODEX.write(output, text) if (text := next(acts)) else CODEX.say("I looked.")

    api = serve(CODEX, reply)
    wfsm("run", "the shop", "--scope", "research-only", "--agent", "codex")
    wfsm("answer", "The old one.")

    outcome = wfsm("resume")

    assert outcome.code == 0, outcome.err
    assert CODEX.turns(api.requests[-1]).count(("assistant", "I looked.")) == 2
    assert "500 tokens in, 100 out" in outcome.out


def test_a_run_without_an_anthropic_back_end_is_classified_by_its_own_agent(wfsm, serve, shop):
    """The same request to `init` with no agent named would go to the rules."""
    (shop / "wfsm.toml").write_text("[classifier]\ntimeout = 120\n")
    serve(CODEX, [CODEX.say(json.dumps(ANSWER | {"workflow_type": "research-only"}))])

    outcome = wfsm("run", "the shop", "--agent", "codex", "--dry-run", "--json")

    assert outcome.json["classification"]["source"] == "llm"


def test_a_refused_key_pauses_at_once(wfsm, serve, shop):
    """No second try is paid for."""
    serve(CLAUDE, [CLAUDE.refuse(401)])

    outcome = wfsm("run", "add a total", "--quick", "--json")

    assert (outcome.code, outcome.json["pause_kind"]) == (3, "task-failed")
    assert len(list(shop.glob(".wfsm/runs/*/implementer-*.log"))) == 1


def test_the_cost_cap_stops_claude_in_the_middle_of_a_task(wfsm, serve, shop):
    """It is passed by one call at most."""
    serve(CLAUDE, [tool("Glob", pattern="*.py")])

    outcome = wfsm("run", "add a total", "--quick", "--max-cost", "0.003", "--json")

    assert (outcome.code, outcome.json["pause_kind"]) == (3, "cost")
    assert 0.003 <= outcome.json["cost_usd"] < 0.006
