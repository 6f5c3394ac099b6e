"""The errors wfsm raises, split by who must act, and the one warning it gives."""

import warnings
from collections.abc import Iterable
from typing import TypeVar

_Choice = TypeVar("_Choice", bound=str)


class WfsmError(Exception):
    """Something that could not be done: `message` is the cause and `hint` the cure.

    The message is one line, whatever names or output it quotes.
    """

    exit_code = 1
    code = "failed"

    def __init__(self, message: str, hint: str = "", *, code: str | None = None) -> None:
        self.message = " ".join(message.splitlines())
        self.hint = hint
        super().__init__(f"{self.message} {hint}".strip())
        if code is not None:
            self.code = code

    def __reduce__(self) -> tuple[object, ...]:
        # Pickle's default calls __init__ with `args`, and each subclass takes other arguments.
        return _blank_error, (type(self), self.args), vars(self)


def _blank_error(kind: type[WfsmError], args: tuple[object, ...]) -> WfsmError:
    error = kind.__new__(kind)
    error.args = args
    return error


class BadInput(WfsmError, ValueError):
    """The caller must change an argument, a file or a setting."""

    exit_code = 2
    code = "bad-input"


class WfsmWarning(UserWarning):
    """Something the user should know, which did not stop the work."""


def warn(message: str) -> None:
    warnings.warn(message, WfsmWarning, stacklevel=2)


def choose(kind: str, typed: str, choices: Iterable[_Choice]) -> _Choice:
    """Return the choice that `typed` spells, in any letter case and with `_` or ` ` for `-`."""
    by_spelling = {fold(choice): choice for choice in choices}
    try:
        return by_spelling[fold(str(typed))]
    except KeyError:
        raise unknown(kind, str(typed), by_spelling.values()) from None


def fold(name: str) -> str:
    """Reduce the spellings of a name to one: `REGEX_ONLY` gives `regex-only`."""
    return "-".join(name.lower().replace("_", " ").split())


def unknown(kind: str, typed: str, choices: Iterable[str]) -> BadInput:
    """Build the error for a name that is not among `choices`, suggesting the nearest."""
    from difflib import get_close_matches

    names = {fold(choice): str(choice) for choice in choices}
    shown = typed if len(typed) <= 60 else typed[:59] + "…"
    nearest = get_close_matches(fold(shown), names, n=1, cutoff=0.5)
    guess = f"Did you mean '{names[nearest[0]]}'? " if nearest else ""
    return BadInput(
        f"Unknown {kind} {shown!r}.",
        f"{guess}Choose from: {', '.join(names.values())}.",
        code=f"unknown-{fold(kind)}",
    )
