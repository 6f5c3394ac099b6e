"""Putting the plugin on disk, and registering it with Claude Code.

A receipt holds the digest of each file as it was installed. A file that matches it is ours to
replace or remove. Any other file is the user's, and stays as it is.
"""

import hashlib
import json
import os
import shlex
import tempfile
from pathlib import Path

from classifiers.base.errors import BadInput, WfsmError
from classifiers.base.files import write_atomically
from classifiers.base.process import run_group
from classifiers.base.text import one_line, parse_json, read_text
from commands.claude.plugin import LAUNCHER, PLUGIN_ID, render

_RECEIPT = "installed.json"
_CLAUDE_TIMEOUT = 120.0


def marketplace_folder() -> Path:
    named = Path(os.environ.get("XDG_DATA_HOME", ""))
    return (named if named.is_absolute() else Path.home() / ".local/share") / "wfsm" / "claude"


def write_plugin(folder: Path) -> list[Path]:
    """Bring our files in `folder` up to date, and return those kept for the user's edits."""
    files, receipt = render(), _read_object(folder / _RECEIPT)
    kept = edited_files(folder)
    for name, content in files.items():
        if (path := folder / name) not in kept:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, content)
    if folder / LAUNCHER not in kept:
        (folder / LAUNCHER).chmod(0o755)
    for path in list(folder.rglob("*")):
        name = str(path.relative_to(folder))
        if name in receipt.keys() - files.keys() and _digest_at(path) == receipt[name]:
            path.unlink()
    digests = {name: _digest(content) for name, content in files.items()}
    write_atomically(folder / _RECEIPT, json.dumps(digests, indent=2).encode())
    return kept


def edited_files(folder: Path) -> list[Path]:
    """List the plugin's files that are neither as they were installed nor as they would be now."""
    receipt = _read_object(folder / _RECEIPT)
    return [
        path
        for path in differing_files(folder)
        if os.path.lexists(path)
        and _digest_at(path) != receipt.get(str(path.relative_to(folder)), "")
    ]


def differing_files(folder: Path) -> list[Path]:
    """List the plugin's files that are missing, or not as this wfsm would write them."""
    wanted = {folder / name: _digest(content) for name, content in render().items()}
    return [path for path, digest in wanted.items() if _digest_at(path) != digest]


def registration(folder: Path) -> list[list[str]]:
    """Return the commands that register the plugin. Claude Code then loads it from `folder`."""
    return [
        ["claude", "plugin", "marketplace", "add", str(folder)],
        ["claude", "plugin", "install", PLUGIN_ID],
    ]


def register(folder: Path) -> None:
    for argv in registration(folder):
        with tempfile.TemporaryFile() as output:
            code = run_group(argv, stdout=output, timeout=_CLAUDE_TIMEOUT)
            output.seek(0)
            said = one_line(output.read(10_000).decode(errors="replace"), 300)
        if code != 0:
            raise WfsmError(
                f"The plugin is in {folder}, but `{shlex.join(argv)}` exited {code}: {said}",
                "Put that right, then run `wfsm install claude` again.",
                code="not-registered",
            )


def is_enabled() -> bool:
    """Go by the user's settings file, since even asking `claude` would create files."""
    config = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    enabled = _read_object(config / "settings.json").get("enabledPlugins")
    return isinstance(enabled, dict) and enabled.get(PLUGIN_ID) is True


def _read_object(path: Path) -> dict[str, object]:
    try:
        value = parse_json(read_text(path))
    except (BadInput, ValueError):
        return {}
    return value if isinstance(value, dict) else {}


def _digest_at(path: Path) -> str | None:
    """A link is never ours, whatever it points to."""
    return _digest(path.read_bytes()) if path.is_file() and not path.is_symlink() else None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
