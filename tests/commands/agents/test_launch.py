"""Running a job, with shell scripts in the place of agents."""

from dataclasses import replace

import pytest

from classifiers.base.errors import BadInput
from commands.agents import catalog, monitor
from commands.agents.access import Access
from commands.agents.launch import run_agent
from commands.agents.protocol import Job
from tests.support.models import install_program, printing, result_line

DONE = printing(result_line(result="Done.", total_cost_usd=0.25))
WRITE = 'echo Hi > "$WFSM_OUTPUT"'


@pytest.fixture
def job(project, tmp_path, monkeypatch):
    monkeypatch.setattr(monitor, "GRACE", 0.1)
    return Job("Do it.", project / "out.md", project, tmp_path / "log", timeout=60)


def run(command, job, **options):
    return run_agent(catalog.agent_named(command), job, **options)


def test_an_agent_that_has_reported_and_does_not_exit_is_ended_and_accepted(job):
    """It is not left to time out and be paid for again."""
    result = run(f"{WRITE}; {DONE}; sleep 600", job)

    assert (result.exit_code, result.failure, result.usage.cost_usd) == (0, None, 0.25)


def test_a_time_out_that_falls_within_the_grace_does_not_undo_a_result(job, monkeypatch):
    """The work was done in time."""
    monkeypatch.setattr(monitor, "GRACE", 600)

    assert run(f"{WRITE}; {DONE}; sleep 600", replace(job, timeout=1.5)).failure is None


def test_an_agent_that_has_reported_but_written_nothing_is_left_to_work(job):
    """Its subagent may still be at it."""
    run(f"{DONE}; sleep 0.5; {WRITE}", job)

    assert job.output.exists()


def test_an_agent_that_has_failed_and_does_not_exit_is_ended_as_failed(job):
    """Ending it does not turn its error into a success."""
    result = run(f"{printing(result_line(is_error=True, result='Broken'))}; sleep 600", job)

    assert (result.exit_code, result.message) == (1, "Broken")


def test_a_shell_command_gets_the_prompt_as_it_is_and_its_last_line_is_its_activity(job):
    """wfsm does not know what such a command may run."""
    seen = []

    run("cat > prompt; echo editing; sleep 0.3", job, on_activity=seen.append)

    assert ((job.workdir / "prompt").read_text(), seen) == ("Do it.", ["editing"])


def test_a_line_past_the_limit_is_passed_over(job):
    """The result after it is still read."""
    flood = f"head -c {2 * monitor.MAX_EVENT_BYTES} /dev/zero | tr '\\0' '{{'; echo"

    assert run(f"{flood}; {DONE}", job).message == "Done."


def test_a_draft_starts_as_the_file_under_revision_and_then_replaces_it(job, tmp_path, monkeypatch):
    """The prompt names the draft, since Claude Code may not write under .claude."""
    plan = job.workdir / ".claude/plan.md"
    plan.parent.mkdir()
    plan.write_text("Old\n")
    install_program("claude", 'read -r draft; echo New >> "$draft"', tmp_path, monkeypatch)

    run("claude", replace(job, output=plan, prompt=str(plan)))

    assert plan.read_text() == "Old\nNew\n"


def test_a_missing_default_agent_names_those_that_were_found(project, tmp_path, monkeypatch):
    """None of them is used unasked."""
    install_program("gemini", "", tmp_path, monkeypatch)

    with pytest.raises(BadInput, match=r"`claude` is not on PATH.*Found on PATH: gemini\."):
        catalog.require(None, project)


@pytest.mark.parametrize(
    ("line", "patterns"),
    [
        ("go test ./...", ["go test *"]),
        ("python3 run_tests.py -v", ["python3 run_tests.py -v *"]),
        ("sh -c 'a; b' 2>&1", ["sh -c 'a; b' 2>&1 *"]),
        ("cd web && npx jest --ci", ["cd web && npx jest --ci", "cd web *", "npx jest *"]),
        (".venv/bin/pytest -q", [".venv/bin/pytest *", "pytest *", "python -m pytest *"]),
    ],
)
def test_a_check_may_be_run_in_parts_and_a_test_tool_with_any_arguments(line, patterns):
    """No bare interpreter is ever let through."""
    assert list(Access(checks=(line,)).commands[: len(patterns)]) == patterns


def test_allowed_tools_mean_the_same_for_every_agent():
    """They replace the web, and add edits and commands."""
    tools = ("Read", "Edit", "Bash(make:*)", "Bash(npm run lint)")

    access = Access(web=True, allowed_tools=tools).with_tools_applied()

    assert access == Access(edits=True, allowed_commands=("make *", "npm run lint"))
