"""`wfsm install`: the Claude Code plugin, the skill for other agents, or the bash drop-in."""

import os
import shlex
import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path

from classifiers.base.errors import BadInput, choose, warn
from classifiers.base.project import project_root
from commands.claude.install import marketplace_folder, register, registration, write_plugin
from commands.claude.plugin import PLUGIN_FOLDER
from commands.claude.skill import SKILL, install_skill
from commands.cli.command import Command, Result
from commands.shell.install import install_shell, overlooked_folder


def _install_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("what", metavar="claude|skill|shell", help="the plugin, the skill or the bash drop-in")
    where = "where the drop-in goes, or the skill's .agents (default: the project)"
    add("folder", nargs="?", metavar="DIR", help=where)


def _install(args: Namespace) -> Result:
    what = choose("thing to install", args.what, ("claude", "skill", "shell"))
    if what == "skill":
        return _install_skill(_folder(args.folder or project_root()))
    if what == "shell":
        if not args.folder:
            example = "For example: `wfsm install shell .claude/lib`."
            raise BadInput("The drop-in needs a folder.", example, code="usage")
        return _install_shell(_folder(args.folder))
    if args.folder is not None:
        hint = "Leave it out; XDG_DATA_HOME says where the plugin goes."
        raise BadInput("`install claude` takes no folder.", hint, code="usage")
    return _install_claude()


def _folder(typed: str) -> Path:
    return Path(os.path.expanduser(typed)).absolute()  # Path's method raises on an unknown user.


def _install_shell(folder: Path) -> Result:
    backups = [str(backup) for backup in install_shell(folder)]
    if other := overlooked_folder(folder):
        command = shlex.join(["wfsm", "install", "shell", str(other)])
        warn(f"{other} still holds the original. If your commands source that one: `{command}`.")
    lines = [f"The bash drop-in is in {folder}.", *(f"Kept a backup: {each}" for each in backups)]
    return Result({"path": str(folder), "backups": backups}, "\n".join(lines))


def _install_skill(root: Path) -> Result:
    backups = [str(backup)] if (backup := install_skill(root)) else []
    if not shutil.which("wfsm"):
        warn("The skill calls `wfsm`, which is not on PATH. Put it there for the agent.")
    lines = [f"The skill is in {root / SKILL}.", *(f"Kept a backup: {each}" for each in backups)]
    lines.append("Start Codex, Gemini CLI or opencode anew, and say: use wfsm to REQUEST")
    return Result({"path": str(root / SKILL), "backups": backups}, "\n".join(lines))


def _install_claude() -> Result:
    folder = marketplace_folder()
    for path in write_plugin(folder):
        warn(f"{path} has your edits, so it was kept. For wfsm's own, remove it and install again.")
    lines = [f"The plugin is in {folder / PLUGIN_FOLDER}."]
    if shutil.which("claude"):
        register(folder)
        to_type = []
        lines.append("It is registered. Start Claude Code anew, and type: /coordinate REQUEST")
    else:
        to_type = [shlex.join(argv) for argv in registration(folder)]
        lines += ["`claude` is not on PATH. To register the plugin, type:", *to_type]
    data = {"path": str(folder / PLUGIN_FOLDER), "registered": not to_type, "to_type": to_type}
    return Result(data, "\n".join(lines))


COMMANDS = {
    "install": Command(
        _install_arguments,
        _install,
        "wfsm install claude",
        "wfsm install skill",
        "wfsm install shell .claude/lib",
    ),
}
