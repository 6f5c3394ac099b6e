"""Headings, statuses, dependencies, briefs and refusals."""

import pytest

from statemachine.plans import BadPlan, has_units, read_plan


@pytest.fixture
def units(write):
    return lambda text: read_plan(write(text)).units


@pytest.fixture
def keys(units):
    return lambda text: [unit.key for unit in units(text)]


@pytest.mark.parametrize(
    ("heading", "skipped"),
    [
        ("### Phase 2: Add keys", None),
        ("## PHASE 02 - Add keys [NOT STARTED]", None),
        ("### **Phase 2: Add keys** [IN PROGRESS]", None),
        ("#### 🔧 Phase 2. Add keys [BLOCKED]", None),
        ("###Phase 2 Add keys", None),
        ("### Phase 2: Add keys ###", None),
        ("Phase 2: Add keys\n---", None),
        ("### Phase 2: Add keys (done, except the cache)", None),
        ("### Phase 2: Add keys [complete]", "marked complete"),
        ("### ✅ Phase 2: Add keys", "marked complete"),
        ("### [x] Phase 2: Add keys", "marked complete"),
        ("### Phase 2: Add keys ✔\ufe0f COMPLETE", "marked complete"),
        ("### Phase 2: Add keys - ✅ **Done**", "marked complete"),
        ("### Phase 2: Add keys ✅ (DONE)", "marked complete"),
        ("### Phase 2: Add keys ✅ Completed 2025-01-02", "marked complete"),
        ("### **Phase 2: Add keys ✅**", "marked complete"),
        ("### Phase 2: [DONE] Add keys", "marked complete"),
        ("### Phase 2 (done): Add keys", "marked complete"),
        ("### Phase 2: Add keys [SKIPPED]", "deferred"),
        ("### Phase 2: Add keys (postponed until May)", "deferred"),
        ("### Phase 2: Add keys — DEFERRED: needs the vault", "deferred"),
        ("### Phase 2: Add keys\n**Owner**: Ada | **Status**: Done", "marked complete"),
        ("### ~~Phase 2: Add keys~~", "deferred"),
    ],
)
def test_every_spelling_of_a_heading_is_read(units, heading, skipped):
    """The key, the name and the status do not depend on how a heading is dressed."""
    (unit,) = units(f"# Phase 2 of the migration\n\n{heading}\n")

    assert (unit.key, unit.name, unit.skipped) == ("2", "Phase 2: Add keys", skipped)


@pytest.mark.parametrize(
    "title",
    [
        "Strip the [DONE] sentinel from the stream",
        "Report [skipped] tests",
        "Add ✅/❌ icons",
        "Add a ✅ button",
        "Show a (done) label",
        "[DONE] sentinel handling",
        "Mark a job as DONE",
        "The parser (implemented in Rust)",
        "More states (cancelled, refunded)",
        "Deferred loading",
        "The parser NOT DONE",
        "The parser MOSTLY COMPLETE",
        "Complete",
    ],
)
def test_a_status_word_in_a_title_skips_nothing(units, title):
    """Only a status that stands apart from the title counts."""
    (unit,) = units(f"### Phase 1: {title}\n")

    assert (unit.name, unit.skipped) == (f"Phase 1: {title}", None)


@pytest.mark.parametrize(
    ("line", "order"),
    [
        ("dependencies: [1, 2]", "1243"),
        ("**Dependencies**: [1, 2]", "1243"),
        ("- **Dependencies:** Phase 1, Phase 2", "1243"),
        ("depends_on: [phase_1, 'phase_2']", "1243"),
        ("`dependencies: [01]`", "1423"),
        ("Depends on: phases 1 and 2 (the v3 schema)", "1243"),
        ("DEPENDENCIES: Phases 1-3", "1234"),
        ("Depends on: Phase 1 being merged, and redis 7", "1423"),
        ("Depends on: Phase 1; blocks Phase 3", "1423"),
        ("Depends on: Phase 9 of the billing plan", "4123"),
        ("Depends on: Phase 2.1", "1243"),
        ("dependencies:\n  - 1\n  - phase_2\n- [ ] a task", "1243"),
        ("dependencies: [2]  # after 1 day", "1243"),
        ("dependencies: []", "4123"),
        ("Dependencies: None (can run beside Phase 2)", "4123"),
        ("Dependencies: requests 2.31, redis", "4123"),
        ("```\ndependencies: [1]\n```", "4123"),
        ("## Notes\ndependencies: [1]", "4123"),
    ],
)
def test_every_spelling_of_dependencies_is_read(keys, line, order):
    """A phase comes as soon as those that it names are done."""
    rest = "### Phase 1: A\ndependencies: []\n### Phase 2: B\n### Phase 3: C\n"

    assert keys(f"### Phase 4: Last\n\n{line}\n{rest}") == list(order)


@pytest.mark.parametrize(
    "text",
    [
        "## Phase 1: A\n### Phase 1.1: Part\n## Phase 2: B\n## Phase 1 notes\n",
        "## Phase 1: A\n````\n```\n## Phase 9: Example\n````\n## Phase 2: B\n",
        "## Phase 1: A\n```\na fence that is never closed\n## Phase 2: B\n",
        "## Phase 1: A\n```py\nunclosed\n## Phase 2: B\n```sh\n# Phase 3: no\n```\n",
        "## Phase 1: A\n```py\nunclosed\n## Phase 2: B\n```\nmake\n```\n",
        "## Phase 1: A\n- ```sh\n  make\n  ```\n## Phase 2: B\n",
        "## Phase 1: A\n<!--\n## Phase 7: Dropped\n-->\n## Phase 2: B\n",
        "## Phase 1: A\n<!-- never closed\n## Phase 2: B\n",
        "## Phase 1: A\n<details>\n### Phase 2: B\n</details>\n",
        "## Phase 1: A\n> ## Phase 7: Quoted\n## Phase 2: B\n",
        "Here:\n```markdown\n### Phase 1: A\n```sh\n# Phase 5\n```\n### Phase 2: B\n```\nEnjoy!",
    ],
)
def test_no_phase_is_dropped_or_added(keys, text):
    """Examples, comments and subsections are no phases, and hide none."""
    assert keys(text) == ["1", "2"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (" \n", "is empty"),
        ("### Phase 1: A\ndependencies: [1]", "cycle: phase 1 → phase 1"),
        ("### Phase 1: A\n### Phase 2: B\ndependencies: [7]", "2 depends on the unknown phase 7"),
        ("### Phase 2: A\ndependencies: [1]", "2 depends on the unknown phase 1"),
        ("### Phase 1: A\n### Phase 1: B", "phase 1 twice"),
        ("".join(f"### Phase {n}: A\n" for n in range(201)), "more than 200 phases"),
        ("## Notes\n" * 5001, "more than 5,000 headings"),
    ],
    ids=["empty", "cycle", "unknown", "unknown and earlier", "twice", "too many", "headings"],
)
def test_a_fault_is_named(units, text, complaint):
    """A plan that cannot be followed is refused with its cause."""
    with pytest.raises(BadPlan, match=complaint):
        units(text)


def test_keys_are_unique_and_survive_edits_elsewhere(keys):
    """Items with no number are keyed by their words, in any script."""
    items = "- [ ] Add a/b\n- [ ] Add a/b\n- [ ] 导出\n- [ ] 导入\n- [ ] 3 retries\n"

    assert len(set(keys(items))) == 5
    assert keys(items)[:2] == ["add-a-b", "add-a-b_2"]
    assert keys(f"- [ ] New\n{items}")[1:] == keys(items)


def test_a_brief_holds_its_own_work_and_the_checks_that_fall_to_it(units):
    """Prerequisites go to the first open unit, and criteria to the last."""
    first, last = units("""
        ## Prerequisites
        - [ ] Install the driver
        ## Task 1: Read
        - [ ] Open the port
        ## Task 2: Write
        - [ ] Flush it
        ## Success criteria
        - [ ] No byte is lost
    """)
    words = ["Install the driver", "Open the port", "Flush it", "No byte is lost"]

    assert [each in first.brief for each in words] == [True, True, False, False]
    assert [each in last.brief for each in words] == [False, False, True, True]


def test_open_checks_on_a_finished_plan_are_named(units):
    """With no unit to give them to, criteria are listed as skipped."""
    found = units("## Phase 1: A [COMPLETE]\n## Success criteria\n- [ ] It is fast\n")

    assert (found[1].name, found[1].skipped) == ("Success criteria", "checks on finished work")


@pytest.mark.parametrize(
    ("title", "is_work"),
    [
        ("Checkpoint - Ensure all tests pass", False),
        ("Final Checkpoint: make sure the tests pass.", False),
        ("Checkpoint the model after each epoch", True),
        ("Checkpoint - Ensure all tests pass, and publish the package", True),
    ],
)
def test_a_checkpoint_that_only_runs_the_tests_is_no_unit(units, title, is_work):
    """It goes to the last open unit, as other checks do."""
    found = units(f"- [ ] 1. Parse\n- [ ] 2. Print\n- [ ] 3. {title}\n")

    assert (len(found), title in found[-1].brief) == (3 if is_work else 2, True)


def test_a_long_brief_points_to_the_rest(units):
    """A prompt stays small however long the unit is."""
    (unit,) = units("## Phase 1: A\n" + "A line of detail.\n" * 1000)

    assert len(unit.brief) < 6000
    assert "lines 1 to 1002" in unit.brief


@pytest.mark.parametrize(
    ("plan", "siblings"),
    [
        ("big.md", ["big/phase_1_schema.md"]),
        ("big/big.md", ["big/phase_1_schema.md"]),
        ("001-x/tasks.md", ["001-x/spec.md", "001-x/plan.md", "001-x/contracts/api.yaml"]),
        ("add-x/tasks.md", ["add-x/proposal.md", "add-x/design.md", "add-x/specs/auth/spec.md"]),
        ("02-01-PLAN.md", ["02-CONTEXT.md"]),
    ],
)
def test_files_beside_a_plan_are_on_the_reading_list(write, plan, siblings):
    """An implementer is pointed to the phase's file and to the design."""
    paths = [str(write("Text.", name)) for name in siblings]
    write("Text.", "big/phase_10_other.md")

    assert read_plan(write("## Phase 1: A\n", plan)).units[0].reading == paths


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("notes.md", "## Phase 1: A\n", True),
        ("notes.md", "## Phase 1: A\n## Phase 1: B\n", True),
        ("notes.md", "- [ ] One\n- [ ] Two\n", True),
        ("plans/move.md", "## Step 1: A\n## Step 2: B\n", True),
        ("tutorial.md", "## Step 1: A\n## Step 2: B\n", False),
        ("README.md", "# Tool\nIt sorts.\n## Use\nRun it.\n## Roadmap\n- [ ] Colours\n", False),
        ("README.md", "# Task runner\nIt runs.\n## Use\nRun it.\n## Next\n- [ ] Colours\n", False),
        ("plan.md", "# Plan\nJust do it.\n", False),
        ("plan.md", "", False),
    ],
)
def test_only_a_file_laid_out_as_a_plan_has_units(write, name, text, expected):
    """A guide's steps and a README's wish list do not make them plans."""
    assert has_units(write(text, name)) is expected
