"""Telling whether Claude Code is set to send requests somewhere that the SDK would not.

People on Bedrock, Vertex or a gateway may also have an Anthropic key lying in their environment.
Their text must go where their settings say, and `claude` is the one that follows those.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

_CLOUDS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
_GATEWAY = "ANTHROPIC_BASE_URL"
_MANAGED = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")
_OFF = ("", "0", "false", "no", "off")


def needs_claude(root: Path) -> bool:
    """Tell whether a request of the project `root` must go through `claude`."""
    gateway = os.environ.get(_GATEWAY)  # The SDK follows this variable by itself.
    return any(
        any(str(env.get(cloud, "")).strip().lower() not in _OFF for cloud in _CLOUDS)
        or (env.get(_GATEWAY) or gateway) != gateway
        for env in _environments(root)
    )


def _environments(root: Path) -> Iterator[Mapping[str, object]]:
    """Give our own variables, and those that each of Claude Code's settings files sets."""
    yield os.environ
    user = Path(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"))
    project = root / ".claude"
    files = (
        *(Path(folder, "managed-settings.json") for folder in _MANAGED),
        *(user / "settings.json", project / "settings.json", project / "settings.local.json"),
    )
    for file in files:
        with suppress(OSError, ValueError, RecursionError):
            match json.loads(file.read_bytes()):
                case {"env": dict(env)}:
                    yield env
