"""Input at a limit works and input past it is refused, within a cap on memory and processor time.

Under `capped` the installed command does the work. Passing the cap would kill it or give a
traceback.
"""

import json
import resource
import sys
from pathlib import Path

import pytest

from classifiers.base.config import MAX_CONFIG_BYTES
from classifiers.base.log import MAX_LOG_BYTES
from classifiers.base.text import MAX_FILE_BYTES, MAX_NESTING, MAX_REQUEST_BYTES
from classifiers.draft import MAX_FIELD_CHARACTERS, MAX_LIST_ITEMS, MAX_TEXT_CHARACTERS
from classifiers.judgments.review import MAX_REVIEW_BYTES, MAX_REVIEW_LINES
from commands.cli.evaluate import MAX_ROWS
from commands.cli.rows import MAX_LINE_CHARACTERS
from statemachine import MissingEvidence, sm_init
from statemachine.plans.model import MAX_PLAN_BYTES, MAX_UNITS
from statemachine.storage.checkpoint import MAX_CHECKPOINT_BYTES
from statemachine.workflow import MAX_REASON
from tests.durability.journey import APPROVED, INIT, do_tasks, done
from tests.support.work import do, drive

MEMORY_BYTES = 512 * 2**20
PROCESSOR_SECONDS = 30
FAR_TOO_DEEP = 200_000


FILE = "given"
REQUEST = ("init", "-")
CLASSIFICATION = ("init", "add a page", "--classification", f"@{FILE}")
PLAN = ("init", "do it", "--scope", "implement-only", "--plan", FILE)
IMPORT = ("resume", FILE)
REVIEW = ("judge", "review", FILE)
PHASE = "### Phase 1: Work\n"
OLD_CHECKPOINT = '{"current_state": "plan", "extra": %s}'
TYPED = '{"workflow_type": "research-only", %s}'


@pytest.fixture
def capped(wfsm_process):
    def set_caps():
        resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS, PROCESSOR_SECONDS))
        if sys.platform == "linux":  # macOS refuses this one.
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))

    def run(*arguments, content=None):
        if content is not None:
            Path(FILE).write_text(content)
        stdin = content if "-" in arguments else ""
        outcome = wfsm_process(*arguments, stdin=stdin, preexec_fn=set_caps)
        assert outcome.code in (0, 1, 2), "the cap on processor time was reached"
        assert "Traceback" not in outcome.err
        return outcome

    return run


def fill(size, unit, start=""):
    return (start + unit * (size // len(unit) + 1))[:size]


def nested(depth):
    return "[" * depth + "0" + "]" * depth


def phases(count, body=""):
    return "".join(f"### Phase {number}: Work\n{body}" for number in range(1, count + 1))


def topics(count):
    return TYPED % f'"research_topics": {json.dumps([f"Subject {n}" for n in range(count)])}'


# Name: the command, the limit, input of a given size, and what the refusal says.
LIMITS = {
    "request": (REQUEST, MAX_REQUEST_BYTES, lambda n: fill(n, "fix the bug and "), "100 kB"),
    "classification": (
        CLASSIFICATION,
        MAX_TEXT_CHARACTERS,
        lambda n: fill(n, "Prose. ", TYPED % '"confidence": 1'),
        "1,000,000 characters",
    ),
    "classification field": (
        CLASSIFICATION,
        MAX_FIELD_CHARACTERS,
        lambda n: TYPED % f'"reasoning": "{"x" * n}"',
        "100000",
    ),
    "classification list": (CLASSIFICATION, MAX_LIST_ITEMS, topics, "100"),
    "classification nesting": (
        CLASSIFICATION,
        MAX_NESTING,
        lambda n: TYPED % f'"extra": {nested(n - 1)}',
        "recursion limit",
    ),
    "plan": (PLAN, MAX_PLAN_BYTES, lambda n: fill(n, "- [ ] a task\n", PHASE), "1 MB"),
    "phases": (PLAN, MAX_UNITS, phases, "200 phases"),
    "review": (
        REVIEW,
        MAX_REVIEW_BYTES,
        lambda n: fill(n, "It reads well, and is tested.\n", APPROVED),
        "1 MB",
    ),
    "review lines": (REVIEW, MAX_REVIEW_LINES, lambda n: "- a\n" * n, "50,000 lines"),
    "imported checkpoint": (
        IMPORT,
        MAX_CHECKPOINT_BYTES,
        lambda n: fill(n, " ", OLD_CHECKPOINT % 0),
        "10 MB",
    ),
    "checkpoint nesting": (
        IMPORT,
        MAX_NESTING,
        lambda n: OLD_CHECKPOINT % nested(n - 1),
        "recursion limit",
    ),
}


@pytest.mark.parametrize("name", LIMITS)
def test_input_past_a_limit_is_refused_by_name(wfsm, name):
    arguments, limit, make, refusal = LIMITS[name]
    Path(FILE).write_text(content := make(limit + 1))

    past = wfsm(*arguments, stdin=content)

    assert (past.code, Path("specs").exists()) == (2, False)
    assert refusal in past.out + past.err


@pytest.mark.slow
@pytest.mark.parametrize("name", LIMITS)
def test_input_at_a_limit_works(capped, name):
    arguments, limit, make, _ = LIMITS[name]

    at = capped(*arguments, content=make(limit))

    assert at.code == 0, at.err


# Input that is within the limits of size, and shaped to cost its reader the most.
COSTLY = {
    "request of one word": (REQUEST, lambda: "a" * MAX_REQUEST_BYTES),
    "request of quotes": (REQUEST, lambda: fill(MAX_REQUEST_BYTES, "'a.md `(")),
    "classification of false starts": (CLASSIFICATION, lambda: fill(MAX_TEXT_CHARACTERS, '{"a" ')),
    "classification of objects": (CLASSIFICATION, lambda: fill(MAX_TEXT_CHARACTERS, '{"a":1}')),
    "classification nested": (CLASSIFICATION, lambda: TYPED % f'"a": {nested(FAR_TOO_DEEP)}'),
    "plan of ranges": (PLAN, lambda: phases(990, f"dependencies: {'1-200,' * 160}\n")),
    "plan of ranges, few phases": (PLAN, lambda: phases(200, "dependencies:\n" + "- 1-200\n" * 20)),
    "plan of headings": (PLAN, lambda: fill(MAX_PLAN_BYTES, "## Phase 1:\n")),
    "plan of dependency lines": (PLAN, lambda: fill(MAX_PLAN_BYTES, "- dependency:\n", PHASE)),
    "plan of one line": (PLAN, lambda: fill(MAX_PLAN_BYTES, "[ (`", PHASE[:-1])),
    "checkpoint nested": (IMPORT, lambda: OLD_CHECKPOINT % nested(FAR_TOO_DEEP)),
    "checkpoint of lists": (IMPORT, lambda: OLD_CHECKPOINT % f"[{'[],' * 3_000_000}0]"),
    "checkpoint of a number": (IMPORT, lambda: OLD_CHECKPOINT % ("9" * 9_000_000)),
    "state file of exports": (IMPORT, lambda: fill(MAX_CHECKPOINT_BYTES, 'export A="b"\n')),
    "state file left open": (IMPORT, lambda: fill(MAX_CHECKPOINT_BYTES, '\\"', 'export A="')),
    "review of sentences": (REVIEW, lambda: fill(MAX_REVIEW_BYTES, "a. ")),
    "review of one line": (REVIEW, lambda: fill(MAX_REVIEW_BYTES, "not APPROVED `")),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", COSTLY)
def test_costly_input_gets_a_result_or_a_short_refusal(capped, name):
    arguments, make = COSTLY[name]

    outcome = capped(*arguments, content=make())

    assert outcome.code in (0, 2)
    assert len(outcome.err) < 1000


@pytest.mark.parametrize(
    "arguments",
    [
        ("init", "add a page", "--classification", "@/dev/zero"),
        ("resume", "/dev/zero"),
        ("judge", "review", "/dev/zero"),
    ],
)
def test_an_endless_file_is_refused(capped, arguments):
    outcome = capped(*arguments)

    assert outcome.code == 2
    assert "over the limit" in outcome.err


@pytest.mark.parametrize(
    ("make", "refusal"),
    [
        (lambda: fill(MAX_CONFIG_BYTES, "# A remark.\n"), ""),
        (lambda: fill(MAX_CONFIG_BYTES + 1, "# A remark.\n"), "100 kB"),
        (lambda: f"yes = {nested(45_000)}", "recursion"),
        (lambda: "a." * 45_000 + "a = 1", "recursion"),
        (lambda: f"[{'a.' * 45_000}a]", "recursion"),
    ],
    ids=["at the limit", "past it", "lists", "dotted key", "dotted table"],
)
def test_settings_are_bounded_in_size_and_depth(capped, make, refusal):
    Path("wfsm.toml").write_text(make())

    outcome = capped(*INIT)

    assert outcome.code == (2 if refusal else 0)
    assert refusal in outcome.err


def test_a_batch_refuses_a_row_past_the_limits_and_answers_the_others(capped):
    rows = [
        fill(MAX_LINE_CHARACTERS, " ", '{"text": "add a page"') + "}",
        f'{{"text": {nested(FAR_TOO_DEEP)}}}',
        fill(MAX_LINE_CHARACTERS - 1, " ", '{"text": "add a page"') + "}",
    ]

    outcome = capped("classify", "--batch", FILE, content="\n".join(rows))

    too_long, too_deep, longest = map(json.loads, outcome.out.splitlines())
    assert "1,000,000 characters" in too_long["error"]["message"]
    assert "recursion depth" in too_deep["error"]["message"]
    assert longest["workflow_type"] == "full-implementation"


def test_a_reason_is_bounded(capped):
    done(*INIT)

    past = capped("transition", "research", "--reason", "x" * (MAX_REASON + 1))
    at = capped("transition", "research", "--reason", "x" * MAX_REASON)

    assert (past.code, at.code) == (2, 0)
    assert [move["reason"] for move in done("history")["history"]] == ["x" * MAX_REASON]


@pytest.mark.slow
def test_a_tasks_output_is_bounded(capped):
    done(*INIT)
    report = Path(done("advance")["tasks"][0]["output"])
    do_tasks()

    report.write_text(fill(MAX_FILE_BYTES + 1, "a\n"))
    past = capped("advance")
    report.write_text(fill(MAX_FILE_BYTES, "a\n"))
    at = capped("advance")

    assert (past.code, at.code) == (1, 0)
    assert "5 MB" in past.err


@pytest.mark.slow
def test_a_review_past_its_limit_is_missing_evidence():
    workflow = sm_init("add a page", quick=True)
    drive(workflow, until="reviewer")
    do(workflow, reviewer=fill(MAX_REVIEW_BYTES + 1, "a\n", APPROVED))

    with pytest.raises(MissingEvidence, match="1 MB"):
        workflow.advance()


def test_a_checkpoint_never_grows_past_the_size_that_can_be_read(capped):
    checkpoint = Path(done(*INIT)["checkpoint"])
    done("transition", "implement", "--reason", "PADDING")
    room = MAX_CHECKPOINT_BYTES - checkpoint.stat().st_size
    checkpoint.write_text(checkpoint.read_text().replace("PADDING", "x" * (room - 5000)))

    refused = capped("transition", "test", "--reason", "x" * MAX_REASON)

    assert refused.code == 1
    assert "10 MB" in refused.err
    assert capped("status", "--json").json["state"] == "implement"


def test_a_log_of_any_size_is_judged_by_its_end(capped):
    with Path(FILE).open("wb") as log:
        log.seek(2 * MEMORY_BYTES)  # A hole, which takes no room on the disk.
        log.write(b"\nAPI Error: 429 rate_limit_error\n")

    verdict = capped("judge", "failure", FILE, "--exit-code", "1", "--json").json

    assert verdict["category"] == "environment"


@pytest.mark.slow
def test_the_structured_log_is_bounded(capped):
    done(*INIT)
    log = Path(".wfsm/log.jsonl")
    log.write_text(log.read_text() * (MAX_LOG_BYTES // log.stat().st_size))

    assert capped("stats").code == 0
    assert capped(*INIT).code == 0
    assert len(log.read_text().splitlines()) == 1


@pytest.mark.slow
def test_the_rows_of_an_evaluation_are_bounded(capped):
    row = '{"text": "hi", "label": "research-only"}\n'

    outcome = capped("eval", FILE, "--mode", "regex-only", content=row * (MAX_ROWS + 1))

    assert outcome.code == 2
    assert "100,000 rows" in outcome.err
