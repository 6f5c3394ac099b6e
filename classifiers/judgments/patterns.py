"""Helpers for the rules' tables of patterns.

No pattern in those tables leaves a gap unbounded, so matching takes time in step with the text.
"""

import re
from collections.abc import Iterable

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]{0,40}[ -/]?[@-~]|\][^\x07\x1b]{0,500}(?:\x07|\x1b\\)|\(B)")
_LOOKALIKES = str.maketrans("‘’“”\xa0", "''\"\" ", "\ufeff\ufe0f\u200b")


def either(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


def key_of(table: Iterable[str]) -> str:
    """Match a word that will be looked up in `table`.

    Only ASCII letters match: a pattern that ignores case would also take the Turkish İ for i.
    """
    return f"(?a:{'|'.join(table)})"


def any_of(*patterns: str) -> re.Pattern[str]:
    """Compile alternatives that match in any letter case."""
    return re.compile(either(*patterns), re.IGNORECASE)


def phrases(*patterns: str) -> re.Pattern[str]:
    """Compile alternatives that match in any letter case, and only as whole words."""
    return any_of(rf"(?<!\w){either(*patterns)}(?!\w)")


def plain(text: str) -> str:
    """Remove a terminal's colour codes and invisible marks, and straighten the quotes."""
    return _ESCAPES.sub("", text).translate(_LOOKALIKES)
