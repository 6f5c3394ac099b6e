"""Handing a typed request, and the subagent's classification of it, to `wfsm init` or `continue`.

Both go by file, from one hook each. So no shell ever sees them and no model retypes them: the
agent is only told a command line that names the files, and that line runs without a prompt.
"""

import os
import re
import shlex
import tomllib
from pathlib import Path
from typing import NamedTuple

from classifiers.base.errors import fold
from classifiers.base.files import make_home, write_atomically
from classifiers.base.project import wfsm_home
from classifiers.base.text import read_text
from classifiers.settings import ClassifierSettings
from commands.claude import places
from commands.claude.replies import Event, Reply, tell_agent
from commands.claude.sessions import save_typed
from statemachine.states import COMPLETE, INITIALIZE, State

CLASSIFIER = "wfsm:workflow-classifier"
# The slash commands that start a workflow, and what each adds to `init`.
STARTERS = {
    "coordinate": [],
    "orchestrate": ["--branch"],
    "supervise": [
        f"--ask-before={state}" for state in State if state not in (INITIALIZE, COMPLETE)
    ],
}
# The flags of `init` that a user may put before the request, and the --id of `continue`.
SWITCHES = ("--quick", "--branch", "--worktree", "--require-tests", "--yes")
OPTIONS = (
    *("--scope", "--size", "--workflow", "--skip", "--mode", "--plan", "--ask-before"),
    *("--test-command", "--test-timeout", "--may-change-tests", "--max-rounds", "--id"),
)
DEFAULT_SIZE = "--default-size=auto"
BY_CALLER = ["--driver", "caller"]

_ASK_IF_DIRTY = (
    "Starting it switches branch, so if `git status --short` lists any file, ask the user and "
    "wait until they agree. "
)
_VALUE = r"""(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|\\.|[^\s"'\\])++"""
_FLAG = re.compile(
    rf"(?:({'|'.join(SWITCHES)})|({'|'.join(OPTIONS)})(?:=|\s++)({_VALUE}))(?:\s++|\Z)", re.DOTALL
)


class Typed(NamedTuple):
    """What followed a slash command. Each flag is one word: `--quick` or `--max-rounds=5`."""

    flags: list[str]
    request: str

    def value_of(self, name: str) -> str | None:
        """Return a flag's last value: empty for a switch, None if it was not given."""
        pairs = (flag.partition("=") for flag in self.flags)
        return {flag: value for flag, _, value in pairs}.get(name)


def answer(event: Event, session: str, cwd: str) -> Reply | None:
    home = wfsm_home(places.shell_root(cwd))
    folder = Path(places.session_folder(home, session))
    request, classification = folder / "request.txt", folder / "classification.txt"
    if event.get("agent_type") == CLASSIFIER and request.exists():
        _save(classification, event["last_assistant_message"])
    command = event.get("command_name", "").removeprefix("wfsm:")
    if command not in (*STARTERS, "continue", "resume"):
        return None
    arguments = event.get("command_args") or ""
    typed = split_flags(arguments)
    if command != "resume" and not typed.request.strip():
        name = command if command in STARTERS else f"wfsm:{command}"
        return tell_agent(event, f"wfsm: no request was given. Ask for `/{name} REQUEST`.")
    make_home(Path(home))
    folder.mkdir(parents=True, exist_ok=True)
    _, ours = places.find_session(session, cwd)
    if command == "resume":
        save_typed(_resume_call(shlex.split(arguments), ours), home, session)
        return None
    _save(request, typed.request)
    _save(classification, "")  # Or a subagent that fails would leave the last request's answer.
    if command == "continue":
        call = ["continue", *([f"--id={ours}"] if ours else []), *BY_CALLER]
    else:
        call = ["init", f"--command={command}", DEFAULT_SIZE, *STARTERS[command]]
        call += _classifier_flags(typed, cwd, classification)
    call += ["--from-file", str(request), *typed.flags]
    save_typed(call, home, session)
    return tell_agent(event, _start_note(call))


def split_flags(arguments: str) -> Typed:
    """Split off the leading flags. From the first other word, or after `--`, all is request."""
    flags, start = [], 0
    while match := _FLAG.match(arguments, start):
        switch, option, value = match.groups()
        flags.append(switch or f"{option}={''.join(shlex.split(value))}")
        start = match.end()
    return Typed(flags, re.sub(r"\A--(\s+|\Z)", "", arguments[start:]))


def _resume_call(typed: list[str], ours: str | None) -> list[str]:
    """Spell the call as the command's page does. What the user typed may also be prose."""
    is_named = typed and not typed[0].startswith("-")
    return ["resume", *([ours] if ours and not is_named else []), *typed, *BY_CALLER]


def _classifier_flags(typed: Typed, cwd: str, classification: Path) -> list[str]:
    """Return the flags that give `init` the subagent's answer, or none if it is not to be asked.

    It stands in for the model where a mode begins by asking one. `init` does the rest on its own.
    """
    if any(typed.value_of(flag) is not None for flag in ("--quick", "--scope", "--workflow")):
        return []
    given = ["--classification", f"@{classification}"]
    by_mode = {"hybrid": [*given, "--fallback"], "llm-only": given}
    return by_mode.get(fold(typed.value_of("--mode") or _configured_mode(cwd)), [])


def _configured_mode(cwd: str) -> str:
    """Look the mode up without validating, which takes pydantic. `init` will report any fault."""
    if mode := os.environ.get("WORKFLOW_CLASSIFICATION_MODE", "").strip():
        return mode
    start, root = Path(cwd).resolve(), places.shell_root(cwd)
    configs = (each / "wfsm.toml" for each in (start, *start.parents) if each.is_relative_to(root))
    try:
        tables = (tomllib.loads(read_text(config)) for config in configs if config.exists())
        modes = (table.get("classifier", {}).get("mode") for table in tables)
        return str(next(filter(None, modes), ClassifierSettings.mode))
    except (ValueError, AttributeError):
        return ""


def _start_note(call: list[str]) -> str:
    first = (
        f"First call the Agent tool with subagent_type `{CLASSIFIER}` and the request as its "
        "prompt, and wait until it has finished. wfsm collects its answer; whatever that is, run"
        if "--classification" in call
        else "No subagent is to classify it. Run"
    )
    line = shlex.join(["wfsm", *call])
    caution = _ASK_IF_DIRTY if "--branch" in call and "--worktree" not in call else ""
    return f"wfsm has saved the request. {caution}{first} exactly this:\n{line}"


def _save(path: Path, text: str) -> None:
    write_atomically(path, text.encode(errors="surrogatepass"), durable=False)
