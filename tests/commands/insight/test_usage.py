import re
from dataclasses import fields
from datetime import UTC, date, datetime
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from classifiers.scope import CLASSIFIABLE
from commands.insight import series
from commands.insight.dashboard import render_dashboard
from commands.insight.events import RECORDS, Classified, Corrected, Judged, read_events
from commands.insight.log_report import describe_line
from commands.insight.measures import Cost, Latency, Ratio
from commands.insight.usage import summarise
from commands.insight.usage_report import report_usage
from statemachine.record import Usage

RESEARCH, PLAN, REVISE, BUILD, DEBUG = CLASSIFIABLE


def workflow(status, *, verified=False, cost_usd=None):
    unused = {"id": "w", "landed": None, "worktree": None, "proofs": [], "usage": Usage()}
    return SimpleNamespace(status=status, verified=verified, cost_usd=cost_usd, **unused)


def test_fallbacks_are_counted_by_reason_and_apart_from_those_of_judgments():
    reasons = ("timeout", "timeout", "auth", None)
    events = [Classified(fallback_reason=reason) for reason in reasons]

    usage = summarise([*events, Judged(fallback_reason="no-backend")], [])

    assert usage.classifications.fallbacks == Ratio.of(3, 4)
    assert usage.classifications.fallback_reasons == {
        "timeout": Ratio.of(2, 4),
        "auth": Ratio.of(1, 4),
    }
    assert usage.judgments.fallback_reasons == {"no-backend": Ratio.of(1, 1)}


def test_disagreement_is_a_share_of_the_requests_that_both_answered():
    events = [
        Classified(rules_type=PLAN, model_type=BUILD, rules_agreed=False),
        Classified(rules_type=PLAN, model_type=PLAN, rules_agreed=True),
        Classified(rules_type=PLAN, fallback_reason="timeout"),
        Classified(),
    ]

    disagreement = summarise(events, []).disagreement

    assert disagreement.share == Ratio.of(1, 2)
    assert list(disagreement.pairs) == ["research-and-plan -> full-implementation"]


def test_rules_and_the_cache_cost_nothing_and_do_not_flatter_the_models_latency():
    events = [
        Classified(latency_ms=1),
        Classified(latency_ms=2, model="m", cached=True, cost_usd=0.5),
        Classified(latency_ms=700, model="m", cost_usd=0.5),
        Classified(latency_ms=900, model="new"),
    ]

    answers = summarise(events, []).classifications

    assert (answers.model_calls, answers.cache_hits) == (2, 1)
    assert answers.cost == Cost(0.5, unpriced=1)
    assert answers.latency_ms == Latency(2, 900, 900)
    assert answers.model_latency_ms == Latency(700, 900, 900)


def test_verified_is_a_share_of_the_finished_workflows():
    stored = [
        workflow("complete", verified=True, cost_usd=1.5),
        workflow("complete", cost_usd=2),
        workflow("abandoned"),
        workflow("paused"),
    ]

    workflows = summarise([], stored).workflows

    assert (workflows.finished, workflows.verified) == (Ratio.of(2, 4), Ratio.of(1, 2))
    assert workflows.cost == Cost(3.5, unpriced=2)


def test_the_report_counts_each_kind_of_correction():
    events = [Corrected("a", PLAN, BUILD), Corrected("b", PLAN, BUILD)]

    report = report_usage(summarise(events, []), "so far")

    assert "Corrections: 2\n  research-and-plan -> full-implementation  2" in report


def test_other_events_and_lines_with_a_damaged_field_are_skipped():
    lines = [
        {"event": "classified", "latency_ms": "slow"},
        {"event": "classified", "cost_usd": float("nan")},
        {"event": "new-kind"},
        {"event": "judged", "judgment": "review", "new_field": 1},
    ]

    assert list(read_events(lines)) == [Judged(judgment="review")]


def test_the_timeline_ends_today_and_keeps_days_with_nothing():
    events = [
        Classified("2026-03-08T23:30:00-02:00"),
        Classified("2026-03-09T10:00:00Z", fallback_reason="auth"),
        Classified("2025-03-09T10:00:00Z"),
    ]

    assert series.by_day(events, date(2026, 3, 10))[-2:] == [
        ("9 Mar", {"main": 1, "caution": 1}),
        ("10 Mar", {"main": 0, "caution": 0}),
    ]


def test_histograms_hold_their_extremes():
    events = [
        Classified(confidence=0, latency_ms=0),
        Classified(confidence=0.7, latency_ms=1),
        Classified(confidence=1, latency_ms=60_000, model="m"),
    ]

    def filled(columns):
        return [(label, tone) for label, parts in columns for tone in parts if parts[tone]]

    assert filled(series.by_confidence(events, 0.7)) == [
        ("0.0+", "caution"),
        ("0.7+", "main"),
        ("0.9+", "main"),
    ]
    assert filled(series.by_latency(events)) == [
        ("<1 ms", "main"),
        ("<10 ms", "main"),
        ("slower", "other"),
    ]


_KEYS = sorted({field.name for record in RECORDS.values() for field in fields(record)})
_VALUES = st.one_of(
    st.none(),
    st.booleans(),
    st.floats(),
    st.text(),
    st.sampled_from([*CLASSIFIABLE, "2026-03-10T12:00:00Z", "<b>\x1b[2J\n"]),
    st.lists(st.integers()),
)
_LINES = st.builds(
    lambda event, rest: {"event": event, **rest},
    st.sampled_from(list(RECORDS)) | _VALUES,
    st.dictionaries(st.sampled_from(_KEYS), _VALUES, max_size=4),
)


@given(st.lists(_LINES, max_size=5))
def test_any_log_can_be_shown_and_its_text_stays_text(lines):
    events = list(read_events(lines))
    usage = summarise(events, [])
    now = datetime(2026, 3, 10, tzinfo=UTC)

    shown = [describe_line(line) for line in lines]
    page = render_dashboard(usage, events, period="so far", now=now, threshold=0.7)

    assert not any("\x1b" in line or "\n" in line for line in shown)
    assert "\x1b" not in report_usage(usage, "so far")
    assert "<b>" not in re.sub('aria-label="[^"]*"', "", page)
