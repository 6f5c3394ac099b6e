"""The kinds of value in the original's files, as pydantic types."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Any, TypeVar

import pydantic

from classifiers.base.errors import fold
from classifiers.base.text import one_line

_Value = TypeVar("_Value")


class Section(pydantic.BaseModel):
    """An object in which, as in a shell, an empty value is the same as none."""

    @pydantic.model_validator(mode="before")
    @classmethod
    def _drop_unset(cls, given: object) -> object:
        if not isinstance(given, dict):
            raise ValueError("it is not a JSON object")
        return {key: value for key, value in given.items() if value not in (None, "")}


def one_of(kind: str, names: Iterable[str], *, strict: bool = False) -> pydantic.AfterValidator:
    """Read any spelling of one of `names`. Unless `strict`, the context may allow other words."""
    by_spelling = {fold(name): name for name in names}

    def read(typed: str, info: pydantic.ValidationInfo) -> str:
        lenient = not strict and info.context == {"own_names": True}
        own = lenient and re.fullmatch(r"[\w.-]+", typed)
        if typed and not own and fold(typed) not in by_spelling:
            raise ValueError(f"{one_line(repr(typed), 60)} is not a {kind}")
        return by_spelling.get(fold(typed), typed)

    return pydantic.AfterValidator(read)


def _none_if_unsound(value: object, validate: Any) -> object:
    with suppress(pydantic.ValidationError):
        return validate(value)
    return None


Text = Annotated[str, pydantic.Field(pattern=r"^[^\x00]+$")]  # A shell variable holds no NUL.
IfSound = Annotated[_Value | None, pydantic.WrapValidator(_none_if_unsound)]
