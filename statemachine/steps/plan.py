"""Reading a plan's phases, as people and agents really write them, and marking them."""

import re
from dataclasses import dataclass
from pathlib import Path

from classifiers.base.errors import BadInput
from classifiers.base.files import write_atomically
from classifiers.base.text import decode, one_line, read_bytes, read_text
from statemachine.steps.markdown import Line, prose_lines

MAX_PLAN_BYTES = 1_000_000
MAX_PHASES = 200

_NUMBER = r"\d{1,4}(?:\.\d{1,3}|[a-z]\b)?"
_HEADING = re.compile(r" {0,3}(#{1,6})(?!#)(.*)")
_PHASE = re.compile(
    rf"\W{{0,8}}(?:\d{{1,3}}[.)] \W{{0,4}})?(?:(?:complete|completed|done|x)\] )?"
    rf"phase[ \t_-]{{0,3}}({_NUMBER})(?!\d)[ \t*_]{{0,4}}([:.)\N{{EN DASH}}\N{{EM DASH}}-]?)(.*)",
    re.IGNORECASE,
)
_LABEL = r"\[(?:not[ _]started|in[ _]progress|blocked|(completed?|done|skipped))\]"
_REMARK = r"(?:\((completed?|done|skipped)\)|([✅✔✓]\ufe0f?+(?: ?(?:completed?|done)\b)?))"
# A remark between two words is part of the title, as in "Show a (done) label".
_STATUS = re.compile(
    rf" ?(?:{_LABEL}|(?<![a-z])(?<![a-z] ){_REMARK}|{_REMARK}(?! ?[a-z]))", re.IGNORECASE
)
_DEPENDENCIES = re.compile(
    r"[\s>*_`+-]{0,12}(?:dependenc(?:ies|y)|depends[ _-]?on)[ *_`]{0,4}[:=](.*)", re.IGNORECASE
)
_REFERENCE = re.compile(rf"({_NUMBER})(?: ?(?:-|\N{{EN DASH}}|to|through) ?(\d{{1,4}})\b)?")
_NAMED = re.compile(r"phases?[ _-]?((?:\d[\d.]*[a-z]?\b|[ ,&\N{EN DASH}-]|and\b|to\b|through\b)+)")
_NOTHING = re.compile(r"\[ ?\]|\[?(?:none|nothing|no\b|n/a)|[\N{EN DASH}\N{EM DASH}-]$")


class BadPlan(BadInput):
    code = "bad-plan"


@dataclass
class Phase:
    number: str
    title: str
    done: bool
    line: int
    dependencies: list[str] | None = None  # None: it follows the one before.


def read_plan(path: Path) -> list[Phase]:
    """Return the phases of the plan at `path`, in an order in which they can be done."""
    return order_phases(find_phases(read_plan_text(path)), str(path))


def read_plan_text(path: Path) -> str:
    return read_text(path, limit=MAX_PLAN_BYTES, lenient=True)


def find_phases(text: str) -> list[Phase]:
    """Return the phases as written, unchecked."""
    lines = prose_lines(text)
    phases = _headings(lines)
    if len(phases) > MAX_PHASES:
        return phases  # They will be refused, so their dependencies are not worth reading.
    starts = {phase.line: phase for phase in phases}
    current, level = None, 0
    for position, (index, line) in enumerate(lines):
        depth = len(heading[1]) if (heading := _HEADING.match(line)) else None
        if depth is not None and (index in starts or depth <= level):
            current, level = starts.get(index), depth
        elif current and current.dependencies is None and (stated := _DEPENDENCIES.match(line)):
            following = [later for _, later in lines[position + 1 : position + 21]]
            current.dependencies = _dependencies(stated[1], following)
    return phases


def order_phases(phases: list[Phase], name: str) -> list[Phase]:
    """Sort by dependencies, and otherwise as written. Raise BadPlan if they are not sound."""
    needs = _needs(phases, name)
    waiting, ordered = {phase.number: phase for phase in phases}, []
    while waiting:
        ready = next(
            (number for number in waiting if waiting.keys().isdisjoint(needs[number])), None
        )
        if ready is None:
            cycle = " → ".join(f"phase {number}" for number in _cycle(needs, set(waiting)))
            raise BadPlan(
                f"{name} has a dependency cycle: {cycle}.",
                "Remove one of those; a phase with no dependency line follows the one before it.",
            )
        ordered.append(waiting.pop(ready))
    return ordered


def mark_phases(path: Path, numbers: list[str], *, done: bool) -> None:
    """Set the status in these phases' headings, and leave every other byte as it is."""
    import webencodings

    data = read_bytes(path, limit=MAX_PLAN_BYTES)
    phases = find_phases(decode(data, str(path), lenient=True))
    codec = webencodings.decode(data, "utf-8")[1].name
    errors = "surrogateescape" if codec == "utf-8" else "replace"
    pieces = re.split(r"(\r\n|\r|\n)", data.decode(codec, errors))
    for phase in phases:
        if phase.number in numbers and phase.done != done:
            heading = _without_status(pieces[2 * phase.line]).rstrip()
            pieces[2 * phase.line] = f"{heading} [{'COMPLETE' if done else 'NOT STARTED'}]"
    if (marked := "".join(pieces).encode(codec, errors)) != data:
        write_atomically(path.resolve(), marked)


def _without_status(heading: str) -> str:
    # What stood on each side of a mark must not run together.
    return _STATUS.sub(lambda mark: " " if heading[mark.end() :][:1].strip() else "", heading)


def _headings(lines: list[Line]) -> list[Phase]:
    found = [
        (index, len(heading[1]), phase, line)
        for index, line in lines
        if (heading := _HEADING.match(line)) and (phase := _PHASE.match(heading[2]))
    ]
    # "# Phase 2 of the migration" above deeper phases is the document's title.
    if [depth for _, depth, _, _ in found].count(1) == 1 and found[0][1] == 1 and found[1:]:
        del found[0]
    phases: list[Phase] = []
    seen, level = set(), 0
    for index, depth, match, line in found:
        number = _normal(match[1])
        inside = depth > level and phases and re.sub(r"\D.*", "", number) == phases[-1].number
        if inside or (number in seen and not match[2]):
            continue  # "Phase 2.1" under Phase 2, or "Phase 1 notes" further down.
        title = one_line(_without_status(match[3]).strip(" \t*#"))
        done = any(any(status.groups()) for status in _STATUS.finditer(line))
        phases.append(Phase(number, title, done, index))
        seen.add(number)
        level = depth
    return phases


def _dependencies(value: str, following: list[str]) -> list[str] | None:
    """Read a dependency line's value. None if it is not about phases, as a list of packages."""
    value = value.strip(" \t*_`").lower()
    if not value:
        for line in following:
            if not (item := re.match(r"\s*[-*+] +(?!\[)(.*)", line)):
                break
            value += f"{item[1].lower()}, "
    if _NOTHING.match(value):
        return []
    value = re.sub(r"\([^()]*\)", "", value)
    if bracketed := re.match(r"\[([^\]]*)\]", value):
        value = bracketed[1]
    if re.search(
        "[a-z]", re.sub(r"phases?|\b(?:and|to|through)\b", "", _REFERENCE.sub(" ", value))
    ):
        value = ", ".join(_NAMED.findall(value))
    numbers: list[str] = []
    for first, last in dict.fromkeys(_REFERENCE.findall(value)):
        if last and first.isdigit() and 0 < int(last) - int(first) <= MAX_PHASES:
            numbers += map(str, range(int(first), int(last) + 1))
        else:
            numbers += map(_normal, filter(None, (first, last)))
    return list(dict.fromkeys(numbers))[: MAX_PHASES + 1] or None


def _needs(phases: list[Phase], name: str) -> dict[str, list[str]]:
    if not phases:
        raise BadPlan(f"{name} has no phases.", "Start each with a heading: `### Phase 1: Name`.")
    if len(phases) > MAX_PHASES:
        raise BadPlan(f"{name} has more than {MAX_PHASES} phases.", "Split it into several plans.")
    needs: dict[str, list[str]] = {}
    for phase in phases:
        if phase.number in needs:
            raise BadPlan(f"{name} has phase {phase.number} twice.", "Renumber one of them.")
        needs[phase.number] = list(needs)[-1:] if phase.dependencies is None else phase.dependencies
    for number, needed in needs.items():
        if missing := [other for other in needed if other not in needs]:
            raise BadPlan(
                f"In {name}, phase {number} depends on the unknown phase {missing[0]}.",
                "Correct its dependency line.",
            )
    return needs


def _cycle(needs: dict[str, list[str]], stuck: set[str]) -> list[str]:
    path = [next(number for number in needs if number in stuck)]
    while path.count(path[-1]) == 1:
        path.append(next(number for number in needs[path[-1]] if number in stuck))
    return path[path.index(path[-1]) :]


def _normal(number: str) -> str:
    return re.sub(r"^0+(?=\d)", "", number.lower())
