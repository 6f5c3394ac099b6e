"""The plugin's files, and the local marketplace through which Claude Code installs it.

They are generated, because the launcher must name this Python, and because hidden folders and
executable bits do not survive every way of packaging.
"""

import json
import shlex
import sys
from importlib.metadata import version
from pathlib import Path

from classifiers.llm.definitions import INSTRUCTIONS
from commands.claude.edits import EDITING_TOOLS, READING_TOOLS
from commands.claude.handover import CLASSIFIER, STARTERS
from commands.claude.pages import fill

MARKETPLACE = "wfsm-local"
PLUGIN_ID = f"wfsm@{MARKETPLACE}"
PLUGIN_FOLDER = "plugin"
LAUNCHER = f"{PLUGIN_FOLDER}/bin/wfsm"

_DESCRIPTION = "Takes a request through research, plan, code and tests, with evidence at each step."
# The last three have no `name:` in their front matter, which leaves the bare names to Claude Code.
_COMMANDS = (*STARTERS, "status", "resume", "continue")
_MATCHERS = {
    "SessionStart": None,
    "UserPromptSubmit": None,
    "UserPromptExpansion": None,
    "PreToolUse": "|".join((*EDITING_TOOLS, "Bash")),
    "PermissionRequest": "|".join((*EDITING_TOOLS, *READING_TOOLS)),
    "SubagentStop": CLASSIFIER,
    "Stop": None,
}


def render() -> dict[str, bytes]:
    """Return every file by its path from the marketplace's folder."""
    about, owner = {"name": "wfsm", "description": _DESCRIPTION}, {"name": "wfsm"}
    listing = [about | {"source": f"./{PLUGIN_FOLDER}"}]
    marketplace = about | {"name": MARKETPLACE, "owner": owner, "plugins": listing}
    manifest = about | {"version": version("wfsm"), "author": owner}
    files = {
        ".claude-plugin/marketplace.json": _json(marketplace),
        f"{PLUGIN_FOLDER}/.claude-plugin/plugin.json": _json(manifest),
        f"{PLUGIN_FOLDER}/hooks/hooks.json": _json({"hooks": _hooks()}),
        f"{PLUGIN_FOLDER}/agents/workflow-classifier.md": _fill("workflow-classifier.md"),
        **{f"{PLUGIN_FOLDER}/commands/{name}.md": _fill(f"{name}.md") for name in _COMMANDS},
        LAUNCHER: _fill("launcher.sh"),
    }
    return {name: text.encode(errors="surrogateescape") for name, text in files.items()}


def _hooks() -> dict[str, object]:
    # With `args`, no shell reads the path. The plugin's `bin` is not on a hook's PATH.
    command = "${CLAUDE_PLUGIN_ROOT}/bin/wfsm"
    hooks = {"hooks": [{"type": "command", "command": command, "args": ["hook"], "timeout": 10}]}
    return {
        event: [hooks | {"matcher": matcher} if matcher else hooks]
        for event, matcher in _MATCHERS.items()
    }


def _fill(template: str) -> str:
    return fill(
        template,
        delegation="subagents.md",
        INSTRUCTIONS=INSTRUCTIONS,
        PYTHON=shlex.quote(sys.executable),
        PACKAGES=shlex.quote(str(Path(__file__).parents[2])),
        SUPERVISION=" ".join(STARTERS["supervise"]),
    )


def _json(value: object) -> str:
    return json.dumps(value, indent=2) + "\n"
