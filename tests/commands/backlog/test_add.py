import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifiers.base.errors import BadInput
from commands.backlog.batch_file import in_order, read_items
from statemachine import sm_init
from tests.support.programs import git


def add_rows(wfsm, *rows):
    lines = "\n".join(row if isinstance(row, str) else json.dumps(row) for row in rows)
    return wfsm("add", "--batch", "-", "--json", stdin=lines)


def test_add_only_queues(backlog, wfsm):
    """No agent runs, and the project gets no folder, branch or worktree."""
    added = wfsm("add", "fix the crash in the export", "--json").json

    assert (added["status"], added["scope"], added["base"]) == ("queued", "debug-only", "main")
    assert added["next_command"] == "wfsm work"
    assert (git("status", "--porcelain"), git("branch"), backlog.agent.calls) == ("", "* main", [])
    assert not (backlog.root / "specs").exists()


def test_the_queued_are_not_the_only_unfinished(backlog, wfsm):
    """A command with no --id still finds the one workflow that is under way."""
    backlog.add()
    by_hand = sm_init("explain the cache")
    backlog.add()

    assert wfsm("advance", "--json").json["id"] == by_hand.id


@pytest.mark.parametrize(
    "command", [["advance"], ["transition", "research"], ["rewind", "implement"]]
)
def test_the_queued_cannot_be_moved(backlog, wfsm, command):
    """Without a worktree, its tasks would edit the person's own checkout."""
    refused = wfsm(*command, "--id", backlog.add(), "--json")

    assert (refused.code, refused.json["error"]["code"]) == (1, "queued")


def test_the_queued_can_be_held_and_corrected(backlog, wfsm):
    """`resume` puts it back in the queue, and runs nothing."""
    queued = backlog.add()

    held = wfsm("pause", "--id", queued, "--json").json
    assert backlog.work().code == 3
    wfsm("correct", "research-only", "--id", queued)
    back = wfsm("resume", queued, "--json").json

    assert (held["status"], back["status"], back["scope"]) == ("paused", "queued", "research-only")
    assert backlog.agent.calls == []


@pytest.mark.parametrize(
    "arguments",
    [
        ["x y", "--after", "nobody"],
        ["x y", "--after", ""],
        ["x y", "--base", "nowhere"],
        [],
        ["x y", "--batch", "-"],
        ["--batch", "-"],
        ["--batch", "missing.txt"],
    ],
)
def test_bad_arguments_queue_nothing(backlog, wfsm, arguments):
    """Each exits 2."""
    assert wfsm("add", *arguments).code == 2
    assert wfsm("list", "--json").json == {"workflows": []}


def test_add_needs_git(wfsm):
    """The person hears of it now, and not from `work`."""
    refused = wfsm("add", "add a cache", "--json")

    assert (refused.code, refused.json["error"]["code"]) == (2, "no-repository")


def test_a_guess_is_shown_with_its_cure(backlog, wfsm):
    """Where nobody can be asked, the output says how to settle it."""
    assert "That is a guess. Confirm or change it: wfsm correct " in wfsm("add", "the thing").out


def test_rows_wait_for_rows(backlog, wfsm):
    """`after` names a row anywhere in the file, or a workflow. The answer is in file order."""
    earlier = backlog.add()

    first, second = add_rows(
        wfsm, {"text": "add b", "after": ["a", earlier[:-1]]}, {"id": "a", "text": "add a"}
    ).json["workflows"]

    assert first["after"] == [second["id"], earlier]


@pytest.mark.parametrize("after", ["a", "b", "nobody"])
def test_a_cycle_or_an_unknown_id_queues_nothing(backlog, wfsm, after):
    """The whole file is refused, so it can be mended and added again."""
    rows = (
        {"id": "a", "text": "add a", "after": after},
        {"id": "b", "text": "add b", "after": "a"},
    )

    assert add_rows(wfsm, "add c", *rows).code == 2
    assert wfsm("list", "--json").json == {"workflows": []}


def test_a_bad_row_is_reported_in_place(backlog, wfsm):
    """The others are queued, but for those that come after it."""
    added = add_rows(
        wfsm,
        "add a",
        "{broken",
        {"id": 7, "text": "add b", "scope": "nonsense"},
        {"text": "add c", "after": 7},
        {"text": "add d", "after": {}, "size": []},
        {"text": "add e", "scope": "research-only"},
    )

    rows = added.json["workflows"]
    assert added.code == 1
    assert [row.get("status") or row["line"] for row in rows] == ["queued", 2, 3, 4, 5, "queued"]
    assert rows[-1]["scope"] == "research-only"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_markdown_list_is_a_batch(backlog, wfsm, tmp_path, encoding):
    """Headings and ticked items are no requests, and markers are no part of one."""
    text = "# Today\r\n\r\n- [ ] add a\r\n- [x] add b\r\n2. add c\r\n• #12 crashes\r\n"
    (tmp_path / "todo.md").write_bytes(text.encode(encoding))

    added = wfsm("add", "--batch", tmp_path / "todo.md", "--json").json["workflows"]

    assert [each["description"] for each in added] == ["add a", "add c", "#12 crashes"]


def test_an_item_is_one_request_with_all_that_is_under_it(backlog, wfsm):
    """Nothing is queued from under a ticked item, a comment, a rule or an empty box."""
    text = (
        "Monday\n======\n\nMost urgent first:\n\n"
        "- [ ] fix the crash when the\n  file is empty\n  - keep the message\n"
        "- [x] add b\n  - and remove c\n"
        '- fix this:\n  ```\n  {"a": 1}\n  ```\n\n'
        "---\n<!-- - delete the docs -->\n- ~~drop d~~\n- [ ]\n"
    )

    added = wfsm("add", "--batch", "-", "--json", stdin=text)

    assert [each["description"] for each in added.json["workflows"]] == [
        "fix the crash when the\nfile is empty\n- keep the message",
        'fix this:\n```\n{"a": 1}\n```',
    ]
    assert (added.code, "at line 4: Most urgent first:" in added.err) == (0, True)


def test_issues_are_a_batch(backlog, wfsm):
    """A title and a body, as `gh issue list --json` prints them, make one request."""
    issues = [{"number": 3, "title": "Export crashes", "body": "On an empty file."}]

    (added,) = add_rows(wfsm, issues).json["workflows"]

    assert added["description"] == "Export crashes\n\nOn an empty file."


_VALUES = st.sampled_from(["a", "b", "", 1, None, True, [], ["a"], ["b", 1], [{}], {"a": 1}])
_KEYS = st.sampled_from(["id", "text", "after", "title", "body", "number", "scope"])


@settings(max_examples=50)
@given(st.lists(st.text(max_size=9) | st.dictionaries(_KEYS, _VALUES).map(json.dumps), max_size=6))
def test_any_batch_is_ordered_or_refused(tmp_path, lines):
    """No row is lost, and none goes before one that it comes after."""
    (tmp_path / "batch").write_text("\n".join(lines))
    try:
        ordered = in_order(items := read_items(str(tmp_path / "batch")))
    except BadInput:
        return

    assert sorted(item.line for item in ordered) == [item.line for item in items]
    names = [item.name for item in ordered]
    assert all(
        names.index(name) < at
        for at, item in enumerate(ordered)
        for name in item.after
        if name in names
    )


def test_what_has_not_begun_does_not_land(backlog, wfsm):
    """The refusal does not send the person to look for work in their checkout."""
    refused = wfsm("land", "--id", backlog.add())

    assert (refused.code, "has not begun" in refused.err) == (1, True)


def test_a_key_in_a_request_is_not_listed(backlog, wfsm):
    """What `add --batch` and the inbox print often ends in a CI log."""
    (backlog.folder / "todo").write_text(f"add ghp_{'a1' * 18} to the client")

    printed = wfsm("add", "--batch", str(backlog.folder / "todo")).out + wfsm("list").out

    assert (printed.count("to the client"), "ghp_" in printed) == (2, False)


def test_a_row_that_no_model_answers_does_not_hide_the_rows_that_were_queued(
    backlog, wfsm, monkeypatch
):
    """Without the report, the whole file would be added again."""
    monkeypatch.setenv("WORKFLOW_CLASSIFICATION_MODE", "llm-only")
    named = {"text": "add a", "scope": "debug-only"}

    added = add_rows(wfsm, named, "add b", named)

    first, second, third = added.json["workflows"]
    assert (added.code, second["error"]["code"]) == (1, "no-answer")
    assert first["status"] == third["status"] == "queued"
