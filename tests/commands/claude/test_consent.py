"""Which shell lines the hook grants, which it puts to the user, and which it leaves alone."""

import pytest

from tests.commands.claude.conftest import SESSION
from tests.support.work import drive


@pytest.fixture
def type_command(hook):
    """Type a slash command, and return the line that the agent is told to run, if any."""

    def call(command, arguments):
        reply = hook("UserPromptExpansion", command_name=f"wfsm:{command}", command_args=arguments)
        hook("UserPromptSubmit", prompt=f"/wfsm:{command} {arguments}")
        return reply and reply["hookSpecificOutput"]["additionalContext"].split("\n", 1)[1]

    return call


@pytest.fixture
def prompt_for(hook):
    """Return the hook's answer to a prompt about a file, or None if the user gets it."""

    def call(tool, path, mode="default", suggestions=({"type": "addDirectories"},)):
        asked = {"tool_name": tool, "tool_input": {"file_path": str(path)}, "permission_mode": mode}
        reply = hook("PermissionRequest", permission_suggestions=suggestions, **asked)
        return reply and reply["hookSpecificOutput"]["decision"]

    return call


def test_a_worktree_gets_the_standing_of_the_projects_own_folder(repo, start, prompt_for):
    tree = start("--worktree", "--quick").workdir

    for answer in (prompt_for("Read", tree / "a"), prompt_for("Edit", tree / "a", "acceptEdits")):
        assert answer["updatedPermissions"][0]["directories"] == [str(tree)]
    assert prompt_for("Edit", tree / "a") is None
    assert prompt_for("Read", tree / "../other") is None
    assert prompt_for("Read", tree / "a", suggestions=None) is None
    assert prompt_for("Edit", tree / ".claude/settings.json", "acceptEdits") is None


def test_a_reviewer_may_read_its_diff_from_any_folder(repo, start, prompt_for):
    drive(start("--quick"), "reviewer")
    (diff,) = repo.glob(".wfsm/runs/*/*.diff")

    assert prompt_for("Read", diff) == {"behavior": "allow", "updatedPermissions": []}
    assert prompt_for("Edit", diff, "acceptEdits") is None


def test_plain_steps_are_granted_once_the_user_has_brought_wfsm_in(type_command, use):
    lines = [
        *("wfsm next --id a-1", "wfsm status --json 2>&1", "wfsm init 'add $x' --quick"),
        *("wfsm advance --from researcher-1 --wait=90", 'wfsm fail --task "planner-1"\n'),
    ]
    assert {use("Bash", command=line) for line in lines} == {None}

    type_command("coordinate", "add exports")

    assert {use("Bash", command=line) for line in lines} == {"allow"}


def test_a_line_that_may_do_more_than_a_plain_step_is_not_granted(start, use):
    start()
    lines = [
        *(f"wfsm next{more}" for more in ("; id", " && id", " | sh", "\nid", " &", " >app.py")),
        *(f"wfsm next --id {word}" for word in ("$(id)", '"`id`"', "$X", "*", "{a,b}", "<(id)")),
        *("X=1 wfsm next", "./wfsm next", "wfsm2 next", "wfsm hook", "wfsm --json next"),
        *("wfsm run x", "wfsm continue x", "wfsm resume", "wfsm verify", "wfsm work"),
        *("wfsm init x --mode mine", "wfsm init x --worktree", "wfsm fail --output /etc/passwd"),
    ]

    assert [line for line in lines if use("Bash", command=line)] == []


@pytest.mark.parametrize("flag", ["--test-command true", "'--skip'=test", "--may-change-tests a"])
def test_a_flag_that_overrules_the_referee_is_granted_only_as_typed(type_command, use, flag):
    line = type_command("coordinate", "--test-command 'make check' add exports")

    assert use("Bash", command=f"{line} {flag}") == "ask"
    assert [use("Bash", command=line) for _ in range(2)] == ["allow", "ask"]


def test_the_report_of_the_classifier_does_not_withdraw_the_typed_line(type_command, hook, use):
    line = type_command("coordinate", "--skip document add exports")

    hook("UserPromptSubmit", prompt="<task-notification>done")

    assert use("Bash", command=line) == "allow"


def test_resume_is_granted_with_the_flags_that_were_typed(start, type_command, use):
    line = f"wfsm resume '{start().id}' --max-rounds {{}} --driver caller"

    type_command("resume", "--max-rounds 5")

    assert [use("Bash", command=line.format(n)) for n in (9, 5)] == ["ask", "allow"]


def test_a_decision_that_the_user_types_is_granted_until_they_say_something_else(start, hook, use):
    start()
    hook("UserPromptSubmit", prompt="wfsm approve")
    assert [use("Bash", command="wfsm approve") for _ in range(2)] == ["allow", "ask"]

    hook("UserPromptSubmit", prompt="wfsm approve")
    hook("UserPromptSubmit", prompt="no, wait")

    assert use("Bash", command="wfsm approve") == "ask"


def test_nothing_is_granted_to_a_subagent_in_plan_mode_or_outside_the_sandbox(start, hook, use):
    start()
    step = {"tool_name": "Bash", "tool_input": {"command": "wfsm advance"}}

    assert hook("PreToolUse", agent_id="a1", **step) is None
    assert hook("PreToolUse", permission_mode="plan", **step) is None
    assert use("Bash", command="wfsm advance", dangerouslyDisableSandbox=True) is None


def test_no_conversation_may_write_its_own_grant(use):
    assert use("Write", file_path=f".wfsm/sessions/{SESSION}/typed.json") == "deny"
    assert use("Write", file_path=f"notes/{SESSION}/typed.json") is None


def test_a_decision_is_put_to_the_user_with_the_reason_for_the_pause(start, hook):
    workflow = start("--ask-before", "research")
    hook("UserPromptSubmit", prompt="hm, let me think")

    reply = hook("PreToolUse", tool_name="Bash", tool_input={"command": "cd . && wfsm approve"})

    assert reply["hookSpecificOutput"]["permissionDecision"] == "ask"
    assert workflow.pause_reason in reply["hookSpecificOutput"]["permissionDecisionReason"]


def test_reopening_a_complete_workflow_is_put_to_the_user_too(start, use):
    drive(start("--scope", "research-only"))

    assert use("Bash", command="wfsm rewind research") == "ask"
