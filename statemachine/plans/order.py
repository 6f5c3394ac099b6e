"""Reading what a unit depends on, and putting units in an order in which they can be done."""

import functools
import re

from statemachine.plans.labels import NUMBER, normal
from statemachine.plans.model import MAX_UNITS, BadPlan, Part

_DEPENDENCIES = re.compile(
    r"[\s>*_`+-]{0,12}(?:dependenc(?:ies|y)|depends[ _-]?on)[ *_`]{0,4}[:=](.*)", re.IGNORECASE
)
_REFERENCE = re.compile(rf"({NUMBER})(?: ?(?:-|–|to|through) ?(\d{{1,4}})\b)?")
_NAMED = re.compile(r"phases?[ _-]?((?:\d[\d.]*[a-z]?\b|[ ,&–-]|and\b|to\b|through\b)+)")
_ONWARD = re.compile(r"\b(?:(?:un)?blocks|enables|parallel|independent)\b")
_NOTHING = re.compile(r"\[ ?\]|\[?(?:none|nothing|no\b|n/a)|[–—-]$")
_MAX_LINES = 20  # Of dependency lines in a phase, and of items under one.


def stated_needs(lines: list[str], number: str, known: list[str]) -> list[str] | None:
    """Return the phases that the first dependency line about phases names.

    A list in brackets is held to its word. Otherwise a number below all that are `known` is an
    earlier plan's, and a sentence may also mention this phase, or any of another plan.
    """
    lines = [line for line in lines if line.strip()]
    found = [
        (n + 1, each[1]) for n, line in enumerate(lines) if (each := _DEPENDENCIES.match(line))
    ]
    for below, stated in found[:_MAX_LINES]:
        value = (stated.strip(" \t*_`") or _items(lines[below : below + _MAX_LINES])).lower()
        if _NOTHING.match(value):
            return []
        named, is_bare = _references(value)
        needs = [each for reference in named for each in _phases(reference, known)]
        if not value.startswith("["):
            lowest = min(map(_whole, known))
            needs = [each for each in needs if _whole(each) >= lowest]
        if not is_bare:
            needs = [each for each in needs if each in known and each != number]
        if needs:
            return list(dict.fromkeys(needs))
    return None


def in_own_form(lines: list[str]) -> bool:
    """Whether a phase has wfsm's own dependency line. That form keeps a status in the heading."""
    return any(re.match(r"dependencies: *\[", line) for line in lines)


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


def _references(value: str) -> tuple[list[str], bool]:
    """Return the numbers that a dependency line gives, and whether it has nothing but those."""
    value = _ONWARD.split(re.sub(r"\([^()]*\)", "", value))[0]
    if bracketed := re.match(r"\[([^\]]*)\]", value):
        value = bracketed[1]
    rest = re.sub(r"phases?|\b(?:and|to|through)\b", "", _REFERENCE.sub(" ", value))
    is_bare = not re.search("[a-z]", rest)
    numbers: dict[str, None] = {}
    listed = value if is_bare else ", ".join(_NAMED.findall(value))
    for first, last in dict.fromkeys(_REFERENCE.findall(listed)):
        if last and first.isdigit() and 0 < int(last) - int(first) <= MAX_UNITS:
            numbers.update(dict.fromkeys(map(str, range(int(first), int(last) + 1))))
        else:
            numbers.update(dict.fromkeys(map(normal, filter(None, (first, last)))))
    return list(numbers)[: MAX_UNITS + 1], is_bare


def _phases(reference: str, known: list[str]) -> list[str]:
    """Resolve "2" to 2a and 2b, and "2.1" to 2."""
    if reference in known:
        return [reference]
    return [each for each in known if _whole(each) == _whole(reference)] or [reference]


@functools.lru_cache(maxsize=1024)
def _whole(number: str) -> int:
    return int(re.sub(r"\D.*", "", number) or 0)


def _cycle(needs: dict[str, list[str]], stuck: set[str]) -> list[str]:
    path = [next(key for key in needs if key in stuck)]
    while path.count(path[-1]) == 1:
        path.append(next(key for key in needs[path[-1]] if key in stuck))
    return path[path.index(path[-1]) :]
