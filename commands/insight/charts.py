"""Charts as inline SVG. Pages are built as element trees, so text can never become markup."""

from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element

from classifiers.base.text import one_line
from commands.insight.measures import Ratio

_WIDTH, _HEIGHT = 480, 190
_TOP, _BOTTOM = 18, 22  # Room for the totals above the columns and the labels below.
_ROW = 34
_MAX_LABELS = 10

# A column's label, and the height of each of its parts by CSS class, from the bottom up.
Column = tuple[str, Mapping[str, int]]


def tag(name: str, /, *children: Element, text: str = "", **attributes: object) -> Element:
    """Build an element. In an attribute's name `_` stands for `-`, and `class_` for `class`."""
    element = Element(name)
    for key, value in attributes.items():
        written = f"{value:.1f}" if isinstance(value, float) else str(value)
        element.set(key.rstrip("_").replace("_", "-"), written)
    element.text = text
    element.extend(children)
    return element


def bar_chart(ratios: Mapping[str, Ratio], tone: str = "main") -> Element:
    """Draw a labelled bar for each ratio, on a track that stands for the whole."""
    shapes = []
    for row, (name, ratio) in enumerate(ratios.items()):
        top, width = row * _ROW, _WIDTH * (ratio.rate or 0)
        figure = f"{ratio.count:,} · {ratio.percent}"
        shapes += [
            tag("text", text=one_line(name, 50), x=0, y=top + 13, class_="name"),
            tag("text", text=figure, x=_WIDTH, y=top + 13, text_anchor="end"),
            tag("rect", y=top + 19, width=_WIDTH, height=7, rx=3.5, class_="track"),
            tag("rect", y=top + 19, width=width, height=7, rx=3.5, class_=tone),
        ]
    spoken = "; ".join(f"{name}: {ratio}" for name, ratio in ratios.items())
    return _svg(shapes, len(ratios) * _ROW, spoken)


def column_chart(columns: Sequence[Column]) -> Element:
    """Draw stacked columns, each under its total."""
    totals = [sum(parts.values()) for _, parts in columns]
    floor, step = _HEIGHT - _BOTTOM, _WIDTH / len(columns)
    width, scale = step * 0.75, (floor - _TOP) / max(*totals, 1)
    label_every = 1 if len(columns) <= _MAX_LABELS else 2
    shapes = [tag("rect", y=floor, width=_WIDTH, height=1, class_="track")]
    for index, ((label, parts), total) in enumerate(zip(columns, totals, strict=True)):
        middle, top = step * (index + 0.5), float(floor)
        for tone, count in parts.items():
            height = count * scale
            top -= height
            left = middle - width / 2
            shapes.append(tag("rect", x=left, y=top, width=width, height=height, class_=tone))
        if total:
            shapes.append(_centred(f"{total:,}", middle, top - 5))
        if (len(columns) - 1 - index) % label_every == 0:
            shapes.append(_centred(label, middle, _HEIGHT - 5))
    spoken = "; ".join(f"{label}: {sum(parts.values())}" for label, parts in columns)
    return _svg(shapes, _HEIGHT, spoken)


def _centred(text: str, x: float, y: float) -> Element:
    return tag("text", text=text, x=x, y=y, text_anchor="middle", class_="small")


def _svg(shapes: Sequence[Element], height: int, spoken: str) -> Element:
    return tag("svg", *shapes, viewBox=f"0 0 {_WIDTH} {height}", role="img", aria_label=spoken)
