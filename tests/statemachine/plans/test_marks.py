"""Recording progress in a plan."""

import pytest

from statemachine.plans import Account, mark_units, read_plan

TABLE = "| Phase | Status |\n|---|---|\n| 1 | {} |\n\n## Phase 1: A\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("### Phase 1: Show a (done) label\n", "### Phase 1: Show a (done) label [COMPLETE]\n"),
        ("### Phase 1: A ###  \n", "### Phase 1: A [COMPLETE] ###  \n"),
        ("\x1b[1m## Phase 1: A\x1b[0m\n", "\x1b[1m## Phase 1: A [COMPLETE]\x1b[0m\n"),
        ("Phase 1: A\n---\n", "Phase 1: A [COMPLETE]\n---\n"),
        ("## Phase 1: A\n- [ ] T001 [P] B\n", "## Phase 1: A\n- [x] T001 [P] B\n"),
        (
            "## Phase 1: A\ndependencies: []\n- [ ] B\n",
            "## Phase 1: A [COMPLETE]\ndependencies: []\n- [x] B\n",
        ),
        (
            "## Phase 1: A [NOT STARTED]\n## Phase 2: B [NOT STARTED]\n",
            "## Phase 1: A [COMPLETE]\n## Phase 2: B [NOT STARTED]\n",
        ),
        (
            "## Task 1: A\n- [ ] B\n- [ ] C (deferred)\n```\n- [ ] D\n```\n",
            "## Task 1: A\n- [x] B\n- [ ] C (deferred)\n```\n- [ ] D\n```\n",
        ),
        (
            "## Phase 1: A\n**Status**: NOT STARTED (ask Ada)\n",
            "## Phase 1: A\n**Status**: COMPLETE (ask Ada)\n",
        ),
        (
            "## Phase 1: A\n\x1b[1mStatus:\x1b[0m Not started\n",
            "## Phase 1: A\n\x1b[1mStatus:\x1b[0m Complete\n",
        ),
        (TABLE.format("⬜ Not started"), TABLE.format("✅ Complete")),
        ("- [ ] Phase 1: A\n## Phase 1: A\n", "- [x] Phase 1: A\n## Phase 1: A\n"),
        (
            "---\ntodos:\n- id: 1\n  status: pending\n---\n",
            "---\ntodos:\n- id: 1\n  status: completed\n---\n",
        ),
        ("<task><name>Task 1: A</name></task>", "<task><name>Task 1: A</name></task>"),
        ("## Phase 1: A [DEFERRED]\n- [ ] B\n", "## Phase 1: A [DEFERRED]\n- [ ] B\n"),
        ("## Phase 2: A\n", "## Phase 2: A\n"),
    ],
)
def test_a_plan_is_marked_in_its_own_way(write, before, after):
    """Marking twice is marking once, and taking the mark back restores the text."""
    plan = write(before)

    for done, expected in [(True, after), (True, after), (False, before), (False, before)]:
        mark_units(plan, ["1"], done=done)
        assert plan.read_text() == expected


@pytest.mark.parametrize(
    ("bom", "codec"),
    [
        ("", "utf-8"),
        ("", "cp1252"),
        ("\ufeff", "utf-8"),
        ("\ufeff", "utf-16-le"),
        ("\ufeff", "utf-16-be"),
    ],
)
def test_marking_changes_no_other_byte(tmp_path, bom, codec):
    """The encoding, the line ends, a capital tick and the permissions all stay."""
    plan = tmp_path / "plan.md"
    text = f"{bom}### Phase 1: Café [NOT STARTED]\r\n- [X] x\r### Phase 10: B"
    plan.write_bytes(text.encode(codec))
    plan.chmod(0o640)

    mark_units(plan, ["1"], done=True)

    assert plan.read_bytes() == text.replace("NOT STARTED", "COMPLETE").encode(codec)
    assert [unit.skipped for unit in read_plan(plan).units] == ["marked complete", None]
    assert plan.stat().st_mode & 0o777 == 0o640


KIRO = """\
- [ ] 1. Lend books
- [ ] 1.1 Check a book out
- [ ] 1.2 Charge late fees
- [ ]* 1.3 Write property tests
- [ ] 2. Send overdue notices
"""


@pytest.mark.parametrize(
    ("left", "ticks"),
    [
        ([], "xxx  "),
        (["1.3, as there is no library for it"], "xxx  "),
        (["The optional item."], "xxx  "),
        (["Task 2 is for others.", "Overdue notices"], "xxx  "),
        (["1.2: the rates are not known"], " x   "),
        (["Late fees, and 1.3"], " x   "),
        (["Late fees", "1.3"], " x   "),
        (["Most of task 1"], "     "),
        (["2 of the cases"], "     "),
        (["Did not run the slow tests", "Late fees were not verified in a browser"], "xxx  "),
        (["An unrelated warning", "Did not commit, as told", "The later phases"], "xxx  "),
        (["I did not get to these:", "1.2"], " x   "),
        (["Could not verify 1.2"], " x   "),
        (["Did not write the late fees, and did not run the tests"], " x   "),
        (["Did not run the migration"], "     "),
        (["The rates, because of an unrelated bug"], "     "),
        (["Commit messages for each loan"], "     "),
    ],
)
def test_work_that_was_left_undone_is_not_ticked(write, left, ticks):
    """Nor is an optional item. What cannot be placed in the plan leaves the whole unit open."""
    plan = write(KIRO)

    for _ in range(2):
        mark_units(plan, ["1"], done=True, accounts={"1": Account(left)})
        assert "".join(line[3] for line in plan.read_text().splitlines()) == ticks


@pytest.mark.parametrize(
    ("left", "ticks"), [("Did not run the tests", "x x"), ("Step 3: Commit, as told", "xxx")]
)
def test_a_run_that_was_left_keeps_only_its_own_box_open_and_a_commit_none(write, left, ticks):
    plan = write("## Task 1: A\n- [ ] Add tests\n- [ ] Run tests\n- [ ] **Step 3: Commit**\n")

    mark_units(plan, ["1"], done=True, accounts={"1": Account([left])})

    assert "".join(line[3] for line in plan.read_text().splitlines()[1:]) == ticks


def test_a_heading_is_not_marked_complete_above_work_that_was_left(write):
    plan = write("## Phase 1: A [NOT STARTED]\n- [ ] T001 Parse\n- [ ] T002 Print\n")

    mark_units(plan, ["1"], done=True, accounts={"1": Account(["T002"])})

    assert plan.read_text() == "## Phase 1: A [NOT STARTED]\n- [x] T001 Parse\n- [ ] T002 Print\n"


@pytest.mark.parametrize("text", [KIRO, "## Phase 1: A\n- [ ] Parse\n- [ ]* Fuzz\n"])
def test_an_optional_item_keeps_no_unit_open(write, text):
    plan = write(text)
    assert "optional" in read_plan(plan).units[0].brief

    mark_units(plan, ["1"], done=True)

    assert (read_plan(plan).units[0].skipped, "[ ]*" in plan.read_text()) == ("ticked", True)


@pytest.mark.parametrize(("changed_nothing", "tick"), [(False, "x"), (True, " ")])
def test_an_optional_unit_is_ticked_only_for_a_change(write, changed_nothing, tick):
    plan = write("- [ ]* 1. Add load tests\n")

    mark_units(plan, ["1"], done=True, accounts={"1": Account([], changed_nothing)})

    assert plan.read_text() == f"- [{tick}]* 1. Add load tests\n"
