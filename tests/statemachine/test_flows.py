"""A team's own steps, checks and workflows."""

import re

import pytest

from classifiers.base.log import read_log
from statemachine import BadInput, State, sm_init, sm_load
from tests.support.programs import REPO
from tests.support.work import CHANGES, PLAN, Agent, do, drive

pytestmark = pytest.mark.usefixtures("repo")

APPROVED = "Nothing to inject.\n\nVerdict: APPROVED\n"
TEAM = """
test_command = "true"

[steps.security]
kind = "review"
prompt = "Look for injection."
after = "review"

[steps.changelog]
kind = "edit"
prompt = "Add one line to CHANGELOG.md."
check = "cat CHANGELOG.md; grep -q Unreleased CHANGELOG.md"

[workflows.careful]
steps = ["plan", "implement", "changelog", "test", "review", "security"]
"""


@pytest.fixture
def team(repo):
    (repo / "wfsm.toml").write_text(TEAM)
    (repo / "CHANGELOG.md").write_text("Released\n")
    return repo


def test_run_takes_a_request_through_a_teams_workflow(team, wfsm, tmp_path):
    wrote = {"files": {"CHANGELOG.md": "Unreleased\n"}}
    agent = Agent(tmp_path, changelog=[{}, wrote], security=[{"output": APPROVED}])

    ended = wfsm("run", "add a page", "--workflow", "careful", "--agent", agent.command, "--json")

    roles = [call["role"] for call in agent.calls]
    assert roles == ["planner", *["implementer"] * 2, *["changelog"] * 2, "reviewer", "security"]
    assert "Released" in agent.calls[4]["prompt"]
    assert (ended.json["verified"], ended.json["workflow"]) == (True, "careful")
    assert {"changelog", "review", "security"} < {each["check"] for each in ended.json["proof"]}
    assert ended.json["route"] == ["research", "plan", "implement", "test", "debug", "complete"]


def test_a_step_with_after_joins_only_the_workflows_that_have_its_anchor(team):
    assert sm_init("x", quick=True).steps == ["implement", "test", "review", "security", "debug"]
    assert sm_init("x", scope="research-only").steps == ["research"]


def test_a_custom_reviews_objection_goes_to_the_debugger_and_all_is_checked_again(team):
    workflow = sm_init("add a page", quick=True)
    drive(workflow, until="debugger", security=CHANGES)

    assert "leaks the handle" in workflow.next()[0].prompt
    assert drive(workflow, security=APPROVED) == ["debugger", "reviewer", "security"]
    assert (workflow.verified, workflow.rounds) == (True, 2)


def test_a_steps_check_must_hold_on_the_final_files(team):
    workflow = sm_init("add a page", workflow="careful")
    (team / "CHANGELOG.md").write_text("Unreleased\n")
    drive(workflow, until="debugger", reviewer=CHANGES)
    (team / "CHANGELOG.md").write_text("Gone\n")
    do(workflow)

    assert [(task.role, task.step) for task in workflow.advance()] == [("changelog", "changelog")]


def test_a_review_of_the_plan_sends_it_back_to_the_planner(repo):
    (repo / "wfsm.toml").write_text(
        '[steps.critic]\nkind = "review"\nprompt = "Hm."\nafter = "plan"'
    )
    workflow = sm_init("the cache", scope="research-and-plan")
    drive(workflow, until="critic")
    do(workflow, critic=CHANGES)

    (again,) = workflow.advance()

    assert (again.role, "leaks the handle" in again.prompt) == ("planner", True)
    assert (drive(workflow, critic=APPROVED), workflow.verified) == (["planner", "critic"], True)


def test_a_failing_check_reaches_the_debugger_by_name_with_its_output(repo):
    checks = {"lint": "! grep -s 'of ' work.txt"}
    workflow = sm_init("add a page", quick=True, test_command="true", checks=checks)

    drive(workflow, until="debugger")

    (task,) = workflow.next()
    assert ("`lint`" in task.prompt, "implementer-1 of" in task.prompt) == (True, True)
    assert "Reproduce" not in task.prompt


def test_editing_wfsm_toml_drops_nothing_from_a_run(team):
    workflow = sm_init("add a page", quick=True)
    (team / "wfsm.toml").write_text("not even TOML")

    assert drive(sm_load(workflow.id), until="security") == ["implementer", "reviewer"]


def test_a_workflow_named_after_a_scope_replaces_its_flow(repo):
    (repo / "wfsm.toml").write_text(
        '[workflows.full-implementation]\nsteps = ["implement", "test"]'
    )

    assert drive(sm_init("add a page", scope="full-implementation")) == ["implementer"]


def test_a_person_can_be_asked_before_a_step(team):
    workflow = sm_init("add a page", quick=True, ask_before=["security"])

    assert (drive(workflow), workflow.pause_kind) == (["implementer", "reviewer"], "asked")


def test_a_subfolders_file_wins_and_its_commands_run_there(repo, monkeypatch):
    (repo / "wfsm.toml").write_text('max_rounds = 7\n[checks]\ntop = "test -e app.py"')
    (api := repo / "services/api").mkdir(parents=True)
    (api / "wfsm.toml").write_text('test_command = "test -e ../api"\nask_before = ["complete"]')
    monkeypatch.chdir(api)
    workflow = sm_init("add a page", quick=True)

    drive(workflow)

    assert (workflow.tests, workflow.pause_kind, workflow.max_rounds) == ("passed", "asked", 7)
    assert {"check": "top", "result": "passed", "detail": "top passed"} in workflow.proof


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ('[workflows.a]\nsteps = ["implemnt"]', "Did you mean 'implement'"),
        ('[workflows.a]\nsteps = ["implement", "plan"]', "plan cannot follow implement"),
        ('[workflows.a]\nsteps = ["test", "test"]', "twice"),
        ("[workflows.a]\nsteps = []", "no steps"),
        ('[workflows.a]\nstep = ["test"]', "Did you mean 'steps'"),
        ('[workflows.a]\nsteps = ["test", "implement"]', "implement cannot follow test"),
        ('[steps.a]\nkind = "edit"', r"\[steps.a\] of .* has no prompt"),
        ('[steps.a]\nkind = "edit"\nprompt = "x"\nafter = "b"', r"'b' in \[steps.a\]"),
        ('[steps.a]\nkind = "gate"\nprompt = "x"', "kind"),
        ('[steps.review]\nkind = "edit"\nprompt = "x"', "cannot be called"),
        ('[steps."../a"]\nkind = "edit"\nprompt = "x"', "cannot be called"),
        ('[steps.a]\nkind = "edit"\nprompt = "x"\nafter = "a"', "circle"),
        ('[checks]\ntests = "true"', "taken"),
        ('skip = ["docs"]', "Unknown step"),
    ],
)
def test_a_workflow_that_cannot_run_is_refused_before_anything_starts(repo, toml, cause):
    (repo / "wfsm.toml").write_text(toml)

    with pytest.raises(BadInput, match=cause):
        sm_init("add a page")

    assert not (repo / "specs").exists()


def test_status_graph_and_a_dry_run_show_the_steps(team, wfsm):
    wfsm("init", "add a page", "--workflow", "careful")
    dry_run = ["run", "add a page", "--workflow", "careful", "--dry-run"]

    for command in (["status"], ["graph"], ["graph", "--mermaid"], dry_run):
        assert "changelog" in wfsm(*command).out


def test_the_log_has_every_move_pause_task_check_and_notice(repo):
    workflow = sm_init("add a page", quick=True, test_command="false", max_rounds=1)

    drive(workflow)

    events = [each for each in read_log(repo / ".wfsm") if each.get("id") == workflow.id]
    assert {each["event"] for each in events} == {"moved", "paused", "task", "check", "notice"}
    moves = [each["dest"] for each in events if each["event"] == "moved"]
    assert moves == [move["to"] for move in workflow.history()]


def test_the_machine_decides_where_a_step_leads(monkeypatch):
    monkeypatch.setattr(
        "transitions.Machine.dispatch", lambda machine, _: machine.set_state("test")
    )
    workflow = sm_init("add a page", quick=True)

    workflow.advance()

    assert workflow.step == "test"


def test_no_working_state_is_named_outside_the_states_flows_steps_migration_and_bash_code():
    names = "|".join(state.name for state in list(State)[1:-1])
    naming = re.compile(
        rf"State\.({names})\b|statemachine\.states import (\([^)]*|.*)\b({names})\b"
    )
    allowed = re.compile(
        r"statemachine/(states|flows|steps/|storage/(migr|legacy))|commands/shell/"
    )
    sources = [*REPO.glob("statemachine/**/*.py"), *REPO.glob("commands/**/*.py")]

    found = [str(path) for path in sources if naming.search(path.read_text())]

    assert found
    assert [path for path in found if not allowed.search(path)] == []


CRITIC = '[steps.critic]\nkind = "review"\nprompt = "Find the holes."\n'


@pytest.mark.parametrize("options", [{"size": "small"}, {"plan": "plan.md"}, {"skip": ["plan"]}])
def test_a_review_of_the_plan_is_left_out_with_the_plan(repo, options):
    steps = '["plan", "critic", "implement", "test"]'
    (repo / "wfsm.toml").write_text(f"{CRITIC}[workflows.full-implementation]\nsteps = {steps}")
    (repo / "plan.md").write_text(PLAN)

    workflow = sm_init("add a page", scope="full-implementation", **options)

    assert workflow.steps == ["implement", "test", "debug"]


def test_a_follow_up_repeats_a_custom_step_only_with_the_step_before_it(repo):
    (repo / "wfsm.toml").write_text(f'{CRITIC}after = "research"')
    workflow = sm_init("research the cache", scope="research-only")
    drive(workflow, critic=APPROVED)

    again = workflow.continue_("and its keys?", scope="research-only")
    assert drive(again, critic=APPROVED) == ["researcher", "critic"]
    planned = again.continue_("now plan that", scope="research-and-plan")

    assert (drive(planned), planned.verified) == (["planner"], True)


def test_an_edit_in_a_scope_that_only_reads_waits_for_a_person(repo):
    (repo / "wfsm.toml").write_text('[steps.notes]\nkind="edit"\nprompt="Note."\nafter="research"')
    workflow = sm_init("research the cache", scope="research-only")

    drive(workflow)

    assert "asks for no change, and notes changes code" in workflow.pause_reason


def test_a_custom_step_that_makes_the_change_is_sent_back_once_for_making_none(team):
    (team / "wfsm.toml").write_text(f'{TEAM}[workflows.log]\nsteps = ["changelog", "test"]')
    (team / "CHANGELOG.md").write_text("Unreleased\n")
    workflow = sm_init("log the release", workflow="log")

    roles = drive(workflow, edits=False)

    assert (roles, workflow.status, workflow.verified) == (["changelog"] * 2, "complete", False)


def test_a_custom_step_that_made_no_change_can_be_rewound_to_make_it(team):
    (team / "wfsm.toml").write_text(f'{TEAM}[workflows.log]\nsteps = ["changelog", "test"]')
    (team / "CHANGELOG.md").write_text("Unreleased\n")
    workflow = sm_init("log the release", workflow="log")
    drive(workflow, edits=False)

    workflow.rewind("changelog")
    (team / "CHANGELOG.md").write_text("Unreleased\n- A release\n")
    drive(workflow, edits=False)

    assert workflow.verified


def test_one_pass_of_tests_and_review_is_one_round_though_nothing_mends_its_failure():
    workflow = sm_init("add a page", quick=True, test_command="false", skip=["debug"])

    drive(workflow)

    assert (workflow.tests, workflow.review, workflow.rounds) == ("failed", "APPROVED", 1)


def test_the_short_route_keeps_the_documenter_where_it_makes_the_change(repo):
    (repo / "wfsm.toml").write_text('[workflows.docs]\nsteps = ["research", "document"]')

    assert sm_init("explain the cache", workflow="docs", size="small").steps == ["document"]


@pytest.mark.parametrize(
    "config",
    ['[workflows.full-implementation]\nsteps = ["research"]', 'skip = ["implement", "document"]'],
)
def test_a_change_that_no_step_makes_is_warned_of_and_never_verified(repo, config):
    (repo / "wfsm.toml").write_text(f'test_command = "true"\n{config}')
    workflow = sm_init("add a page", scope="full-implementation")

    drive(workflow, edits=False)

    assert (workflow.status, workflow.verified) == ("complete", False)
    assert "has no step here that makes the change" in workflow.notices[0]


def test_a_step_that_no_workflow_has_is_named(repo):
    (repo / "wfsm.toml").write_text(TEAM + '[steps.audit]\nkind = "report"\nprompt = "Look."')

    (notice,) = sm_init("how does the cache work", scope="research-only").notices

    assert notice.startswith("[steps.audit] never runs")


@pytest.mark.parametrize(
    ("config", "role", "step"),
    [
        ('[steps.critic]\nkind = "review"\nprompt = "Look."\nafter = "plan"', "critic", "plan"),
        ('skip = ["debug"]', "reviewer", "implement"),
    ],
)
def test_an_undecided_review_names_a_step_that_the_work_can_go_back_to(repo, config, role, step):
    (repo / "wfsm.toml").write_text(config)
    workflow = sm_init("add a page", scope="full-implementation")
    drive(workflow, **{role: "Is it wanted?\n\nVerdict: NEEDS_DISCUSSION\n"})
    assert f"`wfsm rewind {step} --reason" in workflow.pause_reason

    workflow.rewind(step, "Keep it short.")

    assert [task.step for task in workflow.next()] == [step]


def test_a_notice_that_each_round_finds_again_is_given_once(repo):
    workflow = sm_init("add a page", quick=True, test_command="date +%N >> made.py", max_rounds=2)

    drive(workflow, reviewer=CHANGES)

    assert sum("while the tests ran" in notice for notice in workflow.notices) == 1
