"""Stand-ins for a model: what it answers, and a `claude` that is a shell script."""

import json
import os
import shlex

from tests.support.mock_api import text

ANSWER = {
    "workflow_type": "research-and-revise",
    "confidence": 0.92,
    "reasoning": "The model's reason.",
    "size": "unknown",
    "research_complexity": 1,
    "research_topics": [
        {"short_name": "Exports", "detailed_description": "How they work", "filename_slug": "ex"}
    ],
    "alternatives": [{"type": "research-only", "confidence": 0.05}],
}


def answer(**changes):
    """A reply of the stand-in server that holds a classification."""
    return text(json.dumps(ANSWER | changes))


def result_line(**fields):
    """What `claude --print --output-format json` prints."""
    return json.dumps({"type": "result", "subtype": "success", "is_error": False} | fields)


def printing(output):
    return f"printf '%s\\n' {shlex.quote(output)}"


def install_claude(script, folder, monkeypatch):
    """Put a `claude` on PATH that runs the shell text `script`."""
    install_program("claude", script, folder, monkeypatch)


def install_program(name, script, folder, monkeypatch):
    program = folder / "stand-in" / name
    program.parent.mkdir(exist_ok=True)
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
