"""The plugin's loop as a skill, which Codex, Gemini CLI and opencode all find in one place."""

from pathlib import Path

from commands.backups import write_keeping_backup
from commands.claude.pages import fill

SKILL = Path(".agents", "skills", "wfsm", "SKILL.md")


def install_skill(root: Path) -> Path | None:
    """Write the skill under `root`, and return the backup made of a file that it replaces."""
    return write_keeping_backup(root / SKILL, fill("skill.md", delegation="alone.md").encode())
