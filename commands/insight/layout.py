"""Laying out text for a terminal."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest

from classifiers.base.text import one_line
from commands.insight.measures import Ratio

Row = Sequence[object]


def section(title: str, rows: Iterable[Row]) -> str:
    """Return a title over indented, aligned columns. Each cell is made safe and kept to a line."""
    cells = [[one_line(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip_longest(*cells, fillvalue="")]
    lines = ("  " + "  ".join(map(str.ljust, row, widths)) for row in cells)
    return "\n".join([title, *map(str.rstrip, lines)])


def breakdown(heading: str, ratios: Mapping[str, Ratio]) -> list[Row]:
    return [(f"{heading} {name}", ratio) for name, ratio in ratios.items()]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
