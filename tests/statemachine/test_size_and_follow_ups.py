"""The short route, agents' questions, and `continue`."""

import os
import pty
import subprocess

import pytest

from statemachine import Refused, sm_init, sm_load
from tests.support.programs import WFSM
from tests.support.proofs import BROKEN_SHOP, SHOP, TESTS, UNITTEST, commit, write
from tests.support.work import CHANGES, Agent, do, drive

pytestmark = pytest.mark.usefixtures("repo")

SHORT = ["implement", "test", "debug", "complete"]


def judged(scope="full-implementation", size="small"):
    return {"workflow_type": scope, "confidence": 0.9, "size": size}


@pytest.mark.parametrize("scope", ["full-implementation", "debug-only"])
def test_a_small_change_takes_two_calls_and_keeps_its_scope(scope):
    workflow = sm_init("fix it", classification=judged(scope), size="auto", test_command="true")

    assert drive(workflow) == ["implementer", "reviewer"]
    assert (workflow.scope, workflow.size, workflow.verified) == (scope, "small", True)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("fix a typo", {"classification": judged()}),
        ("fix a typo", {"classification": judged(size=None), "size": "auto"}),
        ("fix a typo", {"classification": judged(), "size": "auto", "ask_before": ["plan"]}),
        ("why does login fail?", {"classification": judged("debug-only"), "size": "auto"}),
    ],
)
def test_the_route_is_not_shortened_unasked_or_past_a_safeguard(text, options):
    assert sm_init(text, **options).route[0] == "research"


def test_a_named_scope_is_shortened_only_by_the_flag(repo):
    (repo / "wfsm.toml").write_text('size = "small"')

    assert sm_init("fix a typo", scope="debug-only").route != SHORT
    assert sm_init("fix a typo", scope="debug-only", size="small").route == SHORT


def test_too_big_starts_over_once_and_keeps_the_edits_and_what_was_learnt(repo):
    workflow = sm_init("add a page", classification=judged(), size="auto", test_command="true")
    workflow.advance()
    (first,) = do(workflow, implementer="Three services are involved.\n\n**Status:** TOO_BIG\n")

    (researcher,) = workflow.advance()

    assert (workflow.state, workflow.size) == ("research", "large")
    assert (str(first.output) in researcher.prompt, (repo / "work.txt").exists()) == (True, True)
    assert drive(workflow, implementer="Done.\n\nStatus: TOO_BIG\n").count("researcher") == 1
    assert workflow.verified


def test_a_debugger_can_find_it_too_big_and_the_full_route_then_does_every_step(repo):
    (repo / "wfsm.toml").write_text('[steps.log]\nkind="edit"\nprompt="Log."\nafter="implement"')
    workflow = sm_init("add a page", classification=judged(), size="auto", test_command="true")
    drive(workflow, until="debugger", reviewer=CHANGES)
    (debugger,) = do(workflow, debugger="It takes a new design.\n\nStatus: TOO_BIG\n")

    (researcher,) = workflow.advance()

    assert ("TOO_BIG" in debugger.prompt, "too big" in researcher.prompt) == (True, True)
    assert (workflow.tests, workflow.review, workflow.rounds) == ("not-run", None, 0)
    assert (drive(workflow).count("log"), workflow.verified) == (1, True)


def test_too_big_does_not_pass_a_person_who_is_to_be_asked():
    options = {"scope": "full-implementation", "size": "small", "ask_before": ["research"]}
    workflow = sm_init("add a page", **options)
    drive(workflow, implementer="Hm.\n\nStatus: TOO_BIG\n")
    assert workflow.pause_kind == "asked"

    workflow.approve()

    assert [task.role for task in workflow.advance()] == ["researcher"]


def test_quick_ignores_too_big():
    workflow = sm_init("add a page", quick=True)

    assert drive(workflow, implementer="Hm.\n\nStatus: TOO_BIG\n") == ["implementer", "reviewer"]


@pytest.mark.parametrize(
    "output",
    [
        "I stopped.\n\nStatus: BLOCKED\nWhich port?\n",
        "\ufeff**Status**: blocked - Which port?\r\n",
        "Which port?\n\n## Status: BLOCKED\n",
        "Status: BLOCKED\n\n## Question\n\nWhich port?",
    ],
)
def test_a_blocked_agents_question_is_shown_and_its_task_done_again_with_the_answer(output):
    workflow = sm_init("add a page", quick=True, test_command="true")
    drive(workflow, implementer=output)
    assert (workflow.pause_kind, "Which port?" in workflow.pause_reason) == ("question", True)

    workflow.answer("Use 8080.")
    (again,) = workflow.advance()

    assert (again.role, "Use 8080." in again.prompt) == ("implementer", True)
    assert drive(workflow, edits=False) == ["implementer", "reviewer"]
    assert workflow.verified


@pytest.mark.parametrize(
    "output",
    ["Added:\n```\nStatus: BLOCKED\n```\n", "Status: BLOCKED\n\n## Later\nSolved.\n\nStatus: DONE"],
)
def test_a_quoted_or_outdated_status_blocks_nothing(output):
    assert drive(sm_init("add a page", quick=True), implementer=output)[-1] == "reviewer"


QUESTION = "Which?\n\nOptions:\n1. keep both\n2. replace\n\n```html\n<!-- old -->\n  <a>\n```"


@pytest.mark.parametrize(
    "output",
    [
        f"<!-- a\nb -->\nI stopped.\nStatus: BLOCKED\n{QUESTION}\n",
        f"**Status:** BLOCKED - {QUESTION}",
        f"{QUESTION}\n\nStatus: BLOCKED\n",
    ],
)
def test_a_question_keeps_its_lines_its_numbers_and_its_code(output):
    workflow = sm_init("add a page", quick=True)
    drive(workflow, implementer=output)
    assert workflow.pause_reason.startswith(f"implementer-1 asks: {QUESTION}\nReply with")

    workflow.answer("2")

    assert f"asks: {QUESTION}\nThe answer: 2\n" in workflow.advance()[0].prompt


def test_only_the_researcher_that_asked_works_again():
    topics = {"workflow_type": "research-only", "subtopics": ["Keys", "Expiry"]}
    workflow = sm_init("the cache", classification=topics)
    workflow.advance()
    do(workflow)[1].output.write_text("Status: BLOCKED\nWhich cache?")
    workflow.advance()

    workflow.answer("Redis.")
    workflow.resume()

    assert ["Expiry" in task.prompt for task in workflow.next()] == [True]


def test_an_answer_needs_a_question():
    with pytest.raises(Refused, match="no question"):
        sm_init("add a page").answer("Yes.")


def test_research_a_plan_and_a_build_are_one_piece_of_work(wfsm, tmp_path):
    agent = Agent(tmp_path, researcher=[{"output": "# Report\n\nKeys never expire.\n"}])
    first = wfsm("run", "research the cache", "--agent", agent.command, "--test-command", "true")
    second = wfsm("continue", "now plan that")
    last = wfsm("continue", "now build it", "--json").json

    roles = [call["role"] for call in agent.calls]
    assert roles == ["researcher", "planner", *["implementer"] * 2, "reviewer", "documenter"]
    assert ("Keys never expire." in first.out, "wfsm continue" in first.out) == (True, True)
    assert "Phase 2: Second" in second.out
    assert "research the cache" in agent.calls[-2]["prompt"]
    assert (last["verified"], last["folder"]) == (True, str(sm_load(last["continues"]).folder))


@pytest.mark.parametrize(
    ("text", "builds"),
    [
        ("fix the typo in README.md", False),
        ("build the cache", True),
        ("rename it, as planned", True),
    ],
)
def test_a_small_request_of_its_own_does_not_carry_out_the_earlier_plan(wfsm, text, builds):
    drive(sm_init("plan a cache", scope="research-and-plan"))

    assert bool(wfsm("continue", text, "--dry-run", "--json").json["units"]) is builds


def test_a_follow_up_says_what_it_follows_and_what_it_is_spared(wfsm):
    drive(earlier := sm_init("research the cache"))

    assert f"{earlier.id} (already done: research)" in wfsm("continue", "now plan that").out


def test_only_a_complete_workflow_is_continued():
    with pytest.raises(Refused, match="Finish it first"):
        sm_init("research the cache").continue_("now plan that")


def test_a_request_that_leans_on_earlier_work_names_continue():
    assert "wfsm continue" in sm_init("now plan that").notices[0]


def test_a_guess_that_changed_nothing_says_that_it_was_one():
    workflow = sm_init(
        "the cache", classification={"workflow_type": "research-only", "confidence": 0.4}
    )

    drive(workflow)

    assert "was a guess" in workflow.notices[-1]


def test_at_a_terminal_one_question_settles_an_unsure_scope(tmp_path):
    agent, (ours, theirs) = Agent(tmp_path), pty.openpty()
    guess = '{"workflow_type": "full-implementation", "confidence": 0.4}'
    os.write(ours, b"research-only\n")
    line = [WFSM, "run", "the cache", "--classification", guess, "--agent", agent.command]

    ended = subprocess.run(line, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE)

    assert (ended.returncode, agent.tasks) == (0, ["researcher-1"])


def test_a_follow_up_obeys_what_the_project_has_gained(repo):
    """The size in wfsm.toml, a new check and a new suite all count."""
    first = sm_init("research the cache")
    drive(first)
    (repo / "wfsm.toml").write_text('size = "large"\n[checks]\nlint = "true"\n')
    (repo / "Makefile").write_text("test:\n\ttrue\n")

    second = first.continue_("fix a typo", classification=judged())
    drive(second)

    assert (second.size, second.test_command) == ("large", "make test")
    assert "lint" in [proof["check"] for proof in second.proof]


def test_a_request_that_has_been_built_excuses_no_later_change_to_a_test():
    """The follow-up breaks and rewrites a test that only the first request names."""
    commit({"shop.py": SHOP, "test_shop.py": TESTS})
    earlier = sm_init("add a label function", quick=True, test_command=UNITTEST)
    drive(earlier)
    later = earlier.continue_("add a tax function", quick=True)
    later.advance()
    write({"shop.py": BROKEN_SHOP, "test_shop.py": TESTS.replace('"Tea"', '"tea"')})

    drive(later)

    assert later.pause_kind == "tests-changed"


def test_a_follow_up_reads_no_settings_of_the_current_folders_project(repo, tmp_path, monkeypatch):
    earlier = sm_init("study the cache", scope="research-only")
    drive(earlier)
    (other := tmp_path / "other").mkdir()
    (other / "wfsm.toml").write_text("not TOML")
    monkeypatch.chdir(other)

    assert earlier.continue_("now plan that").workdir == repo
