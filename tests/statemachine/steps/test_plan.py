"""Reading and marking plans."""

import pytest

from statemachine.steps.plan import BadPlan, find_phases, mark_phases, order_phases, read_plan


def order(text):
    return [phase.number for phase in order_phases(find_phases(text), "the plan")]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("dependencies: [1, 2]", ["1", "2"]),
        ("**Dependencies**: [1, 2]", ["1", "2"]),
        ("- **Dependencies:** Phase 1, Phase 2", ["1", "2"]),
        ("depends_on: [phase_1, 'phase_2']", ["1", "2"]),
        ("`dependencies: [01]`", ["1"]),
        ("Depends on: phases 1 and 2 (the v3 schema)", ["1", "2"]),
        ("DEPENDENCIES: Phases 1-3", ["1", "2", "3"]),
        ("Depends on: Phase 1 being merged, and redis 7", ["1"]),
        ("dependencies:\n  - 1\n  - phase_2\n- [ ] a task", ["1", "2"]),
        ("dependencies: [2]  # after 1 day", ["2"]),
        ("dependencies: []", []),
        ("Dependencies: None (can run beside Phase 2)", []),
        ("Dependencies: requests 2.31, redis", None),
        ("```\ndependencies: [1]\n```", None),
        ("## Notes\ndependencies: [1]", None),
    ],
)
def test_every_spelling_of_dependencies_is_read(line, expected):
    assert find_phases(f"### Phase 4: Last\n\n{line}\n")[0].dependencies == expected


@pytest.mark.parametrize(
    ("heading", "done"),
    [
        ("### Phase 2: Add keys", False),
        ("## PHASE 02 - Add keys [NOT STARTED]", False),
        ("### **Phase 2: Add keys** [IN PROGRESS]", False),
        ("#### 🔧 Phase 2. Add keys [BLOCKED]", False),
        ("###Phase 2 Add keys", False),
        ("### Phase 2: Add keys [complete]", True),
        ("### Phase 2: Add keys [SKIPPED]", True),
        ("### ✅ Phase 2: Add keys", True),
        ("### Phase 2: Add keys ✔\ufe0f COMPLETE", True),
        ("### Phase 2: [DONE] Add keys", True),
        ("### Phase 2: Add [COMPLETE] keys", True),
    ],
)
def test_every_spelling_of_a_heading_is_read(heading, done):
    (phase,) = find_phases(f"# Phase 2 of the migration\n\n{heading}\n")

    assert (phase.number, phase.title, phase.done) == ("2", "Add keys", done)


def test_a_phase_with_no_dependency_line_follows_the_one_before():
    text = "## Phase 0: A\ndependencies: [2]\n## Phase 1: B\n## Phase 2: C\ndependencies: []\n"

    assert order(text) == ["2", "0", "1"]


def test_a_long_plan_keeps_all_its_phases():
    assert order("".join(f"### Phase {n}: Step\n" for n in range(1, 13)))[-3:] == ["10", "11", "12"]


def test_examples_subsections_and_notes_are_not_phases():
    text = (
        "## Phase 1: A\n### Phase 1.1: Part\n````\n```\n## Phase 9: Example\n````\n"
        "## Phase 2: B\n## Phase 1 notes\n"
    )

    assert order(text) == ["1", "2"]


def test_marking_keeps_a_status_word_that_is_part_of_the_title(project):
    plan = project / "plan.md"
    plan.write_text("### Phase 1: Show a (done) label\n")

    mark_phases(plan, ["1"], done=True)

    assert plan.read_text() == "### Phase 1: Show a (done) label [COMPLETE]\n"


def test_a_pasted_plan_keeps_its_own_examples_fenced():
    text = "```markdown\n### Phase 1: A\n```sh\n# Phase 5\n```\n### Phase 2: B\n```\n"

    assert order(text) == ["1", "2"]


def test_a_plan_pasted_inside_a_fence_is_read():
    assert order("Here it is:\n```markdown\n# Plan\n### Phase 1: A\n```\nEnjoy!") == ["1"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("### Phase 1: A\ndependencies: [1]", "cycle: phase 1 → phase 1"),
        ("### Phase 1: A\n### Phase 2: B\ndependencies: [7]", "2 depends on the unknown phase 7"),
        ("### Phase 1: A\n### Phase 1: B", "phase 1 twice"),
        ("".join(f"### Phase {n}: A\n" for n in range(201)), "more than 200"),
    ],
    ids=["cycle", "unknown", "twice", "too many"],
)
def test_a_fault_is_named(text, complaint):
    with pytest.raises(BadPlan, match=complaint):
        order(text)


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_marking_changes_only_the_heading(project, codec):
    plan = project / "plan.md"
    text = "### Phase 1: Café [NOT STARTED]\r\n- [ ] x\r\n### Phase 10: B"
    plan.write_bytes(text.encode(codec))
    plan.chmod(0o640)

    mark_phases(plan, ["1"], done=True)

    assert plan.read_bytes() == text.replace("NOT STARTED", "COMPLETE").encode(codec)
    assert [phase.done for phase in read_plan(plan)] == [True, False]
    assert plan.stat().st_mode & 0o777 == 0o640
