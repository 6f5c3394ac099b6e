"""The calls behind the bash `sm_save` and `sm_load`."""

import json
import os
from contextlib import suppress
from pathlib import Path

from classifiers.base.errors import BadInput, WfsmError
from classifiers.base.files import locked, write_atomically
from classifiers.base.text import parse_json, read_text
from commands.shell.flavours import Flavour
from commands.shell.values import compact_json
from statemachine.states import TERMINALS
from statemachine.storage.checkpoint import MAX_CHECKPOINT_BYTES, is_ours
from statemachine.storage.legacy import ABANDONED, OldRun, read_old_run


def load(file: str) -> dict[str, object]:
    run = read_old_run(read_text(Path(file), limit=MAX_CHECKPOINT_BYTES), file, own_names=True)
    known = run.classification
    return {
        "file": os.path.abspath(file),
        "state": _state_of(run),
        "scope": run.named_scope,
        "terminal": TERMINALS[run.scope],
        "history": " ".join(run.named_history),
        "description": run.description,
        "command": run.command,
        "complexity": known.get("research_complexity", ""),
        "topics": compact_json(known.get("research_topics", [])),
        "confidence": known.get("confidence", ""),
        "reasoning": known.get("reasoning", ""),
    }


def save(
    file: str,
    flavour: str,
    held: str,
    state: str,
    scope: str,
    description: str,
    command: str,
    complexity: str,
    topics: str,
    confidence: str,
    reasoning: str,
    *history: str,
) -> dict[str, object]:
    """Write the bare form. `held` lists the states the shell has had since it loaded `file`."""
    if not file:
        raise BadInput("sm_save needs a file.", "Call it as `sm_save FILE`.")
    document: dict[str, object] = {
        "current_state": state,
        "completed_states": history,
        "transition_table": Flavour(flavour).table,
        "workflow_config": {"scope": scope, "description": description, "command": command},
    }
    if complexity:
        # Where version 2.1 of the original's wrapper has it.
        document["classification"] = {
            "workflow_type": scope,
            "research_complexity": _parsed(complexity),
            "research_topics": _parsed(topics),
            "confidence": _parsed(confidence),
            "reasoning": reasoning,
        }
    content = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    if os.path.exists(file) and not (os.path.isfile(file) or os.path.isdir(file)):
        # A device or pipe must not be replaced, and /dev/stdout means the shell's, not ours.
        return {"unwritten": content}
    try:
        _write(Path(file), content.encode(errors="replace"), held.split())
    except OSError as error:
        raise WfsmError(
            f"Cannot save {file}: {error.strerror}.",
            "Check the path, its permissions and the free space.",
        ) from None
    return {}


def _write(path: Path, content: bytes, held: list[str]) -> None:
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    with locked(target.parent):
        with suppress(BadInput):  # A missing or damaged file holds nothing to lose.
            _check_replaceable(path, held)
        write_atomically(target, content)


def _check_replaceable(path: Path, held: list[str]) -> None:
    content = read_text(path, limit=MAX_CHECKPOINT_BYTES)
    if is_ours(content):
        raise WfsmError(
            f"{path} is wfsm's own checkpoint, which holds more than sm_save writes.",
            "Save to another file, or move that workflow with `wfsm transition`.",
        )
    if held and (state := _state_of(read_old_run(content, str(path), own_names=True))) not in held:
        raise WfsmError(
            f"Another process has moved {path} to {state} since it was loaded.",
            "Call sm_load again, or save to another file.",
        )


def _state_of(run: OldRun) -> str:
    return ABANDONED if run.abandoned else run.state


def _parsed(variable: str) -> object:
    with suppress(ValueError):
        return parse_json(variable)
    return None
