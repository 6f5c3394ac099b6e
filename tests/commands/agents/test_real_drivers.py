"""Each real agent does single jobs, with a stand-in server scripting its tool calls."""

import json
import threading
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest

from commands.agents.access import Access
from commands.agents.catalog import agent_named
from commands.agents.launch import run_agent
from commands.agents.protocol import Job, Session
from tests.support.mock_agents import Call, Refuse
from tests.support.mock_api import fault
from tests.support.programs import eventually, git, processes_in
from tests.support.real_agents import RIGS

PROMPT = 'Look at "this" and @secret.txt, then write this file:\n'


@pytest.fixture(params=list(RIGS))
def rig(request):
    return RIGS[request.param]


@pytest.fixture
def job(project, tmp_path):
    """A read-only job in a repository whose name needs escaping."""
    root = project / "my shop (v2), é"
    output = root / "specs/report.md"
    output.parent.mkdir(parents=True)
    (root / "secret.txt").write_text("swordfish")
    (root / "old.py").write_text("")
    (root / "test_it.py").write_text("def test_a(): pass\ndef test_b(): pass\n")
    git("init", "--quiet", cwd=root)
    return Job(f"{PROMPT}{output}\n", output, root, tmp_path / "log", timeout=240)


@pytest.fixture
def serve(rig, monkeypatch):
    with ExitStack() as stack:
        yield lambda script: stack.enter_context(rig.serving(script, Path.home(), monkeypatch))


def working(rig, *calls):
    """Script a model that makes `calls`, writes the output that its prompt names, and stops."""
    steps = iter(calls)

    def reply(request):
        nonlocal steps
        if step := next(steps, None):
            return step
        steps = iter([rig.say("Done.")])
        return rig.write(rig.prompt(request).rpartition("this file:\n")[2].split("\n")[0], "Hi")

    return reply


def sent(api):
    return json.dumps(api.requests[-1].body, ensure_ascii=False)


def test_a_role_that_reads_can_run_the_tests_and_write_nothing_but_its_output(rig, serve, job):
    """Its tokens, its denials and what it does are all reported."""
    root, seen, diff = job.workdir, [], Path("runs/task.diff").absolute()
    diff.parent.mkdir()
    diff.write_text("A diff from outside the project")
    calls = [
        rig.write(root / "stray.py", "x"),
        rig.write(root / "specs/stray.md", "x"),
        rig.run("touch stray.txt"),
        rig.run("git status > stray.log"),
        rig.run("git diff --no-index --output=stray.diff old.py test_it.py"),
        rig.read(diff),
        rig.run("python3 -m pytest test_it.py::test_a"),
    ]
    api = serve(working(rig, *calls))
    job = replace(job, access=Access(checks=("python3 -m pytest -q",), readable=(diff.parent,)))

    result = run_agent(agent_named(rig.name), job, on_activity=seen.append)

    assert (result.failure, result.message, job.output.read_text()) == (None, "Done.", "Hi")
    assert list(root.rglob("stray.*")) == []
    assert len(result.denied) == (0 if rig.name == "codex" else 5)  # A sandbox reports none.
    assert "1 passed" in sent(api)
    assert "A diff from outside" in sent(api)
    assert "swordfish" not in sent(api)
    assert 'Look at "this"' in rig.prompt(api.requests[0])
    assert (result.usage.input_tokens, result.usage.output_tokens) == (900, 180)
    assert (result.usage.cost_usd is not None) == agent_named(rig.name).reports_cost
    assert any("pytest" in doing for doing in seen)


def test_a_role_that_edits_can_do_ordinary_work_and_cannot_push(rig, serve, job, tmp_path):
    """Its output lies outside the project, and even `git *` allows no push."""
    root, remote = job.workdir, Path("remote.git").absolute()
    git("init", "--quiet", "--bare", remote)
    git("commit", "--quiet", "--allow-empty", "--message", "Start", cwd=root)
    calls = [
        rig.write(root / "made.py", "x"),
        rig.run("mv old.py new.py"),
        rig.run("touch linted"),
        rig.run("truncate -s 0 allowed"),
        # Codex's sandbox leaves the temporary folder open, and so this remote.
        *([] if rig.name == "codex" else [rig.run(f"git push {remote} main")]),
    ]
    serve(working(rig, *calls))
    access = Access(True, checks=("true && touch linted",), allowed_commands=("tr*", "git *"))
    output = tmp_path / "store/summary.md"
    output.parent.mkdir()
    job = replace(job, access=access, output=output, prompt=f"{PROMPT}{output}\n")

    result = run_agent(agent_named(rig.name), job)

    assert (result.failure, output.read_text()) == (None, "Hi")
    assert {"made.py", "new.py", "linted", "allowed"} <= {path.name for path in root.iterdir()}
    assert git("branch", cwd=remote) == ""


def test_a_lost_session_starts_afresh_and_a_kept_one_is_resumed(rig, serve, job):
    """Each try reports only what it used itself."""
    api = serve([rig.say("The first answer."), rig.say("The second answer.")])
    agent, lost = agent_named(rig.name), Session("0199a213-81c0-7800-8aa1-bbab2a035a53")

    first = run_agent(agent, replace(job, session=lost))
    second = run_agent(agent, replace(job, session=first.session))

    assert (first.failure, second.message) == (None, "The second answer.")
    assert "The first answer." in sent(api)
    assert second.usage == first.usage
    assert second.session == Session(first.session.id, first.usage + first.usage)


@pytest.mark.parametrize(("status", "kind"), [(401, "login"), (429, "outage")])
def test_a_refusal_by_the_service_is_named(rig, serve, job, status, kind):
    """A refused key needs a person, and a rate limit passes."""
    serve([rig.refuse(status)])

    result = run_agent(agent_named(rig.name), job)

    assert (result.failure.kind, bool(result.exit_code)) == (kind, True)


def test_an_agent_that_is_ended_in_a_command_leaves_no_process(rig, serve, job):
    """That holds even if the command has a process group of its own."""
    serve([rig.run("sleep 600")])
    job = replace(job, access=Access(allowed_commands=("sleep *",)))
    cancel = threading.Event()

    def cancel_once_asleep():
        try:
            eventually(lambda: "sleep 600" in processes_in(job.workdir), patience=200)
        finally:
            cancel.set()

    threading.Thread(target=cancel_once_asleep, daemon=True).start()
    result = run_agent(agent_named(rig.name), job, cancel=cancel)

    assert result.failure.kind == "cancelled"
    assert eventually(lambda: not processes_in(job.workdir), patience=10)


def test_a_time_out_leaves_no_process(rig, serve, job):
    """The agent is waiting for its model when the time is up."""
    serve([rig.say("Too late.", delay=600)])

    result = run_agent(agent_named(rig.name), replace(job, timeout=2))

    assert result.exit_code == 124
    assert eventually(lambda: not processes_in(job.workdir), patience=10)


@pytest.mark.parametrize("rig", ["claude", "codex"], indirect=True)
def test_a_subscribers_usage_limit_comes_with_its_reset_time(rig, serve, job, monkeypatch):
    """The time may be days away."""
    reset = (int(time.time()) + 300_000) // 60 * 60
    if rig.name == "codex":
        details = {"type": "usage_limit_reached", "code": None, "resets_at": reset}
        serve([Refuse(details, status=429)])
    else:
        limit = {"status": "rejected", "reset": str(reset), "representative-claim": "seven_day"}
        headers = {f"anthropic-ratelimit-unified-{name}": it for name, it in limit.items()}
        serve([replace(fault(429), headers=headers)])
        monkeypatch.delenv("ANTHROPIC_API_KEY")
        monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "dummy")

    failure = run_agent(agent_named(rig.name), job).failure

    assert (failure.kind, failure.resets_at.timestamp()) == ("limit", reset)


@pytest.mark.parametrize("rig", ["gemini"], indirect=True)
def test_gemini_reads_what_git_ignores_and_keeps_to_the_users_own_policy(rig, serve, job):
    """Nor can it gain permissions by way of plan mode."""
    (job.workdir / ".gitignore").write_text("secret.txt\n")
    plan_mode = [Call("enter_plan_mode", {}), Call("exit_plan_mode", {"plan_filename": "p.md"})]
    api = serve(working(rig, *plan_mode, rig.run("cat secret.txt"), rig.run("ls")))
    (Path.home() / ".gemini/policies").mkdir()
    (Path.home() / ".gemini/policies/own.toml").write_text(
        '[[rule]]\ntoolName="run_shell_command"\ncommandPrefix="ls"\ndecision="deny"\npriority=5\n'
    )

    result = run_agent(agent_named("gemini"), job)

    assert result.denied == ("enter_plan_mode", "exit_plan_mode", "run_shell_command(ls)")
    assert "swordfish" in sent(api)
