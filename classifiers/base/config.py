"""Reading `wfsm.toml`, and validating what others wrote against our plain record types."""

import dataclasses
import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import rtoml
from pydantic import TypeAdapter, ValidationError

from classifiers.base.errors import BadInput, unknown
from classifiers.base.project import CONFIG_NAME
from classifiers.base.text import one_line, read_text

MAX_CONFIG_BYTES = 100_000

_Record = TypeVar("_Record")


def read_configs(root: Path, start: Path) -> dict[Path, dict[str, Any]]:
    """Return each `wfsm.toml` from `root` down to the folder `start`, by its path."""
    below = [folder for folder in (start, *start.parents) if root in folder.parents]
    paths = (folder / CONFIG_NAME for folder in (root, *reversed(below)))
    return {
        path: parse_config(read_text(path, limit=MAX_CONFIG_BYTES), path)
        for path in paths
        if path.exists()
    }


def parse_config(text: str, path: Path) -> dict[str, Any]:
    try:
        return rtoml.loads(text)  # Unlike tomllib, it bounds keys, lists and numbers.
    except ValueError as error:
        raise bad_setting(f"{path} is not valid TOML: {one_line(str(error), 200)}.") from None


def check_table(table: object, record: type[Any], where: str) -> dict[str, Any]:
    """Return `table` if it is one and each key names a field of the dataclass `record`."""
    if not isinstance(table, dict):
        raise bad_setting(f"{where} must be a table.")
    names = [field.name for field in dataclasses.fields(record) if not field.metadata.get("own")]
    for key in table:
        if key not in names:
            error = unknown("setting", key, names)
            raise BadInput(f"{error.message[:-1]} in {where}.", error.hint, code=error.code)
    return table


def validate(record: type[_Record], values: object) -> _Record:
    """Build `record` from `values`, or raise pydantic's ValidationError."""
    built: _Record = _adapter(record).validate_python(values)  # type: ignore[arg-type]
    return built


def validate_settings(
    record: type[_Record], values: Mapping[str, object], origins: Mapping[str, str]
) -> _Record:
    """Build `record`. An error names the bad value as the user knows it, from `origins`."""
    try:
        return validate(record, values)
    except ValidationError as error:
        first = error.errors()[0]
        key, *inner = map(str, first["loc"])
        name = origins.get(key, key) + (f" ({'.'.join(inner)})" if inner else "")
        given = one_line(repr(first["input"]), 60)
        raise BadInput(
            f"{name} cannot be {given}.", f"{first['msg']}.", code="bad-setting"
        ) from None


def describe(error: ValidationError) -> str:
    """Put the first of pydantic's complaints in one line."""
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"]))
    complaint = first["msg"].removeprefix("Value error, ")
    return one_line(f"{place}: {complaint}" if place else complaint, 200)


def bad_setting(message: str, hint: str = "Correct it and try again.") -> BadInput:
    return BadInput(message, hint, code="bad-setting")


@functools.cache
def _adapter(record: type[Any]) -> TypeAdapter[Any]:
    return TypeAdapter(record)
