"""What is remembered of a Claude Code conversation: its workflow, and what its user asked for."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from classifiers.base.errors import warn
from classifiers.base.files import write_atomically
from commands.claude import places
from commands.claude.shell_lines import call_in

_TYPED = "typed.json"
# Claude Code reports the end of a background task as though the user had typed this.
_NOTIFICATION = "<task-notification>"


@dataclass(frozen=True)
class Binding:
    """A conversation's workflow, and what the hooks remember between events."""

    workflow: str
    suspended_at: str | None = None  # The workflow's position when the user last spoke.
    stopped_at: str | None = None  # The workflow's progress when the agent last tried to stop.
    stops: int = 0  # How often the agent has tried to stop at that point.

    @classmethod
    def read(cls, path: Path) -> "Binding":
        return cls(**json.loads(path.read_bytes()))

    def write(self, path: Path) -> None:
        write_atomically(path, json.dumps(asdict(self)).encode(), durable=False)


def binding_file(home: Path, session: str) -> Path:
    return Path(places.session_folder(str(home), session), places.BINDING)


def bind(home: Path, workflow_id: str) -> None:
    """Give a workflow to the conversation whose shell this is, if any, and take it from others."""
    session = places.hooked_session(os.environ.get("CLAUDE_CODE_SESSION_ID", ""))
    if session is None:
        return
    ours, binding = binding_file(home, session), Binding(workflow_id)
    try:
        for path in home.glob(f"{places.SESSIONS}/*/{places.BINDING}"):
            with suppress(FileNotFoundError, ValueError, TypeError):
                earlier = Binding.read(path)
                if earlier.workflow == workflow_id and path == ours:
                    binding = replace(earlier, suspended_at=None)  # Resuming is no progress.
                elif earlier.workflow == workflow_id:
                    path.unlink()
        ours.parent.mkdir(parents=True, exist_ok=True)
        binding.write(ours)
    except OSError as error:
        warn(f"Cannot write {ours}: {error.strerror}. The plugin's hooks will stay off.")


def is_users(prompt: str) -> bool:
    return not prompt.lstrip().startswith(_NOTIFICATION)


def note_prompt(prompt: str, home: str, session: str) -> None:
    """Remember a prompt that is a call of wfsm. Other words withdraw what was asked before."""
    if is_users(prompt) and not prompt.lstrip().startswith("/"):
        save_typed(call_in(prompt), home, session)


def save_typed(call: list[str] | None, home: str, session: str) -> None:
    path = Path(places.session_folder(home, session), _TYPED)
    if call is None:
        path.unlink(missing_ok=True)
    else:
        write_atomically(path, json.dumps(call).encode(), durable=False)


def take_typed(call: list[str], home: str, session: str) -> bool:
    """Tell whether the user asked for `call`. Their word counts once."""
    path = Path(places.session_folder(home, session), _TYPED)
    if is_typed := path.exists() and json.loads(path.read_bytes()) == call:
        path.unlink()
    return is_typed
