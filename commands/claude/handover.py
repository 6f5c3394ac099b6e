"""Handing a typed request, and the subagent's classification of it, to `wfsm init`.

Both go by file, from one hook each. So no shell ever sees them and no model retypes them: the
agent is only told a command line that names the files.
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
# The flags of `init` that a user may put before the request.
SWITCHES = ("--quick", "--branch", "--worktree", "--require-tests", "--yes")
OPTIONS = (
    *("--scope", "--mode", "--plan", "--ask-before"),
    *("--test-command", "--test-timeout", "--max-rounds"),
)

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
    root = Path(places.shell_root(cwd))
    home = wfsm_home(str(root))
    folder = Path(places.session_folder(home, session))
    request, classification = folder / "request.txt", folder / "classification.txt"
    if event.get("agent_type") == CLASSIFIER and request.exists():
        _save(classification, event["last_assistant_message"])
    command = event.get("command_name", "").removeprefix("wfsm:")
    if command not in STARTERS:
        return None
    typed = split_flags(event.get("command_args") or "")
    if not typed.request.strip():
        return tell_agent(event, f"wfsm: no request was given. Ask for `/{command} REQUEST`.")
    make_home(Path(home))
    folder.mkdir(parents=True, exist_ok=True)
    _save(request, typed.request)
    _save(classification, "")  # Or a subagent that fails would leave the last request's answer.
    init = ["wfsm", "init", "--from-file", str(request), f"--command={command}"]
    init += [*STARTERS[command], *typed.flags]
    return tell_agent(event, _start_note(init, _classifier_flags(typed, root, classification)))


def split_flags(arguments: str) -> Typed:
    """Split off the leading flags. From the first other word, or after `--`, all is request."""
    flags, start = [], 0
    while match := _FLAG.match(arguments, start):
        switch, option, value = match.groups()
        flags.append(switch or f"{option}={''.join(shlex.split(value))}")
        start = match.end()
    return Typed(flags, re.sub(r"\A--(\s+|\Z)", "", arguments[start:]))


def _classifier_flags(typed: Typed, root: Path, classification: Path) -> list[str]:
    """Return the flags that give `init` the subagent's answer, or none if it is not to be asked.

    It stands in for the model where a mode begins by asking one. `init` does the rest on its own.
    """
    if typed.value_of("--quick") is not None or typed.value_of("--scope") is not None:
        return []
    given = ["--classification", f"@{classification}"]
    by_mode = {"hybrid": [*given, "--fallback"], "llm-only": given}
    return by_mode.get(fold(typed.value_of("--mode") or _configured_mode(root)), [])


def _configured_mode(root: Path) -> str:
    """Look the mode up without validating, which takes pydantic. `init` will report any fault."""
    if mode := os.environ.get("WORKFLOW_CLASSIFICATION_MODE", "").strip():
        return mode
    config = root / "wfsm.toml"
    try:
        table = tomllib.loads(read_text(config)) if config.exists() else {}
        return str(table.get("classifier", {}).get("mode", ClassifierSettings.mode))
    except (ValueError, AttributeError):
        return ""


def _start_note(init: list[str], classifier_flags: list[str]) -> str:
    first = (
        f"First call the Agent tool with subagent_type `{CLASSIFIER}`, run_in_background false, "
        "and the request as its prompt. wfsm collects its answer; whatever that is, then run"
        if classifier_flags
        else "No subagent is to classify it. Run"
    )
    line = shlex.join([*init, *classifier_flags])
    caution = _ASK_IF_DIRTY if "--branch" in init and "--worktree" not in init else ""
    return f"wfsm has saved the request. {caution}{first} exactly this:\n{line}"


def _save(path: Path, text: str) -> None:
    write_atomically(path, text.encode(errors="surrogatepass"), durable=False)
