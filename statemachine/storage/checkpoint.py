"""The checkpoint format: a record as bytes, and back.

A checkpoint is the bash original's wrapper, so the original can load it, plus `format_version`,
a `wfsm` object for everything else, and a digest of the bytes before the digest. A matching
digest shows that we wrote the file and nobody has touched it, so it is read without importing
pydantic. Any other file is validated against the same types. The digest is not a signature.

Released formats must open for ever. To change record.py, raise FORMAT_VERSION, bring older
documents up to date in `decode`, and add samples beside those in tests/data/checkpoints.
"""

import binascii
import functools
import json
import os
import re
from collections.abc import Callable
from dataclasses import is_dataclass
from enum import Enum
from pathlib import Path
from typing import Any, get_args, get_origin

from classifiers.base.errors import BadInput
from statemachine.errors import DamagedCheckpoint
from statemachine.record import Record
from statemachine.states import COMPLETE, TABLE, is_route

FORMAT_VERSION = 1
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
    _check_version(document.get("format_version"), path)
    fields = _gather(document, path)
    record: Record = _reviver(Record)(fields) if untouched else _validate(fields, path)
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


def _check_version(version: object, path: Path) -> None:
    if type(version) is not int or version < 1:
        raise DamagedCheckpoint(path, "it has no valid format_version")
    if version > FORMAT_VERSION:
        raise BadInput(
            f"The checkpoint {path} has format {version}, newer than this wfsm's {FORMAT_VERSION}.",
            "It was left as it is. Upgrade wfsm to open it.",
            code="newer-checkpoint",
        )


def _gather(document: dict[str, Any], path: Path) -> dict[str, Any]:
    def at(*keys: str) -> Any:
        value: Any = document
        for key in keys:
            if not isinstance(value, dict) or key not in value:
                raise DamagedCheckpoint(path, f"{'.'.join(keys)} is missing")
            value = value[key]
        return value

    at("wfsm", "route")
    return {**at("wfsm"), **{name: at(*keys) for name, keys in _PLACES.items()}}


@functools.cache
def _reviver(kind: Any) -> Callable[[Any], Any]:
    """Return what rebuilds a value of the type `kind` from JSON that is known to be sound."""
    if isinstance(kind, type) and is_dataclass(kind):
        fields = {name: _reviver(each) for name, each in kind.__annotations__.items()}
        return lambda value: kind(**{name: fields[name](item) for name, item in value.items()})
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (list, tuple):
        inner = _reviver(arguments[0])
        return lambda value: origin(map(inner, value))
    if origin is dict:
        inner = _reviver(arguments[1])
        return lambda value: {key: inner(item) for key, item in value.items()}
    if type(None) in arguments:
        inner = _reviver(arguments[0])
        return lambda value: None if value is None else inner(value)
    return kind if isinstance(kind, type) and issubclass(kind, Enum) else lambda value: value


def _validate(fields: dict[str, Any], path: Path) -> Record:
    from pydantic import ValidationError

    from classifiers.base.config import describe, validate

    try:
        return validate(Record, fields)
    except ValidationError as error:
        raise DamagedCheckpoint(path, describe(error)) from None


def _inconsistency(record: Record) -> str | None:
    """Name what is wrong between fields that are each of the right type."""
    if not is_id(record.id):
        return "its id is not made of lower-case letters, digits and hyphens"
    if not is_route(record.scope, record.route):
        return f"its route is not a route of {record.scope}"
    if (record.status == "paused") != (record.pause is not None):
        return "its status and its pause disagree"
    if (record.status == "complete") != (record.state is COMPLETE):
        return "its status and its state disagree"
    if record.settings.classifier.home is not None:
        return "it names a folder for the classifier"
    if record.step.settled and record.step.phases and len(record.step.tasks) != 1:
        return "its open phases and its tasks disagree"
    if not all(map(_system_accepts, _system_texts(record))):
        return "it has a path or a command that this system cannot use"
    return None


def _system_texts(record: Record) -> list[str]:
    """List the texts that are handed to the operating system."""
    step, settings = record.step, record.settings
    texts = [
        *(record.workdir, record.folder, record.plan, record.given_plan, record.branch),
        *(step.tree, step.backup, step.test_run, record.tested_tree),
        *(settings.test_command, settings.agent, record.baseline and record.baseline.tree),
        *(text for task in step.tasks for text in (task.id, task.output, *task.reading)),
        *(artifact.path for artifact in record.artifacts),
    ]
    return [text for text in texts if isinstance(text, str)]


def _system_accepts(text: str) -> bool:
    try:
        return b"\0" not in os.fsencode(text)
    except UnicodeEncodeError:
        return False
