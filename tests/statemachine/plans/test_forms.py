"""Whole plans in each tool's form. open_units.json gives words from each open unit's name."""

import json
import re
from pathlib import Path

import pytest

from statemachine.plans import mark_units, read_plan

PLANS = Path(__file__).parents[2] / "data" / "plans"
OPEN_UNITS = json.loads((PLANS / "open_units.json").read_bytes())

each_plan = pytest.mark.parametrize("name", sorted(path.name for path in PLANS.glob("*.md")))


def outline(path):
    return [(unit.key, unit.name, unit.skipped) for unit in read_plan(path).units]


def open_keys(path):
    return [key for key, _, skipped in outline(path) if not skipped]


@each_plan
def test_the_open_units_are_found(name):
    """Finished and deferred work is skipped, and the rest comes in order."""
    names = [name for _, name, skipped in outline(PLANS / name) if not skipped]

    assert len(names) == len(OPEN_UNITS[name]), names
    assert all(words in found for words, found in zip(OPEN_UNITS[name], names, strict=True)), names


@each_plan
def test_marking_closes_one_unit_at_a_time(name, write):
    """A mark changes no key, and no other unit's status, and can be taken back."""
    text = (PLANS / name).read_text()
    plan = write(text)
    keys, waiting = [key for key, _, _ in outline(plan)], open_keys(plan)
    has_marks = read_plan(plan).form not in ("task elements", "prose")

    for done, key in enumerate(waiting if has_marks else [], start=1):
        mark_units(plan, [key], done=True)
        assert open_keys(plan) == waiting[done:]
        assert [key for key, _, _ in outline(plan)][: len(keys)] == keys
    mark_units(plan, waiting, done=False)

    assert open_keys(plan) == waiting


@each_plan
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: f"\ufeff\n\n{text}".replace("\n", "  \n").encode("utf-16-be"),
        lambda text: re.sub(r"(?m)^(##+) (.*)", "\x1b[1m\\1 \\2 \\1\x1b[0m", text).encode(),
    ],
    ids=["windows", "padded", "coloured"],
)
def test_how_a_plan_is_saved_changes_nothing(name, save, tmp_path):
    """Encodings, line ends, closing hashes and colour codes give the same units."""
    plan = tmp_path / name
    plan.write_bytes(save((PLANS / name).read_text()))

    assert outline(plan) == outline(PLANS / name)
