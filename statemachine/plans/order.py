"""Reading what a unit depends on, and putting units in an order in which they can be done."""

import re

from statemachine.plans.labels import NUMBER, normal
from statemachine.plans.model import MAX_UNITS, BadPlan, Part

_DEPENDENCIES = re.compile(
    r"[\s>*_`+-]{0,12}(?:dependenc(?:ies|y)|depends[ _-]?on)[ *_`]{0,4}[:=](.*)", re.IGNORECASE
)
_REFERENCE = re.compile(rf"({NUMBER})(?: ?(?:-|–|to|through) ?(\d{{1,4}})\b)?")
_LIST = r"[ _-]?((?:\d[\d.]*[a-z]?\b|[ ,&–-]|and\b|to\b|through\b)+)"
_NOTHING = re.compile(r"\[ ?\]|\[?(?:none|nothing|no\b|n/a)|[–—-]$")
_MAX_ITEMS = 20


def stated_needs(lines: list[str], word: str) -> list[str] | None:
    """Return the numbers in the first dependency line that is about units called `word`."""
    lines = [line for line in lines if line.strip()]
    for place, line in enumerate(lines, start=1):
        if stated := _DEPENDENCIES.match(line):
            value = stated[1].strip(" \t*_`") or _items(lines[place : place + _MAX_ITEMS])
            if (needs := _numbers(value.lower(), word)) is not None:
                return needs
    return None


def in_order(parts: list[Part], plan_name: str) -> list[Part]:
    """Sort by dependencies, and otherwise as written. Raise BadPlan if they are not sound."""
    waiting = {part.key: part for part in parts}
    needs: dict[str, list[str]] = {}
    for part in parts:
        needs[part.key] = list(needs)[-1:] if part.needs is None else part.needs
        if unknown := [key for key in needs[part.key] if key not in waiting]:
            raise BadPlan(
                f"In {plan_name}, phase {part.key} depends on the unknown phase {unknown[0]}.",
                "Correct its dependency line.",
            )
    ordered = []
    while waiting:
        ready = next((key for key in waiting if waiting.keys().isdisjoint(needs[key])), None)
        if ready is None:
            cycle = " → ".join(f"phase {key}" for key in _cycle(needs, set(waiting)))
            raise BadPlan(
                f"{plan_name} has a dependency cycle: {cycle}.",
                "Remove one of those; a phase with no dependency line follows the one before it.",
            )
        ordered.append(waiting.pop(ready))
    return ordered


def _items(lines: list[str]) -> str:
    items = []
    for line in lines:
        if not (item := re.match(r"\s*[-*+] +(?!\[)(.*)", line)):
            break
        items.append(item[1])
    return ", ".join(items)


def _numbers(value: str, word: str) -> list[str] | None:
    """Read a dependency line's value. None if it is not about units, as a list of packages."""
    if _NOTHING.match(value):
        return []
    value = re.sub(r"\([^()]*\)", "", value)
    if bracketed := re.match(r"\[([^\]]*)\]", value):
        value = bracketed[1]
    rest = re.sub(rf"{word}s?|\b(?:and|to|through)\b", "", _REFERENCE.sub(" ", value))
    if re.search("[a-z]", rest):
        value = ", ".join(re.findall(f"{word}s?{_LIST}", value))
    numbers: list[str] = []
    for first, last in dict.fromkeys(_REFERENCE.findall(value)):
        if last and first.isdigit() and 0 < int(last) - int(first) <= MAX_UNITS:
            numbers += map(str, range(int(first), int(last) + 1))
        else:
            numbers += map(normal, filter(None, (first, last)))
    return list(dict.fromkeys(numbers))[: MAX_UNITS + 1] or None


def _cycle(needs: dict[str, list[str]], stuck: set[str]) -> list[str]:
    path = [next(key for key in needs if key in stuck)]
    while path.count(path[-1]) == 1:
        path.append(next(key for key in needs[path[-1]] if key in stuck))
    return path[path.index(path[-1]) :]
