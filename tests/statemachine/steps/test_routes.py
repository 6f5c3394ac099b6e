"""`next` and `advance` along each route, and the evidence that they demand."""

import pytest

from classifiers import WfsmWarning
from statemachine import BadInput, MissingEvidence, Refused, sm_init, sm_load
from statemachine.view import record_of
from tests.support.programs import git
from tests.support.work import PLAN, do, drive

pytestmark = pytest.mark.usefixtures("repo")

PHASES = ["implementer", "implementer"]


@pytest.fixture
def plan(repo):
    (repo / "plan.md").write_text(PLAN)
    return repo / "plan.md"


def reach(where, scope="full-implementation", **options):
    workflow = sm_init("the cache", scope=scope, **options)
    drive(workflow, until=where)
    return workflow


@pytest.mark.parametrize(
    ("options", "roles", "verified"),
    [
        ({"scope": "research-only"}, ["researcher"], True),
        ({"scope": "research-and-plan"}, ["researcher", "planner"], True),
        ({"scope": "research-and-revise", "plan": "plan.md"}, ["researcher", "planner"], True),
        ({"scope": "debug-only"}, ["researcher", "planner", "debugger", "reviewer"], True),
        ({"scope": "implement-only", "plan": "plan.md"}, PHASES, False),
        ({"scope": "test-and-debug"}, ["reviewer"], True),
        ({"quick": True}, ["implementer", "reviewer"], True),
        (
            {"scope": "full-implementation"},
            ["researcher", "planner", *PHASES, "reviewer", "documenter"],
            True,
        ),
        (
            {"scope": "full-implementation", "plan": "plan.md"},
            [*PHASES, "reviewer", "documenter"],
            True,
        ),
    ],
)
def test_each_route_hands_out_its_roles_and_ends_complete(plan, options, roles, verified):
    workflow = sm_init("the cache", test_command="true", **options)

    assert drive(workflow) == roles
    assert (workflow.status, workflow.verified) == ("complete", verified)


def test_a_refusal_names_each_missing_output_and_changes_nothing():
    topics = {"workflow_type": "research-only", "subtopics": ["Keys", "Expiry", "Size"]}
    workflow = sm_init("the cache", classification=topics)
    done, *missing = workflow.advance()
    done.output.write_text("Findings.")
    before = workflow.checkpoint.read_bytes()

    with pytest.raises(MissingEvidence) as refusal:
        workflow.advance()

    assert refusal.value.problems == {t.id: f"{t.output} does not exist." for t in missing}
    assert workflow.checkpoint.read_bytes() == before


@pytest.mark.parametrize(
    "content",
    [
        "",
        " \r\n\t",
        "\ufeff# Title\r\n\r\n## Findings\r\n",
        "Title\n=====\n\n---\n",
        "\0\0",
        "---\ntitle: Report\n---\n# Report\n<!-- TODO -->\n",
    ],
)
def test_headings_and_white_space_are_no_evidence(content):
    workflow = reach("research")
    workflow.next()[0].output.write_text(content)

    with pytest.raises(MissingEvidence, match="nothing but headings"):
        workflow.advance()


def test_an_old_file_is_never_evidence_for_a_new_task():
    workflow = reach("research")
    (first,) = do(workflow)
    first.output.with_name(first.output.name.replace("001", "002")).write_text("Planted early.")

    workflow.rewind("research")

    (second,) = workflow.next()
    assert second.id != first.id
    assert not second.output.exists()


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("### Phase 1: A\ndepends_on: [phase_2]\n### Phase 2: B\n", "phase 1 → phase 2 → phase 1"),
        ("### Phase 1: A [COMPLETE]\nAll done already.", "every phase is marked complete"),
    ],
)
def test_an_unsound_plan_is_refused(content, complaint):
    workflow = reach("plan")
    do(workflow, planner=content)

    with pytest.raises(MissingEvidence, match=complaint):
        workflow.advance()


def test_the_history_claims_only_what_was_checked_of_a_plan():
    assert reach("implement").history()[-1]["reason"] == "the plan is written, with 2 open phases"


def test_a_revised_plan_must_differ_from_its_backup(plan):
    workflow = reach("plan", "research-and-revise", plan=plan)
    assert workflow.next()[0].output == plan
    plan.write_text(PLAN.replace("\n", "\r\n") + "\n")

    with pytest.raises(MissingEvidence, match="does not differ"):
        workflow.advance()

    assert [path.read_text() for path in workflow.folder.glob("plans/*")] == [PLAN]


def test_phases_go_one_at_a_time_in_dependency_order_and_are_marked(plan):
    plan.write_text(
        "## Phase 1: Done [COMPLETE]\n## Phase 2: Late\ndependencies: [3]\n"
        "## Phase 3: Early\ndependencies: [1]\n"
    )
    workflow = reach("implement", plan=plan)

    (first,) = do(workflow)
    (second,) = workflow.advance()

    assert ("Phase 3: Early" in first.prompt, "Phase 2: Late" in second.prompt) == (True, True)
    assert "## Phase 3: Early [COMPLETE]\n" in plan.read_text()
    assert "## Phase 2: Late\n" in plan.read_text()


def test_an_agent_cannot_skip_a_phase_by_marking_or_deleting_it(plan):
    workflow = reach("implement", plan=plan)
    do(workflow)

    plan.write_text(PLAN.partition("### Phase 2")[0])
    with pytest.raises(MissingEvidence, match="Phase 2 has gone"):
        workflow.advance()
    plan.write_text(PLAN.replace("Second", "Second [COMPLETE]"))

    assert "Phase 2: Second" in workflow.advance()[0].prompt


def test_a_repeated_advance_from_a_state_only_returns_the_tasks():
    workflow = reach("research")
    do(workflow)
    tasks = workflow.advance(from_state="research")
    do(workflow)

    assert sm_load().advance(from_state="research") == tasks
    with pytest.raises(Refused, match="has not been in test"):
        workflow.advance(from_state="test")


def test_stray_edits_warn_a_caller_and_are_not_reverted(repo):
    (repo / "mine.txt").write_text("Here before the step.")
    (repo / ".gitignore").write_text("build.log\n")
    workflow = reach("research")
    do(workflow)
    for name in ("app.py", "néw file.py", "build.log"):
        (repo / name).write_text("Edited.")

    with pytest.warns(WfsmWarning, match=r"changed app\.py, néw file\.py\. Nothing was reverted"):
        workflow.advance()

    assert (workflow.state, (repo / "app.py").read_text()) == ("plan", "Edited.")


def test_the_reviewer_sees_only_the_changes_since_the_first_edit(repo):
    (repo / "app.py").write_text("VALUE = 1\nMINE = 2\n")
    (repo / "staged.py").write_text("Mine too.\n")
    git("add", "staged.py")
    index, objects = (repo / ".git/index").read_bytes(), git("count-objects")
    workflow = sm_init("add a thing", quick=True)
    workflow.advance()
    (repo / "app.py").write_text("VALUE = 1\nMINE = 2\nTHEIRS = 3\n")

    drive(workflow, until="reviewer", edits=False)

    (review,), (diff,) = workflow.next(), repo.glob(".wfsm/runs/*/*.diff")
    added = [line for line in diff.read_text().split("\n") if line[:1] == "+"]
    assert str(diff) in review.prompt
    assert added == ["+++ b/app.py", "+THEIRS = 3"]
    assert "staged.py" not in review.prompt
    assert ((repo / ".git/index").read_bytes(), git("count-objects")) == (index, objects)


def test_outside_git_changes_are_seen_all_the_same(tmp_path, monkeypatch):
    (tmp_path / "plain").mkdir()
    monkeypatch.chdir(tmp_path / "plain")
    workflow = sm_init("add a thing", quick=True, test_command="true")

    drive(workflow)

    assert workflow.verified
    assert "work.txt" in workflow.proof[0]["detail"]


def test_a_repeated_advance_from_a_task_is_safe_between_two_phases(plan):
    workflow = reach("implement", plan=plan)
    (first,) = do(workflow)
    tasks = workflow.advance(from_state=first.id)

    assert workflow.advance(from_state=first.id) == tasks
    with pytest.raises(BadInput, match="Unknown task"):
        workflow.advance(from_state="implementer-7")


@pytest.mark.parametrize(
    ("report", "complaint"),
    [
        (lambda task: task.prompt, "repeats its prompt"),
        (lambda _: "See src/a.py:3, lib/b.js:10 and app.py:1.", "do not exist: src/a.py, lib/b.js"),
    ],
)
def test_an_echo_or_an_invention_is_no_research(report, complaint):
    workflow = reach("research")
    (task,) = workflow.next()
    task.output.write_text(report(task))

    with pytest.raises(MissingEvidence, match=complaint):
        workflow.advance()


def test_hosts_ports_and_a_files_short_name_are_no_invented_citations(repo):
    (repo / "deep").mkdir()
    (repo / "deep/cache.py").touch()
    workflow = reach("research")
    do(
        workflow,
        researcher="cache.py:4 calls example.com:443, 10.0.0.1:80 and redis:6379 at 12:30.",
    )

    assert [task.role for task in workflow.advance()] == ["planner"]


def test_phases_that_the_plan_skips_are_named_before_the_work(plan):
    plan.write_text("## Phase 1: Old [COMPLETE]\n## Phase 2: Report [skipped] tests\nDo it.\n")
    workflow = sm_init("carry it out", scope="implement-only", plan=plan)

    with pytest.warns(WfsmWarning, match="Skipped in the plan: Phase 1: Old"):
        workflow.advance()

    assert drive(workflow) == ["implementer"]
    assert workflow.notices == ["Skipped in the plan: Phase 1: Old (marked complete)."]


def test_a_plan_with_no_open_work_costs_no_agent_call(plan):
    plan.write_text("## Phase 1: Old\n- [x] Parse\n")
    workflow = sm_init("carry it out", scope="full-implementation", plan=plan, test_command="true")

    assert (drive(workflow), workflow.status, workflow.verified) == ([], "complete", False)
    assert workflow.proof[0]["detail"] == "nothing changed: the plan has no open work"


def test_a_dry_run_lists_no_phases_of_a_plan_that_is_only_read(plan, wfsm):
    shown = wfsm(
        "run", "fix it", "--scope", "debug-only", "--plan", plan.name, "--dry-run", "--json"
    )

    assert shown.json["units"] == []


def test_work_left_undone_stays_open_in_the_plan_and_is_not_handed_out_again(plan):
    plan.write_text("- [ ] 1. Lend\n- [ ] 1.1 Check out\n- [ ] 1.2 Charge\n- [ ] 2. Remind\n")
    workflow = reach("implement", "implement-only", plan=plan)
    do(workflow, implementer="Did it.\n\n## Left undone\n- 1.2\n  - No rates are known.\n")
    with pytest.warns(WfsmWarning, match="1. Lend is not marked as done .* 1.2 No rates"):
        workflow.advance()

    roles = drive(workflow, implementer="Did it.\n\n## Left undone\nNothing in this task.\n")

    assert (roles, workflow.status) == (["implementer"], "complete")
    assert [line[3] for line in plan.read_text().splitlines()] == [" ", "x", " ", "x"]
    assert len(workflow.notices) == 1


def test_a_phase_that_its_agent_gave_up_as_too_big_is_not_ticked(plan):
    plan.write_text("- [ ] 1. Lend\n")
    workflow = reach("implement", "implement-only", plan=plan)

    drive(workflow, implementer="I began.\n\nStatus: TOO_BIG\n")

    assert plan.read_text() == "- [ ] 1. Lend\n"
    assert workflow.notices[0].endswith("The rest, which was found too big.")


def test_what_a_blocked_agent_left_is_not_reported_once_it_is_done(plan):
    workflow = reach("implement", "implement-only", plan=plan)
    drive(workflow, implementer="## Left undone\n- All of it\n\nStatus: BLOCKED\nWhich port?")
    workflow.answer("8080")

    drive(workflow)

    assert (workflow.status, record_of(workflow).remarks.get("Undone")) == ("complete", None)


def test_new_scratch_files_are_named_once_and_kept(repo):
    (repo / "fixture.orig").write_text("Here before the work.")
    workflow = reach("implement")
    assert "Remove the scratch files" in workflow.next()[0].prompt
    for name in ("app.py.bak", "app.py.rej", "fixture.orig"):
        (repo / name).write_text("Written.")

    drive(workflow)

    (notice,) = (each for each in workflow.notices if "scratch" in each)
    assert notice.endswith(": app.py.bak, app.py.rej.")
    assert (repo / "app.py.bak").exists()
