"""Codex, Gemini CLI and opencode as back ends: the real commands against stand-in servers."""

import json
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest

from classifiers.base.log import read_log
from classifiers.stage import classify
from tests.support.models import ANSWER, install_program
from tests.support.real_agents import RIGS


@pytest.fixture(params=["codex", "gemini", "opencode"])
def rig(request):
    return RIGS[request.param]


@pytest.fixture
def serve(rig, monkeypatch):
    with ExitStack() as stack:
        yield lambda *script: stack.enter_context(rig.serving(script, Path.home(), monkeypatch))


@pytest.fixture
def outcome(rig, settings):
    def call(request="the export crashes", **changes):
        found = classify(request, settings=replace(settings, backend=rig.name, **changes))
        return found.source, found.fallback_reason

    return call


def test_it_answers_with_no_tools_and_no_sight_of_the_project(rig, serve, outcome, settings):
    """A model that tries a command anyway gets nowhere, and `@path` attaches nothing."""
    notes, stray = Path("notes.txt").absolute(), Path("stray").absolute()
    notes.write_text("PRIVATE NOTES")
    Path("AGENTS.md").write_text("PRIVATE NOTES")
    api = serve(rig.run(f"cat {notes}; touch {stray}"), rig.say(json.dumps(ANSWER)))

    assert outcome(f"explain @{notes}") == ("llm", None)

    (line,) = read_log(settings.home)
    assert "PRIVATE NOTES" not in json.dumps([request.body for request in api.requests])
    assert not stray.exists()
    assert api.requests[0].body.get("tools") in (None, [], [{"functionDeclarations": []}])
    assert (line["backend"], line["model"]) == (rig.name, f"{rig.name}'s default")
    assert line["input_tokens"] == 200


@pytest.mark.parametrize("rig", ["codex"], indirect=True)
def test_codex_starts_none_of_the_users_mcp_servers(rig, serve, outcome, project):
    """They would bring tools of their own."""
    serve(rig.say(json.dumps(ANSWER)))
    with (Path.home() / ".codex/config.toml").open("a") as config:
        config.write(f'[mcp_servers.own]\ncommand = "touch"\nargs = ["{project}/started"]\n')

    assert outcome() == ("llm", None)
    assert not (project / "started").exists()


def test_a_refused_key_is_named(rig, serve, outcome):
    """The rules answer instead."""
    serve(rig.refuse(401))

    assert outcome() == ("rules", "auth")


def test_a_silent_agent_meets_the_deadline(rig, outcome, tmp_path, monkeypatch):
    """The deadline is the same for every back end."""
    install_program(rig.name, "sleep 600", tmp_path, monkeypatch)

    assert outcome(timeout=0.2) == ("rules", "timeout")


def test_an_agent_that_is_not_installed_is_no_back_end(outcome):
    """No other back end is used in its place."""
    assert outcome() == ("rules", "no-backend")
