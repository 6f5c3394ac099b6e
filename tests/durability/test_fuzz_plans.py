"""Any plan gives its units in a sound order, or a clear error."""

import re
from pathlib import Path

from hypothesis import example, given
from hypothesis import strategies as st

from classifiers.base.errors import BadInput
from statemachine.plans import mark_units, read_plan

PLAN = Path("plan.md")
PIECES = [
    *("#", "## ", "### ", "Phase ", "phase_", "0", "1", "2", "3", "1.1", "2a", "٣", "²", "9999"),
    *(":", ": Name", " ", "-", "–", " to ", ", ", "[", "]", "(", ")", "**", "`", "- ", "none"),
    *("dependencies: ", "Depends on:", " [COMPLETE]", " [IN PROGRESS]", "(done)", "✅", "[x] "),
    *("```", "```markdown", "~~~", "\n", "\r", "\x0c", "\x85", "\u2028", "\xa0", "\ufeff", "\0"),
    *("- [ ] ", "  - [x] ", "Task ", "Status: ", "pending", "| ", "---", "<task>", "</task>"),
    *("---\ntodos:\n", "- id: ", "  status: ", "<!--", "-->", "Testing", "Future", "\x1b[1m"),
]
noise = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
lines = st.one_of(
    st.builds(
        "{} {} {}{}".format,
        st.sampled_from(["#", "##", "###", "- [ ]"]),
        st.sampled_from(["Phase", "Task", ""]),
        st.integers(0, 5),
        noise,
    ),
    st.builds("### {}Phase {}: Name{}".format, noise, st.integers(0, 9), noise),
    noise.map("dependencies: {}".format),
    noise.map("- [ ] {}".format),
    noise,
)
encodings = st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])
line_ends = st.sampled_from(["\n", "\r\n", "\r"])
files = st.builds(
    lambda lines, end, encoding, tail: end.join(lines).encode(encoding) + tail,
    st.lists(lines, max_size=8),
    line_ends,
    encodings,
    st.just(b"") | st.binary(max_size=5),
)


def units_of(data):
    PLAN.write_bytes(data)
    try:
        return read_plan(PLAN).units
    except BadInput as error:
        assert "plan.md" in error.message  # noqa: PT017 (a result is as good as an error here)
        assert error.hint  # noqa: PT017
        return []


@given(files | st.binary())
@example(b"dependencies: \n<task>#")
@example(b"---\ntodos:\n- content: '#'\n---\n")
def test_any_file_gives_units_or_a_clear_error(data):
    """Every unit has a name, a brief and a key of its own that can name a file."""
    units = units_of(data)

    assert len({unit.key for unit in units}) == len(units)
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9._-]*", unit.key) for unit in units)
    assert all(unit.name and unit.brief for unit in units)


@given(files, st.booleans())
@example(b"# Phase 0 [COMPLETE]1", False)
@example(b"###  [COMPLETE]  - [x] Phase 0: Name\n- [ ] Phase 0\n# Phase 01", False)
@example(b"###  [COMPLETE]  - [x] Phase 1: Name\n- [ ] Phase 0\n# Phase 01", False)
@example(b"# Phase 0\n# Other\ndependencies:\n[x] A", False)
@example(b"## Phase 0\n### Phase 1: A", True)
@example(b"### Phase 0: Name### [COMPLETE]- \n### Phase 0: Name### [COMPLETE]#", True)
@example(b"# Phase 0\n- [ ] A\n# Phase 0\n### Phase 1: Name\n- [ ] B", True)
def test_marking_loses_no_unit_and_closes_no_other(data, done):
    """After a mark, each key is still there, and the other open units are still open."""
    before = [unit for unit in units_of(data) if unit.skipped != "checks on finished work"]

    for marked in before:
        PLAN.write_bytes(data)
        mark_units(PLAN, [marked.key], done=done)

        after = {unit.key: unit.skipped for unit in read_plan(PLAN).units}
        assert after.keys() >= {unit.key for unit in before}
        assert not any(after[u.key] for u in before if u is not marked and not u.skipped)


@given(st.data(), st.permutations(range(1, 7)), line_ends, encodings)
def test_dependencies_are_followed_in_every_spelling(data, order, end, encoding):
    """No phase comes before one that it needs."""
    spellings = [
        lambda needed: f"dependencies: {needed}",
        lambda needed: f"**Dependencies**: {needed}",
        lambda needed: f"depends_on: [{', '.join(f'phase_{n}' for n in needed)}]",
        lambda needed: f"- Depends on: {' and '.join(f'Phase {n}' for n in needed) or 'none'}",
    ]
    needs = {
        number: [earlier for earlier in order[:place] if data.draw(st.booleans())]
        for place, number in enumerate(order)
    }
    text = "".join(
        f"### Phase {number}: Step{end}{data.draw(st.sampled_from(spellings))(needs[number])}{end}"
        for number in sorted(needs)
    )

    found = [int(unit.key) for unit in units_of(text.encode(encoding))]

    assert sorted(found) == sorted(needs)
    assert all(set(needs[number]) <= set(found[:place]) for place, number in enumerate(found))
