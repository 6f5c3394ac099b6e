"""Any plan gives its phases in a sound order, or a clear error."""

from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from classifiers.base.errors import BadInput
from statemachine.steps.plan import mark_phases, read_plan

PIECES = [
    *("#", "## ", "### ", "Phase ", "phase_", "0", "1", "2", "3", "1.1", "2a", "٣", "²", "9999"),
    *(":", ": Name", " ", "-", "–", " to ", ", ", "[", "]", "(", ")", "**", "`", "- ", "none"),
    *("dependencies: ", "Depends on:", " [COMPLETE]", " [IN PROGRESS]", "(done)", "✅", "[x] "),
    *("```", "```markdown", "~~~", "\n", "\r", "\x0c", "\x85", "\u2028", "\xa0", "\ufeff", "\0"),
]
noise = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
lines = st.one_of(
    st.builds(
        "{}Phase {}{}".format, st.sampled_from(["# ", "## ", "### "]), st.integers(0, 5), noise
    ),
    st.builds("### {}Phase {}: Name{}".format, noise, st.integers(0, 9), noise),
    noise.map("dependencies: {}".format),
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


def phases_of(data):
    Path("plan.md").write_bytes(data)
    try:
        return read_plan(Path("plan.md"))
    except BadInput as error:
        assert "plan.md" in error.message  # noqa: PT017 (a result is as good as an error here)
        assert error.hint  # noqa: PT017
        return []


@given(files | st.binary())
def test_any_file_gives_phases_that_follow_their_dependencies_or_a_clear_error(data):
    seen = set()

    for phase in phases_of(data):
        assert phase.number not in seen
        assert seen >= set(phase.dependencies or ())
        seen.add(phase.number)


@given(files, st.booleans())
@example(b"# Phase 0 [COMPLETE]1", False)
def test_marking_a_phase_changes_its_status_and_no_other_phase(data, done):
    before = phases_of(data)

    for phase in before:
        mark_phases(Path("plan.md"), [phase.number], done=done)
        phase.done = done

        after = read_plan(Path("plan.md"))
        assert [(p.number, p.done, p.dependencies) for p in after] == [
            (p.number, p.done, p.dependencies) for p in before
        ]


@given(st.data(), st.permutations(range(1, 7)), line_ends, encodings)
def test_dependencies_are_read_as_written_in_every_spelling(data, order, end, encoding):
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

    phases = phases_of(text.encode(encoding))

    assert {int(p.number): [int(n) for n in p.dependencies] for p in phases} == needs


@pytest.mark.parametrize(
    "first",
    [
        "### Phase 1: Work\n```\na fence that is never closed\n",
        "### Phase 1: Work\n```markdown\n# Usage\n```sh\nmake\n```\n```\n",
        "### Phase 1: Work\n- ```sh\n  make\n  ```\n",
        "### Phase 1: Show a (done) label\n",
        "### Phase 1: Add a ✅ button\n",
        "### Phase 1: Work\n<!--\n### Phase 7: Dropped\n-->\n",
    ],
)
def test_no_phase_is_silently_dropped_or_added(first):
    phases = phases_of(f"{first}### Phase 2: More\n".encode())

    assert [(phase.number, phase.done) for phase in phases] == [("1", False), ("2", False)]
