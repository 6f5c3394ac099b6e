import json
from datetime import UTC, datetime, timedelta

import pytest

from classifiers.base.log import log_event
from classifiers.classification import Classification
from classifiers.scope import Scope
from classifiers.settings import load_classifier_settings
from statemachine.flows import flow_for
from statemachine.record import Record
from statemachine.settings import Settings
from statemachine.states import COMPLETE
from statemachine.storage.store import Store
from tests.support.mock_api import MockAPI, fault, text


def ago(**age):
    return (datetime.now(UTC) - timedelta(**age)).isoformat()


def write_log(project, *lines):
    (project / ".wfsm").mkdir()
    written = (line if isinstance(line, str) else json.dumps(line) for line in lines)
    (project / ".wfsm/log.jsonl").write_text("\n".join(written) + "\n")


def store_workflow(name, created_at, **fields):
    store, scope = Store.find(), Scope.RESEARCH_ONLY
    record = Record(
        id=f"20260310-{name}-4f2a",
        description=name,
        command="coordinate",
        scope=scope,
        flow=flow_for(scope, Settings()),
        classification=Classification(scope),
        settings=Settings(),
        workdir="/project",
        folder="/project/specs/001",
        created_at=created_at,
        updated_at=created_at,
        **fields,
    )
    with store.lock(record.id):
        store.save(record)


def correct(request, was, label):
    settings = load_classifier_settings()
    log_event(settings, "corrected", text=request, was=was, label=label, workflow_id="w1")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["stats"], "Nothing was recorded so far."),
        (["log"], "Nothing was logged so far."),
        (["log", "--json"], '{"events": []}'),
        (["log", "--corrections", "--json"], '{"corrections": []}'),
    ],
)
def test_an_unused_project_is_said_to_be_so_and_left_empty(wfsm, project, arguments, said):
    outcome = wfsm(*arguments)

    assert (outcome.code, outcome.err) == (0, "")
    assert outcome.out.startswith(said)
    assert list(project.iterdir()) == []


def test_stats_count_what_the_stage_really_logs(wfsm, use_api):
    research = text(json.dumps({"workflow_type": "research-only", "confidence": 0.9}))
    with MockAPI([research, fault(401)]) as api:
        use_api(api)
        wfsm("classify", "fix the crash on login")
        wfsm("classify", "fix the crash on login")
        wfsm("classify", "add a logout button")
        wfsm("classify", "add a logout button", "--mode", "llm-only")

    stats = wfsm("stats", "--json").json

    answers = stats["classifications"]
    assert answers["fallback_reasons"] == {"auth": {"count": 1, "total": 4, "rate": 0.25}}
    assert answers["errors"]["auth"]["count"] == 1
    assert (answers["model_calls"], answers["cache_hits"]) == (3, 1)
    assert answers["cost"] == {"known_usd": pytest.approx(0.0002), "unpriced": 0}
    assert stats["disagreement"]["pairs"]["debug-only -> research-only"]["count"] == 2
    assert "Fallback: auth 25.0% (1 of 4)" in " ".join(wfsm("stats").out.split())


def test_since_leaves_out_older_events(wfsm, project):
    write_log(
        project,
        {"event": "classified", "timestamp": ago(days=3), "text": "old"},
        {"event": "classified", "timestamp": ago(hours=1), "text": "new"},
    )

    assert wfsm("stats", "--json").json["classifications"]["count"] == 2
    assert wfsm("stats", "--json", "--since", "2d").json["classifications"]["count"] == 1
    assert [line["text"] for line in wfsm("log", "--json", "--since=2d").json["events"]] == ["new"]


def test_stored_workflows_are_counted_by_when_they_started(wfsm):
    store_workflow("old", ago(days=3), status="abandoned")
    store_workflow("done", ago(hours=2), status="complete", state=COMPLETE, cost_usd=1.25)
    store_workflow("going", ago(hours=1))

    shown = " ".join(wfsm("stats", "--since", "1d").out.split())

    assert shown.endswith(
        "Workflows: 2 Finished 50.0% (1 of 2) Finished and verified 100.0% (1 of 1) "
        "Active 50.0% (1 of 2) Cost of agents $1.25, plus 1 with no known price"
    )


def test_damaged_lines_spoil_nothing_else(wfsm, project):
    write_log(project, '{"event": "class', "[1]", "", {"event": "classified", "latency_ms": 7})

    assert wfsm("stats", "--json").json["classifications"]["latency_ms"]["p99"] == 7
    assert len(wfsm("log").out.splitlines()) == 1


def test_the_dashboard_is_the_only_file_written(wfsm, project):
    outcome = wfsm("stats", "--html", "page.html", "--json")

    assert list(project.iterdir()) == [project / "page.html"]
    assert outcome.json["html"] == str(project.resolve() / "page.html")
    assert (project / "page.html").read_text().startswith("<!doctype html>")


def test_a_link_that_leads_round_in_a_circle_is_refused_as_the_dashboard(wfsm, project):
    (project / "page.html").symlink_to("page.html")

    assert wfsm("stats", "--html", "page.html").code == 2


def test_the_dashboard_can_go_to_standard_output(wfsm, project):
    assert wfsm("stats", "--html", "-").out.startswith("<!doctype html>")
    assert list(project.iterdir()) == []


def test_the_dashboard_survives_half_an_emoji(wfsm, project):
    write_log(project, {"event": "classified", "text": "cut \ud83d"})

    assert wfsm("stats", "--html", "page.html").code == 0
    assert "<td>cut ?</td>" in (project / "page.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["stats", "--html", "missing/page.html"], "missing/page.html: No such file"),
        (["stats", "--html", "~no-such-user/page.html"], "page.html: No such file"),
        (["stats", "--html", "."], "is not a file"),
        (["stats", "--since", "soon"], "--since cannot be 'soon'"),
        (["log", "--limit", "0"], "--limit cannot be 0"),
        (["log", "--event", "clasified"], "Did you mean 'classified'?"),
        (["log", "--event", "judged", "--corrections"], "not allowed with"),
    ],
)
def test_a_bad_argument_is_named(wfsm, arguments, cause):
    outcome = wfsm(*arguments)

    assert outcome.code == 2
    assert cause in outcome.err


def test_the_log_shows_a_line_for_each_event(wfsm, project):
    when = {"timestamp": "2026-03-10T12:00:00.5Z"}
    answer = {"source": "rules", "fallback_reason": "timeout", "latency_ms": 10_000, **when}
    ruling = {"answer": {"verdict": "APPROVED", "issues": []}, "cost_usd": 0.002}
    scope = {"workflow_type": "debug-only", "confidence": 0.8, "text": "fix\nit \x1b[2J"}
    write_log(
        project,
        {"event": "classified", **answer, **scope},
        {"event": "judged", "judgment": "review", "source": "llm", **ruling, **when},
        {"event": "corrected", "text": "a", "was": "debug-only", "label": "research-only", **when},
        {"event": "new-kind", "size": 3},
    )

    assert wfsm("log").out.splitlines() == [
        "2026-03-10 12:00:00Z  classified    "
        "debug-only 0.80 (rules, fallback: timeout, 10.0 s): fix it",
        "2026-03-10 12:00:00Z  judged        review (llm, $0.0020): APPROVED",
        "2026-03-10 12:00:00Z  corrected     debug-only -> research-only: a",
        "(no time)             new-kind      size=3",
    ]


def test_the_limit_keeps_the_latest_lines_that_match(wfsm, project):
    write_log(project, *({"event": ("classified", "judged")[n % 2], "n": n} for n in range(30)))

    def shown(*flags):
        return [line["n"] for line in wfsm("log", "--json", *flags).json["events"]]

    assert shown() == list(range(10, 30))
    assert shown("--event", "Classified", "--limit", "2") == [26, 28]


def test_exported_corrections_are_what_eval_reads(wfsm):
    request = 'fix the "crash"\non login \u2028 é'
    correct(request, "debug-only", "research-and-plan")
    correct(request, "research-and-plan", "research-only")
    correct("add a logout button", "full-implementation", "implement-only")

    exported = wfsm("log", "--corrections").out
    result = wfsm("eval", "-", "--mode", "regex-only", "--json", stdin=exported).json

    [mistake] = result["modes"]["regex-only"]["mistakes"]
    assert result["requests"] == 2
    assert (mistake["example"]["text"], mistake["example"]["label"]) == (request, "research-only")


def test_a_workflows_own_events_can_be_chosen(wfsm):
    wfsm("init", "research caches")
    wfsm("pause")

    events = wfsm("log", "--event", "paused", "--json").json["events"]

    assert [(each["event"], each["kind"]) for each in events] == [("paused", "held")]


def test_the_export_is_not_cut_to_the_logs_usual_limit(wfsm):
    for number in range(25):
        correct(f"request {number}", "debug-only", "research-only")

    assert len(wfsm("log", "--corrections").out.splitlines()) == 25


def test_the_log_says_what_became_of_a_model_that_did_not_decide(wfsm, project):
    asked = {"event": "classified", "text": "fix it", "source": "rules"}
    write_log(
        project,
        asked | {"model_error": "404 no such model"},
        asked | {"model_type": "research-only"},
        asked | {"model_type": "research-only", "source": "llm"},
        {"event": "judged", "answer": {"type": "fix"}, "model_error": "no reply came in time"},
    )

    assert [line.partition("): ")[2] for line in wfsm("log").out.splitlines()] == [
        "fix it [model: 404 no such model]",
        "fix it [model: research-only]",
        "fix it",
        "fix [model: no reply came in time]",
    ]
