"""From a typed slash command to `wfsm init`."""

import json
import re
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from commands.claude.handover import CLASSIFIER, OPTIONS, SWITCHES, split_flags
from commands.cli.main import load
from statemachine import sm_init, sm_load
from statemachine.lease import driving
from statemachine.storage.store import Store
from tests.support.work import drive


@pytest.fixture
def note_for(hook):
    def call(arguments, command="coordinate"):
        reply = hook("UserPromptExpansion", command_name=f"wfsm:{command}", command_args=arguments)
        return reply["hookSpecificOutput"]["additionalContext"]

    return call


@pytest.fixture
def follow(hook, in_conversation):
    """Do as a note says, with a subagent that gives `answer`, or fails if that is None."""

    def call(note, answer=None):
        if answer is not None:
            hook("SubagentStop", agent_type=CLASSIFIER, last_assistant_message=answer)
        _, *arguments = shlex.split(note.partition("exactly this:\n")[2])
        return in_conversation(*arguments, "--json")

    return call


def answer(confidence, **more):
    return json.dumps({"workflow_type": "debug-only", "confidence": confidence} | more)


@pytest.mark.parametrize(
    ("typed", "flags", "request_text"),
    [
        ("--quick  rename --out", ["--quick"], "rename --out"),
        ("--max-rounds=5 --yes\nfix it", ["--max-rounds=5", "--yes"], "fix it"),
        ("--test-command 'a $(b)' the user's", ["--test-command=a $(b)"], "the user's"),
        ('--plan "my plan.md" do it', ["--plan=my plan.md"], "do it"),
        ("--verbose is broken", [], "--verbose is broken"),
        ("--quickly now", [], "--quickly now"),
        ("--yes -- --quick is broken", ["--yes"], "--quick is broken"),
        ("--plan isn't read", [], "--plan isn't read"),
    ],
)
def test_only_leading_flags_of_init_are_flags(typed, flags, request_text):
    assert split_flags(typed) == (flags, request_text)


@given(st.lists(st.sampled_from([*OPTIONS, *SWITCHES, *" =\"'\\\nx"]) | st.text()).map("".join))
def test_the_request_is_always_an_unchanged_end_of_what_was_typed(typed):
    assert typed.endswith(split_flags(typed).request)


@given(st.text())
def test_a_quoted_value_survives(value):
    assert split_flags(f"--plan {shlex.quote(value)} go") == ([f"--plan={value}"], "go")


def test_every_flag_of_init_may_be_typed_but_those_that_the_plugin_sets():
    flags = set(re.findall(r"\[(--[a-z-]+)", load("init")[1].format_usage()))
    ours = {"--from-file", "--command", "--classification", "--fallback", "--env", "--json"}

    assert flags - ours - {"--default-size"} == {*SWITCHES, *OPTIONS} - {"--id"}


def test_the_request_reaches_init_exactly_and_is_not_in_the_note(note_for, follow):
    request = "- fix `it`\r\nand $(that)\r \n"

    note = note_for(f"--quick {request}")

    assert "fix" not in note
    assert follow(note).json["description"] == request


@pytest.mark.parametrize(
    ("mode", "asked"),
    [
        *(("hybrid", True), ("LLM_ONLY", True), ("regex-only", False), ("a-plug-in", False)),
        *(("regex-first", False), ("llm+regex", False), ("shadow", False)),
    ],
)
@pytest.mark.parametrize("origin", ["flag", "variable", "file"])
def test_the_subagent_is_asked_where_the_mode_begins_with_a_model(
    note_for, project, monkeypatch, origin, mode, asked
):
    other = "regex-only" if asked else "hybrid"
    in_file = mode if origin == "file" else other
    (project / "wfsm.toml").write_text(f'\ufeff[classifier]\r\nmode = "{in_file}"\r\n')
    if origin != "file":
        monkeypatch.setenv("WORKFLOW_CLASSIFICATION_MODE", mode if origin == "variable" else other)

    note = note_for(f"--mode {mode} add exports" if origin == "flag" else "add exports")

    assert (CLASSIFIER in note, "--classification" in note) == (asked, asked)


@pytest.mark.parametrize("flag", ["--quick", "--scope debug-only", "--workflow careful"])
def test_a_named_scope_needs_no_subagent(note_for, flag):
    assert CLASSIFIER not in note_for(f"{flag} add exports")


@pytest.mark.parametrize(
    ("reply", "source", "reason"),
    [
        (f"Here it is:\n```json\n{answer(0.9)}\n```", "precomputed", None),
        (answer(0.4), "rules", "low-confidence"),
        ("I cannot say.", "rules", "invalid-reply"),
    ],
)
def test_in_hybrid_the_rules_stand_behind_the_subagent(note_for, follow, reply, source, reason):
    found = follow(note_for("add exports"), reply).json["classification"]

    assert (found["source"], found["fallback_reason"]) == (source, reason)


def test_a_failed_subagent_does_not_leave_the_last_answer_in_force(note_for, follow):
    follow(note_for("login is broken"), answer(0.9))

    found = follow(note_for("add exports")).json["classification"]

    assert found["fallback_reason"] == "invalid-reply"


def test_in_llm_only_the_rules_never_answer(note_for, follow):
    outcome = follow(note_for("--mode llm-only add exports"), "I cannot say.")

    assert outcome.json["error"]["code"] == "bad-classification"


def test_supervise_asks_before_every_state_with_work_in_it(note_for, follow):
    workflow = sm_load(follow(note_for("--quick add exports", "supervise")).json["id"])

    workflow.advance()

    assert (workflow.pause_kind, workflow.state) == ("asked", "initialize")


def test_with_no_request_the_agent_is_told_to_ask_for_one(note_for, project):
    assert "/coordinate REQUEST" in note_for("--quick ")
    assert list(project.iterdir()) == []


def test_a_broken_settings_file_is_reported_by_init(note_for, follow, project):
    (project / "wfsm.toml").write_text("classifier = [")

    assert "not valid TOML" in follow(note_for("add exports")).json["error"]["message"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_request_file_may_be_saved_as_editors_do(wfsm, project, encoding):
    (project / "request.txt").write_bytes("add café\r\n".encode(encoding))

    outcome = wfsm("init", "--from-file", "request.txt", "--quick", "--json")

    assert outcome.json["description"] == "add café\r\n"


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"caf\xe9", "not UTF-8"), (b"x" * 100_001, "limit of 100 kB")],
    ids=["latin", "long"],
)
def test_a_request_file_that_cannot_be_used_is_refused(wfsm, project, data, cause):
    (project / "request.txt").write_bytes(data)

    outcome = wfsm("init", "--from-file", "request.txt")

    assert outcome.code == 2
    assert cause in outcome.err


@pytest.mark.parametrize(
    ("command", "flags", "asks"),
    [
        *(("orchestrate", "", True), ("coordinate", "--branch ", True)),
        *(("coordinate", "", False), ("orchestrate", "--worktree ", False)),
    ],
)
def test_the_agent_is_told_to_ask_before_any_switch_of_branch(note_for, command, flags, asks):
    assert ("git status --short" in note_for(f"{flags}add exports", command)) is asks


@pytest.mark.parametrize(
    ("command", "flags", "config", "size"),
    [
        ("coordinate", "", "", "small"),
        ("coordinate", "", 'size = "large"', "large"),
        ("coordinate", "--size large", "", "large"),
        ("coordinate", "--size small", 'size = "large"', "small"),
        ("coordinate", "--scope debug-only", "", "large"),
        ("supervise", "", "", "large"),
    ],
)
def test_the_size_is_judged_unless_something_settles_it(
    note_for, follow, project, command, flags, config, size
):
    (project / "wfsm.toml").write_text(config)
    note = note_for(f"{flags} fix the typo in the banner".lstrip(), command)

    assert follow(note, answer(0.9, size="small")).json["size"] == size


def test_a_subfolders_settings_choose_the_mode_and_the_workflow(
    note_for, follow, repo, monkeypatch
):
    (repo / "wfsm.toml").write_text('[classifier]\nmode = "hybrid"\n')
    (repo / "api").mkdir()
    (repo / "api/wfsm.toml").write_text(
        '[classifier]\nmode = "regex-only"\n'
        '[workflows.brisk]\nsteps = ["implement", "test", "document"]\n'
    )
    monkeypatch.chdir(repo / "api")

    assert CLASSIFIER not in note_for("add exports")
    note = note_for("--workflow brisk --skip document --may-change-tests 'tests/*' add exports")
    assert follow(note).json["steps"] == ["implement", "test", "debug"]


def test_continue_follows_this_conversations_workflow_and_not_the_latest(note_for, follow, start):
    drive(ours := start("--scope", "research-only"))
    drive(sm_init("explain imports", scope="research-only"))

    followed = follow(note_for("now plan that", "continue")).json

    assert (followed["continues"], followed["scope"]) == (ours.id, "research-and-plan")


def test_continue_takes_a_runners_workflow_into_the_conversation(note_for, follow, hook):
    drive(earlier := sm_init("explain imports", scope="research-only"))
    with driving(Store.find(), earlier.id) as driven:
        driven.hand_to("runner")

    followed = follow(note_for(f"--id {earlier.id} now plan that", "continue")).json

    assert (followed["continues"], followed["driver"]) == (earlier.id, "caller")
    assert followed["id"] in hook("Stop")["reason"]
