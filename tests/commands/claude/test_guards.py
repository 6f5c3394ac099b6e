"""Each hook of a conversation that has a workflow."""

import pytest

from statemachine.lease import driving
from statemachine.storage.store import Store
from tests.support.work import PLAN, do, drive


@pytest.fixture
def sent_back(hook):
    return lambda **fields: (hook("Stop", **fields) or {}).get("decision") == "block"


def test_stop_names_the_commands_that_go_on(start, hook):
    workflow = start()

    reason = hook("Stop")["reason"]

    assert f"`wfsm next --id {workflow.id}`" in reason
    assert f"`wfsm advance --from research --wait 90 --id {workflow.id}`" in reason


def test_stop_names_rewind_off_the_route(start, hook):
    workflow = start("--scope", "research-only")
    with pytest.warns(UserWarning, match="off the route"):
        workflow.transition("plan")

    assert f"wfsm rewind research --id {workflow.id}" in hook("Stop")["reason"]


def test_stop_gives_up_after_three_tries_and_tells_the_user(start, hook, sent_back):
    workflow = start()

    assert [sent_back(stop_hook_active=again) for again in (False, True, True)] == [True] * 3
    assert list(reply := hook("Stop")) == ["systemMessage"]
    assert f"/wfsm:resume {workflow.id}" in reply["systemMessage"]


def test_an_output_or_a_step_is_progress_but_a_resume_is_not(start, sent_back, in_conversation):
    workflow = start()
    for change in (lambda: do(workflow), workflow.advance):
        assert [sent_back() for _ in range(4)] == [True, True, True, False]
        in_conversation("resume")
        assert not sent_back()
        change()

    assert sent_back()


@pytest.mark.parametrize("end", ["pause", "abandon", "finish"])
def test_the_agent_may_stop_at_a_pause_and_at_the_end(start, hook, end):
    workflow = start()
    {"pause": workflow.pause, "abandon": workflow.abandon, "finish": lambda: drive(workflow)}[end]()

    assert hook("Stop") is None


@pytest.mark.parametrize(
    ("task", "may_stop"),
    [
        ({"type": "subagent", "status": "running"}, True),
        ({"type": "shell", "status": "running", "command": "wfsm advance"}, True),
        ({"type": "subagent", "status": "completed"}, False),
        ({"type": "shell", "status": "running", "command": "npm run dev"}, False),
    ],
)
def test_the_agent_may_stop_for_work_that_will_report_back(start, sent_back, task, may_stop):
    start()

    assert sent_back(background_tasks=[task]) is not may_stop


def test_a_workflow_that_a_runner_drives_does_not_hold_the_agent(start, sent_back, use):
    with driving(Store.find(), start().id) as driven:
        driven.hand_to("runner")

    assert (sent_back(), use("Write", file_path="app.py")) == (False, None)


@pytest.mark.parametrize("tool", ["Write", "Edit", "MultiEdit", "NotebookEdit"])
def test_every_editing_tool_is_denied_a_stray_edit(start, use, project, tool):
    start()
    key = "notebook_path" if tool == "NotebookEdit" else "file_path"

    assert use(tool, **{key: project / "app.py"}) == "deny"


def test_code_may_change_only_in_the_states_that_change_code(start, use):
    workflow, decisions = start(), {}
    for until in ("researcher", "planner", "implementer", "reviewer", "documenter", "complete"):
        drive(workflow, until)
        decisions[until] = use("Write", file_path="app.py")

    denied = [until for until, decision in decisions.items() if decision == "deny"]
    assert denied == ["researcher", "planner", "reviewer"]


def test_code_may_not_change_before_the_first_state(in_conversation, use):
    in_conversation("init", "add exports", "--quick")

    assert use("Write", file_path="app.py") == "deny"


def test_work_products_and_files_elsewhere_may_be_written(start, use, project):
    (task,) = start().next()

    for path in (task.output, "specs/notes.md", ".wfsm/scratch", project.parent / "project2/a"):
        assert use("Write", file_path=path) is None


def test_a_plan_under_revision_may_be_edited_wherever_it_is(start, use, project):
    (project / "PLAN.md").write_text(PLAN)
    workflow = start("--scope", "research-and-revise", "--plan", "PLAN.md")
    assert use("Edit", file_path="PLAN.md") == "deny"

    drive(workflow, "plan")

    assert use("Edit", file_path="PLAN.md") is None


@pytest.mark.parametrize(
    "path",
    [
        *("specs/../app.py", "specs2/a.md", "specs/link.md", "specs/out/a.py", "../alias/app.py"),
        *("specs/out/../app.py", "specs/deep/../../app.py", "~/../project/app.py"),
    ],
)
def test_no_spelling_of_a_path_hides_a_stray_edit(start, use, project, path):
    start()
    (project / "src").mkdir()
    (project / "specs/a/b").mkdir(parents=True)
    (project / "specs/link.md").symlink_to(project / "app.py")
    (project / "specs/out").symlink_to(project / "src")
    (project / "specs/deep").symlink_to(project / "specs/a/b")
    (project.parent / "alias").symlink_to(project)

    assert use("Write", file_path=path) == "deny"


def test_with_a_worktree_both_checkouts_are_read_only(repo, start, use):
    workflow = start("--worktree")

    assert use("Write", file_path=workflow.workdir / "app.py") == "deny"
    assert use("Write", file_path=repo / "app.py") == "deny"
    assert use("Write", file_path=workflow.next()[0].output) is None


def test_with_a_worktree_an_editing_step_may_change_only_that(repo, start, use):
    workflow = start("--worktree", "--quick")

    assert use("Write", file_path=workflow.workdir / "app.py") is None
    assert use("Write", file_path=repo / "app.py") == "deny"


def test_a_custom_step_may_edit_only_if_its_kind_does(start, use, repo):
    kinds = {"survey": "report", "changelog": "edit", "security": "review"}
    steps = "".join(f'[steps.{n}]\nkind = "{kind}"\nprompt = "Go."\n' for n, kind in kinds.items())
    order = '["implement", "survey", "changelog", "test", "security"]'
    (repo / "wfsm.toml").write_text(f"{steps}[workflows.careful]\nsteps = {order}\n")
    workflow, decisions = start("--workflow", "careful"), {}

    for step in kinds:
        drive(workflow, step)
        decisions[workflow.step] = use("Write", file_path="app.py")

    assert decisions == {"survey": "deny", "changelog": None, "security": "deny"}


def test_an_answer_ends_the_suspension(start, hook, sent_back):
    do(workflow := start(), researcher="Two stores exist.\n\nStatus: BLOCKED\nWhich one?\n")
    workflow.advance()
    hook("UserPromptSubmit", prompt="the new one")

    workflow.answer("the new one")

    assert sent_back()


def test_wfsms_own_files_are_guarded_in_any_state_and_after_any_prompt(start, hook, use, project):
    workflow = start("--quick")
    hook("UserPromptSubmit", prompt="just get it done")

    for path in (workflow.checkpoint, *project.glob(".wfsm/sessions/*/binding.json")):
        assert use("Edit", file_path=path) == "deny"


@pytest.mark.parametrize("way_on", ["advance", "resume"])
def test_a_prompt_suspends_the_hooks_until_the_workflow_goes_on(
    start, hook, use, sent_back, in_conversation, way_on
):
    do(start())
    assert hook("UserPromptSubmit", prompt="first fix this typo") is None
    in_conversation("status")
    assert (sent_back(), use("Write", file_path="app.py")) == (False, None)

    in_conversation(way_on)

    assert (sent_back(), use("Write", file_path="app.py")) == (True, "deny")


def test_an_approval_ends_the_suspension_but_a_hold_does_not(start, hook, use, sent_back):
    workflow = start("--ask-before", "research")
    hook("UserPromptSubmit", prompt="yes")
    workflow.approve()
    assert sent_back()

    hook("UserPromptSubmit", prompt="pause that, and fix this typo")
    workflow.pause()

    assert use("Write", file_path="app.py") is None


def test_the_report_of_a_background_task_suspends_nothing(start, hook, sent_back):
    start()

    hook("UserPromptSubmit", prompt="<task-notification>\n<status>completed</status>")

    assert sent_back()


def test_session_start_says_where_the_workflow_stands_and_what_to_do(start, hook):
    def told():
        return hook("SessionStart", source="compact")["hookSpecificOutput"]["additionalContext"]

    workflow = start()
    assert "active in the state research" in told()
    assert f"wfsm next --id {workflow.id}" in told()
    hook("UserPromptSubmit", prompt="something else")
    assert f"If the user wants it to go on, run `wfsm resume {workflow.id}`" in told()
    workflow.pause()
    assert workflow.pause_reason in told()
    workflow.abandon()
    assert hook("SessionStart", source="resume") is None
