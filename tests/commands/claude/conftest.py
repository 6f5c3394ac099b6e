import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from commands.claude import hook as hook_module
from commands.claude.install import marketplace_folder, write_plugin
from statemachine import sm_load
from tests.support.mock_api import MockAPI

SESSION = "5f0c3c1e-7d0a-4b7e-9a55-0c2f6f6f0a01"


@pytest.fixture
def in_conversation(wfsm, monkeypatch):
    """Run a command line as a conversation's Bash tool does."""

    def call(*arguments, session=SESSION):
        with monkeypatch.context() as patch:
            patch.setenv("CLAUDE_CODE_SESSION_ID", session)
            return wfsm(*arguments)

    return call


@pytest.fixture
def start(in_conversation):
    """Start a workflow in the conversation, and take it into its first state."""

    def call(*flags, session=SESSION):
        flags = ("--scope", "full-implementation", *flags, "--json")
        workflow = sm_load(
            in_conversation("init", "add exports", *flags, session=session).json["id"]
        )
        workflow.advance()
        return workflow

    return call


@pytest.fixture
def raw_hook(capfd, monkeypatch):
    """Give bytes to `wfsm hook` in this process, and return its reply or None."""

    def call(data):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        capfd.readouterr()
        code = hook_module.main()
        out, err = capfd.readouterr()
        assert (code, err) == (0, "")
        return json.loads(out) if out else None

    return call


@pytest.fixture
def hook(raw_hook):
    """Send one event, by default of the conversation and from the current folder."""

    def call(name, **fields):
        event = {"session_id": SESSION, "cwd": str(Path.cwd()), "hook_event_name": name} | fields
        return raw_hook(json.dumps(event).encode())

    return call


@pytest.fixture
def use(hook):
    """Return the decision on a tool call, or None if the hook has none."""

    def call(tool, **given):
        given = {name: str(value) for name, value in given.items()}
        reply = hook("PreToolUse", tool_name=tool, tool_input=given)
        return reply and reply["hookSpecificOutput"]["permissionDecision"]

    return call


@pytest.fixture
def plugin():
    """The plugin's folder, installed but not registered."""
    write_plugin(marketplace_folder())
    return marketplace_folder() / "plugin"


@pytest.fixture
def chat(claude, plugin, use_api, monkeypatch):
    """Type a prompt into the real `claude`, whose model is `script`. Return (result, requests)."""
    begun = []

    def call(prompt, script, *options, with_plugin=True):
        argv = [claude, "-p", prompt, "--output-format", "json", "--permission-mode", "acceptEdits"]
        argv += ["--resume" if begun else "--session-id", SESSION, "--max-turns", "60"]
        argv += ["--plugin-dir", str(plugin)] if with_plugin else []
        begun.append(prompt)
        monkeypatch.setenv("CLAUDE_CODE_MAX_RETRIES", "0")  # A script that breaks fails at once.
        with MockAPI(script) as api:
            use_api(api)
            done = subprocess.run(
                [*argv, *options], stdin=subprocess.DEVNULL, capture_output=True, timeout=300
            )
        assert done.returncode == 0, (done.stdout, done.stderr)
        return json.loads(done.stdout), [request.body for request in api.requests]

    return call
