"""The checkpoint format: a record as bytes, and back.

A checkpoint is the bash original's wrapper, so the original can load it, plus `format_version`,
a `wfsm` object for everything else, and a digest of the bytes before the digest. A matching
digest shows that we wrote the file and nobody has touched it, so it is read without importing
pydantic. Any other file is validated against the same types. The digest is not a signature.

Released formats must open for ever. To change record.py, raise FORMAT_VERSION, add a step
to migrations.py, and add samples beside those in tests/data/checkpoints.
"""

import binascii
import json
import os
import re
from pathlib import Path
from typing import Any

from classifiers.base.errors import BadInput
from statemachine.config import BUILT_IN, Settings
from statemachine.errors import DamagedCheckpoint
from statemachine.record import Flow, Record
from statemachine.states import COMPLETE, TABLE
from statemachine.storage.revival import revive

FORMAT_VERSION = 2
MAX_CHECKPOINT_BYTES = 10_000_000

_SEAL = b',\n  "digest": "%08x"\n}\n'
_SEAL_SIZE = len(_SEAL % 0)

# The record's fields that the original's wrapper has a place for.
_PLACES = {
    "id": ("checkpoint_id",),
    "created_at": ("created_at",),
    "updated_at": ("updated_at",),
    "state": ("state_machine", "current_state"),
    "completed_states": ("state_machine", "completed_states"),
    "classification": ("state_machine", "classification"),
    "scope": ("state_machine", "workflow_config", "scope"),
    "description": ("state_machine", "workflow_config", "description"),
    "command": ("state_machine", "workflow_config", "command"),
}


def encode(record: Record) -> bytes:
    document = {
        "format_version": FORMAT_VERSION,
        "schema_version": "2.1",
        "checkpoint_id": record.id,
        "workflow_type": record.command,
        "project_name": os.path.basename(record.workdir),
        "workflow_description": record.description,
        "created_at": record.created_at,
        "updated_at": record.updated_at,
        "status": record.status if record.finished else "in_progress",
        "current_phase": record.state.phase,
        "state_machine": {
            "current_state": record.state,
            "completed_states": record.completed_states,
            "transition_table": {state: ",".join(moves) for state, moves in TABLE.items()},
            "workflow_config": {
                "scope": record.scope,
                "description": record.description,
                "command": record.command,
            },
            "classification": record.classification,
        },
        "workflow_state": {},
        "phase_data": {},
        "supervisor_state": {},
        "error_state": {"last_error": None, "retry_count": 0, "failed_state": None},
        "metadata": {},
        "wfsm": {name: value for name, value in vars(record).items() if name not in _PLACES},
    }
    body = json.dumps(document, indent=2, ensure_ascii=False, default=vars).removesuffix("\n}")
    # A path that is not UTF-8 holds surrogates, which this turns into valid JSON escapes.
    return _sealed(body.encode(errors="backslashreplace"))


def decode(data: bytes, path: Path) -> Record:
    """Read a checkpoint in our format. `path` is for messages."""
    untouched = _sealed(data[:-_SEAL_SIZE]) == data
    document = _parse(data, path)
    version = _checked_version(document.get("format_version"), path)
    fields = _gather(document, path)
    record = _revive(fields, path) if untouched and version == FORMAT_VERSION else None
    record = record or _validate(fields, version, path)
    if fault := _inconsistency(record):
        raise DamagedCheckpoint(path, fault)
    return record


def is_ours(content: str) -> bool:
    """Tell our format, of any version, from the bash original's formats."""
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        return False
    return isinstance(document, dict) and "format_version" in document


def is_id(name: str) -> bool:
    return re.fullmatch(r"[a-z0-9][a-z0-9-]{0,99}", name) is not None


def _sealed(body: bytes) -> bytes:
    # A CRC is enough to notice an edit, and hashlib would load OpenSSL into every step.
    return body + _SEAL % binascii.crc32(body)


def _parse(data: bytes, path: Path) -> dict[str, Any]:
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        cause = f"it is not valid JSON ({error})" if data.strip() else "it is empty"
        raise DamagedCheckpoint(path, cause) from None
    if not isinstance(document, dict):
        raise DamagedCheckpoint(path, "it is not a JSON object")
    return document


def _checked_version(version: object, path: Path) -> int:
    if type(version) is not int or version < 1:
        raise DamagedCheckpoint(path, "it has no valid format_version")
    if version > FORMAT_VERSION:
        raise BadInput(
            f"The checkpoint {path} has format {version}, newer than this wfsm's {FORMAT_VERSION}.",
            "It was left as it is. Upgrade wfsm to open it.",
            code="newer-checkpoint",
        )
    return version


def _gather(document: dict[str, Any], path: Path) -> dict[str, Any]:
    def at(*keys: str) -> Any:
        value: Any = document
        for key in keys:
            if not isinstance(value, dict) or key not in value:
                raise DamagedCheckpoint(path, f"{'.'.join(keys)} is missing")
            value = value[key]
        return value

    at("wfsm", "workdir")
    return {**at("wfsm"), **{name: at(*keys) for name, keys in _PLACES.items()}}


def _revive(fields: dict[str, Any], path: Path) -> Record | None:
    """Take the fast path. None if the fields are unsound after all, for validation to say how."""
    try:
        return revive(Record, fields)
    except KeyError as error:
        raise DamagedCheckpoint(path, f"it has the unknown key {error}") from None
    except (TypeError, ValueError):
        return None


def _validate(fields: dict[str, Any], version: int, path: Path) -> Record:
    from pydantic import ValidationError

    from classifiers.base.config import describe, validate
    from statemachine.storage.migrations import migrate

    try:
        return validate(Record, migrate(fields, version))
    except ValidationError as error:
        raise DamagedCheckpoint(path, describe(error)) from None


def _inconsistency(record: Record) -> str | None:
    """Name what is wrong between fields that are each of the right type."""
    if not is_id(record.id):
        return "its id is not made of lower-case letters, digits and hyphens"
    if not _is_sound(record.flow, record.settings):
        return "its flow is not one that can run"
    if not all(map(record.flow.find, _step_names(record))):
        return "it names a step that its flow lacks"
    if (record.status == "paused") != (record.pause is not None):
        return "its status and its pause disagree"
    if record.status != "abandoned" and (record.status == "complete") != (record.state is COMPLETE):
        return "its status and its state disagree"
    if record.settings.classifier.home is not None:
        return "it names a folder for the classifier"
    has_one_task = record.visit.phases or (record.visit.step == "plan" and not record.visit.outcome)
    if record.visit.settled and has_one_task and len(record.visit.tasks) != 1:
        return "its step and its tasks disagree"
    if not all(map(_system_accepts, _system_texts(record))):
        return "it has a path or a command that this system cannot use"
    return None


def _is_sound(flow: Flow, settings: Settings) -> bool:
    def is_known(name: str, kind: str) -> bool:
        return (
            settings.steps[name].kind == kind and is_id(name.replace("_", "-"))
            if name in settings.steps
            else name == kind in BUILT_IN
        )

    steps_are_known = all(is_known(step.name, step.kind) for step in flow.steps)
    leads_on = all(flow.find(step.on_failure or step.name) for step in flow.steps)
    return bool(flow.steps) and flow.route[-1:] == [COMPLETE] and steps_are_known and leads_on


def _step_names(record: Record) -> list[str]:
    named = [record.visit.step, *(task.step for task in record.visit.tasks)]
    return [name for name in named if name is not None]


def _system_texts(record: Record) -> list[str]:
    """List the texts that are handed to the operating system."""
    visit, settings = record.visit, record.settings
    texts = [
        *(record.workdir, record.folder, record.plan, record.given_plan, record.branch),
        *(visit.tree, visit.job, *record.done.values(), *settings.checks.values()),
        *(settings.test_command, settings.agent, record.baseline and record.baseline.tree),
        *(text for t in visit.tasks for text in (t.id, t.output, t.backup, *t.reading)),
        *(artifact.path for artifact in record.artifacts),
    ]
    return [text for text in texts if isinstance(text, str)]


def _system_accepts(text: str) -> bool:
    try:
        return b"\0" not in os.fsencode(text)
    except UnicodeEncodeError:
        return False
