"""The command line, for the commands that act on a workflow."""

import json
import subprocess
import sys

import pytest

from commands.cli.main import COMMANDS, run
from statemachine import sm_init, sm_load
from tests.support.programs import WFSM
from tests.support.work import do, drive

REQUEST = "research how sessions expire and plan a move to refresh tokens"
AWKWARD = 'it\'s "$(touch RAN)" `touch RAN` $5 \\ !\n\x07-->x'


def test_the_installed_command_walks_a_workflow(wfsm_process, project):
    started = wfsm_process("init", REQUEST, "--json").json
    for state in ("research", "plan", "complete"):
        assert wfsm_process("transition", state).code == 0

    ended = wfsm_process("status", "--json").json

    assert (started["state"], started["next_states"]) == ("initialize", ["research", "implement"])
    assert (ended["id"], ended["status"]) == (started["id"], "complete")
    assert ended["folder"].startswith(f"{project}/specs/001_")


def test_status_shows_the_route_the_place_the_reason_and_what_to_type(wfsm):
    workflow = sm_init(REQUEST)
    workflow.transition("research")

    shown = wfsm("status").out

    assert "initialize → [research] → plan → complete" in shown
    assert workflow.classification.reasoning in shown
    assert f"wfsm next --id {workflow.id}" in shown


@pytest.mark.parametrize(
    ("arguments", "exit_code", "code"),
    [
        (["transition", "test"], 1, "invalid-transition"),
        (["approve"], 1, "nothing-to-approve"),
        (["fail"], 1, "no-task"),
        (["transition", "reserch"], 2, "unknown-state"),
        (["correct", "debug"], 2, "unknown-scope"),
        (["transition"], 2, "usage"),
        (["init", "two", "words"], 2, "usage"),
        (["init", ""], 2, "empty-request"),
        (["init", "x", "--classification", "@missing.json"], 2, "unreadable-file"),
        (["init", "x", "--branch"], 2, "no-repository"),
        (["advance", "--wait", "nan"], 2, "bad-input"),
        (["status", "--id", "../../x"], 2, "no-workflow"),
        (["resume", "missing.json"], 2, "unreadable-file"),
        (["stauts"], 2, "unknown-command"),
    ],
)
def test_a_failure_is_one_line_or_one_object(wfsm, arguments, exit_code, code):
    sm_init(REQUEST)

    plain, as_json = wfsm(*arguments), wfsm(*arguments, "--json")

    error = as_json.json["error"]
    assert (plain.code, as_json.code, error["code"]) == (exit_code, exit_code, code)
    assert (plain.out, plain.err) == ("", f"wfsm: {error['message']} {error['hint']}\n")
    assert error["hint"]


def test_on_a_pause_acting_exits_3_with_the_workflow_and_reading_exits_0(wfsm):
    sm_init(REQUEST, ask_before=["research"])
    acting = [("advance",), ("advance",), ("transition", "research"), ("resume",), ("fail",)]

    for arguments in acting:
        outcome = wfsm(*arguments, "--json")
        assert (outcome.code, outcome.json["pause_kind"]) == (3, "asked")
    assert {wfsm(name).code for name in ("status", "next", "list", "history", "graph")} == {0}


def test_text_and_classification_can_come_from_stdin_or_a_file(wfsm, project):
    reply = '```json\r\n{"workflow_type": "debug-only"}\r\n```'
    (project / "reply.txt").write_text(reply, encoding="utf-16")

    piped = wfsm("init", "-", "--classification", "@reply.txt", "--json", stdin=AWKWARD + "\n")
    other = wfsm("init", "x", "--classification", "-", "--json", stdin=reply)

    assert (piped.json["description"], piped.json["scope"]) == (AWKWARD, "debug-only")
    assert other.json["scope"] == "debug-only"


def test_env_lines_keep_the_request_as_text(wfsm, project):
    lines = wfsm("init", AWKWARD, "--scope", "research-only", "--env").out

    script = 'eval "$1"; printf "%s|%s" "$WORKFLOW_DESCRIPTION" "$TERMINAL_STATE"'
    seen = subprocess.run(["bash", "-c", script, "_", lines], capture_output=True, text=True)

    assert seen.stdout == f"{AWKWARD}|research"
    assert not (project / "RAN").exists()


def test_a_request_cannot_take_over_the_terminal_or_the_diagram(wfsm):
    sm_init(AWKWARD, scope="research-only")

    assert "\x1b" not in wfsm("status").out + wfsm("list").out
    assert "RAN" not in wfsm("graph", "--mermaid").out


def test_reading_an_empty_project_creates_nothing(wfsm, project):
    assert wfsm("list", "--json").json == {"workflows": []}
    assert "plan --> debug" in wfsm("graph", "--format", "mermaid").out
    assert wfsm("status").code == 2
    assert list(project.iterdir()) == []


def test_with_nothing_unfinished_only_readers_take_the_latest(wfsm):
    workflow = sm_init(REQUEST)
    drive(workflow)

    assert wfsm("history", "--json").json["history"][-1]["to"] == "complete"
    assert wfsm("advance", "--from", "plan").code == 0
    assert wfsm("rewind", "plan").code == 2


def test_fail_prints_the_analysis_and_what_to_type(wfsm):
    sm_init("add x", quick=True).advance()

    outcome = wfsm("fail", "--output", "-", stdin="API Error: 429 rate_limit_error")

    assert "environment" in outcome.out
    assert f"wfsm next --id {sm_load().id}" in outcome.out


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_examples(wfsm, name):
    assert f"wfsm {name}" in wfsm(name, "--help").out.partition("examples:")[2]


@pytest.mark.parametrize("arguments", [["transition", "plan"], ["status"], ["next"]])
def test_the_step_path_imports_no_heavy_library(arguments):
    sm_init(REQUEST).transition("research")
    probe = (
        "import json, sys; from commands.entry import main; assert main() == 0; "
        "print(json.dumps(list(sys.modules)))"
    )

    done = subprocess.run(
        [sys.executable, "-c", probe, *arguments], capture_output=True, check=True
    )

    imported = set(json.loads(done.stdout.splitlines()[-1]))
    heavy = {"pydantic", "pydantic_core", "structlog", "anthropic", "markdown_it", "subprocess"}
    assert not imported & {*heavy, "dataclasses"}


def test_fail_names_a_closed_standard_input(wfsm, monkeypatch, capfd):
    wfsm("init", "research caches")
    wfsm("advance")
    monkeypatch.setattr("sys.stdin", None)

    assert run(["fail", "--output", "-"]) == 2
    assert "Standard input is closed." in capfd.readouterr().err


def test_answer_takes_the_only_workflow_that_asks(wfsm, monkeypatch):
    """It does not guess between two, and a workflow that is named comes first."""
    silent, first, second = (sm_init("add x", quick=True) for _ in range(3))
    for workflow in (first, second):
        workflow.advance()
        do(workflow, edits=False, implementer="Status: BLOCKED\nWhich one?\n")
        workflow.advance()

    refusal = wfsm("answer", "Keep both", "--json").json["error"]
    second.answer("The old one")
    with monkeypatch.context() as named:
        named.setenv("WFSM_ID", silent.id)
        assert wfsm("answer", "Keep both", "--json").json["error"]["code"] == "no-question"
    answered = wfsm("answer", "Keep both", "--json").json

    assert (refusal["code"], silent.id in refusal["message"]) == ("several-workflows", False)
    assert (answered["id"], answered["status"]) == (first.id, "active")


def test_a_piped_diff_applies_whatever_the_files_encoding(wfsm, repo):
    """JSON holds only text, so there such a byte is replaced."""
    latin = b"caf\xe9\r\n"
    drive(sm_init("add a menu", quick=True), until="implementer")
    (repo / "menu.txt").write_bytes(latin)
    patch = subprocess.check_output([WFSM, "diff"])
    assert "+caf\ufffd\r\n" in wfsm("diff", "--json").json["diff"]
    (repo / "menu.txt").unlink()

    subprocess.run(["git", "apply"], input=patch, check=True, capture_output=True)

    assert (repo / "menu.txt").read_bytes() == latin
