"""Rebuilding typed records from JSON that we wrote ourselves, without the cost of validating it."""

import functools
from collections.abc import Callable
from enum import Enum
from typing import Any, TypeVar, get_args, get_origin

_Record = TypeVar("_Record")


def revive(kind: type[_Record], value: object) -> _Record:
    """Raises KeyError, TypeError or ValueError if `value` is not of that shape after all."""
    revived: _Record = _reviver(kind)(value)  # type: ignore[arg-type]
    return revived


@functools.cache
def _reviver(kind: Any) -> Callable[[Any], Any]:
    # `is_dataclass` would have our own records build the real dataclass that they do without.
    if isinstance(kind, type) and any("__dataclass_fields__" in vars(b) for b in kind.__mro__):
        fields = {name: _reviver(each) for name, each in kind.__annotations__.items()}
        return lambda value: kind(**{name: fields[name](value[name]) for name in value})
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (list, tuple):
        inner = _reviver(arguments[0])
        return lambda value: origin(map(inner, value))
    if origin is dict:
        inner = _reviver(arguments[1])
        return lambda value: {key: inner(value[key]) for key in value}
    if type(None) in arguments:
        inner = _reviver(arguments[0])
        return lambda value: None if value is None else inner(value)
    return kind if isinstance(kind, type) and issubclass(kind, Enum) else lambda value: value
