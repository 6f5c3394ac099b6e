"""Dataclasses that cost nothing to define, for the records that every command loads.

Importing `dataclasses` and compiling each class's methods took a quarter of a `transition`. These
bases share plain methods instead, and describe their fields in the standard way only when asked,
so `replace`, `fields`, pydantic and type checkers all see a dataclass. Elsewhere, use `dataclass`.
"""

import functools
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NoReturn, dataclass_transform


class _Field(dict[str, Any]):
    """The arguments of `dataclasses.field`, kept until they are needed."""


def field(**options: Callable[[], object] | Mapping[str, object] | None) -> Any:
    """Stand in for `dataclasses.field`, with `default`, `default_factory` and `metadata`."""
    return _Field(options)


class _AsDataclass:
    """An attribute that `dataclass` would have set, taken from a real one with the same fields."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type) -> object:
        return getattr(_real_dataclass(owner), self._name)


class _Base:
    __dataclass_fields__ = _AsDataclass()
    __dataclass_params__ = _AsDataclass()
    _fields: ClassVar[dict[str, tuple[object, _Field]]] = {}  # Each one's type and options.

    def __init_subclass__(cls) -> None:
        cls._fields = dict(cls._fields)
        for name, annotation in cls.__annotations__.items():
            default = vars(cls).get(name, _Field())
            is_plain = not isinstance(default, _Field)
            cls._fields[name] = annotation, _Field(default=default) if is_plain else default
        cls.__match_args__ = tuple(cls._fields)  # type: ignore[attr-defined, misc]

    def __init__(self, *values: object, **named: object) -> None:
        fields = self._fields
        given = dict(zip(fields, values, strict=False), **named)
        if len(given) != len(values) + len(named) or not given.keys() <= fields.keys():
            raise TypeError(f"{type(self).__name__} takes one value each for {', '.join(fields)}")
        for name, (_, options) in fields.items():
            if name in given:
                self.__dict__[name] = given[name]
            elif "default_factory" in options:
                self.__dict__[name] = options["default_factory"]()
            elif "default" in options:
                self.__dict__[name] = options["default"]
            else:
                raise TypeError(f"{type(self).__name__} needs a value for {name}")

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__qualname__}({values})"


@dataclass_transform(eq_default=False, field_specifiers=(field,))
class Struct(_Base):
    """A record that is changed in place, and is equal only to itself."""


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Value(_Base):
    """A record that cannot be changed, and is equal to any other with the same values."""

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(tuple(getattr(self, name) for name in self._fields))

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        from dataclasses import FrozenInstanceError

        raise FrozenInstanceError(f"cannot assign to field {name!r}")

    __delattr__ = __setattr__


@functools.cache
def _real_dataclass(kind: Any) -> type:
    import dataclasses

    fields = [
        (name, annotation, dataclasses.field(**options))
        for name, (annotation, options) in kind._fields.items()
    ]
    return dataclasses.make_dataclass(kind.__name__, fields, frozen=issubclass(kind, Value))
